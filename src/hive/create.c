#include "hive/create.h"

#include "format/list.h"
#include "hive/fields.h"

static dc_status find_format(const char *file_type, const dc_hive_format **out, dc_error *err)
{
    const dc_format *format = NULL;
    DC_TRY(dc_format_find(DC_WRITE_FILE_TYPE, file_type, &format, err));
    *out = format->hive;
    return DC_OK;
}

static dc_status print_name(const char *name, dc_buf *out, dc_error *err)
{
    DC_TRY(dc_buf_append_text(out, "`", err));
    for (; *name; name++) DC_TRY(dc_buf_printf(out, err, *name == '`' ? "%c`" : "%c", *name));
    return dc_buf_append_text(out, "`", err);
}

/* Hive's shells cut at a semicolon and fill in ${name}, even inside quotes. */
static dc_status print_text(const char *text, dc_buf *out, dc_error *err)
{
    DC_TRY(dc_buf_append_text(out, "'", err));
    for (; *text; text++) {
        bool is_special = (uint8_t)*text < ' ' || strchr("';$", *text);
        const char *format = is_special ? "\\%03o" : *text == '\\' ? "%c\\" : "%c";
        DC_TRY(dc_buf_printf(out, err, format, *text));
    }
    return dc_buf_append_text(out, "'", err);
}

static dc_status print_columns(dc_hive_columns columns, dc_buf *out, dc_error *err)
{
    for (size_t i = 0; i < columns.count; i++) {
        DC_TRY(dc_buf_append_text(out, i == 0 ? " (\n  " : ",\n  ", err));
        DC_TRY(print_name(columns.items[i].name, out, err));
        DC_TRY(dc_buf_printf(out, err, " %s", columns.items[i].type));
    }
    return dc_buf_append_text(out, "\n)", err);
}

static dc_status print_serde(const char *class_name, const char *const *pairs, dc_buf *out,
                             dc_error *err)
{
    DC_TRY(dc_buf_printf(out, err, "\nROW FORMAT SERDE '%s'\nWITH SERDEPROPERTIES (", class_name));
    for (; *pairs; pairs += 2) {
        DC_TRY(dc_buf_printf(out, err, "\n  '%s' = ", pairs[0]));
        DC_TRY(print_text(pairs[1], out, err));
        DC_TRY(dc_buf_append_text(out, pairs[2] ? "," : "\n)", err));
    }
    return DC_OK;
}

dc_status dc_hive_design_print(const dc_hive_design *design, dc_buf *out, dc_error *err)
{
    const dc_hive_format *format;
    DC_TRY(find_format(design->file_type, &format, err));
    DC_TRY(dc_buf_append_text(out, "CREATE EXTERNAL TABLE ", err));
    if (design->database) {
        DC_TRY(print_name(design->database, out, err));
        DC_TRY(dc_buf_append_text(out, ".", err));
    }
    DC_TRY(print_name(design->name, out, err));
    DC_TRY(print_columns(design->columns, out, err));
    if (design->keys.count > 0) {
        DC_TRY(dc_buf_append_text(out, "\nPARTITIONED BY", err));
        DC_TRY(print_columns(design->keys, out, err));
    }
    if (design->serde[0]) DC_TRY(print_serde(format->classes->serde, design->serde, out, err));
    DC_TRY(dc_buf_printf(out, err, "\nSTORED AS %s", format->stored_as));
    if (design->location) {
        DC_TRY(dc_buf_append_text(out, "\nLOCATION ", err));
        DC_TRY(print_text(design->location, out, err));
    }
    return dc_buf_append_text(out, ";\n", err);
}

static void put_columns(dc_thrift_writer *out, int id, dc_hive_columns columns)
{
    dc_thrift_put_list(out, id, DC_THRIFT_STRUCT, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        dc_thrift_begin_struct(out, DC_THRIFT_ITEM);
        dc_thrift_put_text(out, DC_COLUMN_NAME, columns.items[i].name);
        dc_thrift_put_text(out, DC_COLUMN_TYPE, columns.items[i].type);
        dc_thrift_end_struct(out);
    }
}

static void put_pairs(dc_thrift_writer *out, int id, const char *const *pairs)
{
    size_t count = 0;
    while (pairs[count]) count++;
    dc_thrift_put_text_map(out, id, count / 2);
    for (size_t i = 0; i < count; i++) dc_thrift_put_text(out, DC_THRIFT_ITEM, pairs[i]);
}

static void put_storage(dc_thrift_writer *out, const dc_hive_design *design,
                        const dc_hive_format *format)
{
    dc_thrift_begin_struct(out, DC_TABLE_STORAGE);
    put_columns(out, DC_STORAGE_COLUMNS, design->columns);
    if (design->location) dc_thrift_put_text(out, DC_STORAGE_LOCATION, design->location);
    dc_thrift_put_text(out, DC_STORAGE_INPUT_FORMAT, format->classes->input_format);
    dc_thrift_put_text(out, DC_STORAGE_OUTPUT_FORMAT, format->output_format);
    dc_thrift_put_number(out, DC_STORAGE_BUCKETS, DC_THRIFT_I32, -1);
    dc_thrift_begin_struct(out, DC_STORAGE_SERDE);
    dc_thrift_put_text(out, DC_SERDE_CLASS, format->classes->serde);
    put_pairs(out, DC_SERDE_PARAMETERS, design->serde);
    dc_thrift_end_struct(out);
    /* Hive's clients expect these to be there, though empty. */
    dc_thrift_put_list(out, DC_STORAGE_BUCKET_COLUMNS, DC_THRIFT_STRING, 0);
    dc_thrift_put_list(out, DC_STORAGE_SORT_COLUMNS, DC_THRIFT_STRUCT, 0);
    dc_thrift_put_text_map(out, DC_STORAGE_PARAMETERS, 0);
    dc_thrift_end_struct(out);
}

dc_status dc_metastore_create_table(dc_metastore *metastore, const dc_context *ctx,
                                    const dc_hive_design *design, dc_error *err)
{
    const dc_hive_format *format;
    DC_TRY(find_format(design->file_type, &format, err));
    dc_thrift_writer request = dc_metastore_request("create_table");
    dc_thrift_begin_struct(&request, 1);
    dc_thrift_put_text(&request, DC_TABLE_NAME, design->name);
    dc_thrift_put_text(&request, DC_TABLE_DATABASE, design->database);
    if (metastore->settings.user)
        dc_thrift_put_text(&request, DC_TABLE_OWNER, metastore->settings.user);
    put_storage(&request, design, format);
    put_columns(&request, DC_TABLE_KEYS, design->keys);
    put_pairs(&request, DC_TABLE_PARAMETERS, (const char *const[]){"EXTERNAL", "TRUE", NULL});
    dc_thrift_put_text(&request, DC_TABLE_TYPE, "EXTERNAL_TABLE");
    dc_thrift_end_struct(&request);

    dc_arena arena = {0};
    const dc_thrift *reply = NULL;
    dc_code st = dc_metastore_call_take(metastore, ctx, &request, &arena, &reply, err);
    dc_arena_release(&arena);
    return st == DC_OK ? DC_OK
                       : dc_error_context(err, "table %s.%s", design->database, design->name);
}
