#include "db/mysql/catalog.h"

#include "db/sql.h"

static dc_status append_literal(dc_mysql *my, const char *text, dc_buf *sql, dc_error *err)
{
    size_t size = strlen(text);
    DC_TRY(dc_buf_append_text(sql, "'", err));
    DC_TRY(dc_buf_reserve(sql, 2 * size + 1, err));
    sql->size += my->api.mysql_real_escape_string(my->conn, sql->data + sql->size, text, size);
    return dc_buf_append_text(sql, "'", err);
}

/* The cell of the first row, or NULL. A table that only the query has, or that the login may not
 * look at, has no row. */
static dc_status ask_cell(dc_mysql *my, dc_buf *sql, unsigned place, dc_arena *arena, char **out,
                          dc_error *err)
{
    MYSQL_RES *rows;
    *out = NULL;
    dc_code st = dc_mysql_ask(my, dc_buf_text(sql), &rows, err);
    if (st != DC_OK) return st == DC_ERR_CONFIG || st == DC_ERR_DENIED ? DC_OK : st;
    MYSQL_ROW row = my->api.mysql_fetch_row(rows);
    if (row && place < my->api.mysql_num_fields(rows) && row[place]) {
        *out = dc_arena_copy(arena, dc_slice_of(row[place]));
        if (!*out) st = dc_fail_memory(err);
    }
    my->api.mysql_free_result(rows);
    return st;
}

/* Decodes, in place, a member that starts after its quote. Returns what follows it. */
static char *take_member(char *at)
{
    static const char names[] = "0nr", meanings[] = "\0\n\r";
    char *out = at;
    for (; *at && (*at != '\'' || at[1] == '\''); at++) {
        bool escaped = *at == '\\' && at[1];
        at += escaped || *at == '\'';
        const char *name = escaped ? strchr(names, *at) : NULL;
        *out++ = (char)(name ? meanings[name - names] : *at);
    }
    char *rest = *at ? at + 1 : at;
    *out = '\0';
    return rest;
}

/* From enum('a','it''s'). */
static dc_status split_members(dc_db_column *column, dc_arena *arena, dc_error *err)
{
    char *at = dc_arena_copy(arena, dc_slice_of(column->declared));
    if (!at) return dc_fail_memory(err);
    dc_buf members = {0};
    dc_code st = DC_OK;
    while (st == DC_OK && (at = strchr(at, '\''))) {
        const char *member = ++at;
        at = take_member(at);
        st = dc_buf_append(&members, (const void *)&member, sizeof member, err);
    }
    if (st == DC_OK) st = dc_db_keep_strings(&members, arena, &column->members, err);
    dc_buf_release(&members);
    return st;
}

static dc_status write_column_query(dc_mysql *my, const MYSQL_FIELD *field, dc_buf *sql,
                                    dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql, "SHOW COLUMNS FROM ", err));
    DC_TRY(dc_sql_quote('`', '`', field->db, sql, err));
    DC_TRY(dc_buf_append_text(sql, ".", err));
    DC_TRY(dc_sql_quote('`', '`', field->org_table, sql, err));
    DC_TRY(dc_buf_append_text(sql, " WHERE Field = ", err));
    return append_literal(my, field->org_name, sql, err);
}

dc_status dc_mysql_read_members(dc_mysql *my, const MYSQL_FIELD *field, dc_db_column *column,
                                dc_arena *arena, dc_error *err)
{
    if (field->db_length == 0 || field->org_table_length == 0) return DC_OK;
    dc_buf sql = {0};
    char *declared = NULL;
    dc_code st = write_column_query(my, field, &sql, err);
    if (st == DC_OK) st = ask_cell(my, &sql, 1, arena, &declared, err);
    dc_buf_release(&sql);
    if (!declared) return st;
    column->declared = declared;
    return split_members(column, arena, err);
}

static dc_status write_table_query(dc_mysql *my, const MYSQL_FIELD *field, dc_buf *sql,
                                   dc_error *err)
{
    DC_TRY(dc_buf_append_text(sql,
                              "SELECT 1 FROM information_schema.tables WHERE table_type IN "
                              "('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema = ",
                              err));
    DC_TRY(append_literal(my, field->db, sql, err));
    DC_TRY(dc_buf_append_text(sql, " AND table_name = ", err));
    return append_literal(my, field->org_table, sql, err);
}

dc_status dc_mysql_is_stored(dc_mysql *my, const MYSQL_FIELD *field, bool *out, dc_error *err)
{
    *out = false;
    if (field->db_length == 0 || field->org_table_length == 0) return DC_OK;
    dc_buf sql = {0};
    dc_arena arena = {0};
    char *found = NULL;
    dc_code st = write_table_query(my, field, &sql, err);
    if (st == DC_OK) st = ask_cell(my, &sql, 0, &arena, &found, err);
    *out = found != NULL;
    dc_arena_release(&arena);
    dc_buf_release(&sql);
    return st;
}
