#include "plugins/db/load/record_table.h"

#include <stdlib.h>

enum {
    PART_BYTES = 2000
};

dc_status dc_db_record_table_create(dc_db *db, const char *table, dc_error *err)
{
    return dc_db_executef(db, err,
                          "CREATE TABLE %s (id VARCHAR(64) NOT NULL, part INTEGER NOT NULL, "
                          "content VARCHAR(%d) NOT NULL, PRIMARY KEY (id, part))",
                          table, PART_BYTES);
}

/* What is left needs no escape in any system's text, and survives any character set. */
static dc_status escape(dc_slice text, dc_buf *out, dc_error *err)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        bool plain = byte > ' ' && byte < 0x7F && !strchr("%'\\?;", byte);
        DC_TRY(plain ? dc_buf_append(out, &byte, 1, err) : dc_buf_printf(out, err, "%%%02X", byte));
    }
    return DC_OK;
}

static void unescape(dc_buf *text)
{
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++) {
        char byte = text->data[i];
        if (byte == '%' && i + 2 < text->size) {
            byte = (char)strtoul((char[]){text->data[i + 1], text->data[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        text->data[size++] = byte;
    }
    text->size = size;
}

dc_status dc_db_record_table_add(dc_db *db, const char *table, const char *id, json_object *record,
                                 dc_error *err)
{
    dc_buf json = {0}, content = {0}, key = {0};
    dc_code st = dc_json_print(record, false, &json, err);
    if (st == DC_OK) st = escape(dc_buf_slice(&json), &content, err);
    if (st == DC_OK) st = escape(dc_slice_of(id), &key, err);
    for (size_t at = 0; at < content.size && st == DC_OK; at += PART_BYTES)
        st =
            dc_db_executef(db, err, "INSERT INTO %s (id, part, content) VALUES ('%s', %zu, '%.*s')",
                           table, dc_buf_text(&key), at / PART_BYTES,
                           (int)DC_MIN(content.size - at, (size_t)PART_BYTES), content.data + at);
    dc_buf_release(&key);
    dc_buf_release(&content);
    dc_buf_release(&json);
    return st;
}

static dc_status read_parts(dc_db *db, const char *table, const char *id, dc_arena *arena,
                            dc_buf *text, dc_error *err)
{
    DC_TRY(dc_buf_printf(text, err, "SELECT content FROM %s WHERE id = ", table));
    DC_TRY(id ? dc_buf_append_text(text, "'", err)
              : dc_buf_printf(text, err, "(SELECT MIN(id) FROM %s)", table));
    if (id) DC_TRY(escape(dc_slice_of(id), text, err));
    DC_TRY(dc_buf_append_text(text, id ? "' ORDER BY part" : " ORDER BY part", err));
    dc_db_rows parts;
    DC_TRY(dc_db_select(db, dc_buf_text(text), arena, &parts, err));
    text->size = 0;
    for (size_t i = 0; i < parts.count; i++)
        if (parts.cells[i]) DC_TRY(dc_buf_append_text(text, parts.cells[i], err));
    unescape(text);
    return DC_OK;
}

dc_status dc_db_record_table_get(dc_db *db, const char *table, const char *id, json_object **out,
                                 dc_error *err)
{
    dc_arena arena = {0};
    dc_buf text = {0};
    *out = NULL;
    dc_code st = read_parts(db, table, id, &arena, &text, err);
    if (st == DC_OK && text.size > 0) st = dc_json_parse(dc_buf_slice(&text), out, err);
    dc_buf_release(&text);
    dc_arena_release(&arena);
    return st == DC_OK ? st : dc_error_context(err, "reading table %s", table);
}

dc_status dc_db_record_table_remove(dc_db *db, const char *table, const char *id, dc_error *err)
{
    dc_buf key = {0};
    dc_code st = escape(dc_slice_of(id), &key, err);
    if (st == DC_OK)
        st = dc_db_executef(db, err, "DELETE FROM %s WHERE id = '%s'", table, dc_buf_text(&key));
    dc_buf_release(&key);
    return st;
}
