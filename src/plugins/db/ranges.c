/* The bounds are keys that the server has sorted, and the server compares rows with them. So its
 * collation rules both, and a poor sample can cost balance but never a row. */
#include "plugins/db/ranges.h"

#include "plugins/db/endpoint.h"
#include "types/cast.h"
#include "types/decimal.h"

enum {
    SAMPLE_SIZE = 2048,
    MIN_KEYS_PER_RANGE = 16,    /* in a dialect's sample, which a narrow `where` can leave thin */
    MIN_ROWS_PER_RANGE = 10000, /* fewer are not worth a connection that the job did not ask for */
    END_DIGITS = 30,            /* which leaves room to multiply the distance between the ends */
};

/* Every stride-th key of a sorted stream of any length. */
typedef struct key_sample {
    dc_arena arena;
    const dc_type *type;
    const char *keys[2 * SAMPLE_SIZE];
    size_t count;
    uint64_t seen;
    uint64_t stride;
    bool saw_all; /* the stream had every row's key */
    dc_buf text;
} key_sample;

static dc_status offer_keys(key_sample *sample, const dc_column *keys, dc_error *err)
{
    for (size_t row = 0; row < keys->rows; row++) {
        /* NULL here is a key that no type of ours holds. It makes no bound, but is in a range. */
        if (dc_column_is_null(keys, row) || sample->seen++ % sample->stride != 0) continue;
        if (sample->count == DC_COUNT(sample->keys)) {
            sample->count /= 2;
            sample->stride *= 2;
            for (size_t i = 0; i < sample->count; i++) sample->keys[i] = sample->keys[2 * i];
        }
        sample->text.size = 0;
        DC_TRY(dc_value_print(keys, row, &sample->text, err));
        sample->keys[sample->count] = dc_arena_copy(&sample->arena, dc_buf_slice(&sample->text));
        if (!sample->keys[sample->count++]) return dc_fail_memory(err);
    }
    return DC_OK;
}

static dc_status read_keys(dc_db *db, const char *sql, key_sample *sample, dc_error *err)
{
    dc_db_query query = {.sql = sql, .fetch_rows = DC_BATCH_ROWS};
    DC_TRY(db->driver->describe(db, sql, &sample->arena, &query.columns, err));
    if (query.columns.count != 1) return dc_fail(err, DC_ERR_CONFIG, "it must be one column");
    sample->type = query.columns.items[0].type;
    if (sample->type->kind == DC_BOOLEAN || sample->type->kind == DC_BINARY)
        return dc_fail(err, DC_ERR_CONFIG, "it must be a number, a date or text, not %s",
                       query.columns.items[0].type_name);
    sample->count = sample->seen = 0;
    sample->stride = 1;

    dc_source *source = NULL;
    DC_TRY(db->driver->query(db, &query, &source, err));
    dc_notes notes = {0};
    dc_batch batch = {0};
    dc_code st;
    do {
        dc_notes_clear(&notes);
        st = dc_context_check(db->ctx, err);
        if (st == DC_OK) st = source->ops->next(source, DC_BATCH_ROWS, &batch, &notes, err);
        if (st == DC_OK && batch.rows > 0) st = offer_keys(sample, batch.columns[0], err);
    } while (st == DC_OK && batch.rows > 0);
    dc_notes_release(&notes);
    dc_source_free(source);
    return st;
}

static dc_status take_sample(dc_db *db, const dc_db_scan *scan, size_t ranges, key_sample *sample,
                             dc_buf *sql, dc_error *err)
{
    if (db->dialect->sample_keys) DC_TRY(db->dialect->sample_keys(db, scan, SAMPLE_SIZE, sql, err));
    if (sql->size > 0) {
        DC_TRY(read_keys(db, dc_buf_text(sql), sample, err));
        if (sample->seen >= DC_MIN(ranges * MIN_KEYS_PER_RANGE, SAMPLE_SIZE / 2)) return DC_OK;
    }
    sample->saw_all = true;
    sql->size = 0;
    DC_TRY(dc_buf_printf(sql, err, "SELECT %s FROM %s WHERE %s IS NOT NULL%s%s ORDER BY 1",
                         scan->key, scan->table, scan->key, scan->where ? " AND " : "",
                         scan->where ? scan->where : ""));
    return read_keys(db, dc_buf_text(sql), sample, err);
}

