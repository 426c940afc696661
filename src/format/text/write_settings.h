/* A text writer's options, checked. */
#ifndef DC_FORMAT_TEXT_WRITE_SETTINGS_H
#define DC_FORMAT_TEXT_WRITE_SETTINGS_H

#include "format/text/bytes.h"
#include "format/text/format.h"
#include "format/text/hive.h"
#include "io/charset.h"
#include "io/stream_codec.h"

typedef enum dc_text_style {
    DC_STYLE_BARE,
    DC_STYLE_CSV,
    DC_STYLE_SQL,
} dc_text_style;

typedef enum dc_on_delimiter {
    DC_DELIMITER_DIRTY,
    DC_DELIMITER_ESCAPE,
    DC_DELIMITER_REPLACE,
    DC_DELIMITER_KEEP,
} dc_on_delimiter;

typedef struct dc_text_write_settings {
    dc_schema schema;
    const dc_cast_rules *rules;
    bool hive;
    dc_hive_separators separators;

    dc_text_style style;
    dc_slice delimiter;
    dc_slice line_end;
    dc_slice row_start; /* these two are for SQL */
    dc_slice row_end;   /* with the line end */
    dc_slice null_text;
    dc_strings header;
    int64_t commit_rows;

    dc_on_delimiter on_delimiter; /* for bare text */
    dc_slice replacement;
    char escape; /* or 0 */
    char quote;
    bool always_quote;
    bool trim;
    bool guard_formulas;
    dc_byte_encoding bytes;

    const char *encoding;
    dc_charset_family charset;
    bool bom;
    dc_stream_codec codec;
} dc_text_write_settings;

/* Whether NULL is nothing and the empty string is two quotes, as in PostgreSQL's CSV. */
static inline bool dc_text_quotes_empty_strings(const dc_text_write_settings *settings)
{
    return settings->style == DC_STYLE_CSV && settings->null_text.size == 0;
}

dc_status dc_text_sink_open(const dc_write_request *request, dc_sink **out, dc_error *err);
dc_status dc_text_read_back(const void *settings, json_object *parameters, dc_error *err);

#endif
