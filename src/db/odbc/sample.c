#include "db/odbc/sample.h"

#include <stdlib.h>

#include "types/decimal.h"

enum {
    /* Enough for a `where` that takes one row in a hundred to leave a sample. */
    SAMPLE_ROWS = 100000,
    PERCENT_SCALE = 6,
    MILLIONTHS_IN_ALL = 100 * 1000 * 1000, /* of a percent */

    /* Even steps are numbered by three digits to the base 16. */
    BASE = 16,
    STEPS = BASE * BASE * BASE,
    STEP_SCALE = 6,
    STEP_UNIT = 1000 * 1000,
    END_DIGITS = 26, /* which leaves room to multiply a step within 38 */
};

static const char *decimal_text(char out[DC_DECIMAL_TEXT_SIZE + 1], dc_int128 unscaled, int scale)
{
    *dc_decimal_print(out, unscaled, scale) = '\0';
    return out;
}

static dc_status add_condition(const dc_db_scan *scan, dc_buf *sql, dc_error *err)
{
    return dc_buf_printf(sql, err, " WHERE %s IS NOT NULL%s%s", scan->key,
                         scan->where ? " AND " : "", scan->where ? scan->where : "");
}

static dc_status sample_blocks(const dc_odbc_sampling *sampling, const dc_db_scan *scan,
                               int64_t rows, dc_buf *sql, dc_error *err)
{
    char percent[DC_DECIMAL_TEXT_SIZE + 1];
    int64_t millionths = DC_MAX((int64_t)SAMPLE_ROWS * MILLIONTHS_IN_ALL / rows, 1);
    DC_TRY(dc_buf_printf(sql, err, "SELECT %s FROM %s %s%s%s", scan->key, scan->table,
                         sampling->before_percent, decimal_text(percent, millionths, PERCENT_SCALE),
                         sampling->after_percent));
    DC_TRY(add_condition(scan, sql, err));
    return dc_buf_append_text(sql, " ORDER BY 1", err);
}

/* Oracle reads an end from the index only for a MIN or a MAX that stands alone. `*found` is false
 * if the key is no exact number of a usual size, or if there are no rows. */
static dc_status find_end(dc_db *db, const dc_db_scan *scan, const char *function, dc_arena *arena,
                          dc_int128 *out, bool *found, dc_error *err)
{
    dc_buf sql = {0};
    dc_db_rows rows = {0};
    dc_code st =
        dc_buf_printf(&sql, err, "SELECT %s(%s) FROM %s", function, scan->key, scan->table);
    if (st == DC_OK) st = add_condition(scan, &sql, err);
    if (st == DC_OK) st = dc_db_select_typed(db, dc_buf_text(&sql), arena, &rows, err);
    dc_buf_release(&sql);
    DC_TRY(st);
    *found = rows.count == 1 && rows.cells[0] && dc_kind_is_number(rows.columns[0].type->kind);
    if (!*found) return DC_OK;
    dc_fit fit =
        dc_decimal_parse(dc_slice_of(rows.cells[0]), END_DIGITS, STEP_SCALE, DC_ROUND_DOWN, out);
    *found = fit == DC_FIT_EXACT || fit == DC_FIT_ROUNDED;
    return DC_OK;
}

static dc_status add_digits(const dc_odbc_sampling *sampling, const char *alias, dc_buf *sql,
                            dc_error *err)
{
    for (int digit = 0; digit < BASE; digit++)
        DC_TRY(dc_buf_printf(sql, err, "%sSELECT %d n%s", digit > 0 ? " UNION ALL " : "(", digit,
                             sampling->from_nothing));
    return dc_buf_printf(sql, err, ") %s", alias);
}

static dc_status spread_evenly(const dc_odbc_sampling *sampling, dc_int128 low, dc_int128 high,
                               dc_buf *sql, dc_error *err)
{
    char start[DC_DECIMAL_TEXT_SIZE + 1], step[DC_DECIMAL_TEXT_SIZE + 1];
    dc_int128 length = (high - low) / STEPS;
    DC_TRY(dc_buf_printf(sql, err, "SELECT %s(%s + %s * ((a.n * %d + b.n) * %d + c.n)) FROM ",
                         length >= STEP_UNIT ? "FLOOR" : "", decimal_text(start, low, STEP_SCALE),
                         decimal_text(step, length, STEP_SCALE), BASE, BASE));
    DC_TRY(add_digits(sampling, "a, ", sql, err));
    DC_TRY(add_digits(sampling, "b, ", sql, err));
    return add_digits(sampling, "c ORDER BY 1", sql, err);
}

static dc_status sort_into_tiles(const dc_db_scan *scan, size_t wanted, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_buf_printf(sql, err,
                         "SELECT MIN(k) FROM (SELECT %s k, NTILE(%zu) OVER (ORDER BY %s) n FROM %s",
                         scan->key, wanted, scan->key, scan->table));
    DC_TRY(add_condition(scan, sql, err));
    return dc_buf_append_text(sql, ") b GROUP BY n ORDER BY 1", err);
}

static dc_status choose_query(dc_db *db, const dc_odbc_sampling *sampling, const dc_db_scan *scan,
                              size_t wanted, dc_arena *arena, dc_buf *sql, dc_error *err)
{
    dc_db_rows estimate = {0};
    dc_code st = sampling->estimate_rows(db, scan->table, arena, &estimate, err);
    /* A system that only imitates this one has no such statistics. */
    if (st != DC_ERR_CONFIG && st != DC_ERR_DENIED) DC_TRY(st);
    bool is_known = st == DC_OK && estimate.count == 1 && estimate.cells[0];
    int64_t rows = is_known ? strtoll(estimate.cells[0], NULL, 10) : 0;
    if (rows > SAMPLE_ROWS) return sample_blocks(sampling, scan, rows, sql, err);

    dc_int128 low = 0, high = 0;
    bool has_ends = false;
    DC_TRY(find_end(db, scan, "MIN", arena, &low, &has_ends, err));
    if (has_ends) DC_TRY(find_end(db, scan, "MAX", arena, &high, &has_ends, err));
    return has_ends ? spread_evenly(sampling, low, high, sql, err)
                    : sort_into_tiles(scan, wanted, sql, err);
}

dc_status dc_odbc_sample_keys(dc_db *db, const dc_odbc_sampling *sampling, const dc_db_scan *scan,
                              size_t wanted, dc_buf *sql, dc_error *err)
{
    dc_arena arena = {0};
    dc_code st = choose_query(db, sampling, scan, wanted, &arena, sql, err);
    dc_arena_release(&arena);
    return st;
}
