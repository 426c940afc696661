#include "db/mysql/dialect.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <stdlib.h>

#include "db/table_name.h"

enum {
    SAMPLE_SURPLUS = 8 /* a random sample is less even than a regular one */
};

/* MySQL's own numbers, which MariaDB's header lacks. */
enum {
    MYSQL_CHECK_VIOLATED = 3819,
    MYSQL_CONVERSION_IMPOSSIBLE = 3988,
};

dc_code dc_mysql_error_code(unsigned number, const char *sqlstate)
{
    switch (number) {
    case ER_LOCK_DEADLOCK:
    case ER_LOCK_WAIT_TIMEOUT: return DC_ERR_TRANSIENT;
    case WARN_DATA_TRUNCATED:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
    case ER_INVALID_CHARACTER_STRING:
    case ER_NO_PARTITION_FOR_GIVEN_VALUE:
    case ER_TOO_BIG_ROWSIZE:
    case ER_VIEW_CHECK_FAILED:
    case ER_SIGNAL_EXCEPTION:
    case MYSQL_CHECK_VIOLATED:
    case MYSQL_CONVERSION_IMPOSSIBLE: return DC_ERR_DATA;
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_PROCACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_HOST_NOT_PRIVILEGED: return DC_ERR_DENIED;
    case ER_SERVER_SHUTDOWN:
    case ER_CONNECTION_KILLED: return DC_ERR_IO;
    case ER_NON_UNIQ_ERROR: return DC_ERR_CONFIG; /* an ambiguous name, though its class is 23 */
    case CR_OUT_OF_MEMORY: return DC_ERR_MEMORY;
    default: break;
    }
    if (strncmp(sqlstate, "22", 2) == 0 || strncmp(sqlstate, "23", 2) == 0) return DC_ERR_DATA;
    if (strncmp(sqlstate, "40", 2) == 0) return DC_ERR_TRANSIENT;
    bool from_client = number >= CR_MIN_ERROR && number <= CR_MAX_ERROR;
    return from_client || strncmp(sqlstate, "08", 2) == 0 ? DC_ERR_IO : DC_ERR_CONFIG;
}

/* In hexadecimal, since what a backslash means depends on the session. */
dc_status dc_mysql_text_literal(const char *text, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql, "_utf8mb4 X'", err));
    DC_TRY(dc_sql_hex(dc_slice_of(text), sql, err));
    return dc_buf_append_text(sql, "'", err);
}

/* Runs `head`, a condition that picks the table, and `tail`. */
static dc_status ask_catalogue(dc_db *db, const char *head, const dc_table_name *name,
                               const char *tail, dc_arena *arena, dc_db_rows *out, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_buf_printf(&sql, err, "%s WHERE table_schema = ", head);
    if (st == DC_OK)
        st = name->schema ? dc_mysql_text_literal(name->schema, &sql, err)
                          : dc_buf_append_text(&sql, "DATABASE()", err);
    if (st == DC_OK) st = dc_buf_append_text(&sql, " AND table_name = ", err);
    if (st == DC_OK) st = dc_mysql_text_literal(name->table, &sql, err);
    if (st == DC_OK) st = dc_buf_append_text(&sql, tail, err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, out, err);
    dc_buf_release(&sql);
    return st;
}

/* A table whose engine is not known, such as a view, counts as having no transactions. */
dc_status dc_mysql_describe_table(dc_db *db, const char *table, dc_arena *arena, dc_db_table *out,
                                  dc_error *err)
{
    *out = (dc_db_table){0};
    dc_table_name name;
    DC_TRY(dc_table_name_parse(table, DC_NAME_KEPT, arena, &name, err));
    if (!name.table) return DC_OK;

    dc_db_rows rows;
    DC_TRY(ask_catalogue(db,
                         "SELECT MIN(transactions) FROM information_schema.tables t "
                         "JOIN information_schema.engines e ON e.engine = t.engine",
                         &name, "", arena, &rows, err));
    out->transactional = rows.count == 1 && rows.cells[0] && strcmp(rows.cells[0], "YES") == 0;

    DC_TRY(ask_catalogue(db, "SELECT column_name FROM information_schema.statistics", &name,
                         " AND index_name = 'PRIMARY' ORDER BY seq_in_index", arena, &rows, err));
    out->primary_key = (dc_strings){rows.cells, rows.count};
    return DC_OK;
}

