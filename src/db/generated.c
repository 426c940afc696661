#include "db/generated.h"

#include "db/dialect.h"

static dc_status write_query(dc_db *db, const char *table, const dc_table_name *name, dc_buf *sql,
                             dc_error *err)
{
    const struct {
        const char *mark, *value;
    } parts[] = {{"@sql", table}, {"@schema", name->schema}, {"@table", name->table}};
    for (const char *at = db->dialect->generated_columns; *at;) {
        size_t i = 0;
        while (i < DC_COUNT(parts) && strncmp(at, parts[i].mark, strlen(parts[i].mark)) != 0) i++;
        if (i == DC_COUNT(parts)) {
            DC_TRY(dc_buf_append(sql, at++, 1, err));
            continue;
        }
        at += strlen(parts[i].mark);
        DC_TRY(parts[i].value
                   ? db->dialect->literal(db, dc_type_simple(DC_STRING), parts[i].value, sql, err)
                   : dc_buf_append_text(sql, "NULL", err));
    }
    return DC_OK;
}

dc_status dc_db_list_generated_columns(dc_db *db, const char *table, dc_arena *arena,
                                       dc_strings *out, dc_error *err)
{
    *out = (dc_strings){0};
    dc_table_name name;
    DC_TRY(dc_table_name_parse(table, db->dialect->bare_names, arena, &name, err));
    if (!db->dialect->generated_columns || !name.table) return DC_OK;

    dc_buf sql = {0};
    dc_db_rows rows;
    dc_code st = write_query(db, table, &name, &sql, err);
    if (st == DC_OK) st = dc_db_select(db, dc_buf_text(&sql), arena, &rows, err);
    if (st == DC_OK) *out = (dc_strings){rows.cells, rows.count};
    dc_buf_release(&sql);
    return st;
}
