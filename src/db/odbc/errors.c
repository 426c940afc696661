/* From ODBC's diagnostics to our errors. */
#include "db/odbc/client.h"

enum {
    STATE_SIZE = 6,
    MESSAGE_UNITS = 1024,
    MAX_RECORDS = 64, /* an array of rows can leave one for each */
};

typedef struct diagnostic {
    char state[STATE_SIZE];
    SQLINTEGER number;
    const char *message; /* until the next conversion */
} diagnostic;

static bool read_diagnostic(dc_odbc *odbc, SQLSMALLINT handle_type, SQLHANDLE handle, int index,
                            diagnostic *out)
{
    SQLWCHAR state[STATE_SIZE] = {0}, message[MESSAGE_UNITS] = {0};
    SQLSMALLINT length;
    *out = (diagnostic){0};
    if (index > MAX_RECORDS ||
        !SQL_SUCCEEDED(odbc->api.SQLGetDiagRecW(handle_type, handle, (SQLSMALLINT)index, state,
                                                &out->number, message, MESSAGE_UNITS - 1, &length)))
        return false;
    for (size_t i = 0; i < STATE_SIZE - 1; i++) out->state[i] = (char)state[i];
    out->message = dc_odbc_text(odbc, message, MESSAGE_UNITS);
    if (!out->message) out->message = "the driver's message is unreadable";
    for (char *at = odbc->narrow.data; at && (at = strpbrk(at, "\r\n"));) *at = ' ';
    return true;
}

static dc_code code_of(const dc_odbc *odbc, const diagnostic *record)
{
    static const struct {
        const char *start;
        dc_code code;
    } states[] = {
        {"08", DC_ERR_DISCONNECTED}, {"HYT", DC_ERR_DISCONNECTED}, {"57P0", DC_ERR_DISCONNECTED},
        {"40003", DC_ERR_IN_DOUBT},  {"40002", DC_ERR_DATA},       {"40", DC_ERR_TRANSIENT},
        {"22", DC_ERR_DATA},         {"23", DC_ERR_DATA},          {"44", DC_ERR_DATA},
        {"28", DC_ERR_DENIED},       {"42501", DC_ERR_DENIED},     {"55P03", DC_ERR_TRANSIENT},
        {"HY001", DC_ERR_MEMORY},
    };
    if (odbc->system->error_code) {
        dc_code code = odbc->system->error_code((unsigned)record->number, record->state);
        if (code != DC_OK) return code;
    }
    for (size_t i = 0; i < DC_COUNT(states); i++)
        if (strncmp(record->state, states[i].start, strlen(states[i].start)) == 0)
            return states[i].code;
    return DC_ERR_CONFIG;
}

/* A lost connection must never pass for a bad row. DC_ERR_CONFIG is low, for it also stands for the
 * remarks that follow an error, and a failure of that kind is met again when the rows are retried.
 */
static int gravity(dc_code code, const diagnostic *record)
{
    if (strncmp(record->state, "01", 2) == 0) return 1;
    if (code == DC_ERR_CONFIG) return 2;
    if (code == DC_ERR_DATA) return 3;
    return code == DC_ERR_TRANSIENT ? 4 : 5;
}

static bool is_dead(dc_odbc *odbc)
{
    SQLUINTEGER state = SQL_CD_FALSE;
    if (odbc->connected)
        odbc->api.SQLGetConnectAttrW(odbc->conn, SQL_ATTR_CONNECTION_DEAD, &state, 0, NULL);
    return state == SQL_CD_TRUE;
}

dc_status dc_odbc_fail(dc_odbc *odbc, SQLSMALLINT handle_type, SQLHANDLE handle, dc_error *err)
{
    dc_error_set(err, DC_ERR_DISCONNECTED, "the ODBC driver failed and gave no reason");
    int gravest = 0;
    diagnostic record;
    for (int i = 1; read_diagnostic(odbc, handle_type, handle, i, &record); i++) {
        dc_code code = code_of(odbc, &record);
        if (gravity(code, &record) <= gravest) continue;
        gravest = gravity(code, &record);
        dc_error_set(err, code, "%s (SQLSTATE %s)", record.message, record.state);
    }
    /* Some drivers report a lost connection as a general error. */
    if (err->code == DC_ERR_CONFIG && is_dead(odbc)) err->code = DC_ERR_DISCONNECTED;
    return err->code;
}

dc_status dc_odbc_check(dc_odbc *odbc, SQLHSTMT statement, SQLRETURN outcome, dc_error *err)
{
    if (SQL_SUCCEEDED(outcome) || outcome == SQL_NO_DATA) return DC_OK;
    return dc_odbc_fail(odbc, SQL_HANDLE_STMT, statement, err);
}

dc_status dc_odbc_check_warnings(dc_odbc *odbc, SQLHSTMT statement, dc_error *err)
{
    diagnostic record;
    for (int i = 1; read_diagnostic(odbc, SQL_HANDLE_STMT, statement, i, &record); i++) {
        if (strcmp(record.state, "01004") == 0 || strcmp(record.state, "01S07") == 0)
            return dc_fail(err, DC_ERR_DATA, "%s (SQLSTATE %s)", record.message, record.state);
        /* With an array of rows, even an error may come as a warning. */
        if (record.state[0] != '0' || record.state[1] > '1')
            return dc_odbc_fail(odbc, SQL_HANDLE_STMT, statement, err);
    }
    return DC_OK;
}
