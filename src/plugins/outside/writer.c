/* An outside writer, as the engine sees it. */
#include <stdlib.h>

#include "engine/secrets.h"
#include "plugins/outside/arrow.h"
#include "plugins/outside/call.h"

typedef struct writer {
    dc_guest guest;
    const decant_writer *api;
    json_object *columns;
    dc_schema schema;
    const char *target_name;
    bool durable;
} writer;

const dc_option dc_guest_writer_options[] = {
    {"column", .type = DC_OPT_LIST, .flags = DC_OPT_REQUIRED, .members = dc_column_options,
     .offset = offsetof(writer, columns), .help = "The name and Hive type of each column."},
    {0},
};

static dc_status read_column(const dc_plugin_setup *setup, json_object *entry, dc_field *out,
                             dc_error *err)
{
    dc_column_spec spec;
    DC_TRY(dc_column_spec_read(entry, DC_NAMES_HIVE, setup->rules, setup->arena, &spec, err));
    *out = spec.field;
    if (!out->name || !out->type) return dc_fail(err, DC_ERR_CONFIG, "it needs a name and a type");
    if (!dc_kind_is_nested(out->type->kind)) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "an outside writer takes no nested type");
    return dc_error_hint(err, "As a string, the value arrives as JSON.");
}

static dc_status read_columns(const dc_plugin_setup *setup, writer *w, dc_error *err)
{
    DC_TRY(dc_options_read(dc_guest_writer_options, setup->parameters, setup->arena, w, err));
    size_t count = dc_json_count(w->columns);
    if (count == 0) return dc_fail(err, DC_ERR_CONFIG, "option \"column\" lists no column");
    dc_field *fields = dc_arena_alloc(setup->arena, count, sizeof *fields);
    if (!fields) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (read_column(setup, dc_json_item(w->columns, i), &fields[i], err) != DC_OK)
            return dc_error_context(err, "column %zu", i);
    w->schema = (dc_schema){fields, count};
    return DC_OK;
}

/* Only the plugin knows which of its options name the target, so all of them do. */
static dc_status name_target(const dc_plugin_setup *setup, writer *w, dc_error *err)
{
    json_object *masked;
    DC_TRY(dc_secrets_mask(setup->parameters, setup->ctx->log, &masked, err));
    const char *text = json_object_to_json_string(masked);
    w->target_name = text ? dc_arena_printf(setup->arena, "%s %s", setup->name, text) : NULL;
    json_object_put(masked);
    return w->target_name ? DC_OK : dc_fail_memory(err);
}

static dc_status configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    writer *w = dc_arena_alloc(setup->arena, 1, sizeof *w);
    if (!w) return dc_fail_memory(err);
    DC_TRY(read_columns(setup, w, err));
    DC_TRY(name_target(setup, w, err));
    DC_TRY(dc_guest_configure(setup, &w->guest, err));
    w->api = w->guest.plugin->writer;
    *self = w;
    return DC_OK;
}

static dc_target target(const void *self)
{
    const writer *w = self;
    bool staged = w->api->commit != NULL;
    return (dc_target){w->target_name, w->schema, staged ? DC_DELIVERY_STAGED : DC_DELIVERY_DIRECT};
}

/* Plugins put ids in paths, and ours may come from a file. */
static dc_status read_id(const json_object *object, const char *key, const char **out,
                         dc_error *err)
{
    *out = dc_json_text(object, key);
    if (*out && **out && (*out)[strspn(*out, "0123456789abcdef_")] == '\0') return DC_OK;
    return dc_fail(err, DC_ERR_CORRUPT, "the plan's %s is damaged", key);
}

static dc_status prepare(void *self, const dc_run_info *run, json_object *state, dc_error *err)
{
    writer *w = self;
    w->durable = run->kind != DC_RUN_SINGLE;
    if (run->kind == DC_RUN_RESUMED) return DC_OK;
    DC_TRY(dc_json_set_text(state, "run", run->id, err));
    if (!w->api->prepare) return DC_OK;
    dc_guest_call call = dc_guest_call_start(w->guest.setup->ctx, err);
    return dc_guest_call_end(&call, w->api->prepare(&call.api, w->guest.self, run->id));
}

static dc_status commit(void *self, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    const writer *w = self;
    if (!w->api->commit) return DC_OK;
    const char *run;
    DC_TRY(read_id(request->state, "run", &run, err));
    json_object *results = request->results;
    size_t count = dc_json_count(results);
    const char **attempts = dc_arena_alloc(w->guest.setup->arena, count, sizeof(char *));
    if (!attempts) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        DC_TRY(read_id(dc_json_item(results, i), "attempt", &attempts[i], err));

    dc_guest_call call = dc_guest_call_start(request->ctx, err);
    int returned = w->api->commit(&call.api, w->guest.self, run, attempts, count);
    if (dc_guest_call_end(&call, returned) != DC_OK)
        return dc_error_context(err, "%s", w->guest.setup->name);
    *outcome = DC_COMMIT_DONE;
    return DC_OK;
}

static dc_status give_up(const writer *w, const dc_context *ctx, json_object *state, dc_error *err)
{
    if (!w->api->abort) return DC_OK;
    const char *run;
    DC_TRY(read_id(state, "run", &run, err));
    dc_guest_call call = dc_guest_call_start(ctx, err);
    w->api->abort(&call.api, w->guest.self, run);
    return dc_guest_call_end(&call, 0);
}

static dc_status discard(void *self, json_object *state, dc_error *err)
{
    const writer *w = self;
    return give_up(w, w->guest.setup->ctx, state, err);
}

