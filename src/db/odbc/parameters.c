#include "db/odbc/parameters.h"

#include <stdlib.h>

#include "types/datetime.h"
#include "types/decimal.h"

enum {
    ARRAY_BYTES = 8 << 20,
    MAX_ROWS = 32768,
    PRINTED_BYTES = 64,  /* a decimal, a time or an instant */
    TIMESTAMP_SIZE = 19, /* in characters, with no fraction */
};

struct dc_odbc_parameter {
    SQLSMALLINT c_type;
    size_t longest;  /* slice of the array, in bytes */
    bool needs_wide; /* a narrow parameter could lose characters of the array */
    dc_buf values, sizes;
    size_t width; /* of one value in `values` */
};

dc_status dc_odbc_parameters_init(dc_odbc_parameters *self, dc_odbc *odbc, dc_db_columns columns,
                                  dc_error *err)
{
    *self = (dc_odbc_parameters){odbc, columns, calloc(columns.count, sizeof *self->items)};
    if (!self->items) return dc_fail_memory(err);
    for (size_t i = 0; i < columns.count; i++) {
        const dc_db_column *column = &columns.items[i];
        self->items[i].c_type =
            dc_kind_is_integer(column->type->kind) ? SQL_C_SBIGINT : dc_odbc_c_type(odbc, column);
    }
    return DC_OK;
}

void dc_odbc_parameters_release(dc_odbc_parameters *self)
{
    for (size_t i = 0; self->items && i < self->columns.count; i++) {
        dc_buf_release(&self->items[i].values);
        dc_buf_release(&self->items[i].sizes);
    }
    free(self->items);
}

size_t dc_odbc_value_bytes(const dc_column *column, size_t row)
{
    dc_kind kind = column->type->kind;
    bool is_slice = dc_kind_has_slices(kind) && !dc_column_is_null(column, row);
    return is_slice ? DC_VALUES(column, dc_slice)[row].size : 0;
}

static size_t width_of(SQLSMALLINT c_type, size_t longest)
{
    if (dc_odbc_fixed_width(c_type)) return dc_odbc_fixed_width(c_type);
    return c_type == SQL_C_WCHAR ? (longest + 1) * sizeof(SQLWCHAR) : longest + PRINTED_BYTES;
}

/* How many of the rows, at least one, make the next array. */
static size_t measure(dc_odbc_parameters *self, const dc_batch *batch, const uint32_t *rows,
                      size_t count)
{
    for (size_t i = 0; i < self->columns.count; i++) self->items[i].longest = 0;
    size_t taken = 0;
    for (; taken < DC_MIN(count, MAX_ROWS); taken++) {
        size_t row_bytes = 0;
        for (size_t i = 0; i < self->columns.count; i++) {
            const dc_odbc_parameter *p = &self->items[i];
            size_t size = dc_odbc_value_bytes(batch->columns[i], rows[taken]);
            row_bytes += width_of(p->c_type, DC_MAX(p->longest, size));
        }
        if (taken > 0 && row_bytes > ARRAY_BYTES / (taken + 1)) break;
        for (size_t i = 0; i < self->columns.count; i++) {
            size_t size = dc_odbc_value_bytes(batch->columns[i], rows[taken]);
            self->items[i].longest = DC_MAX(self->items[i].longest, size);
        }
    }
    return taken;
}

static SQL_TIMESTAMP_STRUCT stamp_of(const dc_db_column *target, const dc_column *column,
                                     size_t row)
{
    dc_timestamp value = column->type->kind == DC_DATE
                             ? (dc_timestamp){DC_VALUES(column, int64_t)[row] * DC_DAY_SECONDS}
                             : DC_VALUES(column, dc_timestamp)[row];
    value.seconds += dc_zone_offset(target->type->zone, value.seconds);
    dc_civil date = dc_civil_from_days(dc_floor_div(value.seconds, DC_DAY_SECONDS));
    int64_t second = dc_floor_mod(value.seconds, DC_DAY_SECONDS);
    return (SQL_TIMESTAMP_STRUCT){(SQLSMALLINT)date.year,           (SQLUSMALLINT)date.month,
                                  (SQLUSMALLINT)date.day,           (SQLUSMALLINT)(second / 3600),
                                  (SQLUSMALLINT)(second / 60 % 60), (SQLUSMALLINT)(second % 60),
                                  (SQLUINTEGER)value.nanos};
}

static char *put_bytes(char *out, const dc_column *column, size_t row)
{
    const dc_slice *slices = DC_VALUES(column, dc_slice);
    switch (column->type->kind) {
    case DC_NUMERIC:
    case DC_BINARY:
        return slices[row].size ? mempcpy(out, slices[row].data, slices[row].size) : out;
    case DC_DECIMAL: return dc_decimal_print(out, dc_decimal_get(column, row), column->type->scale);
    case DC_TIME: return dc_time_print(out, DC_VALUES(column, int64_t)[row]);
    default:
        return stpcpy(dc_timestamp_print(out, DC_VALUES(column, dc_timestamp)[row]), " +00:00");
    }
}

