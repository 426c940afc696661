/* What the driver's catalogue says of a table. */
#include "db/odbc/client.h"

enum {
    KEY_NAME_COLUMN = 4 /* in the result of SQLPrimaryKeys */
};

static dc_status keep_wide(dc_odbc *odbc, const char *text, dc_arena *arena, SQLWCHAR **out,
                           dc_error *err)
{
    *out = NULL;
    if (!text) return DC_OK;
    DC_TRY(dc_odbc_widen(odbc, dc_slice_of(text), err));
    *out = dc_arena_alloc(arena, odbc->wide.size / sizeof **out + 1, sizeof **out);
    if (!*out) return dc_fail_memory(err);
    memcpy(*out, odbc->wide.data, odbc->wide.size);
    return DC_OK;
}

static dc_status ask_keys(dc_odbc *odbc, SQLHSTMT statement, const dc_table_name *name,
                          dc_arena *arena, dc_error *err)
{
    SQLWCHAR *catalog, *schema, *table;
    DC_TRY(keep_wide(odbc, name->catalog, arena, &catalog, err));
    DC_TRY(keep_wide(odbc, name->schema, arena, &schema, err));
    DC_TRY(keep_wide(odbc, name->table, arena, &table, err));
    return dc_odbc_check(odbc, statement,
                         odbc->api.SQLPrimaryKeysW(statement, catalog, catalog ? SQL_NTS : 0,
                                                   schema, schema ? SQL_NTS : 0, table, SQL_NTS),
                         err);
}

/* A name may still be found in several catalogues, and then the key is not known. */
static dc_status read_keys(dc_odbc *odbc, SQLHSTMT statement, dc_arena *arena, dc_buf *names,
                           dc_error *err)
{
    SQLRETURN outcome;
    while (SQL_SUCCEEDED(outcome = odbc->api.SQLFetch(statement))) {
        SQLWCHAR units[DC_ODBC_NAME_UNITS] = {0};
        SQLSMALLINT place = 0;
        SQLLEN size;
        outcome = odbc->api.SQLGetData(statement, KEY_NAME_COLUMN, SQL_C_WCHAR, units, sizeof units,
                                       &size);
        if (SQL_SUCCEEDED(outcome))
            outcome = odbc->api.SQLGetData(statement, KEY_NAME_COLUMN + 1, SQL_C_SSHORT, &place,
                                           sizeof place, &size);
        if (!SQL_SUCCEEDED(outcome)) break;
        if ((size_t)place != DC_BUF_COUNT(names, const char *) + 1) {
            names->size = 0;
            break;
        }
        const char *name;
        DC_TRY(dc_odbc_keep_name(odbc, units, arena, &name, err));
        DC_TRY(dc_buf_append(names, (const void *)&name, sizeof name, err));
    }
    return dc_odbc_check(odbc, statement, outcome, err);
}

static dc_status find_keys(dc_odbc *odbc, const dc_table_name *name, dc_arena *arena,
                           dc_strings *out, dc_error *err)
{
    SQLHSTMT statement;
    dc_buf names = {0};
    dc_code st = dc_odbc_new_statement(odbc, &statement, err);
    if (st == DC_OK) {
        dc_odbc_enter(odbc, statement);
        st = ask_keys(odbc, statement, name, arena, err);
        if (st == DC_OK) st = read_keys(odbc, statement, arena, &names, err);
        st = dc_odbc_leave(odbc, st, err);
    }
    if (st == DC_OK) st = dc_db_keep_strings(&names, arena, out, err);
    dc_buf_release(&names);
    dc_odbc_free_statement(odbc, statement);
    return st;
}

/* The schema from which the driver says that the table's first column comes, or "". */
static dc_status ask_schema(dc_odbc *odbc, const char *table, dc_arena *arena, const char **out,
                            dc_error *err)
{
    const char *sql = dc_arena_printf(arena, "SELECT * FROM %s WHERE 1 = 0", table);
    if (!sql) return dc_fail_memory(err);
    SQLHSTMT statement;
    SQLWCHAR units[DC_ODBC_NAME_UNITS] = {0};
    SQLSMALLINT length;
    dc_code st = dc_odbc_prepare(odbc, sql, &statement, err);
    if (st == DC_OK) st = dc_odbc_run(odbc, statement, err);
    if (st == DC_OK)
        odbc->api.SQLColAttributeW(statement, 1, SQL_DESC_SCHEMA_NAME, units, sizeof units, &length,
                                   NULL);
    dc_odbc_free_statement(odbc, statement);
    return st == DC_OK ? dc_odbc_keep_name(odbc, units, arena, out, err) : st;
}

/* Without its schema, a name would find the key of any owner's table. */
static dc_status locate(dc_odbc *odbc, const char *table, dc_arena *arena, dc_table_name *out,
                        dc_error *err)
{
    *out = (dc_table_name){0};
    if (odbc->system->locate) return odbc->system->locate(&odbc->base, table, arena, out, err);
    SQLUSMALLINT folding = SQL_IC_MIXED;
    SQLUINTEGER schema_usage = 0;
    odbc->api.SQLGetInfoW(odbc->conn, SQL_IDENTIFIER_CASE, &folding, sizeof folding, NULL);
    odbc->api.SQLGetInfoW(odbc->conn, SQL_SCHEMA_USAGE, &schema_usage, sizeof schema_usage, NULL);
    dc_name_case bare = folding == SQL_IC_UPPER   ? DC_NAME_UPPER
                        : folding == SQL_IC_LOWER ? DC_NAME_LOWER
                                                  : DC_NAME_KEPT;
    DC_TRY(dc_table_name_parse(table, bare, arena, out, err));
    if (!out->table || out->schema || schema_usage == 0) return DC_OK;
    DC_TRY(ask_schema(odbc, table, arena, &out->schema, err));
    if (*out->schema == '\0') *out = (dc_table_name){0};
    return DC_OK;
}

dc_status dc_odbc_describe_table(dc_db *db, const char *table, dc_arena *arena, dc_db_table *out,
                                 dc_error *err)
{
    dc_odbc *odbc = dc_odbc_of(db);
    SQLUSMALLINT transactions = SQL_TC_NONE;
    odbc->api.SQLGetInfoW(odbc->conn, SQL_TXN_CAPABLE, &transactions, sizeof transactions, NULL);
    *out = (dc_db_table){.transactional = transactions != SQL_TC_NONE};

    dc_table_name name;
    dc_code st = locate(odbc, table, arena, &name, err);
    if (st == DC_OK && name.table) st = find_keys(odbc, &name, arena, &out->primary_key, err);
    /* A driver need not have a catalogue. */
    return st == DC_ERR_CONFIG || st == DC_ERR_DENIED ? DC_OK : st;
}

dc_status dc_odbc_identify_table(dc_db *db, const char *table, const dc_table_name *name,
                                 dc_arena *arena, const char **out, dc_error *err)
{
    dc_table_name found;
    DC_TRY(locate(dc_odbc_of(db), table, arena, &found, err));
    if (!found.table) return DC_OK;
    *out = dc_arena_printf(arena, "%s\n%s\n%s", found.catalog ? found.catalog : "",
                           found.schema ? found.schema : "", found.table);
    return *out ? DC_OK : dc_fail_memory(err);
}
