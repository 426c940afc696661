#include "format/fitting.h"

#include "types/datetime.h"

enum {
    SKIPPED_DAYS = 10
};

typedef struct walk {
    const dc_fitting_rules *rules;
    bool repairs; /* the column is a copy of our own */
    dc_cell_visit visit;
} walk;

int64_t dc_fit_hybrid_day(dc_cell_visit *visit, int64_t day)
{
    if (day >= DC_GREGORIAN_START_DAY || day < DC_GREGORIAN_START_DAY - SKIPPED_DAYS) return day;
    visit->changed = "the hybrid calendar has no 5 to 14 October 1582";
    return day + SKIPPED_DAYS;
}

static void fit_cell(walk *at, const dc_column *column, size_t row)
{
    if (dc_column_is_null(column, row)) return;
    dc_kind kind = column->type->kind;
    if (kind == DC_DATE) {
        int64_t day = at->rules->fit_day(&at->visit, DC_VALUES(column, int64_t)[row]);
        if (at->repairs) DC_VALUES(column, int64_t)[row] = day;
    } else if (kind == DC_TIMESTAMP || kind == DC_INSTANT) {
        dc_timestamp value = DC_VALUES(column, dc_timestamp)[row];
        value = at->rules->fit_timestamp(&at->visit, column->type, value);
        if (at->repairs) DC_VALUES(column, dc_timestamp)[row] = value;
    } else if (dc_kind_is_nested(kind)) {
        dc_span span =
            kind == DC_STRUCT ? (dc_span){(uint32_t)row, 1} : DC_VALUES(column, dc_span)[row];
        for (size_t item = span.start; item < (size_t)span.start + span.count; item++) {
            if (kind == DC_MAP && at->rules->refuses_null_keys &&
                dc_column_is_null(column->children, item))
                at->visit.refused = "a key of a map cannot be NULL";
            for (size_t child = 0; child < column->type->children.count; child++)
                fit_cell(at, &column->children[child], item);
        }
    }
}

static bool may_misfit(const walk *at, const dc_column *column)
{
    dc_kind kind = column->type->kind;
    if (kind == DC_DATE || kind == DC_TIMESTAMP || kind == DC_INSTANT)
        return at->rules->may_misfit(&at->visit, column);
    bool found = kind == DC_MAP && at->rules->refuses_null_keys && column->children->has_nulls;
    for (size_t i = 0; !found && i < column->type->children.count; i++)
        found = may_misfit(at, &column->children[i]);
    return found;
}

static dc_status refuse(dc_buf *refused, size_t row, size_t rows, dc_error *err)
{
    if (refused->size == 0) {
        DC_TRY(dc_buf_resize(refused, rows, 1, err));
        memset(refused->data, 0, rows);
    }
    refused->data[row] = 1;
    return DC_OK;
}

static dc_status note_misfits(dc_fitting *fitting, const walk *start, const dc_batch *batch,
                              dc_notes *notes, bool *changes, dc_error *err)
{
    uint32_t position = (uint32_t)start->visit.position;
    for (uint32_t row = 0; row < batch->rows; row++) {
        walk at = *start;
        fit_cell(&at, batch->columns[position], row);
        if (at.visit.refused) {
            dc_notes_dirty(notes, row, position, "%s", at.visit.refused);
            DC_TRY(refuse(&fitting->refused, row, batch->rows, err));
        } else if (at.visit.changed) {
            dc_notes_add(notes, (dc_note){DC_NOTE_CHANGED, row, position, at.visit.changed});
            *changes = true;
        }
    }
    return DC_OK;
}

static dc_status copy_column(const dc_column *column, size_t rows, dc_column *copy, dc_error *err)
{
    dc_buf picks = {0};
    DC_TRY(dc_buf_resize(&picks, rows, sizeof(uint32_t), err));
    for (size_t row = 0; row < rows; row++) DC_BUF_ITEMS(&picks, uint32_t)[row] = (uint32_t)row;
    dc_code st = dc_column_gather(column, DC_BUF_ITEMS(&picks, uint32_t), rows, copy, err);
    dc_buf_release(&picks);
    return st;
}

static dc_status start_list(dc_fitting *fitting, const dc_batch *batch, dc_error *err)
{
    if (fitting->copies.size == 0) {
        DC_TRY(dc_buf_resize(&fitting->copies, batch->width, sizeof(dc_column), err));
        memset(fitting->copies.data, 0, fitting->copies.size);
    }
    fitting->columns.size = 0;
    return dc_buf_append(&fitting->columns, (const void *)batch->columns,
                         batch->width * sizeof(dc_column *), err);
}

dc_status dc_fitting_run(dc_fitting *fitting, const dc_fitting_rules *rules, const void *settings,
                         const dc_schema *schema, const dc_batch *batch, dc_notes *notes,
                         const dc_column *const **out, dc_error *err)
{
    *out = NULL;
    fitting->refused.size = 0;
    for (size_t i = 0; batch->rows > 0 && i < batch->width; i++) {
        walk at = {rules, .visit = {settings, i}};
        bool changes = false;
        if (may_misfit(&at, batch->columns[i]))
            DC_TRY(note_misfits(fitting, &at, batch, notes, &changes, err));
        if (!changes) continue;

        if (!*out) DC_TRY(start_list(fitting, batch, err));
        dc_column *copy = &DC_BUF_ITEMS(&fitting->copies, dc_column)[i];
        if (!copy->type) DC_TRY(dc_column_init(copy, schema->fields[i].type, err));
        DC_TRY(copy_column(batch->columns[i], batch->rows, copy, err));
        at.repairs = true;
        for (size_t row = 0; row < batch->rows; row++) fit_cell(&at, copy, row);
        DC_BUF_ITEMS(&fitting->columns, const dc_column *)[i] = copy;
        *out = DC_BUF_ITEMS(&fitting->columns, const dc_column *);
    }
    return DC_OK;
}

void dc_fitting_release(dc_fitting *fitting)
{
    for (size_t i = 0; i < DC_BUF_COUNT(&fitting->copies, dc_column); i++)
        dc_column_release(&DC_BUF_ITEMS(&fitting->copies, dc_column)[i]);
    dc_buf_release(&fitting->copies);
    dc_buf_release(&fitting->columns);
    dc_buf_release(&fitting->refused);
}
