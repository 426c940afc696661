#include "engine/dirty.h"

#include <errno.h>
#include <inttypes.h>

#include "base/readable.h"
#include "base/system.h"
#include "types/cast.h"

enum {
    MAX_LOGGED_ROWS = 100,
    MAX_SHOWN_BYTES = 200,
    MAX_PACKED_BYTES = 16 << 20,
};

/* Buffers for one row's report. */
typedef struct scratch {
    dc_buf raw;
    dc_buf text;
} scratch;

static bool has_culprit(const dc_dirty_row *row)
{
    uint32_t column = row->note->column;
    return column < row->batch->width && !dc_column_is_null(row->batch->columns[column], row->row);
}

/* In a record that did not split as it should, a concealed value may be in any field. */
static bool is_wholly_concealed(const dc_dirty_row *row)
{
    return row->batch->records && !row->from_sink && !has_culprit(row) &&
           dc_job_conceals(row->job, DC_WHOLE_ROW);
}

/* Whether the row is shown as the text that it was read from. */
static bool shows_record(const dc_dirty_row *row)
{
    return row->batch->records && !dc_job_conceals(row->job, DC_WHOLE_ROW);
}

/* Leaves the value in `s->raw`. */
static dc_status print_value(const dc_dirty_row *row, size_t column, scratch *s, dc_error *err)
{
    s->raw.size = 0;
    if (dc_job_conceals(row->job, column)) return dc_buf_append_text(&s->raw, DC_LOG_MASK, err);
    return dc_value_print(row->batch->columns[column], row->row, &s->raw, err);
}

/* The value at fault if there is one, else the record if the source has it. */
static dc_status show_culprit(const dc_dirty_row *row, scratch *s, dc_error *err)
{
    dc_slice culprit;
    if (has_culprit(row)) {
        DC_TRY(print_value(row, row->note->column, s, err));
        culprit = dc_buf_slice(&s->raw);
    } else if (shows_record(row)) {
        culprit = row->batch->records[row->row];
    } else {
        return DC_OK;
    }

    size_t shown = DC_MIN(culprit.size, (size_t)MAX_SHOWN_BYTES);
    while (shown > 0 && shown < culprit.size && (culprit.data[shown] & 0xC0) == 0x80) shown--;
    DC_TRY(dc_buf_append_text(&s->text, ": \"", err));
    DC_TRY(dc_append_readable(&s->text, (dc_slice){culprit.data, shown}, true, err));
    return dc_buf_append_text(&s->text, shown < culprit.size ? "...\"" : "\"", err);
}

static dc_status describe(const dc_context *ctx, const dc_dirty_row *row, scratch *s,
                          dc_error *description, dc_error *err)
{
    s->text.size = 0;
    if (!ctx->hide_values) DC_TRY(show_culprit(row, s, err));
    dc_error_set(description, DC_ERR_DATA, "%s%s", row->note->reason, dc_buf_text(&s->text));
    if (row->column) dc_error_add_context(description, "column \"%s\"", row->column);
    dc_error_add_context(description, "%s %" PRIu64 " of \"%s\"", row->source->unit, row->position,
                         row->source->name);
    if (row->note->hint) dc_error_set_hint(description, "%s", row->note->hint);
    return DC_OK;
}

/* NULL when memory runs out. */
static json_object *readable_string(dc_slice bytes, dc_buf *text)
{
    dc_error ignored;
    text->size = 0;
    if (dc_append_readable(text, bytes, false, &ignored) != DC_OK) return NULL;
    return json_object_new_string_len(dc_buf_text(text), (int)text->size);
}

static dc_status set_values(const dc_dirty_row *row, scratch *s, json_object *reject, dc_error *err)
{
    json_object *values;
    DC_TRY(dc_json_ensure(reject, "row", json_type_array, &values, err));
    for (size_t i = 0; i < row->batch->width; i++) {
        if (dc_column_is_null(row->batch->columns[i], row->row)) {
            if (json_object_array_add(values, NULL) != 0) return dc_fail_memory(err);
            continue;
        }
        DC_TRY(print_value(row, i, s, err));
        DC_TRY(dc_json_push_take(values, readable_string(dc_buf_slice(&s->raw), &s->text), err));
    }
    return DC_OK;
}

