/* Seeded tables of every type, and their way through the ORC or Parquet writer. The unit and
 * fault tests share this header. */
#ifndef DC_TESTS_ORC_WRITE_TABLES_H
#define DC_TESTS_ORC_WRITE_TABLES_H

#include <stdio.h>

#include "check.h"
#include "format/orc/format.h"
#include "types/datetime.h"
#include "types/decimal.h"

#define EVERY_TYPE                                                                                 \
    "struct<flag:boolean,tiny:tinyint,small:smallint,medium:int,big:bigint,single:float,"          \
    "wide:double,cents:decimal(18,2),huge:decimal(38,10),text:string,code:char(9),"                \
    "name:varchar(200),bytes:binary,day:date,moment:timestamp,list:array<array<bigint>>,"          \
    "pairs:map<string,decimal(20,4)>,parts:struct<a:boolean,b:struct<c:string>>>"

enum {
    MAX_TABLE_WIDTH = 256
};

/* One struct column, whose children are the table's columns. */
typedef struct table {
    dc_arena arena;
    dc_column root;
    const dc_column *columns[MAX_TABLE_WIDTH];
    uint64_t seed;
    uint64_t distinct_strings;
} table;

/* Stretches of the shapes that the run encodings tell apart. */
static inline void fill_integers(int64_t *values, size_t count, uint64_t *seed)
{
    for (size_t at = 0; at < count;) {
        size_t length = 1 + test_random(seed) % (test_random(seed) % 3 ? 700 : 12);
        uint64_t shape = test_random(seed) % 7;
        unsigned shift = test_random(seed) % 64;
        uint64_t base = (uint64_t)((int64_t)test_random(seed) >> test_random(seed) % 64);
        uint64_t step = (uint64_t)((int64_t)test_random(seed) >> shift);
        uint64_t outlier_odds = 8 + test_random(seed) % 400;
        for (size_t end = DC_MIN(count, at + length); at < end; at++) {
            uint64_t noise = test_random(seed) >> shift;
            uint64_t value = base;
            if (shape == 1) base += step;
            if (shape == 2) base += noise;
            if (shape == 3) base -= noise;
            if (shape == 4) value += noise;
            if (shape == 5) value += test_random(seed) % outlier_odds ? noise % 13 : noise;
            if (shape == 6) value = (uint64_t)INT64_MAX + noise % 2;
            values[at] = (int64_t)value;
        }
    }
}

static inline void fill_value(table *made, dc_column *column, size_t row)
{
    dc_error err;
    uint64_t bits = test_random(&made->seed);
    const dc_type *type = column->type;
    int64_t *integer = dc_kind_is_integer(type->kind) ? &DC_VALUES(column, int64_t)[row] : NULL;
    int64_t day = DC_MIN_DAY + (int64_t)(bits % (DC_MAX_DAY - DC_MIN_DAY + 1));
    if (day < DC_GREGORIAN_START_DAY) day = DC_MAX(day - 10, (int64_t)DC_MIN_DAY);

    switch (type->kind) {
    case DC_BOOLEAN: column->values.data[row] = (char)(row / 100 % 2 && bits % 2); break;
    case DC_INT8: *integer = (int64_t)((uint64_t)*integer << 56) >> 56; break;
    case DC_INT16: *integer = (int16_t)*integer; break;
    case DC_INT32: *integer = (int32_t)*integer; break;
    case DC_FLOAT: memcpy(&DC_VALUES(column, float)[row], &bits, sizeof(float)); break;
    case DC_DOUBLE: memcpy(&DC_VALUES(column, double)[row], &bits, sizeof(double)); break;
    case DC_DATE: DC_VALUES(column, int64_t)[row] = day; break;
    case DC_TIMESTAMP: {
        uint64_t nanos = test_random(&made->seed) % 1000000000;
        DC_VALUES(column, dc_timestamp)
        [row] = (dc_timestamp){day * DC_DAY_SECONDS + (int64_t)(bits >> 40) % (DC_DAY_SECONDS - 1),
                               (int32_t)(nanos - nanos % dc_pow10_64[bits % 10])};
        break;
    }
    case DC_DECIMAL: {
        dc_uint128 wide = ((dc_uint128)bits << 64 | test_random(&made->seed)) >> bits % 128;
        dc_int128 unscaled = (dc_int128)(wide % dc_pow10_128[type->precision]);
        dc_decimal_set(column, row, bits >> 8 & 1 ? unscaled : -unscaled);
        break;
    }
    case DC_STRING:
    case DC_CHAR:
    case DC_VARCHAR:
    case DC_BINARY: {
        char text[64];
        unsigned word = (unsigned)(bits % made->distinct_strings);
        int padding = type->kind == DC_CHAR ? 0 : (int)(word % 40);
        int size = word == 0 ? 0 : snprintf(text, sizeof text, "é%0*x", padding, word);
        assert_ok(dc_column_set_bytes(column, row, (dc_slice){text, (size_t)size}, &err));
        break;
    }
    default: break;
    }
}

