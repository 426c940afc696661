/* The options with which a reader gets back exactly what a text writer wrote. */
#include <ctype.h>

#include "format/text/scan.h"
#include "format/text/write_settings.h"

static bool has_usual_line_end(const dc_text_write_settings *settings)
{
    const char *line_end = settings->line_end.data;
    return strcmp(line_end, "\n") == 0 || strcmp(line_end, "\r\n") == 0 ||
           strcmp(line_end, "\r") == 0;
}

/* CSV escapes with a backslash only, and gives letters and digits after it a meaning. */
static bool needs_hive_reader(const dc_text_write_settings *settings)
{
    return settings->hive || (settings->escape && (settings->escape != '\\' ||
                                                   isalnum((uint8_t)*settings->line_end.data)));
}

static dc_status check_readable(const dc_text_write_settings *settings, dc_error *err)
{
    const char *cause = NULL;
    if (settings->style == DC_STYLE_SQL)
        cause = "\"fileFormat\": \"sql\"";
    else if (settings->delimiter.size == 0 || settings->line_end.size == 0)
        cause = "an empty \"fieldDelimiter\" or \"lineDelimiter\"";
    else if (needs_hive_reader(settings) && !has_usual_line_end(settings))
        cause = "escapes and this \"lineDelimiter\"";
    return cause ? dc_fail(err, DC_ERR_UNSUPPORTED, "text with %s cannot be read back", cause)
                 : DC_OK;
}

static dc_status set_character(json_object *object, const char *key, char byte, dc_error *err)
{
    return dc_json_set_text(object, key, (const char[]){byte, '\0'}, err);
}

static dc_status set_csv_options(const dc_text_write_settings *settings, json_object *parameters,
                                 dc_error *err)
{
    json_object *config = json_object_new_object();
    DC_TRY(dc_json_set_take(parameters, "csvReaderConfig", config, err));
    bool quoted = settings->style == DC_STYLE_CSV;
    DC_TRY(dc_json_set_bool(config, "useTextQualifier", quoted, err));
    if (quoted) DC_TRY(set_character(config, "textQualifier", settings->quote, err));
    DC_TRY(dc_json_set_int(config, "escapeMode", settings->escape ? 2 : 1, err));
    DC_TRY(dc_json_set_bool(config, "trimWhitespace", false, err));
    DC_TRY(dc_json_set_bool(config, "skipEmptyRecords", false, err));
    if (!has_usual_line_end(settings))
        DC_TRY(dc_json_set_text(config, "recordDelimiter", settings->line_end.data, err));
    return dc_json_set_text(parameters, "fileType", "csv", err);
}

static bool has_decimal_format(const dc_text_write_settings *settings)
{
    for (size_t i = 0; i < settings->schema.count; i++) {
        const dc_cast_rules *rules = settings->schema.fields[i].rules;
        if (rules && rules->decimal_format) return true;
    }
    return settings->rules->decimal_format != NULL;
}

static dc_status set_hive_options(const dc_text_write_settings *settings, json_object *parameters,
                                  dc_error *err)
{
    if (settings->escape) DC_TRY(set_character(parameters, "escapeChar", settings->escape, err));
    DC_TRY(dc_json_set_text(parameters, "fileType", "text", err));
    if (!settings->hive) return DC_OK;

    /* Hive reads an empty line as a row of NULLs. */
    DC_TRY(dc_json_set_text(parameters, "shortRows", "null", err));
    const char *date_format = settings->rules->date_format;
    if (date_format) DC_TRY(dc_json_set_text(parameters, "dateFormat", date_format, err));
    if (has_decimal_format(settings))
        DC_TRY(dc_json_set_text(parameters, "thousandsSeparator", ",", err));
    DC_TRY(set_character(parameters, "collectionDelimiter", settings->separators.at[1], err));
    return set_character(parameters, "mapKeyDelimiter", settings->separators.at[2], err);
}

/* It is skipped as lines, since it need not have as many fields as the rows. */
static int64_t header_lines(const dc_text_write_settings *settings)
{
    size_t lines = settings->header.count > 0;
    for (size_t i = 0; has_usual_line_end(settings) && i < settings->header.count; i++)
        lines += dc_text_count_lines(0, dc_slice_of(settings->header.items[i]));
    return (int64_t)lines;
}

dc_status dc_text_read_back(const void *settings, json_object *parameters, dc_error *err)
{
    const dc_text_write_settings *text = settings;
    DC_TRY(check_readable(text, err));
    DC_TRY(dc_json_set_text(parameters, "fieldDelimiter", text->delimiter.data, err));
    DC_TRY(dc_json_set_text(parameters, "nullFormat", text->null_text.data, err));
    DC_TRY(dc_json_set_text(parameters, "encoding", text->encoding, err));
    DC_TRY(dc_json_set_text(parameters, "compress", dc_stream_codec_name(text->codec), err));
    DC_TRY(dc_json_set_int(parameters, "skipLines", header_lines(text), err));
    DC_TRY(dc_json_set_bool(parameters, "checkFormat", false, err));
    return needs_hive_reader(text) ? set_hive_options(text, parameters, err)
                                   : set_csv_options(text, parameters, err);
}