/* Leaves the bounds at the start of the sample's keys, and returns how many there are. */
static size_t choose_bounds(key_sample *sample, size_t ranges)
{
    if (sample->count == 0) return 0;
    const char *bounds[DC_DB_MAX_RANGES];
    const char *previous = sample->keys[0];
    size_t count = 0;
    for (size_t i = 1; i < ranges; i++) {
        const char *key = sample->keys[sample->count * i / ranges];
        if (strcmp(key, previous) != 0) bounds[count++] = key;
        previous = key;
    }
    memcpy((void *)sample->keys, (const void *)bounds, count * sizeof *bounds);
    return count;
}

static dc_status add_comparison(dc_db *db, const char *key, const char *relation,
                                const key_sample *sample, size_t bound, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_buf_printf(sql, err, "%s%s %s ", sql->size > 0 ? " AND " : "", key, relation));
    return db->dialect->literal(db, sample->type, sample->keys[bound], sql, err);
}

/* Some values sort in one order and compare in another: MySQL's ENUM, SQLite's mixed types. A row
 * then belongs to the first bound that it is below, which holds whatever the bounds' order. */
static dc_status write_range(dc_db *db, const char *key, const key_sample *sample, size_t index,
                             size_t bounds, dc_buf *sql, dc_error *err)
{
    bool order_is_sure = !db->dialect->loose_types && !dc_kind_is_text(sample->type->kind);
    for (size_t i = order_is_sure && index > 0 ? index - 1 : 0; i < index; i++)
        DC_TRY(add_comparison(db, key, ">=", sample, i, sql, err));
    return index < bounds ? add_comparison(db, key, "<", sample, index, sql, err) : DC_OK;
}

static dc_status write_ranges(dc_db *db, const char *key, key_sample *sample, size_t wanted,
                              dc_arena *arena, dc_strings *out, dc_error *err)
{
    size_t bounds = choose_bounds(sample, wanted);
    if (bounds == 0) return DC_OK;
    out->items = (const char **)dc_arena_alloc(arena, bounds + 2, sizeof *out->items);
    if (!out->items) return dc_fail_memory(err);
    for (size_t i = 0; i <= bounds; i++) {
        sample->text.size = 0;
        DC_TRY(write_range(db, key, sample, i, bounds, &sample->text, err));
        out->items[out->count] = dc_arena_copy(arena, dc_buf_slice(&sample->text));
        if (!out->items[out->count++]) return dc_fail_memory(err);
    }
    /* Said twice, because to MySQL a zero date in a NOT NULL column is both NULL and a low value.
     */
    out->items[out->count] =
        dc_arena_printf(arena, "%s IS NULL AND COALESCE(%s, %s) IS NULL", key, key, key);
    return out->items[out->count++] ? DC_OK : dc_fail_memory(err);
}

dc_status dc_db_key_ranges(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_arena *arena,
                           dc_strings *out, dc_error *err)
{
    key_sample sample = {0};
    dc_buf sql = {0};
    *out = (dc_strings){0};
    wanted = DC_MIN(wanted, DC_DB_MAX_RANGES);
    dc_code st = take_sample(db, scan, wanted, &sample, &sql, err);
    if (st == DC_OK) st = write_ranges(db, scan->key, &sample, wanted, arena, out, err);
    dc_buf_release(&sql);
    dc_buf_release(&sample.text);
    dc_arena_release(&sample.arena);
    return st == DC_OK ? st : dc_error_context(err, "splitPk %s", scan->key);
}

