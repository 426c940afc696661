/* Statements and transactions. */
#include "db/odbc/client.h"

void dc_odbc_enter(dc_odbc *odbc, SQLHSTMT statement)
{
    odbc->running = statement;
    dc_db_watch_enter(odbc->watch, odbc->base.ctx, odbc);
}

dc_status dc_odbc_leave(dc_odbc *odbc, dc_code st, dc_error *err)
{
    return dc_db_watch_leave(odbc->watch, st, err);
}

void dc_odbc_cancel(void *user)
{
    dc_odbc *odbc = user;
    if (odbc->running) odbc->api.SQLCancel(odbc->running);
}

void dc_odbc_enter_steadily(dc_odbc *odbc)
{
    odbc->running = NULL;
    dc_db_watch_enter(odbc->watch, &odbc->steady, odbc);
}

void dc_odbc_leave_steadily(dc_odbc *odbc)
{
    dc_error unused;
    dc_code st = dc_odbc_leave(odbc, DC_OK, &unused);
    (void)st; /* it only passes on what it is given */
}

dc_status dc_odbc_set_commit_mode(dc_odbc *odbc, dc_error *err)
{
    if (odbc->manual_commit == odbc->in_transaction) return DC_OK;
    SQLPOINTER mode = dc_odbc_number(odbc->in_transaction ? SQL_AUTOCOMMIT_OFF : SQL_AUTOCOMMIT_ON);
    dc_odbc_enter_steadily(odbc);
    SQLRETURN outcome = odbc->api.SQLSetConnectAttrW(odbc->conn, SQL_ATTR_AUTOCOMMIT, mode, 0);
    dc_odbc_leave_steadily(odbc);
    if (!SQL_SUCCEEDED(outcome)) return dc_odbc_fail(odbc, SQL_HANDLE_DBC, odbc->conn, err);
    odbc->manual_commit = odbc->in_transaction;
    return DC_OK;
}

dc_status dc_odbc_new_statement(dc_odbc *odbc, SQLHSTMT *out, dc_error *err)
{
    *out = NULL;
    DC_TRY(dc_odbc_set_commit_mode(odbc, err));
    if (SQL_SUCCEEDED(odbc->api.SQLAllocHandle(SQL_HANDLE_STMT, odbc->conn, out))) return DC_OK;
    return dc_odbc_fail(odbc, SQL_HANDLE_DBC, odbc->conn, err);
}

void dc_odbc_free_statement(dc_odbc *odbc, SQLHSTMT statement)
{
    if (!statement) return;
    dc_odbc_enter_steadily(odbc);
    odbc->api.SQLFreeHandle(SQL_HANDLE_STMT, statement);
    dc_odbc_leave_steadily(odbc);
}

void dc_odbc_abandon_statement(dc_odbc *odbc, SQLHSTMT statement)
{
    if (!statement) return;
    dc_odbc_enter_steadily(odbc);
    odbc->api.SQLCancel(statement);
    dc_odbc_leave_steadily(odbc);
    dc_odbc_free_statement(odbc, statement);
}

dc_status dc_odbc_set_attribute(dc_odbc *odbc, SQLHSTMT statement, SQLINTEGER attribute,
                                SQLPOINTER value, dc_error *err)
{
    return dc_odbc_check(odbc, statement, odbc->api.SQLSetStmtAttrW(statement, attribute, value, 0),
                         err);
}

/* Hands SQL to a new statement, with SQLPrepareW or SQLExecDirectW. */
static dc_status submit(dc_odbc *odbc, __typeof__(SQLPrepareW) *function, const char *sql,
                        SQLHSTMT *out, dc_error *err)
{
    DC_TRY(dc_odbc_new_statement(odbc, out, err));
    if (dc_odbc_widen(odbc, dc_slice_of(sql), err) != DC_OK) {
        if (err->code == DC_ERR_DATA) err->code = DC_ERR_CONFIG;
        return dc_error_context(err, "an SQL statement");
    }
    /* A driver may put SQL of its own after ours, which may end in a comment. */
    static const SQLWCHAR line_end[] = {'\n', 0};
    DC_TRY(dc_buf_append(&odbc->wide, line_end, sizeof line_end, err));
    dc_odbc_enter(odbc, *out);
    SQLRETURN outcome = function(*out, DC_BUF_ITEMS(&odbc->wide, SQLWCHAR), SQL_NTS);
    return dc_odbc_leave(odbc, dc_odbc_check(odbc, *out, outcome, err), err);
}

dc_status dc_odbc_prepare(dc_odbc *odbc, const char *sql, SQLHSTMT *out, dc_error *err)
{
    return submit(odbc, odbc->api.SQLPrepareW, sql, out, err);
}

dc_status dc_odbc_run(dc_odbc *odbc, SQLHSTMT statement, dc_error *err)
{
    dc_odbc_enter(odbc, statement);
    SQLRETURN outcome = odbc->api.SQLExecute(statement);
    return dc_odbc_leave(odbc, dc_odbc_check(odbc, statement, outcome, err), err);
}

static dc_status skip_row_counts(dc_odbc *odbc, SQLHSTMT statement, size_t *columns, dc_error *err)
{
    for (;;) {
        SQLSMALLINT count = 0;
        DC_TRY(dc_odbc_check(odbc, statement, odbc->api.SQLNumResultCols(statement, &count), err));
        *columns = (size_t)DC_MAX(count, 0);
        if (*columns > 0) return DC_OK;
        SQLRETURN outcome = odbc->api.SQLMoreResults(statement);
        if (outcome == SQL_NO_DATA) return DC_OK;
        DC_TRY(dc_odbc_check(odbc, statement, outcome, err));
    }
}

