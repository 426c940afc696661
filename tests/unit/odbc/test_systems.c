/* The parts of Oracle's and SQL Server's code that no server in the tests can reach. */
#include <sqlext.h>

#include "check.h"
#include "db/oracle/system.h"
#include "db/sqlserver/system.h"
#include "types/datetime.h"

static dc_error err;

static void an_scn_is_digits_and_nothing_else(void **state)
{
    dc_buf sql = {0};
    assert_ok(dc_oracle_dialect.join_snapshot(NULL, "281474976710655", &sql, &err));
    assert_string_equal(dc_buf_text(&sql), " AS OF SCN 281474976710655");
    assert_fails(dc_oracle_dialect.join_snapshot(NULL, "1 --", &sql, &err), DC_ERR_CONFIG, "SCN");
    dc_buf_release(&sql);
}

static void only_oracles_binary_types_are_floating(void **state)
{
    dc_odbc_shape number = {"NUMBER", SQL_FLOAT, 38}, binary = {"BINARY_DOUBLE", SQL_DOUBLE, 15};
    dc_odbc_shape unscaled = {"NUMBER", SQL_DECIMAL, 38, -127};
    dc_odbc_oracle.correct(&number);
    dc_odbc_oracle.correct(&binary);
    dc_odbc_oracle.correct(&unscaled);
    assert_true(number.sql_type == SQL_DECIMAL && number.size == 0);
    assert_true(unscaled.sql_type == SQL_DECIMAL && unscaled.size == 0);
    assert_int_equal(binary.sql_type, SQL_DOUBLE);
}

static void no_oracle_number_is_bound_as_an_integer(void **state)
{
    dc_odbc_shape whole = {"NUMBER", SQL_BIGINT, 19};
    dc_odbc_oracle.correct(&whole);
    assert_int_equal(whole.sql_type, SQL_DECIMAL);
}

/* A driver that calls every timestamp TIMESTAMP. Of its server's columns, A, B and ZONED have
 * zones. */
typedef struct nameless {
    dc_db db;
    bool takes_any; /* FROM_TZ tells nothing */
    dc_db_column known[2];
} nameless;

static dc_db_column timestamp(const char *name, const char *type_name)
{
    return (dc_db_column){name, type_name, .type = dc_type_simple(DC_TIMESTAMP)};
}

static dc_status parse(dc_db *db, const char *sql, dc_arena *arena, dc_db_columns *out,
                       dc_error *error)
{
    nameless *self = (nameless *)db;
    if (!strstr(sql, "FROM_TZ")) {
        self->known[0] = timestamp("A", "TIMESTAMP");
        self->known[1] = timestamp("B", "TIMESTAMP");
        *out = (dc_db_columns){self->known, 2};
        return dc_odbc_oracle.settle(db, sql, *out, arena, error);
    }
    if (self->takes_any || strstr(sql, "FROM_TZ(\"PLAIN\",")) return DC_OK;
    if (strstr(sql, "FROM_TZ(\"TWICE\","))
        return dc_fail(error, DC_ERR_CONFIG, "ORA-00918: column ambiguously defined");
    return dc_fail(error, DC_ERR_CONFIG, "ORA-00932: got TIMESTAMP WITH TIME ZONE");
}

static dc_status settle(bool takes_any, dc_db_column *columns, size_t count)
{
    nameless server = {{.driver = &(dc_db_driver){.describe = parse}}, takes_any};
    return dc_odbc_oracle.settle(&server.db, "SELECT * FROM t", (dc_db_columns){columns, count},
                                 NULL, &err);
}

static void no_zone_of_oracles_passes_for_a_wall_clock(void **state)
{
    dc_db_column columns[] = {timestamp("ZONED", "TIMESTAMP"), timestamp("PLAIN", "TIMESTAMP"),
                              timestamp("TWICE", "DATE"), timestamp("TWICE", "TIMESTAMP")};
    assert_fails(settle(true, columns, 1), DC_ERR_UNSUPPORTED, "has a time zone");
    assert_ok(settle(false, columns, 3));
    assert_int_equal(columns[0].type->kind, DC_INSTANT);
    assert_int_equal(columns[1].type->kind, DC_TIMESTAMP);
    assert_fails(settle(false, columns, 4), DC_ERR_CONFIG, "ORA-00918");
}

static void a_smalldatetime_is_known_by_its_size(void **state)
{
    dc_odbc_shape small = {"datetime", SQL_TYPE_TIMESTAMP, 16};
    dc_odbc_shape full = {"datetime", SQL_TYPE_TIMESTAMP, 23, 3};
    dc_odbc_sqlserver.correct(&small);
    dc_odbc_sqlserver.correct(&full);
    assert_string_equal(small.type_name, "smalldatetime");
    assert_string_equal(full.type_name, "datetime");
}

static void a_merge_compares_a_datetime_with_a_datetime(void **state)
{
    dc_db db = {.dialect = &dc_sqlserver_dialect};
    dc_db_column columns[] = {
        {"a", "datetime", .is_key = true}, {"b", "smalldatetime"}, {"c", "datetime2"}};
    dc_db_load load = {.table = "t", .columns = {columns, 3}, .mode = DC_DB_IGNORE};
    dc_buf sql = {0};
    assert_ok(dc_sqlserver_dialect.write_statement(&db, &load, &sql, &err));
    assert_non_null(
        strstr(dc_buf_text(&sql), "(VALUES (CAST(? AS DATETIME), CAST(? AS SMALLDATETIME), ?))"));
    dc_buf_release(&sql);
}