/* Oracle and SQLite read an end from the index only for a MIN or a MAX that stands alone. */
static dc_status find_end(dc_db *db, const dc_db_scan *scan, const char *function, dc_arena *arena,
                          dc_int128 *out, bool *is_whole, dc_error *err)
{
    dc_db_rows rows;
    const char *sql =
        dc_arena_printf(arena, "SELECT %s(%s) FROM %s", function, scan->key, scan->table);
    DC_TRY(sql ? dc_db_select(db, sql, arena, &rows, err) : dc_fail_memory(err));
    *is_whole = rows.count == 1 && rows.cells[0] &&
                dc_decimal_parse(dc_slice_of(rows.cells[0]), END_DIGITS, 0, DC_ROUND_DOWN, out) ==
                    DC_FIT_EXACT;
    return DC_OK;
}

/* Even steps between the ends of the index stand in for a sample, if both are whole numbers. */
static dc_status step_between_ends(dc_db *db, const dc_db_scan *scan, size_t *ranges,
                                   key_sample *sample, dc_error *err)
{
    dc_int128 low = 0, high = 0;
    bool is_whole;
    DC_TRY(find_end(db, scan, "MIN", &sample->arena, &low, &is_whole, err));
    if (is_whole) DC_TRY(find_end(db, scan, "MAX", &sample->arena, &high, &is_whole, err));
    if (!is_whole) return DC_OK;

    dc_int128 span = high - low + 1;
    *ranges = (size_t)DC_MAX(DC_MIN((dc_int128)*ranges, span / MIN_ROWS_PER_RANGE), 1);
    for (size_t i = 0; i < *ranges; i++) {
        char text[DC_DECIMAL_TEXT_SIZE];
        char *end = dc_decimal_print(text, low + span * (dc_int128)i / (dc_int128)*ranges, 0);
        sample->keys[i] = dc_arena_copy(&sample->arena, (dc_slice){text, (size_t)(end - text)});
        if (!sample->keys[i]) return dc_fail_memory(err);
    }
    sample->count = *ranges;
    return DC_OK;
}

static dc_status cut_primary_key(dc_db *db, const dc_db_scan *scan, size_t wanted,
                                 key_sample *sample, dc_buf *sql, dc_arena *arena, dc_strings *out,
                                 dc_error *err)
{
    dc_db_columns key;
    DC_TRY(dc_db_describe_table(db, scan->key, scan->table, &sample->arena, &key, err));
    sample->type = key.items[0].type;
    if (dc_kind_is_number(sample->type->kind))
        DC_TRY(step_between_ends(db, scan, &wanted, sample, err));
    if (sample->count == 0) DC_TRY(take_sample(db, scan, wanted, sample, sql, err));
    if (sample->saw_all) wanted = (size_t)DC_MIN(wanted, sample->seen / MIN_ROWS_PER_RANGE);
    DC_TRY(write_ranges(db, scan->key, sample, wanted, arena, out, err));
    if (out->count == 0) return DC_OK;

    /* SQLite's primary keys may be NULL, and so may those of a PostgreSQL table's heirs. */
    out->count--;
    out->items[0] = dc_arena_printf(arena, "%s OR (%s)", out->items[0], out->items[out->count]);
    return out->items[0] ? DC_OK : dc_fail_memory(err);
}

dc_status dc_db_primary_key_ranges(dc_db *db, const dc_db_scan *scan, size_t wanted,
                                   dc_arena *arena, dc_strings *out, dc_error *err)
{
    key_sample sample = {0};
    dc_buf sql = {0};
    *out = (dc_strings){0};
    dc_code st =
        cut_primary_key(db, scan, DC_MIN(wanted, DC_DB_MAX_RANGES), &sample, &sql, arena, out, err);
    dc_buf_release(&sql);
    dc_buf_release(&sample.text);
    dc_arena_release(&sample.arena);
    return st;
}
