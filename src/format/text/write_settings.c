#include "format/text/write_settings.h"

#include <ctype.h>

typedef struct csv_keys {
    bool always_quote;
    const char *quote;
    bool use_quotes;
    int64_t escape_mode;
    bool trim;
} csv_keys;

typedef struct writer_keys {
    dc_text_style style;
    const char *delimiter;
    const char *line_end;
    const char *null_format;
    const char *encoding;
    const char *compress;
    int on_delimiter;
    const char *escape;
    const char *replacement;
    dc_strings header;
    dc_byte_encoding bytes;
    bool bom;
    bool guard_formulas;
    json_object *csv;
    const char *table;
    const char *name_quote;
    int64_t commit_rows;
    dc_hive_keys hive;
} writer_keys;

enum {
    UNSET = -1,
    ESCAPE_MODE_BACKSLASH = 2,
};

#define CSV_KEY(key, option_type, field)                                                           \
    .name = (key), .type = (option_type), .offset = offsetof(csv_keys, field)
#define KEY(key, option_type, field)                                                               \
    .name = (key), .type = (option_type), .offset = offsetof(writer_keys, field)

static const dc_option csv_config_options[] = {
    {CSV_KEY("forceQualifier", DC_OPT_BOOL, always_quote), .def = "false",
     .help = "Quotes every field."},
    {CSV_KEY("textQualifier", DC_OPT_STRING, quote), .def = "\"", .help = "The quote character."},
    {CSV_KEY("useTextQualifier", DC_OPT_BOOL, use_quotes), .def = "true",
     .help = "Quotes fields that need it. Without quotes, onDelimiter applies."},
    {CSV_KEY("escapeMode", DC_OPT_INT, escape_mode), .def = "1", .min = 1, .max = 2,
     .help = "1 doubles a quote inside quotes; 2 escapes with a backslash."},
    {CSV_KEY("trimWhitespace", DC_OPT_BOOL, trim), .def = "false",
     .help = "Trims fields as DataX does, and counts them as changed."},
    {0},
};

static const char *const styles[] = {"text", "csv", "sql", NULL};
static const char *const delimiter_actions[] = {"dirty", "escape", "replace", "keep", NULL};

/* clang-format off */
#define SHARED_OPTIONS                                                                             \
    {KEY("encoding", DC_OPT_STRING, encoding), .def = "UTF-8",                                     \
     .help = "The character set. A row with a character that it lacks is dirty."},                 \
    {KEY("compress", DC_OPT_STRING, compress), .def = "none",                                      \
     .help = "gzip, bzip2, deflate, zstd, lz4 or hadoop-snappy; for txtfilewriter, zip too."},     \
    {KEY("onDelimiter", DC_OPT_CHOICE, on_delimiter), .choices = delimiter_actions,                \
     .help = "What a delimiter or line end in an unquoted value does: makes the row dirty, is "    \
             "escaped, is replaced, or is written raw as by DataX. The default is dirty, or "      \
             "escape if escapeChar is set."},                                                      \
    {KEY("escapeChar", DC_OPT_STRING, escape),                                                     \
     .help = "What onDelimiter escapes with, in place of a backslash."},                           \
    {KEY("delimiterReplacement", DC_OPT_STRING, replacement), .def = " ",                          \
     .help = "What onDelimiter replaces with."}
/* clang-format on */