/* The server still reads every key, but sorts and sends only these. */
static dc_status write_sample(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_arena *arena,
                              dc_buf *sql, dc_error *err)
{
    dc_table_name name;
    DC_TRY(dc_table_name_parse(scan->table, DC_NAME_KEPT, arena, &name, err));
    if (!name.table) return DC_OK;
    dc_db_rows estimate;
    DC_TRY(ask_catalogue(db, "SELECT table_rows FROM information_schema.tables", &name, "", arena,
                         &estimate, err));
    if (estimate.count != 1 || !estimate.cells[0]) return DC_OK;
    unsigned long long stride = strtoull(estimate.cells[0], NULL, 10) / (wanted * SAMPLE_SURPLUS);
    if (stride < 2) return DC_OK;
    return dc_buf_printf(
        sql, err, "SELECT %s FROM %s WHERE RAND(0) * %llu < 1 AND %s IS NOT NULL AND %s ORDER BY 1",
        scan->key, scan->table, stride, scan->key, scan->where ? scan->where : "true");
}

dc_status dc_mysql_sample_keys(dc_db *db, const dc_db_scan *scan, size_t wanted, dc_buf *sql,
                               dc_error *err)
{
    dc_arena arena = {0};
    dc_code st = write_sample(db, scan, wanted, &arena, sql, err);
    dc_arena_release(&arena);
    return st;
}

dc_status dc_mysql_insert_head(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err)
{
    const char *verb = load->mode == DC_DB_REPLACE ? "REPLACE" : "INSERT";
    DC_TRY(dc_buf_printf(sql, err, "%s INTO %s (", verb, load->table));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "@", ", ", sql, err));
    return dc_buf_append_text(sql, ") VALUES ", err);
}

dc_status dc_mysql_insert_tail(const dc_db *db, const dc_db_load *load, dc_buf *sql, dc_error *err)
{
    if (load->mode == DC_DB_INSERT || load->mode == DC_DB_REPLACE) return DC_OK;
    DC_TRY(dc_buf_append_text(sql, " ON DUPLICATE KEY UPDATE ", err));
    if (load->mode == DC_DB_UPDATE && dc_sql_count(load->columns, DC_SQL_NON_KEYS) > 0)
        return dc_sql_list(db, load->columns, DC_SQL_NON_KEYS, "@ = VALUES(@)", ", ", sql, err);
    /* INSERT IGNORE would also store clipped values, so an update of nothing stands in for it. */
    return dc_sql_list(db, (dc_db_columns){load->columns.items, 1}, DC_SQL_ALL, "@ = @", "", sql,
                       err);
}

dc_status dc_mysql_write_statement(const dc_db *db, const dc_db_load *load, dc_buf *sql,
                                   dc_error *err)
{
    DC_TRY(dc_mysql_insert_head(db, load, sql, err));
    DC_TRY(dc_buf_append_text(sql, "(", err));
    DC_TRY(dc_sql_list(db, load->columns, DC_SQL_ALL, "?", ", ", sql, err));
    DC_TRY(dc_buf_append_text(sql, ")", err));
    return dc_mysql_insert_tail(db, load, sql, err);
}

static bool is_unwanted_mode(dc_slice mode)
{
    /* TRADITIONAL would bring back the first two. */
    static const char *const unwanted[] = {"NO_ZERO_DATE", "NO_ZERO_IN_DATE", "TRADITIONAL",
                                           "EMPTY_STRING_IS_NULL"};
    for (size_t i = 0; i < DC_COUNT(unwanted); i++)
        if (dc_slice_equal(mode, dc_slice_of(unwanted[i]))) return true;
    return false;
}

dc_status dc_mysql_exact_mode(const char *modes, dc_buf *sql, dc_error *err)
{
    DC_TRY(dc_buf_append_text(
        sql, "SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES", err));
    while (*modes) {
        dc_slice mode = {modes, strspn(modes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")};
        if (mode.size > 0 && !is_unwanted_mode(mode))
            DC_TRY(dc_buf_printf(sql, err, ",%.*s", (int)mode.size, mode.data));
        modes += DC_MAX(mode.size, 1);
    }
    return dc_buf_append_text(sql, "'", err);
}
