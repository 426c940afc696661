/* How the server is made to give a value as text. */
#ifndef DC_DB_POSTGRES_TEXT_H
#define DC_DB_POSTGRES_TEXT_H

#include "db/postgres/client.h"
#include "db/postgres/wire.h"

/* Whether the database is SQL_ASCII, which takes any bytes for text. */
bool dc_pg_has_no_encoding(const dc_pg *pg);
/* What goes before and after a value in SQL to give the text that a reader gets. */
const char *const *dc_pg_text_cast(const dc_db_column *column);

dc_pg_form dc_pg_read_form_of(const dc_pg *pg, const dc_db_column *column);
/* Appends the expression that gives the column named c and `index` in that form. */
dc_status dc_pg_select_value(const dc_pg *pg, const dc_db_column *column, size_t index, dc_buf *sql,
                             dc_error *err);

static inline bool dc_pg_needs_cast(dc_pg_form form)
{
    return form == DC_PG_CAST_TEXT || form == DC_PG_RAW_TEXT;
}

#endif