static dc_status fill_reject(const dc_context *ctx, const dc_dirty_row *row, scratch *s,
                             json_object *reject, dc_error *err)
{
    DC_TRY(dc_json_set_take(reject, "source",
                            readable_string(dc_slice_of(row->source->name), &s->text), err));
    DC_TRY(dc_json_set_int(reject, "position", (int64_t)row->position, err));
    if (row->column)
        DC_TRY(dc_json_set_text(reject, "column", row->column, err));
    else if (json_object_object_add(reject, "column", NULL) != 0)
        return dc_fail_memory(err);

    /* A server's words may be in the reason. */
    s->raw.size = 0;
    DC_TRY(dc_log_mask(ctx->log, dc_slice_of(row->note->reason), &s->raw, err));
    DC_TRY(
        dc_json_set_take(reject, "reason", readable_string(dc_buf_slice(&s->raw), &s->text), err));

    if (is_wholly_concealed(row)) return dc_json_set_text(reject, "row", DC_LOG_MASK, err);
    if (!shows_record(row)) return set_values(row, s, reject, err);
    return dc_json_set_take(reject, "row", readable_string(row->batch->records[row->row], &s->text),
                            err);
}

static dc_status spool_reject(dc_dirty_rows *dirty, const dc_dirty_row *row, scratch *s,
                              dc_error *err)
{
    json_object *reject = json_object_new_object();
    dc_code st = fill_reject(dirty->ctx, row, s, reject, err);
    s->text.size = 0;
    if (st == DC_OK) st = dc_json_print(reject, false, &s->text, err);
    json_object_put(reject);
    DC_TRY(st);

    if (!dirty->spool) DC_TRY(dc_temporary_file(&dirty->spool, err));
    if (fprintf(dirty->spool, "%s\n", dc_buf_text(&s->text)) > 0) return DC_OK;
    return dc_fail_errno(err, errno, "could not hold rejected rows in a temporary file");
}

/* NULL if the job may skip the row, else a hint that says why not. */
static const char *why_it_stops(const dc_dirty_policy *policy, const dc_note *note, int64_t count)
{
    if (note->kind == DC_NOTE_FATAL) return "";
    if (policy->limit.rows >= 0)
        return count > policy->limit.rows ? "More rows are dirty than errorLimit.record allows."
                                          : NULL;
    if (policy->limit.share == 0) return "errorLimit.percentage allows no dirty row.";
    if (policy->limit.share > 0) return NULL;
    return "Fix the row, or let job.setting.errorLimit skip it; --rejects keeps such rows.";
}

static dc_status report(dc_dirty_rows *dirty, const dc_dirty_row *row, scratch *s, dc_error *err)
{
    dirty->count++;
    int64_t count = atomic_fetch_add(&dirty->policy->count, 1) + 1;
    if (dirty->policy->rejects || dirty->policy->in_results)
        DC_TRY(spool_reject(dirty, row, s, err));

    const char *stop = why_it_stops(dirty->policy, row->note, count);
    if (!stop && count > MAX_LOGGED_ROWS) return DC_OK;
    dc_error description;
    DC_TRY(describe(dirty->ctx, row, s, &description, err));
    if (stop) {
        *err = description;
        dc_error why = {0};
        dc_error_set_hint(&why, "%s%s%s", err->hint, err->hint[0] && *stop ? " " : "", stop);
        memcpy(err->hint, why.hint, sizeof err->hint);
        return DC_ERR_DATA;
    }

    dc_warn(dirty->ctx, "%s: %s (%s)%s%s", dirty->policy->like_datax ? "脏数据" : "dirty row",
            description.message, description.context, description.hint[0] ? ". " : "",
            description.hint);
    if (count == MAX_LOGGED_ROWS)
        dc_warn(dirty->ctx, "further dirty rows are counted but not logged; --rejects keeps all");
    return DC_OK;
}

