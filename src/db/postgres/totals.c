/* PostgreSQL adds integers and numerics exactly, whatever their size. */
#include "db/totals.h"

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

/* Types go by name, since some that are read as numbers have no sum. psqlODBC has the short ones.
 */
static dc_status formula(const dc_db_column *column, dc_arena *arena, dc_db_formula *out,
                         dc_error *err)
{
    static const char *const integers[] = {"smallint", "integer", "bigint", "int2",
                                           "int4",     "int8",    NULL};
    const char *name = column->type_name;
    dc_db_term *term = &out->terms[0];
    if (is_among(name, integers)) {
        term->sql = "@::int8";
    } else if (strcmp(name, "money") == 0) {
        term->sql = "@::numeric";
    } else if (strcmp(name, "numeric") == 0) {
        /* NaN and the infinities are in no total. Only a numeric with no bounds can be infinite. */
        term->sql = column->precision > 0 ? "NULLIF(@, 'NaN')" : "CASE WHEN @ - @ = 0 THEN @ END";
    } else if (dc_kind_is_real(column->type->kind)) {
        *term = (dc_db_term){"CASE WHEN abs(@::float8) < 9e12::float8 "
                             "THEN trunc(@::float8 * 1e6::float8)::int8 END",
                             -6};
        out->millionths = true;
    }
    return DC_OK;
}

const dc_db_totals dc_postgres_totals = {formula, "@::text"};