static inline void fill_column(table *made, dc_column *column, size_t rows)
{
    dc_error err;
    dc_kind kind = column->type->kind;
    assert_ok(dc_column_start(column, rows, &err));
    if (dc_kind_is_integer(kind)) fill_integers(DC_VALUES(column, int64_t), rows, &made->seed);

    /* No NULLs, some, most, or all. */
    static const uint64_t percentages[] = {0, 0, 0, 10, 10, 95, 100};
    uint64_t percent = percentages[test_random(&made->seed) % DC_COUNT(percentages)];
    size_t child_rows = kind == DC_STRUCT ? rows : rows + 4;
    for (size_t row = 0; row < rows; row++) {
        fill_value(made, column, row);
        uint64_t bits = test_random(&made->seed);
        if (kind == DC_ARRAY || kind == DC_MAP)
            DC_VALUES(column, dc_span)[row] = (dc_span){(bits >> 32) % rows, (bits >> 16) % 4};
        if (column != &made->root && bits % 100 < percent) dc_column_set_null(column, row);
    }
    for (size_t i = 0; i < column->type->children.count; i++)
        fill_column(made, &column->children[i], child_rows);
}

static inline void table_init(table *made, const char *type_name, uint64_t distinct_strings)
{
    dc_error err;
    const dc_type *type;
    *made = (table){.seed = 1, .distinct_strings = distinct_strings};
    assert_ok(dc_type_parse(type_name, DC_NAMES_HIVE, &made->arena, &type, &err));
    assert_ok(dc_column_init(&made->root, type, &err));
    for (size_t i = 0; i < type->children.count; i++) made->columns[i] = &made->root.children[i];
}

/* Replaces the rows. */
static inline dc_batch table_fill(table *made, size_t rows)
{
    fill_column(made, &made->root, rows);
    return (dc_batch){
        .rows = rows, .width = made->root.type->children.count, .columns = made->columns};
}

static inline void table_release(table *made)
{
    dc_column_release(&made->root);
    dc_arena_release(&made->arena);
}

/* How a file is to be written. */
typedef struct writing {
    const char *options; /* JSON */
    size_t memory_bytes;
    size_t repeats; /* of the batch */
    dc_pool *helpers;
    const dc_format_writer *format; /* NULL for ORC */
} writing;

static inline dc_status write_table(const table *from, const dc_batch *batch, writing how,
                                    dc_output *output, dc_error *err)
{
    json_object *options = test_json(how.options);
    dc_context ctx = {.helpers = how.helpers};
    dc_write_request request = {.ctx = &ctx, .output = output, .memory_bytes = how.memory_bytes};
    dc_arena arena = {0};
    dc_notes notes = {0};
    dc_sink *sink = NULL;

    const dc_format_writer *format = how.format ? how.format : &dc_orc_writer;
    dc_code st = format->configure(options, &from->root.type->children, NULL, &arena,
                                   &request.settings, err);
    if (st == DC_OK) st = format->open(&request, &sink, err);
    for (size_t i = 0; st == DC_OK && i < how.repeats; i++)
        st = sink->ops->write(sink, batch, &notes, err);
    if (st == DC_OK) st = sink->ops->finish(sink, NULL, err);
    assert_int_equal(dc_notes_count(&notes), 0);

    dc_sink_free(sink);
    dc_arena_release(&arena);
    json_object_put(options);
    return st;
}

static inline dc_status write_to_memory(const table *from, const dc_batch *batch, writing how,
                                        dc_buf *file, dc_error *err)
{
    dc_output *output;
    DC_TRY(dc_output_over_memory("table.orc", file, &output, err));
    dc_code st = write_table(from, batch, how, output, err);
    dc_output_free(output);
    return st;
}

#endif
