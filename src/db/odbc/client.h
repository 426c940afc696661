/* A connection through unixODBC. All text crosses as UTF-16, the one form that means the same to
 * every driver in every locale. Exact numbers cross as their digits. */
#ifndef DC_DB_ODBC_CLIENT_H
#define DC_DB_ODBC_CLIENT_H

#include <iconv.h>
#include <sqlext.h>

#include "base/library.h"
#include "db/odbc/system.h"
#include "db/watch.h"

// clang-format off
#define DC_ODBC_FUNCTIONS(X) \
    X(SQLAllocHandle) X(SQLBindCol) X(SQLBindParameter) X(SQLCancel) X(SQLColAttributeW) \
    X(SQLDataSources) X(SQLDescribeColW) X(SQLDisconnect) X(SQLDriverConnectW) X(SQLDrivers) \
    X(SQLEndTran) X(SQLExecDirectW) X(SQLExecute) X(SQLFetch) X(SQLFreeHandle) X(SQLFreeStmt) \
    X(SQLGetConnectAttrW) X(SQLGetData) X(SQLGetDiagRecW) X(SQLGetInfoW) X(SQLMoreResults) \
    X(SQLNumResultCols) X(SQLPrepareW) X(SQLPrimaryKeysW) X(SQLRowCount) X(SQLSetConnectAttrW) \
    X(SQLSetEnvAttr) X(SQLSetPos) X(SQLSetStmtAttrW)
#define DC_ODBC_MEMBER(name) DC_LIBRARY_FUNCTION(name);

typedef struct dc_odbc_api {
    DC_ODBC_FUNCTIONS(DC_ODBC_MEMBER)
} dc_odbc_api;
// clang-format on

typedef struct dc_odbc {
    dc_db base;
    dc_odbc_api api;
    const dc_odbc_system *system;   /* at the other end */
    const dc_odbc_system *language; /* whose SQL it speaks: itself, or the one that it imitates */
    SQLHENV environment;
    SQLHDBC conn;
    bool connected;
    bool in_transaction, manual_commit; /* the second follows the first, at the next statement */
    iconv_t to_wide, from_wide;         /* NULL until opened */
    dc_buf wide, narrow;                /* what the two conversions below last gave */
    bool has_settings;                  /* no SQL has run since the system's settings */
    bool has_unsized_parameters;
    bool tried_lob_arrays, has_lob_arrays;
    dc_db_watch *watch;
    SQLHSTMT running;  /* what the watch cancels */
    dc_context steady; /* for calls that a stop must not cut short */
} dc_odbc;

static inline dc_odbc *dc_odbc_of(dc_db *db)
{
    return (dc_odbc *)db;
}

/* ODBC passes numbers where its prototypes have pointers. */
static inline SQLPOINTER dc_odbc_number(uintptr_t value)
{
    return (SQLPOINTER)value; // NOLINT(performance-no-int-to-ptr)
}

/* The longest value that every system takes as an ordinary string, in characters or bytes. */
enum {
    DC_ODBC_SHORT_SIZE = 4000
};

enum {
    DC_ODBC_NAME_UNITS = 1024
};

/* A column's `code` is its SQL type, and its `modifier` is its size, or 0 if that is unknown. */

/* The C type in which a column's values cross. */
SQLSMALLINT dc_odbc_c_type(const dc_odbc *odbc, const dc_db_column *column);

/* 0 if values of the type differ in size. */
static inline size_t dc_odbc_fixed_width(SQLSMALLINT c_type)
{
    switch (c_type) {
    case SQL_C_BIT: return 1;
    case SQL_C_SBIGINT: return sizeof(int64_t);
    case SQL_C_FLOAT: return sizeof(float);
    case SQL_C_DOUBLE: return sizeof(double);
    case SQL_C_TYPE_DATE: return sizeof(SQL_DATE_STRUCT);
    case SQL_C_TYPE_TIMESTAMP: return sizeof(SQL_TIMESTAMP_STRUCT);
    default: return 0;
    }
}

/* An instant that crosses as a wall clock is lost in the hour that occurs twice. */
#define DC_ODBC_OCCURS_TWICE "a time that occurs twice in the session's zone; set timeZone to UTC"

static inline bool dc_odbc_occurs_twice(const dc_zone *zone, int64_t wall_seconds)
{
    int64_t earlier = dc_zone_to_utc(zone, wall_seconds);
    int32_t next_offset = dc_zone_offset(zone, earlier + DC_DAY_SECONDS);
    int64_t later = wall_seconds - next_offset;
    return later > earlier && dc_zone_offset(zone, later) == next_offset;
}

