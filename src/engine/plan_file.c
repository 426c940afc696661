#include "engine/plan_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    VERSION = 1
};

/* Takes `line`. One call writes it all, so that threads' lines never mix. */
static dc_status write_line_take(json_object *line, dc_code built, FILE *file, dc_error *err)
{
    dc_buf text = {0};
    dc_code st = built == DC_OK ? dc_json_print(line, false, &text, err) : built;
    json_object_put(line);
    if (st == DC_OK && text.size >= DC_PLAN_MAX_LINE_BYTES)
        st = dc_fail(err, DC_ERR_LIMIT, "a line of the plan is longer than %d MiB",
                     DC_PLAN_MAX_LINE_BYTES >> 20);
    if (st == DC_OK && fprintf(file, "%s\n", dc_buf_text(&text)) < 0)
        st = dc_fail_errno(err, errno, "could not write the plan");
    dc_buf_release(&text);
    return st;
}

static dc_status make_durable(FILE *file, dc_error *err)
{
    if (fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL)) return DC_OK;
    return dc_fail_errno(err, errno, "could not write the plan");
}

static dc_status fill_head(const dc_plan *plan, json_object *head, dc_error *err)
{
    DC_TRY(dc_json_set_text(head, "decant", "plan", err));
    DC_TRY(dc_json_set_int(head, "version", VERSION, err));
    DC_TRY(dc_json_set_text(head, "run", plan->id, err));
    DC_TRY(dc_json_set_int(head, "tasks", (int64_t)plan->task_count, err));
    DC_TRY(dc_json_set_int(head, "bytes", (int64_t)plan->input_bytes, err));
    DC_TRY(dc_json_set_text(head, "job", plan->job_digest, err));
    DC_TRY(dc_json_set_text(head, "fingerprint", plan->fingerprint, err));
    if (plan->key_digest[0]) DC_TRY(dc_json_set_text(head, "key", plan->key_digest, err));
    return dc_json_set_bool(head, "detached", plan->detached, err);
}

dc_status dc_plan_write_tasks(const dc_plan *plan, FILE *file, dc_error *err)
{
    if (plan->task_count > DC_PLAN_MAX_TASKS)
        return dc_fail(err, DC_ERR_LIMIT, "the job has more than %d tasks", DC_PLAN_MAX_TASKS);
    json_object *head = json_object_new_object();
    DC_TRY(write_line_take(head, fill_head(plan, head, err), file, err));
    for (size_t i = 0; i < plan->task_count; i++) {
        /* A copy, since a value that has been printed holds on to its text. */
        json_object *splits = NULL;
        dc_code copied = dc_json_copy(dc_json_item(plan->tasks, i), &splits, err);
        DC_TRY(write_line_take(splits, copied, file, err));
    }
    return make_durable(file, err);
}

/* Takes `value`. */
static dc_status write_progress_take(const dc_plan *plan, size_t task, const char *key,
                                     json_object *value, FILE *file, dc_error *err)
{
    json_object *line = json_object_new_object();
    dc_code st = dc_json_set_text(line, "run", plan->id, err);
    if (st == DC_OK && task != DC_ALL_TASKS) st = dc_json_set_int(line, "task", (int64_t)task, err);
    if (st == DC_OK)
        st = dc_json_set_take(line, key, value, err);
    else
        json_object_put(value);
    DC_TRY(write_line_take(line, st, file, err));
    return make_durable(file, err);
}

dc_status dc_plan_write_state(const dc_plan *plan, FILE *file, dc_error *err)
{
    return write_progress_take(plan, DC_ALL_TASKS, "state", json_object_get(plan->state), file,
                               err);
}

dc_status dc_plan_write_result(const dc_plan *plan, size_t task, FILE *file, dc_error *err)
{
    return write_progress_take(plan, task, "result", json_object_get(plan->results[task]), file,
                               err);
}

dc_status dc_plan_write_committing(const dc_plan *plan, FILE *file, dc_error *err)
{
    return write_progress_take(plan, DC_ALL_TASKS, "committing", json_object_new_boolean(true),
                               file, err);
}

/* DC_ERR_NOT_FOUND if the file ends first. `line` then holds what there was. */
static dc_status read_line(FILE *file, dc_buf *line, dc_error *err)
{
    line->size = 0;
    for (int byte; (byte = getc_unlocked(file)) != '\n';) {
        if (byte == EOF && ferror(file))
            return dc_fail_errno(err, errno, "could not read the plan");
        if (byte == EOF) return dc_fail(err, DC_ERR_NOT_FOUND, "the plan is empty or cut off");
        if (line->size == DC_PLAN_MAX_LINE_BYTES)
            return dc_fail(err, DC_ERR_LIMIT, "a line is longer than %d MiB",
                           DC_PLAN_MAX_LINE_BYTES >> 20);
        DC_TRY(dc_buf_append(line, &(char){(char)byte}, 1, err));
    }
    return DC_OK;
}