const dc_option dc_plain_text_writer_options[] = {
    {KEY("fileFormat", DC_OPT_CHOICE, style), .def = "text", .choices = styles,
     .help = "text has no quotes, csv quotes where it must, and sql writes INSERT statements."},
    {KEY("fieldDelimiter", DC_OPT_STRING, delimiter), .def = ",",
     .help = "What separates fields: one character or several."},
    {KEY("lineDelimiter", DC_OPT_STRING, line_end), .def = "\n", .help = "What ends a row."},
    {KEY("nullFormat", DC_OPT_STRING, null_format), .def = "null",
     .help = "The text for NULL. A string that equals it counts as changed, except that csv quotes "
             "an empty one."},
    {KEY("header", DC_OPT_STRINGS, header),
     .help = "Names for the first line of every file, or the columns of the INSERTs."},
    SHARED_OPTIONS,
    {KEY("byteEncoding", DC_OPT_CHOICE, bytes), .def = "auto", .choices = dc_byte_encoding_names,
     .help = "How binary values are spelt. hex is PostgreSQL's \\x00ff. auto is text, but in csv "
             "it is hex for a value that has a backslash or is not text."},
    {KEY("byteOrderMark", DC_OPT_BOOL, bom), .def = "false",
     .help = "Starts each file with a BOM, by which Excel knows UTF-8."},
    {KEY("escapeFormulas", DC_OPT_BOOL, guard_formulas),
     .help = "Puts an apostrophe before text that a spreadsheet would run as a formula, and "
             "counts it as changed. Numbers are left alone. With byteOrderMark it is on unless it "
             "is set."},
    {KEY("csvWriterConfig", DC_OPT_OBJECT, csv), .members = csv_config_options,
     .help = "Quoting, for csv."},
    {KEY("table", DC_OPT_STRING, table), .help = "The table that sql inserts into."},
    {KEY("quoteChar", DC_OPT_STRING, name_quote),
     .help = "What sql puts around column names. A backtick means MySQL, for which backslashes in "
             "values are doubled."},
    {KEY("commitSize", DC_OPT_INT, commit_rows), .def = "2000", .min = 1, .max = INT32_MAX,
     .help = "Rows between the commits that sql writes."},
    {0},
};

const dc_option dc_hive_text_writer_options[] = {
    {KEY("fieldDelimiter", DC_OPT_STRING, delimiter), .flags = DC_OPT_REQUIRED,
     .help = "What separates fields in text. Hive's default is \\u0001."},
    {KEY("nullFormat", DC_OPT_STRING, null_format), .def = "\\N",
     .help = "The text for NULL. An empty one gives DataX's empty fields."},
    SHARED_OPTIONS,
    DC_HIVE_OPTIONS(offsetof(writer_keys, hive)),
    {0},
};

static dc_status read_csv_config(json_object *config, dc_arena *arena, dc_text_write_settings *out,
                                 dc_error *err)
{
    csv_keys keys = {0};
    DC_TRY(dc_options_read(csv_config_options, config, arena, &keys, err));
    DC_TRY(dc_text_character("textQualifier", keys.quote, &out->quote, err));
    out->always_quote = keys.always_quote;
    out->trim = keys.trim;
    bool backslash = keys.escape_mode == ESCAPE_MODE_BACKSLASH;
    if (!keys.use_quotes && !keys.always_quote) {
        out->style = DC_STYLE_BARE;
        if (backslash) out->on_delimiter = DC_DELIMITER_ESCAPE;
        return DC_OK;
    }
    out->escape = backslash ? '\\' : 0;
    if (out->delimiter.size == 0 || strchr(out->delimiter.data, out->quote))
        return dc_fail(err, DC_ERR_CONFIG, "csv needs a \"fieldDelimiter\" other than the quote");
    return DC_OK;
}

/* NULL when memory runs out. */
static const char *quoted_name(const char *name, char quote, dc_arena *arena)
{
    if (!quote) return name;
    char *copy = dc_arena_alloc(arena, strlen(name) + 2, 2);
    if (!copy) return NULL;
    char *at = copy;
    *at++ = quote;
    for (; *name; name++) {
        if (*name == quote) *at++ = quote;
        *at++ = *name;
    }
    *at = quote;
    return copy;
}