dc_status dc_odbc_open_converters(dc_odbc *odbc, dc_error *err);
/* Into `wide` and `narrow`. DC_ERR_DATA if the text is malformed. */
dc_status dc_odbc_widen(dc_odbc *odbc, dc_slice text, dc_error *err);
dc_status dc_odbc_narrow(dc_odbc *odbc, const void *units, size_t bytes, dc_error *err);
/* The same for a terminated text in an array of `capacity` units. NULL if it is malformed. */
const char *dc_odbc_text(dc_odbc *odbc, const SQLWCHAR *units, size_t capacity);
/* Copies a name in an array of DC_ODBC_NAME_UNITS to the arena. */
dc_status dc_odbc_keep_name(dc_odbc *odbc, const SQLWCHAR *units, dc_arena *arena, const char **out,
                            dc_error *err);

/* The gravest of a handle's diagnostics. */
dc_status dc_odbc_fail(dc_odbc *odbc, SQLSMALLINT handle_type, SQLHANDLE handle, dc_error *err);
/* Succeeds if `outcome` is a success, or says that there is no data. */
dc_status dc_odbc_check(dc_odbc *odbc, SQLHSTMT statement, SQLRETURN outcome, dc_error *err);
/* DC_ERR_DATA if the statement's last call warned that it cut a value. */
dc_status dc_odbc_check_warnings(dc_odbc *odbc, SQLHSTMT statement, dc_error *err);

/* Runs the system's settings, if other SQL may have undone them. */
dc_status dc_odbc_apply_settings(dc_odbc *odbc, dc_error *err);
/* Gives the driver the commit mode that `in_transaction` calls for. */
dc_status dc_odbc_set_commit_mode(dc_odbc *odbc, dc_error *err);
/* After these two the caller frees `*out`, even if they fail. */
dc_status dc_odbc_new_statement(dc_odbc *odbc, SQLHSTMT *out, dc_error *err);
dc_status dc_odbc_prepare(dc_odbc *odbc, const char *sql, SQLHSTMT *out, dc_error *err);
void dc_odbc_free_statement(dc_odbc *odbc, SQLHSTMT statement);
/* Cancels it first, since freeing a statement may read all the rows that are left. */
void dc_odbc_abandon_statement(dc_odbc *odbc, SQLHSTMT statement);
dc_status dc_odbc_set_attribute(dc_odbc *odbc, SQLHSTMT statement, SQLINTEGER attribute,
                                SQLPOINTER value, dc_error *err);
/* Executes a prepared statement. */
dc_status dc_odbc_run(dc_odbc *odbc, SQLHSTMT statement, dc_error *err);
/* The same, and moves on to its first result that has columns. `*columns` is 0 if none has. */
dc_status dc_odbc_run_query(dc_odbc *odbc, SQLHSTMT statement, size_t *columns, dc_error *err);
/* The same for a query of one integer, whose result it closes. */
dc_status dc_odbc_run_for_number(dc_odbc *odbc, SQLHSTMT statement, int *out, dc_error *err);
/* Passes over a statement's results, among which its errors may be. Unless it is NULL, `*rows` gets
 * the sum of their row counts, or -1 if one of them has none. */
dc_status dc_odbc_drain(dc_odbc *odbc, SQLHSTMT statement, int64_t *rows, dc_error *err);
/* The columns of a query, as far as the driver tells them. */
dc_status dc_odbc_ask_columns(dc_odbc *odbc, const char *sql, dc_arena *arena, dc_db_columns *out,
                              dc_error *err);

/* These two go around calls that wait for the server, so that a stop ends them. They do not nest.
 */
void dc_odbc_enter(dc_odbc *odbc, SQLHSTMT statement);
dc_status dc_odbc_leave(dc_odbc *odbc, dc_code st, dc_error *err);
/* The same for a call that must not be cancelled, such as a commit or a close. */
void dc_odbc_enter_steadily(dc_odbc *odbc);
void dc_odbc_leave_steadily(dc_odbc *odbc);
/* The watch's interrupt. */
void dc_odbc_cancel(void *user);

/* Members of the driver. */
dc_status dc_odbc_connect(const dc_db_login *login, const dc_context *ctx, dc_db **out,
                          dc_error *err);
void dc_odbc_close(dc_db *db);
dc_status dc_odbc_execute(dc_db *db, const char *sql, dc_error *err);
dc_status dc_odbc_describe(dc_db *db, const char *sql, dc_arena *arena, dc_db_columns *out,
                           dc_error *err);
dc_status dc_odbc_query(dc_db *db, const dc_db_query *query, dc_source **out, dc_error *err);
dc_status dc_odbc_load(dc_db *db, const dc_db_load *load, dc_db_loader **out, dc_error *err);

#endif