/* Not dc_json_parse, since the names of files need not be UTF-8. */
static dc_status parse_line(dc_buf *line, json_type type, json_object **out, dc_error *err)
{
    *out = json_tokener_parse(dc_buf_text(line));
    if (json_object_is_type(*out, type)) return DC_OK;
    json_object_put(*out);
    return dc_fail(err, DC_ERR_CORRUPT, "a line is not part of a plan or a task's result");
}

/* A run's id becomes part of paths. */
static bool copy_hex(const json_object *head, const char *key, char *out, size_t size)
{
    const char *text = dc_json_text(head, key);
    if (!text || strlen(text) != size - 1 || strspn(text, "0123456789abcdef_") != size - 1)
        return false;
    memcpy(out, text, size);
    return true;
}

static dc_status take_head(const json_object *head, dc_plan *plan, dc_error *err)
{
    const char *kind = dc_json_text(head, "decant");
    if (!kind || strcmp(kind, "plan") != 0)
        return dc_fail(err, DC_ERR_CORRUPT, "this is not a plan that decant wrote");
    int64_t version = dc_json_int(head, "version");
    if (version != VERSION)
        return dc_fail(err, DC_ERR_UNSUPPORTED,
                       "the plan has version %" PRId64 ", and this decant reads version %d",
                       version, VERSION);

    int64_t count = dc_json_int(head, "tasks");
    if (count < 1 || count > DC_PLAN_MAX_TASKS || !copy_hex(head, "run", plan->id, DC_UUID_SIZE) ||
        !copy_hex(head, "job", plan->job_digest, DC_DIGEST_SIZE) ||
        !copy_hex(head, "fingerprint", plan->fingerprint, DC_DIGEST_SIZE) ||
        (dc_json_member(head, "key") && !copy_hex(head, "key", plan->key_digest, DC_DIGEST_SIZE)))
        return dc_fail(err, DC_ERR_CORRUPT, "the plan's first line is damaged");
    plan->input_bytes = (uint64_t)dc_json_int(head, "bytes");
    plan->detached = json_object_get_boolean(dc_json_member(head, "detached"));
    plan->tasks = json_object_new_array();
    plan->results = calloc((size_t)count, sizeof(json_object *));
    if (!plan->tasks || !plan->results) return dc_fail_memory(err);
    plan->task_count = (size_t)count;
    return DC_OK;
}

static dc_status read_tasks(FILE *file, size_t only_task, dc_plan *plan, dc_buf *line,
                            dc_error *err)
{
    json_object *value;
    DC_TRY(read_line(file, line, err));
    DC_TRY(parse_line(line, json_type_object, &value, err));
    dc_code st = take_head(value, plan, err);
    json_object_put(value);
    DC_TRY(st);

    for (size_t i = 0; i < plan->task_count; i++) {
        DC_TRY(read_line(file, line, err));
        if (only_task == DC_ALL_TASKS || only_task == i)
            DC_TRY(parse_line(line, json_type_array, &value, err));
        else
            value = json_object_new_array_ext(1);
        DC_TRY(dc_json_push_take(plan->tasks, value, err));
    }
    return DC_OK;
}

dc_status dc_plan_read_tasks(FILE *file, size_t only_task, dc_plan *plan, dc_error *err)
{
    *plan = (dc_plan){0};
    dc_buf line = {0};
    dc_code st = read_tasks(file, only_task, plan, &line, err);
    dc_buf_release(&line);
    return st;
}

static void replace(json_object **slot, json_object *value)
{
    json_object_put(*slot);
    *slot = json_object_get(value);
}

static dc_status take_progress(const json_object *line, dc_plan *plan, dc_error *err)
{
    const char *run = dc_json_text(line, "run");
    if (!run || strcmp(run, plan->id) != 0)
        return dc_fail(err, DC_ERR_CONFIG, "a line belongs to another plan");

    json_object *state = dc_json_member(line, "state");
    json_object *result = dc_json_member(line, "result");
    uint64_t task = (uint64_t)dc_json_int(line, "task");
    if (json_object_is_type(state, json_type_object))
        replace(&plan->state, state);
    else if (dc_json_member(result, "tally") && task < plan->task_count)
        replace(&plan->results[task], result);
    else if (dc_json_member(line, "committing"))
        plan->committing = true;
    else
        return dc_fail(err, DC_ERR_CORRUPT, "a line is not a task's result");
    return DC_OK;
}

dc_status dc_plan_read_progress(FILE *file, dc_plan *plan, size_t *cut_bytes, dc_error *err)
{
    dc_buf line = {0};
    dc_code st;
    while ((st = read_line(file, &line, err)) == DC_OK) {
        json_object *value;
        if (line.size == 0) continue;
        if ((st = parse_line(&line, json_type_object, &value, err)) != DC_OK) break;
        st = take_progress(value, plan, err);
        json_object_put(value);
        if (st != DC_OK) break;
    }
    *cut_bytes = line.size;
    dc_buf_release(&line);
    return st == DC_ERR_NOT_FOUND ? DC_OK : st;
}