static void abort_run(void *self, const dc_context *ctx, json_object *state, json_object *receipt,
                      dc_error *failure)
{
    const writer *w = self;
    dc_error err;
    if (!w->durable && give_up(w, ctx, state, &err) != DC_OK)
        dc_log_failure(ctx->log, DC_LOG_WARN, &err);
}

static const dc_committer *committer(void *self, void **handle)
{
    static const dc_resume_calls resume = {.discard = discard};
    static const dc_committer calls = {
        .prepare = prepare, .commit = commit, .abort = abort_run, .resume = &resume};
    *handle = self;
    return &calls;
}

typedef struct sink {
    dc_sink base;
    const writer *writer;
    const dc_attempt *attempt;
    void *handle;
    bool opened; /* never in a rehearsal */
    const dc_column **stored;
    dc_column cut[]; /* in use for timestamps */
} sink;

static bool is_timestamp(const dc_type *type)
{
    return type->kind == DC_TIMESTAMP || type->kind == DC_INSTANT;
}

/* Arrow's nanoseconds span only the years 1677 to 2262, so plugins get microseconds. */
static dc_status cut_to_micros(const dc_column *in, size_t index, dc_column *out, dc_notes *notes,
                               dc_error *err)
{
    DC_TRY(dc_column_start_like(out, in, err));
    for (size_t row = 0; row < in->rows; row++) {
        if (dc_column_is_null(in, row)) continue;
        dc_timestamp value = DC_VALUES(in, dc_timestamp)[row];
        if (value.nanos % 1000 != 0) dc_notes_mark(notes, DC_NOTE_CHANGED, row, index);
        value.nanos -= value.nanos % 1000;
        DC_VALUES(out, dc_timestamp)[row] = value;
    }
    return DC_OK;
}

static dc_status hand_over(sink *s, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    struct ArrowArray array;
    DC_TRY(dc_arrow_export_batch(batch, &array, err));
    dc_guest_call call = dc_guest_call_start(s->attempt->ctx, err);
    call.rejects = notes;
    int returned = s->writer->api->write(&call.api, s->handle, &array);
    dc_arrow_array_release(&array);
    DC_TRY(dc_guest_call_end(&call, returned));
    return dc_guest_check_rejects(notes, (int64_t)batch->rows, batch->width, err);
}

static dc_status write_batch(dc_sink *base, const dc_batch *batch, dc_notes *notes, dc_error *err)
{
    sink *s = (sink *)base;
    for (size_t i = 0; i < batch->width; i++) {
        s->stored[i] = batch->columns[i];
        if (!is_timestamp(batch->columns[i]->type)) continue;
        DC_TRY(cut_to_micros(batch->columns[i], i, &s->cut[i], notes, err));
        s->stored[i] = &s->cut[i];
    }
    base->stored = s->stored;
    if (!s->opened || hand_over(s, batch, notes, err) == DC_OK) return DC_OK;
    return dc_error_context(err, "%s", s->writer->guest.setup->name);
}

static dc_status finish(dc_sink *base, json_object *result, dc_error *err)
{
    sink *s = (sink *)base;
    dc_guest_call call = dc_guest_call_start(s->attempt->ctx, err);
    if (s->opened &&
        dc_guest_call_end(&call, s->writer->api->finish(&call.api, s->handle)) != DC_OK)
        return dc_error_context(err, "%s", s->writer->guest.setup->name);
    return dc_json_set_text(result, "attempt", s->attempt->id, err);
}

static void free_sink(dc_sink *base)
{
    sink *s = (sink *)base;
    if (s->opened) s->writer->api->close(s->handle);
    for (size_t i = 0; i < s->writer->schema.count; i++) dc_column_release(&s->cut[i]);
    free(s->stored);
    free(s);
}

static dc_status start_sink(sink *s, dc_error *err)
{
    const writer *w = s->writer;
    s->stored = calloc(w->schema.count, sizeof(dc_column *));
    if (!s->stored) return dc_fail_memory(err);
    for (size_t i = 0; i < w->schema.count; i++)
        DC_TRY(dc_column_init(&s->cut[i], w->schema.fields[i].type, err));
    if (s->attempt->rehearsal) return DC_OK;

    const char *run;
    struct ArrowSchema schema;
    DC_TRY(read_id(s->attempt->state, "run", &run, err));
    DC_TRY(dc_arrow_export_schema(&w->schema, &schema, err));
    dc_guest_call call = dc_guest_call_start(s->attempt->ctx, err);
    int returned = w->api->open(&call.api, w->guest.self, run, s->attempt->id, &schema, &s->handle);
    s->opened = returned == 0;
    dc_arrow_schema_release(&schema);
    return dc_guest_call_end(&call, returned);
}

static dc_status open_sink(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    static const dc_sink_ops ops = {.write = write_batch, .finish = finish, .free = free_sink};
    const writer *w = self;
    sink *s = calloc(1, sizeof *s + w->schema.count * sizeof(dc_column));
    if (!s) return dc_fail_memory(err);
    s->base.ops = &ops;
    s->writer = w;
    s->attempt = attempt;
    if (start_sink(s, err) != DC_OK) {
        free_sink(&s->base);
        return dc_error_context(err, "%s", w->guest.setup->name);
    }
    *out = &s->base;
    return DC_OK;
}

const dc_writer dc_guest_writer = {
    .plugin = {.configure = configure, .free = dc_guest_free},
    .target = target,
    .open = open_sink,
    .committer = committer,
};
