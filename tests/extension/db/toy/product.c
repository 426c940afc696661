/* A database that decant does not ship: jdbc:toy:FOLDER/NAME is the SQLite file FOLDER/NAME.toy.
 * Its dialect has only what every dialect must have. */
#include "db/product.h"
#include "db/sqlite/client.h"

static const dc_db_dialect dialect;

static dc_status connect_toy(const dc_db_login *login, const dc_context *ctx, dc_db **out,
                             dc_error *err)
{
    DC_TRY(dc_sqlite_driver.connect(login, ctx, out, err));
    (*out)->dialect = &dialect;
    return DC_OK;
}

static dc_status literal(dc_db *db, const dc_type *type, const char *text, dc_buf *sql,
                         dc_error *err)
{
    if (dc_sql_is_number(type, text)) return dc_buf_append_text(sql, text, err);
    return dc_sql_quote('\'', '\'', text, sql, err);
}

static const dc_db_dialect dialect = {
    .name = "Toy",
    .driver = &(const dc_db_driver){.connect = connect_toy},
    .name_quotes = {'[', ']'},
    .literal = literal,
    .write_statement = dc_sql_insert_statement,
    .loading = &(const dc_db_loading){.savepoint = "SAVEPOINT toy",
                                      .rollback_to_savepoint = "ROLLBACK TO toy"},
};

static dc_status parse_url(dc_jdbc_parser *p)
{
    if (*p->at == '\0') return dc_jdbc_malformed(p, "names no toy");
    p->url->database = dc_arena_printf(p->arena, "%s.toy", p->at);
    return p->url->database ? DC_OK : dc_fail_memory(p->err);
}

const dc_db_product dc_toy_product = {
    .name = "toy",
    .schemes = (const char *const[]){"toy", NULL},
    .short_forms = (const char *const[]){"toy:", NULL},
    .is_file = true,
    .dialect = &dialect,
    .parse_url = parse_url,
};
