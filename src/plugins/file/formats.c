#include "plugins/file/formats.h"

#include <strings.h>

const dc_file_format dc_file_formats[] = {
    {"text", &dc_hive_text_reader, &dc_hive_text_writer},
    {"csv", &dc_csv_reader, NULL},
    {"orc", &dc_orc_reader, &dc_orc_writer},
    {"parquet", &dc_parquet_reader, &dc_parquet_writer},
    {"seq", &dc_sequence_reader, NULL},
    {"rc", &dc_sequence_reader, NULL},
    {0},
};

static dc_status hint_at_formats(bool to_write, dc_error *err)
{
    dc_buf names = {0};
    dc_error ignored;
    dc_code st = DC_OK;
    for (const dc_file_format *format = dc_file_formats; st == DC_OK && format->name; format++)
        if (format->writer || !to_write)
            st = dc_buf_printf(&names, &ignored, "%s%s", names.size ? ", " : "", format->name);
    if (st == DC_OK) dc_error_set_hint(err, "Use one of: %s.", dc_buf_text(&names));
    dc_buf_release(&names);
    return dc_failure(err->code);
}

dc_status dc_file_format_find(const char *file_type, bool to_write, const dc_file_format **out,
                              dc_error *err)
{
    for (*out = dc_file_formats; (*out)->name; ++*out)
        if (strcasecmp((*out)->name, file_type) == 0 && ((*out)->writer || !to_write)) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "%s the fileType \"%s\" is not supported",
                 to_write ? "writing" : "reading", file_type);
    return hint_at_formats(to_write, err);
}
