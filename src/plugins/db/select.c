/* The SQL that reads a table or a query. */
#include <regex.h>
#include <strings.h>

#include "plugins/db/reader.h"
#include "types/names.h"

static dc_status add_hint(const char *hint, const char *table, dc_arena *arena, dc_buf *sql,
                          dc_error *err)
{
    const char *mark = strchr(hint, '#');
    if (mark) {
        const char *pattern = dc_arena_copy(arena, (dc_slice){hint, (size_t)(mark - hint)});
        if (!pattern) return dc_fail_memory(err);
        regex_t compiled;
        if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
            return dc_fail(err, DC_ERR_CONFIG, "\"hint\" has a bad regular expression before #");
        bool applies = regexec(&compiled, table, 0, NULL, 0) == 0;
        regfree(&compiled);
        if (!applies) return DC_OK;
        hint = mark + 1;
    }
    const char *dot = strrchr(table, '.');
    DC_TRY(dc_db_fill_table(hint, dot ? dot + 1 : table, sql, err));
    return dc_buf_append_text(sql, " ", err);
}

/* Sets `*list` to the names of `own` in the reader's order, unless they have that order. */
static dc_status reorder(const dc_db_reader *reader, dc_db *db, dc_db_columns own, dc_arena *arena,
                         const char **list, dc_error *err)
{
    dc_strings wanted, given;
    const size_t *order = NULL;
    DC_TRY(dc_db_column_names(reader->columns, arena, &wanted, err));
    DC_TRY(dc_db_column_names(own, arena, &given, err));
    DC_TRY(dc_names_order(wanted, given, arena, &order, err));
    if (!order) return DC_OK;
    for (size_t i = 0; i < own.count; i++) given.items[i] = own.items[order[i]].name;
    return dc_db_quote_names(db, given, arena, list, err);
}

/* Whether its own select list has * or t.*, whatever its subqueries have. TABLE t says the same. */
static bool selects_all(const char *query)
{
    query = dc_db_skip_blanks(query);
    while (*query == '(') query = dc_db_skip_blanks(query + 1);
    if (strncasecmp(query, "table", strlen("table")) == 0) return true;
    int depth = 0;
    for (const char *at = query; *(at = dc_db_skip_blanks(at)); at++) {
        if (strchr("'\"`", *at) && strchr(at + 1, *at)) at = strchr(at + 1, *at);
        depth += (*at == '(') - (*at == ')' && depth > 0);
        if (*at != '*' || depth > 0) continue;
        const char *next = dc_db_skip_blanks(at + 1);
        if (*next == ',' || (strncasecmp(next, "from", 4) == 0 && next[4] != '_')) return true;
    }
    return false;
}

bool dc_db_reader_selects_all(const dc_db_reader *reader)
{
    const dc_db_endpoint *endpoint = &reader->endpoint;
    if (endpoint->servers[0].tables.count > 0) return dc_db_lists_all(reader->options.columns);
    for (size_t i = 0; i < endpoint->count; i++)
        for (size_t k = 0; k < endpoint->servers[i].queries.count; k++)
            if (!selects_all(endpoint->servers[i].queries.items[k])) return false;
    return true;
}

static bool may_differ_in_order(const dc_db_reader *reader)
{
    return reader->source_count > 1 || reader->reordered;
}

dc_status dc_db_reader_query(const dc_db_reader *reader, dc_db *db, const char *query,
                             dc_arena *arena, const char **out, dc_error *err)
{
    *out = query;
    if (!may_differ_in_order(reader) || !selects_all(query)) return DC_OK;
    dc_db_columns own;
    const char *list = NULL;
    DC_TRY(db->driver->describe(db, query, arena, &own, err));
    DC_TRY(reorder(reader, db, own, arena, &list, err));
    if (list) *out = dc_arena_printf(arena, "SELECT %s FROM (%s\n) q", list, query);
    return *out ? DC_OK : dc_fail_memory(err);
}

static dc_status write_select(const dc_db_reader *reader, dc_db *db, dc_db_part part,
                              dc_arena *arena, dc_buf *sql, dc_error *err)
{
    const dc_db_reader_options *given = &reader->options;
    const char *list = NULL;
    DC_TRY(dc_db_select_list(db, part.table, given->columns, given->excluded, arena, &list, err));
    if (may_differ_in_order(reader) && dc_db_lists_all(given->columns)) {
        dc_db_columns own;
        DC_TRY(dc_db_describe_table(db, list, part.table, arena, &own, err));
        DC_TRY(reorder(reader, db, own, arena, &list, err));
    }
    DC_TRY(dc_buf_append_text(sql, "SELECT ", err));
    if (given->hint) DC_TRY(add_hint(given->hint, part.table, arena, sql, err));
    DC_TRY(
        dc_buf_printf(sql, err, "%s FROM %s%s", list, part.table, part.suffix ? part.suffix : ""));
    if (given->where) DC_TRY(dc_buf_printf(sql, err, " WHERE %s", given->where));
    if (!part.range) return DC_OK;
    return dc_buf_printf(sql, err, " %s (%s)", given->where ? "AND" : "WHERE", part.range);
}

dc_status dc_db_reader_select(const dc_db_reader *reader, dc_db *db, dc_db_part part,
                              dc_arena *arena, const char **out, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = write_select(reader, db, part, arena, &sql, err);
    if (st == DC_OK) *out = dc_arena_copy(arena, dc_buf_slice(&sql));
    dc_buf_release(&sql);
    return st == DC_OK && !*out ? dc_fail_memory(err) : st;
}
