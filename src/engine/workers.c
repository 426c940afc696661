#include "engine/workers.h"

#include <pthread.h>
#include <time.h>

#include "base/system.h"
#include "engine/plan_file.h"

enum {
    TICK_NS = 50 * 1000 * 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
};

typedef struct crew {
    dc_task_setting setting;
    dc_plan *plan;
    FILE *file;
    atomic_size_t next_task;
    atomic_bool stopping;

    pthread_mutex_t lock;
    pthread_cond_t idle;
    size_t running;
    dc_error failure; /* the first */
} crew;

static void stop_with(crew *c, const dc_error *failure)
{
    pthread_mutex_lock(&c->lock);
    if (c->failure.code == DC_OK) c->failure = *failure;
    pthread_mutex_unlock(&c->lock);
    c->stopping = true;
}

static dc_status run_task(crew *c, size_t task, dc_error *err)
{
    json_object **result = &c->plan->results[task];
    DC_TRY(dc_task_run(&c->setting, task, dc_json_item(c->plan->tasks, task), result, err));
    if (!c->file) return DC_OK;
    DC_TRY(dc_plan_write_result(c->plan, task, c->file, err));
    return dc_dirty_unpack(*result, NULL, err);
}

static void *take_tasks(void *user)
{
    crew *c = user;
    for (size_t task; !c->stopping && (task = c->next_task++) < c->plan->task_count;) {
        dc_error err;
        if (!c->plan->results[task] && run_task(c, task, &err) != DC_OK) stop_with(c, &err);
    }
    pthread_mutex_lock(&c->lock);
    c->running--;
    pthread_cond_signal(&c->idle);
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

/* False once every worker has ended. */
static bool wait_a_tick(crew *c)
{
    struct timespec until = {0};
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / NS_PER_SECOND;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % NS_PER_SECOND;

    pthread_mutex_lock(&c->lock);
    while (c->running > 0 && pthread_cond_timedwait(&c->idle, &c->lock, &until) == 0) {
    }
    bool running = c->running > 0;
    pthread_mutex_unlock(&c->lock);
    return running;
}

static void watch(crew *c, dc_observer observer)
{
    for (bool running = true; running;) {
        running = wait_a_tick(c);
        dc_error stop;
        if (dc_context_check(c->setting.copy->ctx, &stop) != DC_OK) stop_with(c, &stop);
        if (!observer.report) continue;
        const dc_progress *progress = c->setting.progress;
        observer.report(observer.user,
                        &(dc_snapshot){.rows = progress->rows,
                                       .bytes = progress->bytes,
                                       .dirty = c->setting.dirty->count,
                                       .tasks_done = (size_t)progress->tasks_done,
                                       .task_count = c->plan->task_count,
                                       .input_bytes = c->plan->input_bytes,
                                       .input_bytes_done = (uint64_t)progress->input_bytes,
                                       .prints = c->setting.copy->target.prints,
                                       .last = !running});
    }
}

static void run_crew(crew *c, dc_observer observer)
{
    pthread_t threads[DC_MAX_CHANNELS];
    size_t started = 0;
    int cause = 0;
    pthread_mutex_lock(&c->lock);
    while (started < c->setting.channels &&
           (cause = pthread_create(&threads[started], NULL, take_tasks, c)) == 0)
        started++;
    c->running = started;
    pthread_mutex_unlock(&c->lock);

    if (cause != 0) {
        dc_error err;
        dc_error_set_errno(&err, cause, "could not start channel %zu", started + 1);
        stop_with(c, &err);
    }
    watch(c, observer);
    for (size_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
}

static size_t channels_for(const dc_copy *copy, const dc_plan *plan)
{
    size_t channels = DC_MIN(copy->job->channels, plan->task_count - dc_plan_results_count(plan));
    return copy->target.max_channels > 0 ? DC_MIN(channels, copy->target.max_channels) : channels;
}

/* The tasks that an earlier process finished count towards the progress and the error limit. */
static void count_finished(const dc_plan *plan, dc_progress *progress, dc_dirty_policy *dirty)
{
    for (size_t i = 0; i < plan->task_count; i++) {
        json_object *tally = dc_json_member(plan->results[i], "tally");
        json_object *rows = dc_json_member(tally, "rows");
        json_object *splits = dc_json_item(plan->tasks, i);
        for (size_t k = 0; tally && k < dc_json_count(splits); k++)
            progress->input_bytes += dc_json_int(dc_json_item(splits, k), "bytes");
        progress->tasks_done += tally != NULL;
        progress->rows += dc_json_int(rows, "read");
        progress->bytes += dc_json_int(tally, "bytes");
        dirty->count += dc_json_int(rows, "dirty");
    }
}

dc_status dc_workers_run(const dc_assignment *work, dc_error *err)
{
    dc_context ctx = *work->copy->ctx;
    dc_progress progress = {0};
    crew c = {
        .setting = {&ctx, work->copy, work->plan->state, work->dirty, &progress,
                    channels_for(work->copy, work->plan), work->tap},
        .plan = work->plan,
        .file = work->file,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    /* The wall clock may be set back, and a stop would then come late. */
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&c.idle, &monotonic);
    pthread_condattr_destroy(&monotonic);
    ctx.cancelled = &c.stopping;
    if (c.setting.channels >= dc_core_count()) ctx.helpers = NULL;
    count_finished(work->plan, &progress, work->dirty);
    run_crew(&c, work->observer);

    pthread_cond_destroy(&c.idle);
    pthread_mutex_destroy(&c.lock);
    if (c.failure.code != DC_OK) *err = c.failure;
    return c.failure.code;
}