static dc_status prepare_sql(const writer_keys *keys, dc_arena *arena, dc_text_write_settings *out,
                             dc_error *err)
{
    if (!keys->table || !*keys->table || !keys->name_quote || keys->header.count == 0)
        return dc_fail(err, DC_ERR_CONFIG,
                       "\"fileFormat\": \"sql\" needs \"table\", \"quoteChar\" and \"header\"");
    char quote = 0;
    if (*keys->name_quote) DC_TRY(dc_text_character("quoteChar", keys->name_quote, &quote, err));

    const char *start = dc_arena_printf(arena, "INSERT INTO %s(", keys->table);
    for (size_t i = 0; start && i < keys->header.count; i++) {
        const char *name = quoted_name(keys->header.items[i], quote, arena);
        const char *next = i + 1 < keys->header.count ? "," : ") VALUES(";
        start = name ? dc_arena_printf(arena, "%s%s%s", start, name, next) : NULL;
    }
    const char *end = dc_arena_printf(arena, ");%s", keys->line_end);
    if (!start || !end) return dc_fail_memory(err);
    out->row_start = dc_slice_of(start);
    out->row_end = dc_slice_of(end);
    out->delimiter = dc_slice_of(",");
    out->null_text = dc_slice_of("NULL");
    out->commit_rows = keys->commit_rows;
    out->quote = '\'';
    out->escape = quote == '`' ? '\\' : 0;
    out->always_quote = true;
    out->guard_formulas = false;
    return DC_OK;
}

static dc_status prepare_bare(const writer_keys *keys, dc_text_write_settings *out, dc_error *err)
{
    const char *delimiter = out->delimiter.data;
    if (out->on_delimiter == DC_DELIMITER_KEEP) return DC_OK;
    if (*delimiter && strstr(out->null_text.data, delimiter))
        return dc_fail(err, DC_ERR_CONFIG, "\"nullFormat\" holds \"fieldDelimiter\"");
    if (out->on_delimiter == DC_DELIMITER_REPLACE &&
        (strpbrk(keys->replacement, "\r\n") ||
         (*delimiter && strstr(keys->replacement, delimiter))))
        return dc_fail(err, DC_ERR_CONFIG,
                       "\"delimiterReplacement\" holds a line end or \"fieldDelimiter\"");
    if (out->on_delimiter != DC_DELIMITER_ESCAPE) return DC_OK;

    const char *escape = keys->escape && *keys->escape ? keys->escape : "\\";
    DC_TRY(dc_text_character("escapeChar", escape, &out->escape, err));
    if (isalnum((uint8_t)*delimiter) || strchr(delimiter, out->escape))
        return dc_fail(err, DC_ERR_CONFIG,
                       "a \"fieldDelimiter\" that is a letter, a digit or the escape itself "
                       "cannot be escaped");
    return DC_OK;
}

static dc_status prepare_hive(const writer_keys *keys, dc_arena *arena, dc_text_write_settings *out,
                              dc_error *err)
{
    out->hive = true;
    out->bytes = DC_BYTES_BASE64;
    if (out->delimiter.size == 0 || strpbrk(keys->delimiter, "\r\n") ||
        (out->delimiter.size > 1 && keys->delimiter[0] == '\\')) {
        dc_error_set(err, DC_ERR_CONFIG, "Hive cannot use \"fieldDelimiter\": \"%s\"",
                     keys->delimiter);
        return dc_error_hint(err, "In JSON, write a tab as \"\\t\" and Hive's default as "
                                  "\"\\u0001\", each with one backslash.");
    }
    if (out->codec == DC_STREAM_ZIP || out->charset == DC_CHARSET_WIDE)
        return dc_fail(err, DC_ERR_CONFIG, "Hive cannot read %s text",
                       out->codec == DC_STREAM_ZIP ? "zip" : out->encoding);
    DC_TRY(dc_hive_separators_init(&keys->hive, &out->separators, err));
    for (size_t i = 0; i < out->schema.count; i++) {
        const dc_field *field = &out->schema.fields[i];
        const dc_type *stored;
        if (field->type && dc_hive_stored_type(field->type, &out->separators, out->delimiter, arena,
                                               &stored, err) != DC_OK)
            return dc_error_context(err, "column \"%s\"", field->name ? field->name : "");
    }
    return DC_OK;
}