dc_status dc_odbc_run_query(dc_odbc *odbc, SQLHSTMT statement, size_t *columns, dc_error *err)
{
    DC_TRY(dc_odbc_run(odbc, statement, err));
    dc_odbc_enter(odbc, statement);
    return dc_odbc_leave(odbc, skip_row_counts(odbc, statement, columns, err), err);
}

dc_status dc_odbc_run_for_number(dc_odbc *odbc, SQLHSTMT statement, int *out, dc_error *err)
{
    SQLINTEGER number = 0;
    SQLLEN size;
    size_t columns;
    DC_TRY(dc_odbc_run_query(odbc, statement, &columns, err));
    dc_odbc_enter(odbc, statement);
    SQLRETURN outcome = odbc->api.SQLFetch(statement);
    if (SQL_SUCCEEDED(outcome))
        outcome = odbc->api.SQLGetData(statement, 1, SQL_C_SLONG, &number, sizeof number, &size);
    dc_code st = dc_odbc_check(odbc, statement, outcome, err);
    odbc->api.SQLFreeStmt(statement, SQL_CLOSE);
    *out = number;
    return dc_odbc_leave(odbc, st, err);
}

static void add_row_count(dc_odbc *odbc, SQLHSTMT statement, int64_t *rows)
{
    SQLLEN count = -1;
    if (!rows || *rows < 0) return;
    odbc->api.SQLRowCount(statement, &count);
    *rows = count < 0 ? -1 : *rows + count;
}

dc_status dc_odbc_drain(dc_odbc *odbc, SQLHSTMT statement, int64_t *rows, dc_error *err)
{
    dc_odbc_enter(odbc, statement);
    dc_code st = DC_OK;
    if (rows) *rows = 0;
    while (st == DC_OK) {
        add_row_count(odbc, statement, rows);
        SQLRETURN outcome = odbc->api.SQLMoreResults(statement);
        if (outcome == SQL_NO_DATA) break;
        st = outcome == SQL_SUCCESS_WITH_INFO ? dc_odbc_check_warnings(odbc, statement, err)
                                              : dc_odbc_check(odbc, statement, outcome, err);
    }
    return dc_odbc_leave(odbc, st, err);
}

dc_status dc_odbc_execute(dc_db *db, const char *sql, dc_error *err)
{
    dc_odbc *odbc = dc_odbc_of(db);
    SQLHSTMT statement;
    odbc->has_settings = false;
    dc_code st = submit(odbc, odbc->api.SQLExecDirectW, sql, &statement, err);
    if (st == DC_OK) st = dc_odbc_drain(odbc, statement, NULL, err);
    dc_odbc_free_statement(odbc, statement);
    return st;
}

dc_status dc_odbc_apply_settings(dc_odbc *odbc, dc_error *err)
{
    if (odbc->system->settings && !odbc->has_settings)
        DC_TRY(dc_odbc_execute(&odbc->base, odbc->system->settings, err));
    odbc->has_settings = true;
    return DC_OK;
}

static dc_status begin(dc_db *db, dc_error *err)
{
    dc_odbc_of(db)->in_transaction = true;
    return dc_odbc_set_commit_mode(dc_odbc_of(db), err);
}

static dc_status end_transaction(dc_odbc *odbc, SQLSMALLINT how, dc_error *err)
{
    if (!odbc->in_transaction) return DC_OK;
    dc_odbc_enter_steadily(odbc);
    SQLRETURN outcome = odbc->api.SQLEndTran(SQL_HANDLE_DBC, odbc->conn, how);
    dc_odbc_leave_steadily(odbc);
    if (!SQL_SUCCEEDED(outcome)) return dc_odbc_fail(odbc, SQL_HANDLE_DBC, odbc->conn, err);
    odbc->in_transaction = false;
    return DC_OK;
}

/* Drivers report a lost connection under all manner of states, so only a plain refusal is trusted
 * to mean that nothing was committed. */
static dc_status commit(dc_db *db, dc_error *err)
{
    dc_code st = end_transaction(dc_odbc_of(db), SQL_COMMIT, err);
    return st == DC_ERR_CONFIG || st == DC_ERR_DISCONNECTED ? (err->code = DC_ERR_IN_DOUBT) : st;
}

static dc_status rollback(dc_db *db, dc_error *err)
{
    dc_odbc_of(db)->has_settings = false;
    return end_transaction(dc_odbc_of(db), SQL_ROLLBACK, err);
}

dc_status dc_odbc_begin_with(dc_db *db, const char *sql, dc_error *err)
{
    DC_TRY(begin(db, err));
    if (dc_odbc_execute(db, sql, err) == DC_OK) return DC_OK;
    dc_error undoing;
    if (rollback(db, &undoing) != DC_OK) *err = undoing;
    return err->code;
}

dc_status dc_odbc_begin_repeatable(dc_db *db, dc_error *err)
{
    dc_odbc *odbc = dc_odbc_of(db);
    dc_odbc_enter(odbc, NULL);
    SQLRETURN outcome = odbc->api.SQLSetConnectAttrW(odbc->conn, SQL_ATTR_TXN_ISOLATION,
                                                     dc_odbc_number(SQL_TXN_REPEATABLE_READ), 0);
    dc_code st =
        SQL_SUCCEEDED(outcome) ? DC_OK : dc_odbc_fail(odbc, SQL_HANDLE_DBC, odbc->conn, err);
    DC_TRY(dc_odbc_leave(odbc, st, err));
    return begin(db, err);
}

const dc_db_driver dc_odbc_driver = {
    .connect = dc_odbc_connect,
    .close = dc_odbc_close,
    .execute = dc_odbc_execute,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .describe = dc_odbc_describe,
    .query = dc_odbc_query,
    .load = dc_odbc_load,
};