enum {
    NO_NOTE = -1
};

/* The type's name serves as the column's declaration too. */
static int audit(const dc_odbc_system *system, const char *type_name, dc_kind kind, void *value)
{
    dc_db_column target = {.type_name = type_name, .type = dc_type_simple(kind)};
    dc_column column = {.type = target.type, .rows = 1, .values.data = value};
    dc_notes notes = {0};
    system->audit(&target, type_name, &column, 0, 0, &notes);
    int found = dc_notes_count(&notes) ? (int)DC_BUF_ITEMS(&notes.items, dc_note)->kind : NO_NOTE;
    dc_notes_release(&notes);
    return found;
}

static int audit_oracle(dc_kind kind, const char *text)
{
    return audit(&dc_odbc_oracle, "", kind, &(dc_slice){text, strlen(text)});
}

static void what_oracle_would_alter_is_noted(void **state)
{
    assert_int_equal(audit_oracle(DC_STRING, ""), DC_NOTE_CHANGED);
    assert_int_equal(audit_oracle(DC_STRING, " "), NO_NOTE);
    assert_int_equal(audit_oracle(DC_NUMERIC, "12.34567890123456789012345678901234567891"),
                     NO_NOTE);
    assert_int_equal(audit_oracle(DC_NUMERIC, "1.234567890123456789012345678901234567891"),
                     DC_NOTE_DIRTY);
    assert_int_equal(audit_oracle(DC_NUMERIC, "1000000000000000000000000000000000000000000000"),
                     NO_NOTE);
}

static void a_float_of_oracles_keeps_38_digits(void **state)
{
    static const char digits[] = "12.3456789012345678901234567890123456789";
    dc_slice all = dc_slice_of(digits), fewer = {digits, all.size - 1};
    assert_int_equal(audit(&dc_odbc_oracle, "126", DC_NUMERIC, &fewer), NO_NOTE);
    assert_int_equal(audit(&dc_odbc_oracle, "126", DC_NUMERIC, &all), DC_NOTE_DIRTY);
}

static void a_constant_null_of_oracles_is_no_lob(void **state)
{
    dc_odbc_shape constant = {"VARCHAR2", SQL_VARCHAR, 0};
    dc_odbc_oracle.correct(&constant);
    assert_in_range(constant.size, 1, 4000);
}

static void oracle_gets_dates_as_dates_and_instants_in_utc(void **state)
{
    dc_db db = {.dialect = &dc_oracle_dialect};
    dc_db_column columns[] = {timestamp("D", "DATE"),
                              timestamp("T", "TIMESTAMP"),
                              {"Z", "TIMESTAMP", .type = dc_type_simple(DC_INSTANT)}};
    columns[0].is_key = true;
    dc_db_load load = {.table = "t", .columns = {columns, 3}, .mode = DC_DB_UPDATE};
    dc_buf sql = {0};
    assert_ok(dc_oracle_dialect.write_statement(&db, &load, &sql, &err));
    assert_non_null(strstr(dc_buf_text(&sql),
                           "(SELECT CAST(? AS DATE) AS \"D\", ? AS \"T\", FROM_TZ(CAST(? AS "
                           "TIMESTAMP(9)), '+00:00') AS \"Z\" FROM DUAL)"));

    sql.size = 0;
    assert_ok(
        dc_odbc_oracle.cast_dates(&(dc_db_query){"SELECT * FROM t", load.columns}, &sql, &err));
    assert_string_equal(dc_buf_text(&sql),
                        "SELECT \"D\", \"T\", SYS_EXTRACT_UTC(\"Z\") FROM (SELECT * FROM t\n)");
    dc_buf_release(&sql);
}

static int audit_sqlserver(const char *type_name, int64_t seconds, int millis)
{
    return audit(&dc_odbc_sqlserver, type_name, DC_TIMESTAMP,
                 &(dc_timestamp){seconds, millis * 1000000});
}

static void what_sql_server_would_alter_is_noted(void **state)
{
    assert_int_equal(audit_sqlserver("datetime", 1, 997), NO_NOTE);
    assert_int_equal(audit_sqlserver("datetime", 1, 998), DC_NOTE_CHANGED);
    assert_int_equal(audit_sqlserver("datetime2", 1, 998), NO_NOTE);
    assert_int_equal(audit_sqlserver("smalldatetime", 60, 0), NO_NOTE);
    assert_int_equal(audit_sqlserver("smalldatetime", 61, 0), DC_NOTE_CHANGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_scn_is_digits_and_nothing_else),
        cmocka_unit_test(only_oracles_binary_types_are_floating),
        cmocka_unit_test(no_oracle_number_is_bound_as_an_integer),
        cmocka_unit_test(no_zone_of_oracles_passes_for_a_wall_clock),
        cmocka_unit_test(a_smalldatetime_is_known_by_its_size),
        cmocka_unit_test(a_merge_compares_a_datetime_with_a_datetime),
        cmocka_unit_test(what_oracle_would_alter_is_noted),
        cmocka_unit_test(a_float_of_oracles_keeps_38_digits),
        cmocka_unit_test(a_constant_null_of_oracles_is_no_lob),
        cmocka_unit_test(oracle_gets_dates_as_dates_and_instants_in_utc),
        cmocka_unit_test(what_sql_server_would_alter_is_noted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
