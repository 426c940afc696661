#include "db/odbc/lob_arrays.h"

enum {
    ROWS = 2,
    BOUND_UNITS = 4, /* too few for either value */
};

typedef struct array {
    SQLWCHAR values[ROWS][BOUND_UNITS];
    SQLLEN sizes[ROWS];
} array;

static bool gets_second_value(const dc_odbc_api *api, SQLHSTMT statement, array *bound)
{
    static const SQLWCHAR second[] = {'s', 'e', 'c', 'o', 'n', 'd'};
    SQLWCHAR whole[2 * DC_COUNT(second)] = {0};
    SQLLEN size = 0;
    return SQL_SUCCEEDED(
               api->SQLSetStmtAttrW(statement, SQL_ATTR_ROW_ARRAY_SIZE, dc_odbc_number(ROWS), 0)) &&
           SQL_SUCCEEDED(api->SQLBindCol(statement, 1, SQL_C_WCHAR, bound->values,
                                         sizeof bound->values[0], bound->sizes)) &&
           SQL_SUCCEEDED(api->SQLFetch(statement)) &&
           (bound->sizes[1] == sizeof second || bound->sizes[1] == SQL_NO_TOTAL) &&
           SQL_SUCCEEDED(api->SQLSetPos(statement, ROWS, SQL_POSITION, SQL_LOCK_NO_CHANGE)) &&
           SQL_SUCCEEDED(api->SQLGetData(statement, 1, SQL_C_WCHAR, whole, sizeof whole, &size)) &&
           size == sizeof second && memcmp(whole, second, sizeof second) == 0;
}

static dc_status try_array(dc_odbc *odbc, bool *works, dc_error *err)
{
    SQLHSTMT statement;
    array bound = {0};
    dc_code st = dc_odbc_prepare(odbc, odbc->system->two_lobs, &statement, err);
    if (st == DC_OK) st = dc_odbc_run(odbc, statement, err);
    if (st == DC_OK) {
        dc_odbc_enter(odbc, statement);
        *works = gets_second_value(&odbc->api, statement, &bound);
        st = dc_odbc_leave(odbc, DC_OK, err);
    }
    dc_odbc_free_statement(odbc, statement);
    return st == DC_ERR_CONFIG ? DC_OK : st;
}

dc_status dc_odbc_has_lob_arrays(dc_odbc *odbc, bool *out, dc_error *err)
{
    const SQLUINTEGER needed = SQL_GD_BLOCK | SQL_GD_BOUND;
    SQLUINTEGER offered = 0;
    if (!odbc->tried_lob_arrays && odbc->system->two_lobs)
        odbc->api.SQLGetInfoW(odbc->conn, SQL_GETDATA_EXTENSIONS, &offered, sizeof offered, NULL);
    if ((offered & needed) == needed) DC_TRY(try_array(odbc, &odbc->has_lob_arrays, err));
    odbc->tried_lob_arrays = true;
    *out = odbc->has_lob_arrays;
    return DC_OK;
}
