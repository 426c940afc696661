#include "db/postgres/text.h"

bool dc_pg_has_no_encoding(const dc_pg *pg)
{
    const char *encoding = pg->pq.PQparameterStatus(pg->conn, "server_encoding");
    return encoding && strcmp(encoding, "SQL_ASCII") == 0;
}

const char *const *dc_pg_text_cast(const dc_db_column *column)
{
    /* Unlike their output, these two's casts to text add /32 and drop the padding. */
    static const char *const address[] = {"pg_catalog.textin(pg_catalog.inet_out(", "))"};
    static const char *const padded[] = {"pg_catalog.textin(pg_catalog.bpcharout(", "))"};
    static const char *const usual[] = {"", "::text"};
    if (column->code == DC_PG_OID_BPCHAR) return padded;
    return column->code == DC_PG_OID_INET ? address : usual;
}

/* A server with no encoding would end the whole result at the first text that is not UTF-8. */
dc_pg_form dc_pg_read_form_of(const dc_pg *pg, const dc_db_column *column)
{
    bool is_raw = dc_kind_is_text(column->type->kind) && dc_pg_has_no_encoding(pg);
    return is_raw ? DC_PG_RAW_TEXT : dc_pg_form_of(column);
}

dc_status dc_pg_select_value(const dc_pg *pg, const dc_db_column *column, size_t index, dc_buf *sql,
                             dc_error *err)
{
    dc_pg_form form = dc_pg_read_form_of(pg, column);
    const char *const *cast = dc_pg_text_cast(column);
    if (form == DC_PG_RAW_TEXT)
        return dc_buf_printf(sql, err, "pg_catalog.convert_to(%sc%zu%s, 'SQL_ASCII')", cast[0],
                             index, cast[1]);
    if (form == DC_PG_CAST_TEXT)
        return dc_buf_printf(sql, err, "%sc%zu%s", cast[0], index, cast[1]);
    return dc_buf_printf(sql, err, "c%zu", index);
}
