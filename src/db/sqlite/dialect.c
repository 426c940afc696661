#include <ctype.h>
#include <sys/stat.h>

#include "db/sqlite/client.h"
#include "db/table_name.h"
#include "db/totals.h"

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    if (dc_sql_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    return dc_sql_quote('\'', '\'', text, sql, err);
}

static dc_status write_key_query(const dc_table_name *name, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql, "SELECT name FROM pragma_table_info(", err));
    DC_TRY(dc_sql_quote('\'', '\'', name->table, sql, err));
    if (name->schema) {
        DC_TRY(dc_buf_append_text(sql, ", ", err));
        DC_TRY(dc_sql_quote('\'', '\'', name->schema, sql, err));
    }
    return dc_buf_append_text(sql, ") WHERE pk > 0 ORDER BY pk", err);
}

static dc_status describe_table(dc_db *db, const char *table, dc_arena *arena, dc_db_table *out,
                                dc_error *err)
{
    *out = (dc_db_table){.transactional = true};
    dc_table_name name;
    DC_TRY(dc_table_name_parse(table, DC_NAME_KEPT, arena, &name, err));
    if (!name.table) return DC_OK;

    dc_buf sql = {0};
    dc_db_rows keys;
    dc_code st = write_key_query(&name, &sql, err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, &keys, err);
    if (st == DC_OK) out->primary_key = (dc_strings){keys.cells, keys.count};
    dc_buf_release(&sql);
    return st;
}

static dc_status write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                 dc_error *err)
{
    if (load->mode != DC_DB_REPLACE) return dc_sql_insert_statement(db, load, sql, err);
    DC_TRY(dc_buf_printf(sql, err, "REPLACE INTO %s (", load->table));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "@", ", ", sql, err));
    DC_TRY(dc_buf_append_text(sql, ") VALUES (", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "?", ", ", sql, err));
    return dc_buf_append_text(sql, ")", err);
}

static dc_status identify_server(dc_db *db, dc_arena *arena, const char **out, dc_error *err)
{
    dc_db_rows path;
    struct stat file;
    DC_TRY(dc_db_select(db, "SELECT file FROM pragma_database_list WHERE name = 'main'", arena,
                        &path, err));
    if (path.count != 1 || !path.cells[0] || stat(path.cells[0], &file) != 0)
        return dc_fail(err, DC_ERR_CONFIG, "the database is in no file");
    *out = dc_arena_printf(arena, "SQLite %llu %llu", (unsigned long long)file.st_dev,
                           (unsigned long long)file.st_ino);
    return *out ? DC_OK : dc_fail_memory(err);
}

/* Case does not matter, even in quotes. */
static dc_status identify_table(dc_db *db, const char *table, const dc_table_name *name,
                                dc_arena *arena, const char **out, dc_error *err)
{
    char *text =
        dc_arena_printf(arena, "%s\n%s", name->schema ? name->schema : "main", name->table);
    if (!text) return dc_fail_memory(err);
    for (char *at = text; *at; at++) *at = (char)tolower((unsigned char)*at);
    *out = text;
    return DC_OK;
}

const dc_db_dialect dc_sqlite_dialect = {
    .name = "SQLite",
    .driver = &dc_sqlite_driver,
    /* In double quotes, a name that does not exist would be taken for text. */
    .name_quotes = {'`', '`'},
    .upsert_finds_keys = true,
    .loose_types = true,
    .totals = &dc_sqlite_totals,
    .literal = literal,
    .describe_table = describe_table,
    .generated_columns =
        "SELECT name FROM pragma_table_xinfo(@table, COALESCE(@schema, 'main')) WHERE hidden > 1",
    .write_statement = write_statement,
    .stored_bytes = "CAST(@ AS BLOB)",
    .identify_server = identify_server,
    .identify_table = identify_table,
    .begin_snapshot = dc_sqlite_begin_snapshot,
    .begin_snapshots = dc_sqlite_begin_snapshots,
    .loading = &dc_sqlite_loading,
};
