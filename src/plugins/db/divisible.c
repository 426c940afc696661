#include "plugins/db/divisible.h"

#include <ctype.h>

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A match inside a string or a name only costs speed. := is how MySQL numbers rows. */
static bool spans_rows(const char *sql)
{
    static const char *const words[] = {"distinct", "distinctrow", "unique",
                                        "top",      "over",        "rownum"};
    if (!sql) return false;
    for (size_t i = 0; i < DC_COUNT(words); i++)
        for (const char *at = sql; (at = strcasestr(at, words[i])); at++)
            if ((at == sql || !is_in_word(at[-1])) && !is_in_word(at[strlen(words[i])]))
                return true;
    return strstr(sql, ":=") != NULL;
}

/* Only the server knows which functions are aggregates. With one, it gives a row even for none. */
static dc_status has_aggregate(const dc_db_reader *reader, dc_db *db, const char *table, bool *out,
                               dc_error *err)
{
    dc_arena *arena = reader->setup.arena;
    const char *sql;
    dc_db_rows rows;
    DC_TRY(
        dc_db_reader_select(reader, db, (dc_db_part){table, .range = "1 = 0"}, arena, &sql, err));
    DC_TRY(dc_db_select_typed(db, sql, arena, &rows, err));
    *out = rows.count > 0;
    return DC_OK;
}

dc_status dc_db_is_divisible(const dc_db_reader *reader, dc_db *db, const char *table, bool *out,
                             dc_error *err)
{
    const dc_db_reader_options *given = &reader->options;
    bool spans = spans_rows(given->where) || spans_rows(given->hint), calls = false;
    for (size_t i = 0; i < given->columns.count; i++) {
        spans |= spans_rows(given->columns.items[i]);
        calls |= strchr(given->columns.items[i], '(') != NULL;
    }
    if (calls && !spans) DC_TRY(has_aggregate(reader, db, table, &spans, err));
    *out = !spans;
    return DC_OK;
}