static dc_text_write_settings settings_of(const writer_keys *keys)
{
    bool escaping = keys->escape && *keys->escape;
    return (dc_text_write_settings){
        .style = keys->style,
        .delimiter = dc_slice_of(keys->delimiter),
        .line_end = dc_slice_of(keys->line_end),
        .row_start = dc_slice_of(""),
        .row_end = dc_slice_of(keys->line_end),
        .null_text = dc_slice_of(keys->null_format),
        .header = keys->header,
        .on_delimiter = keys->on_delimiter != UNSET ? (dc_on_delimiter)keys->on_delimiter
                        : escaping                  ? DC_DELIMITER_ESCAPE
                                                    : DC_DELIMITER_DIRTY,
        .replacement = dc_slice_of(keys->replacement),
        .guard_formulas = keys->guard_formulas,
        .bytes = keys->bytes,
        .encoding = *keys->encoding ? keys->encoding : "UTF-8",
        .bom = keys->bom,
    };
}

static dc_status configure(const dc_option *options, json_object *parameters,
                           const dc_schema *schema, const dc_cast_rules *rules, dc_arena *arena,
                           const void **settings, dc_error *err)
{
    writer_keys keys = {.on_delimiter = UNSET, .line_end = "\n"};
    DC_TRY(dc_options_read(options, parameters, arena, &keys, err));
    /* The mark is how a job says that a spreadsheet will open the file. */
    if (!dc_json_member(parameters, "escapeFormulas")) keys.guard_formulas = keys.bom;
    dc_text_write_settings *out = dc_arena_alloc(arena, 1, sizeof *out);
    if (!out) return dc_fail_memory(err);
    *out = settings_of(&keys);
    if (schema) out->schema = *schema;
    out->rules = rules;
    out->bytes = dc_bytes_for_rules(out->bytes, rules);
    if (out->bytes == DC_BYTES_AUTO && out->style != DC_STYLE_CSV) out->bytes = DC_BYTES_TEXT;
    *settings = out;

    DC_TRY(dc_charset_check(out->encoding, &out->charset, err));
    DC_TRY(dc_stream_codec_named(keys.compress, true, &out->codec, err));
    if (options == dc_hive_text_writer_options) DC_TRY(prepare_hive(&keys, arena, out, err));
    if (out->style == DC_STYLE_SQL) return prepare_sql(&keys, arena, out, err);
    if (out->style == DC_STYLE_CSV) DC_TRY(read_csv_config(keys.csv, arena, out, err));
    return out->style == DC_STYLE_BARE ? prepare_bare(&keys, out, err) : DC_OK;
}

static dc_status configure_plain(json_object *parameters, const dc_schema *schema,
                                 const dc_cast_rules *rules, dc_arena *arena, const void **settings,
                                 dc_error *err)
{
    return configure(dc_plain_text_writer_options, parameters, schema, rules, arena, settings, err);
}

static dc_status configure_hive(json_object *parameters, const dc_schema *schema,
                                const dc_cast_rules *rules, dc_arena *arena, const void **settings,
                                dc_error *err)
{
    return configure(dc_hive_text_writer_options, parameters, schema, rules, arena, settings, err);
}

static const char *hive_suffix(const void *settings)
{
    return dc_stream_codec_suffix(((const dc_text_write_settings *)settings)->codec);
}

static const char *no_suffix(const void *settings)
{
    return NULL;
}

const dc_format_writer dc_plain_text_writer = {
    .options = dc_plain_text_writer_options,
    .configure = configure_plain,
    .suffix = no_suffix,
    .open = dc_text_sink_open,
    .read_back = dc_text_read_back,
};

const dc_format_writer dc_hive_text_writer = {
    .options = dc_hive_text_writer_options,
    .configure = configure_hive,
    .suffix = hive_suffix,
    .open = dc_text_sink_open,
    .read_back = dc_text_read_back,
};
