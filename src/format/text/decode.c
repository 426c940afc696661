/* Binary values from their text, and nested ones from Hive's separators. */
#include "format/text/fields.h"

typedef struct decoder {
    const dc_text_read_settings *settings;
    dc_notes *notes;
    size_t row;
    size_t position;
    dc_error *err;
} decoder;

/* A part that is not there, as the last fields of a struct may not be. */
static const dc_slice missing = {0};

/* Cuts the text before the next separator off `rest`, which is missing after the last part. */
static dc_slice next_part(const decoder *d, dc_slice *rest, size_t level)
{
    char escape = d->settings->dialect.escape;
    dc_slice part = *rest;
    *rest = missing;
    for (size_t i = 0; i < part.size; i++) {
        if (part.data[i] == d->settings->separators.at[level]) {
            *rest = (dc_slice){part.data + i + 1, part.size - i - 1};
            return (dc_slice){part.data, i};
        }
        if (escape && part.data[i] == escape) i++;
    }
    return part;
}

static dc_status set_binary(const decoder *d, dc_column *column, size_t row, dc_slice text)
{
    char *bytes = dc_arena_bytes(&column->heap, text.size + 1);
    if (!bytes) return dc_fail_memory(d->err);
    /* Hive takes other text as it is. */
    if (!dc_bytes_decode(d->settings->bytes, &text, bytes) && !d->settings->hive) {
        dc_notes_dirty(d->notes, d->row, d->position, "not %s",
                       d->settings->bytes == DC_BYTES_HEX ? "\\x and hexadecimal digits"
                                                          : "Base64");
        dc_column_set_null(column, row);
    }
    DC_VALUES(column, dc_slice)[row] = text;
    return DC_OK;
}

static dc_status append(const decoder *d, const dc_type *type, dc_slice text, size_t level,
                        dc_column *column);

static dc_status append_fields(const decoder *d, const dc_type *type, dc_slice text, size_t level,
                               dc_column *column)
{
    for (size_t i = 0; i < type->children.count; i++)
        DC_TRY(append(d, type->children.fields[i].type, next_part(d, &text, level), level + 1,
                      &column->children[i]));
    if (text.size > 0) dc_notes_mark(d->notes, DC_NOTE_CHANGED, d->row, d->position);
    return DC_OK;
}

static dc_status append_entry(const decoder *d, const dc_type *type, dc_slice entry, size_t level,
                              dc_column *column)
{
    const dc_field *fields = type->children.fields;
    dc_column *keys = &column->children[0];
    DC_TRY(append(d, fields[0].type, next_part(d, &entry, level + 1), level + 2, keys));
    if (dc_column_is_null(keys, keys->rows - 1))
        dc_notes_dirty(d->notes, d->row, d->position, "a map's key is NULL");
    return append(d, fields[1].type, entry, level + 2, &column->children[1]);
}

static dc_status append_items(const decoder *d, const dc_type *type, dc_slice text, size_t level,
                              dc_column *column)
{
    size_t start = column->children[0].rows;
    for (dc_slice rest = text.size > 0 ? text : missing; rest.data;) {
        dc_slice item = next_part(d, &rest, level);
        DC_TRY(type->kind == DC_MAP
                   ? append_entry(d, type, item, level, column)
                   : append(d, type->children.fields[0].type, item, level + 1, column->children));
    }
    DC_VALUES(column, dc_span)
    [column->rows - 1] = (dc_span){(uint32_t)start, (uint32_t)(column->children[0].rows - start)};
    return DC_OK;
}

static dc_status append(const decoder *d, const dc_type *type, dc_slice text, size_t level,
                        dc_column *column)
{
    size_t row = column->rows;
    DC_TRY(dc_column_resize(column, row + 1, d->err));
    if (!text.data || dc_text_is_null(d->settings, text) ||
        (text.size == 0 && dc_text_empty_is_null(d->settings, type))) {
        dc_column_set_null(column, row);
        text = missing;
    }
    if (type->kind == DC_STRUCT) return append_fields(d, type, text, level, column);
    if (dc_kind_is_nested(type->kind)) return append_items(d, type, text, level, column);
    if (!text.data) return DC_OK;

    DC_TRY(dc_text_unescape(&d->settings->dialect, &column->heap, &text, d->err));
    if (type->kind == DC_BINARY) return set_binary(d, column, row, text);
    DC_VALUES(column, dc_slice)[row] = text;
    return DC_OK;
}

static dc_status start_empty(dc_column *column, dc_error *err)
{
    for (size_t i = 0; i < column->type->children.count; i++)
        DC_TRY(start_empty(&column->children[i], err));
    return dc_column_start(column, 0, err);
}

dc_status dc_text_column_decode(const dc_text_read_settings *settings, dc_text_column *column,
                                size_t position, dc_notes *notes, dc_error *err)
{
    decoder d = {.settings = settings, .notes = notes, .position = position, .err = err};
    const dc_column *text = &column->text;
    dc_column *out = &column->decoded;
    bool binary = out->type->kind == DC_BINARY;
    DC_TRY(binary ? dc_column_start(out, text->rows, err) : start_empty(out, err));
    for (; d.row < text->rows; d.row++) {
        dc_slice value =
            dc_column_is_null(text, d.row) ? missing : DC_VALUES(text, dc_slice)[d.row];
        if (!binary)
            DC_TRY(append(&d, column->declared, value, 1, out));
        else if (value.data)
            DC_TRY(set_binary(&d, out, d.row, value));
        else
            dc_column_set_null(out, d.row);
    }
    return DC_OK;
}