static dc_status put_value(dc_odbc *odbc, const dc_db_column *target, SQLSMALLINT c_type,
                           const dc_column *column, size_t row, char *out, SQLLEN *size,
                           dc_error *err)
{
    size_t width = dc_odbc_fixed_width(c_type);
    *size = (SQLLEN)width;
    if (dc_column_is_null(column, row)) {
        *size = SQL_NULL_DATA;
        memset(out, 0, width ? width : sizeof(SQLWCHAR));
    } else if (c_type == SQL_C_TYPE_DATE || c_type == SQL_C_TYPE_TIMESTAMP) {
        SQL_TIMESTAMP_STRUCT stamp = stamp_of(target, column, row);
        memcpy(out, &stamp, width);
    } else if (width > 0) {
        memcpy(out, column->values.data + row * width, width);
    } else if (c_type == SQL_C_WCHAR) {
        DC_TRY(dc_odbc_widen(odbc, DC_VALUES(column, dc_slice)[row], err));
        memcpy(out, odbc->wide.data, odbc->wide.size + sizeof(SQLWCHAR));
        *size = (SQLLEN)odbc->wide.size;
    } else {
        *size = put_bytes(out, column, row) - out;
        out[*size] = '\0';
    }
    return DC_OK;
}

/* What the driver is told that a parameter is. */
typedef struct declaration {
    int sql_type;
    size_t size;
    int digits;
} declaration;

static declaration declare_string(const dc_odbc *odbc, const dc_db_column *target,
                                  const dc_odbc_parameter *p)
{
    size_t size = DC_MAX(p->longest, 1);
    bool is_long = size > DC_ODBC_SHORT_SIZE && !odbc->has_unsized_parameters;
    if (size > DC_ODBC_SHORT_SIZE && !is_long) size = 0;
    if (target->type->kind == DC_BINARY)
        return (declaration){is_long ? SQL_LONGVARBINARY : SQL_VARBINARY, size};
    /* A key that is compared with text of another kind can lose its index, or its padding. */
    bool is_narrow =
        target->code == SQL_CHAR || target->code == SQL_VARCHAR || target->code == SQL_LONGVARCHAR;
    if (p->needs_wide || !is_narrow)
        return (declaration){is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR, size};
    if (is_long) return (declaration){SQL_LONGVARCHAR, size};
    return (declaration){target->code == SQL_CHAR && size > 0 ? SQL_CHAR : SQL_VARCHAR, size};
}

static declaration declare(const dc_odbc *odbc, const dc_db_column *target,
                           const dc_odbc_parameter *p)
{
    dc_kind kind = target->type->kind;
    int digits = target->fraction_digits;
    if (kind == DC_BINARY || dc_kind_is_text(kind)) return declare_string(odbc, target, p);
    if (p->c_type == SQL_C_TYPE_TIMESTAMP)
        return (declaration){SQL_TYPE_TIMESTAMP, (size_t)(TIMESTAMP_SIZE + (digits > 0) + digits),
                             digits};
    if (kind == DC_DECIMAL)
        return (declaration){SQL_DECIMAL, target->type->precision, target->type->scale};
    /* The server parses these itself, since a driver would fit them to a type of its own. */
    if (kind == DC_NUMERIC || kind == DC_TIME || kind == DC_INSTANT)
        return (declaration){SQL_VARCHAR, p->longest + PRINTED_BYTES};
    /* A driver would take a narrower type for a signed one. */
    if (dc_kind_is_integer(kind)) return (declaration){SQL_BIGINT};
    return (declaration){(int)target->code, (size_t)target->modifier};
}

static dc_status fill_array(dc_odbc_parameters *self, size_t i, const dc_column *column,
                            const uint32_t *rows, size_t count, dc_error *err)
{
    dc_odbc_parameter *p = &self->items[i];
    size_t width = p->width = width_of(p->c_type, p->longest);
    DC_TRY(dc_buf_resize(&p->values, count, width, err));
    DC_TRY(dc_buf_resize(&p->sizes, count, sizeof(SQLLEN), err));
    SQLLEN *sizes = DC_BUF_ITEMS(&p->sizes, SQLLEN);
    for (size_t k = 0; k < count; k++)
        DC_TRY(put_value(self->odbc, &self->columns.items[i], p->c_type, column, rows[k],
                         p->values.data + k * width, &sizes[k], err));
    /* Only ASCII has as many units as bytes. */
    bool may_lose = p->c_type == SQL_C_WCHAR && self->odbc->system->narrows_parameters;
    p->needs_wide = false;
    for (size_t k = 0; may_lose && k < count; k++)
        p->needs_wide |= sizes[k] > 0 && (size_t)sizes[k] != dc_odbc_value_bytes(column, rows[k]) *
                                                                 sizeof(SQLWCHAR);
    return DC_OK;
}

dc_status dc_odbc_parameters_fill(dc_odbc_parameters *self, const dc_batch *batch,
                                  const uint32_t *rows, size_t count, dc_error *err)
{
    self->rows = measure(self, batch, rows, count);
    for (size_t i = 0; i < self->columns.count; i++)
        DC_TRY(fill_array(self, i, batch->columns[i], rows, self->rows, err));
    return DC_OK;
}

dc_status dc_odbc_parameters_bind(dc_odbc_parameters *self, SQLHSTMT statement,
                                  dc_sql_choice choice, size_t *bound, dc_error *err)
{
    dc_odbc *odbc = self->odbc;
    for (size_t i = 0; i < self->columns.count; i++) {
        const dc_db_column *column = &self->columns.items[i];
        if (choice != DC_SQL_ALL && column->is_key != (choice == DC_SQL_KEYS)) continue;
        dc_odbc_parameter *p = &self->items[i];
        declaration as = declare(odbc, column, p);
        SQLRETURN outcome = odbc->api.SQLBindParameter(
            statement, (SQLUSMALLINT)(++*bound), SQL_PARAM_INPUT, p->c_type,
            (SQLSMALLINT)as.sql_type, as.size, (SQLSMALLINT)as.digits, p->values.data,
            (SQLLEN)p->width, DC_BUF_ITEMS(&p->sizes, SQLLEN));
        DC_TRY(dc_odbc_check(odbc, statement, outcome, err));
    }
    return DC_OK;
}
