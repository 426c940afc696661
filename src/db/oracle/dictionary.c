#include "db/oracle/dictionary.h"

#include "db/odbc/standard.h"

enum {
    MAX_SYNONYMS = 8 /* in a chain, which may be a loop */
};

/* NULL if `text` is, or if memory has run out. */
static const char *quoted(char quote, const char *text, dc_arena *arena)
{
    dc_buf sql = {0};
    dc_error unused;
    bool done = text && dc_sql_quote(quote, quote, text, &sql, &unused) == DC_OK;
    const char *kept = done ? dc_arena_copy(arena, dc_buf_slice(&sql)) : NULL;
    dc_buf_release(&sql);
    return kept;
}

static dc_status ask(dc_db *db, const char *sql, dc_arena *arena, dc_db_rows *out, dc_error *err)
{
    dc_code st = sql ? dc_db_select(db, sql, arena, out, err) : dc_fail_memory(err);
    if (st != DC_OK) *out = (dc_db_rows){0};
    return st == DC_ERR_CONFIG ? DC_OK : st;
}

/* The name ends at a database link, or at a clause such as PARTITION (p). */
static dc_status parse(const char *sql, dc_arena *arena, dc_oracle_table *out, dc_error *err)
{
    sql += strspn(sql, " \t\r\n");
    size_t size = 0;
    for (bool in_quotes = false; sql[size] && (in_quotes || !strchr("@ \t\r\n", sql[size])); size++)
        in_quotes ^= sql[size] == '"';
    const char *head = dc_arena_copy(arena, (dc_slice){sql, size});
    if (!head) return dc_fail_memory(err);
    dc_table_name name;
    DC_TRY(dc_table_name_parse(head, DC_NAME_UPPER, arena, &name, err));
    *out = (dc_oracle_table){name.schema, name.table};
    if (sql[size] != '@') return DC_OK;
    const char *link = sql + size + 1;
    out->link = dc_arena_copy(arena, (dc_slice){link, strcspn(link, " \t\r\n")});
    return out->link ? DC_OK : dc_fail_memory(err);
}

/* A name with no owner means the current schema's object, or else a public synonym. */
static const char *resolving_query(const dc_oracle_table *table, dc_arena *arena)
{
    const char *name = quoted('\'', table->name, arena);
    const char *owner = table->owner ? quoted('\'', table->owner, arena)
                                     : "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')";
    if (!name || !owner) return NULL;
    return dc_arena_printf(
        arena,
        "SELECT 1, owner, object_name, NULL FROM ALL_OBJECTS WHERE object_type IN ('TABLE', "
        "'VIEW') "
        "AND object_name = %s AND owner = %s UNION ALL "
        "SELECT CASE owner WHEN 'PUBLIC' THEN 3 ELSE 2 END, table_owner, table_name, db_link "
        "FROM ALL_SYNONYMS WHERE synonym_name = %s AND owner IN (%s%s) ORDER BY 1",
        name, owner, name, owner, table->owner ? "" : ", 'PUBLIC'");
}

dc_status dc_oracle_find_table(dc_db *db, const char *table, dc_arena *arena, dc_oracle_table *out,
                               dc_error *err)
{
    DC_TRY(parse(table, arena, out, err));
    for (int hops = 0; out->name && !out->link && hops < MAX_SYNONYMS; hops++) {
        dc_db_rows rows;
        DC_TRY(ask(db, resolving_query(out, arena), arena, &rows, err));
        if (rows.count == 0) break;
        *out = (dc_oracle_table){rows.cells[1], rows.cells[2], quoted('"', rows.cells[3], arena)};
        if (rows.cells[3] && !out->link) return dc_fail_memory(err);
        if (strcmp(rows.cells[0], "1") == 0) break;
    }
    return DC_OK;
}

/* Asks a view about the table's rows in it. Behind a link, a table may have no known owner. */
static dc_status ask_view(dc_db *db, const dc_oracle_table *table, const char *select,
                          const char *view, const char *condition, dc_arena *arena, dc_db_rows *out,
                          dc_error *err)
{
    const char *name = quoted('\'', table->name, arena);
    const char *owner = table->owner ? quoted('\'', table->owner, arena) : "owner";
    if (!name || !owner) return dc_fail_memory(err);
    return ask(db,
               dc_arena_printf(arena,
                               "SELECT %s FROM %s%s%s WHERE %s AND table_name = %s AND owner = %s",
                               select, view, table->link ? "@" : "", table->link ? table->link : "",
                               condition, name, owner),
               arena, out, err);
}

dc_status dc_oracle_find_floats(dc_db *db, const dc_db_load *load, dc_arena *arena,
                                const char **bits, dc_error *err)
{
    bool any = false;
    for (size_t i = 0; i < load->columns.count; i++)
        any |= load->columns.items[i].type->kind == DC_NUMERIC;
    if (!any) return DC_OK;
    dc_oracle_table found;
    DC_TRY(dc_oracle_find_table(db, load->table, arena, &found, err));
    if (!found.name) return DC_OK;
    dc_db_rows rows;
    DC_TRY(ask_view(db, &found, "column_name, data_precision", "ALL_TAB_COLUMNS",
                    "data_type = 'FLOAT'", arena, &rows, err));
    dc_standard_match_columns(load->columns, rows, bits);
    return DC_OK;
}

/* SAMPLE works on no table behind a link, and the statistics are not those of one partition. */
dc_status dc_oracle_estimate_rows(dc_db *db, const char *table, dc_arena *arena, dc_db_rows *out,
                                  dc_error *err)
{
    dc_oracle_table found;
    *out = (dc_db_rows){0};
    DC_TRY(dc_oracle_find_table(db, table, arena, &found, err));
    if (!found.owner || found.link || strchr(table, '(')) return DC_OK;
    return ask_view(db, &found, "num_rows", "ALL_TABLES", "num_rows > 0", arena, out, err);
}
