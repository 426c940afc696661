#include "plugins/db/charset_check.h"

#include <stdio.h>

static bool is_ascii(dc_slice text)
{
    unsigned bits = 0;
    for (size_t i = 0; i < text.size; i++) bits |= (unsigned char)text.data[i];
    return bits < 0x80;
}

static dc_status open_encoder(dc_db_charset_check *self, const char *charset, dc_error *err)
{
    if (!charset) return dc_fail(err, DC_ERR_CONFIG, "its character set has no standard name");
    (void)snprintf(self->charset, sizeof self->charset, "%s", charset);
    return dc_encoder_new(self->charset, &self->encoder, err);
}

/* A system that only imitates the dialect may have no answer. */
static dc_status ask(dc_db_charset_check *self, dc_db *db, const char *table,
                     const dc_db_column *column, dc_error *err)
{
    dc_buf sql = {0};
    dc_arena arena = {0};
    dc_db_rows rows = {0};
    self->asked = true;
    dc_code st = db->dialect->ask_charset(db, table, column, &sql, err);
    if (st == DC_OK && sql.size > 0) st = dc_db_select(db, dc_buf_text(&sql), &arena, &rows, err);
    if (st == DC_OK && rows.count > 0) st = open_encoder(self, rows.cells[0], err);
    dc_arena_release(&arena);
    dc_buf_release(&sql);
    if (st != DC_ERR_CONFIG && st != DC_ERR_DENIED) return st;
    dc_warn(db->ctx, "table %s: a character that column %s lacks may be stored as ?, unnoticed: %s",
            table, column->name, err->message);
    return DC_OK;
}

dc_status dc_db_charset_check_run(dc_db_charset_check *check, dc_db *db, const dc_db_load *load,
                                  size_t index, const dc_column *values, dc_notes *notes,
                                  dc_error *err)
{
    if (!db->dialect->ask_charset || !dc_kind_is_text(values->type->kind)) return DC_OK;
    for (size_t row = 0; row < values->rows; row++) {
        if (dc_column_is_null(values, row)) continue;
        dc_slice text = DC_VALUES(values, dc_slice)[row];
        if (is_ascii(text)) continue;
        if (!check->asked) DC_TRY(ask(check, db, load->table, &load->columns.items[index], err));
        if (!check->encoder) break;

        bool encoded;
        check->scratch.size = 0;
        DC_TRY(dc_encoder_append(check->encoder, text, &check->scratch, &encoded, err));
        if (!encoded)
            dc_notes_dirty(notes, row, index, "has a character that the column's %s lacks",
                           check->charset);
    }
    return DC_OK;
}

void dc_db_charset_check_release(dc_db_charset_check *check)
{
    dc_encoder_free(check->encoder);
    dc_buf_release(&check->scratch);
}
