#include "db/mysql/encode.h"

#include "db/mysql/timestamp.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/digits.h"
#include "types/real.h"

enum {
    /* Any value that is not a slice, with its quotes and what follows it. */
    FIXED_VALUE_BYTES = 96
};

static char *put(char *out, const char *text)
{
    return mempcpy(out, text, strlen(text));
}

static char *put_escaped(char *out, dc_slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '\\' || c == '\t' || c == '\n') *out++ = '\\';
        *out++ = c;
    }
    return out;
}

/* The library knows whether the session gives backslashes a meaning. */
static char *put_slice(dc_mysql *my, char *out, dc_slice value, bool binary, dc_mysql_form form)
{
    if (form == DC_MYSQL_LINE) return put_escaped(out, value);
    out = put(out, binary ? "_binary'" : "'");
    out += my->api.mysql_real_escape_string(my->conn, out, value.data, value.size);
    return put(out, "'");
}

/* A value that the offset would take out of range is far outside a TIMESTAMP's anyway. */
static char *put_instant(const dc_mysql *my, char *out, const dc_db_column *target,
                         dc_timestamp value)
{
    int32_t offset = dc_mysql_offset(my, target->type, value.seconds);
    if (dc_seconds_in_range(value.seconds + offset)) value.seconds += offset;
    return dc_timestamp_print(out, value);
}

static char *put_temporal(const dc_mysql *my, char *out, const dc_db_column *target,
                          const dc_column *column, size_t row)
{
    switch (column->type->kind) {
    case DC_DATE: return dc_date_print(out, DC_VALUES(column, int64_t)[row]);
    case DC_TIMESTAMP: return dc_timestamp_print(out, DC_VALUES(column, dc_timestamp)[row]);
    default: return put_instant(my, out, target, DC_VALUES(column, dc_timestamp)[row]);
    }
}

/* Only some versions keep the sign of zero. */
static char *put_real(char *out, double value)
{
    return dc_double_print(out, value == 0 ? 0 : value);
}

/* The server reads a FLOAT as a double first, so it is sent as the double that it equals. */
static char *put_number(char *out, const dc_db_column *target, const dc_column *column, size_t row)
{
    switch (column->type->kind) {
    case DC_BOOLEAN: return put(out, DC_VALUES(column, uint8_t)[row] ? "1" : "0");
    case DC_FLOAT: return put_real(out, DC_VALUES(column, float)[row]);
    case DC_DOUBLE: return put_real(out, DC_VALUES(column, double)[row]);
    case DC_DECIMAL: return dc_decimal_print(out, dc_decimal_get(column, row), column->type->scale);
    default: break;
    }
    int64_t value = DC_VALUES(column, int64_t)[row];
    /* As text, a year of 0 means 2000. */
    return value == 0 && target->code == MYSQL_TYPE_YEAR ? put(out, "0000")
                                                         : dc_print_int(out, value);
}

static char *put_fixed(const dc_mysql *my, char *out, const dc_db_column *target,
                       const dc_column *column, size_t row, dc_mysql_form form)
{
    /* In quotes, NaN and Infinity are values that the server refuses, and not names. */
    dc_kind kind = column->type->kind;
    bool quoted = form == DC_MYSQL_TUPLE && (dc_kind_is_temporal(kind) || dc_kind_is_real(kind));
    if (quoted) *out++ = '\'';
    out = dc_kind_is_temporal(kind) ? put_temporal(my, out, target, column, row)
                                    : put_number(out, target, column, row);
    if (quoted) *out++ = '\'';
    return out;
}

static dc_status encode_value(dc_mysql *my, const dc_db_column *target, const dc_column *column,
                              size_t row, dc_mysql_form form, dc_buf *out, dc_error *err)
{
    dc_kind kind = column->type->kind;
    bool is_null = dc_column_is_null(column, row);
    bool is_slice = !is_null && dc_kind_has_slices(kind);
    dc_slice value = is_slice ? DC_VALUES(column, dc_slice)[row] : (dc_slice){0};

    /* A verbatim TIMESTAMP is in UTC, unless it is the zero one. */
    char wall[DC_DATETIME_TEXT_SIZE];
    dc_moment moment;
    if (is_slice && target->type->kind == DC_INSTANT && dc_moment_parse(value, &moment))
        value = (dc_slice){
            wall, (size_t)(put_instant(my, wall, target, dc_moment_timestamp(&moment)) - wall)};

    if (is_slice && kind == DC_BINARY && form == DC_MYSQL_LINE) {
        DC_TRY(dc_sql_hex(value, out, err));
        return dc_buf_append_text(out, "\t", err);
    }
    DC_TRY(dc_buf_reserve(out, 2 * value.size + FIXED_VALUE_BYTES, err));
    char *end = out->data + out->size;
    if (is_null)
        end = put(end, form == DC_MYSQL_LINE ? "\\N" : "NULL");
    else if (is_slice)
        end = put_slice(my, end, value, kind == DC_BINARY, form);
    else
        end = put_fixed(my, end, target, column, row, form);
    *end++ = form == DC_MYSQL_LINE ? '\t' : ',';
    out->size = (size_t)(end - out->data);
    return DC_OK;
}

dc_status dc_mysql_encode_row(dc_mysql *my, dc_db_columns columns, const dc_batch *batch,
                              size_t row, dc_mysql_form form, dc_buf *out, dc_error *err)
{
    if (form == DC_MYSQL_TUPLE) DC_TRY(dc_buf_append_text(out, "(", err));
    for (size_t i = 0; i < columns.count; i++)
        DC_TRY(encode_value(my, &columns.items[i], batch->columns[i], row, form, out, err));
    out->data[out->size - 1] = form == DC_MYSQL_LINE ? '\n' : ')';
    return DC_OK;
}

void dc_mysql_audit(dc_db_columns columns, const dc_batch *batch, dc_notes *notes)
{
    for (size_t i = 0; i < columns.count; i++) {
        const dc_db_column *target = &columns.items[i];
        const dc_column *column = batch->columns[i];
        bool fills_nulls =
            target->modifier & AUTO_INCREMENT_FLAG ||
            (target->code == MYSQL_TYPE_TIMESTAMP && target->modifier & NOT_NULL_FLAG);
        for (size_t row = 0; fills_nulls && column->has_nulls && row < batch->rows; row++)
            if (dc_column_is_null(column, row)) dc_notes_mark(notes, DC_NOTE_CHANGED, row, i);
    }
}