dc_status dc_dirty_report(dc_dirty_rows *dirty, const dc_dirty_row *row, dc_error *err)
{
    scratch s = {0};
    dc_code st = report(dirty, row, &s, err);
    dc_buf_release(&s.raw);
    dc_buf_release(&s.text);
    return st;
}

static dc_status copy_spool(FILE *spool, FILE *rejects, dc_error *err)
{
    char block[BUFSIZ];
    bool copied = fseek(spool, 0, SEEK_SET) == 0;
    flockfile(rejects);
    for (size_t size; copied && (size = fread(block, 1, sizeof block, spool)) > 0;)
        copied = fwrite(block, 1, size, rejects) == size;
    copied = copied && !ferror(spool) && fflush(rejects) == 0;
    int cause = errno;
    funlockfile(rejects);
    return copied ? DC_OK : dc_fail_errno(err, cause, "could not write the rejects file");
}

dc_status dc_dirty_close(dc_dirty_rows *dirty, bool counts, dc_error *err)
{
    if (!counts) atomic_fetch_sub(&dirty->policy->count, dirty->count);
    dirty->count = 0;
    if (!dirty->spool) return DC_OK;
    FILE *rejects = dirty->policy->rejects;
    dc_code st = counts && rejects ? copy_spool(dirty->spool, rejects, err) : DC_OK;
    (void)fclose(dirty->spool);
    dirty->spool = NULL;
    return st;
}

dc_status dc_dirty_pack(dc_dirty_rows *dirty, json_object *result, dc_error *err)
{
    if (!dirty->spool) return DC_OK;
    off_t size = ftello(dirty->spool);
    if (size > MAX_PACKED_BYTES) return dc_json_set_bool(result, "rejectsTooLarge", true, err);

    dc_buf lines = {0};
    DC_TRY(dc_buf_resize(&lines, (size_t)DC_MAX(size, 0), 1, err));
    bool read = size >= 0 && fseek(dirty->spool, 0, SEEK_SET) == 0 &&
                fread(lines.data, 1, lines.size, dirty->spool) == lines.size;
    dc_code st = read ? dc_json_set_text(result, "rejects", dc_buf_text(&lines), err)
                      : dc_fail_errno(err, errno, "could not read back the rejected rows");
    dc_buf_release(&lines);
    return st;
}

dc_status dc_dirty_unpack(json_object *result, FILE *rejects, dc_error *err)
{
    if (rejects && dc_json_member(result, "rejectsTooLarge")) {
        dc_error_set(err, DC_ERR_LIMIT,
                     "a task's dirty rows took more than %d MiB, and were not kept",
                     MAX_PACKED_BYTES >> 20);
        return dc_error_hint(err, "Go on without --rejects, or start again with smaller tasks.");
    }
    const char *lines = dc_json_text(result, "rejects");
    if (rejects && lines && (fputs(lines, rejects) < 0 || fflush(rejects) != 0))
        return dc_fail_errno(err, errno, "could not write the rejects file");
    json_object_object_del(result, "rejects");
    return DC_OK;
}

dc_status dc_dirty_check_total(dc_error_limit limit, const dc_row_counts *rows, dc_error *err)
{
    bool over_rows = limit.rows >= 0 && rows->dirty > limit.rows;
    bool over_share = limit.share >= 0 &&
                      (dc_int128)rows->dirty * DC_SHARE_ONE > (dc_int128)rows->read * limit.share;
    if (!over_rows && !over_share) return DC_OK;
    return dc_fail(err, DC_ERR_DATA,
                   "%" PRId64 " of %" PRId64 " rows are dirty, more than errorLimit.%s allows",
                   rows->dirty, rows->read, over_rows ? "record" : "percentage");
}
