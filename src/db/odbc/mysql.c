/* MySQL and MariaDB, through either's ODBC driver. */
#include <sqlext.h>
#include <strings.h>

#include "db/mysql/dialect.h"
#include "db/odbc/standard.h"

static void correct(dc_odbc_shape *shape)
{
    shape->is_instant = strcasecmp(shape->type_name, "timestamp") == 0;
}

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    char moment[DC_DATETIME_TEXT_SIZE];
    if (dc_standard_moment(type, text, moment)) return dc_sql_quote('\'', '\'', moment, sql, err);
    if (dc_sql_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    return dc_mysql_text_literal(text, sql, err);
}

static const dc_db_dialect dialect = {
    .name = "MySQL",
    .driver = &dc_odbc_driver,
    .name_quotes = {'`', '`'},
    .upsert_finds_keys = true,
    .literal = literal,
    .describe_table = dc_mysql_describe_table,
    .write_statement = dc_mysql_write_statement,
    .rehearse_load = dc_standard_rehearse,
    .loading = &dc_mysql_loading,
};

const dc_odbc_system dc_odbc_mysql = {
    .dialect = &dialect,
    .settings = "SET time_zone = '+00:00', "
                "sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')",
    .instants_in_utc = true,
    .reads_utf8 = true,
    .reads_dates_as_text = true,
    .error_code = dc_mysql_error_code,
    .correct = correct,
};
