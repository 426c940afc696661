/* Where DataX changes or drops values and decant does not, and which jobs that can touch. */
#include <strings.h>

#include "app/check/offline.h"
#include "app/probe.h"

static bool sets(const json_object *parameters, const char *key, const char *value)
{
    json_object *given = dc_json_member(parameters, key);
    return given && strcasecmp(json_object_get_string(given), value) == 0;
}

static json_object *reader_of(const dc_outline *job)
{
    return job->copy->job->reader.parameters;
}

static json_object *writer_of(const dc_outline *job)
{
    return job->copy->job->writer.parameters;
}

static bool reads_with(const dc_outline *job, const char *name)
{
    return strcmp(job->copy->job->reader.name, name) == 0;
}

static bool writes_with(const dc_outline *job, const char *name)
{
    return strcmp(job->copy->job->writer.name, name) == 0;
}

static bool reads_hive(const dc_outline *job, const char *file_type)
{
    return reads_with(job, "hdfsreader") && sets(reader_of(job), "fileType", file_type);
}

static bool writes_hive(const dc_outline *job, const char *file_type)
{
    return writes_with(job, "hdfswriter") && sets(writer_of(job), "fileType", file_type);
}

bool dc_outline_reads_text(const dc_outline *job)
{
    return reads_with(job, "txtfilereader") || reads_hive(job, "text") || reads_hive(job, "csv");
}

static bool has_kind(const dc_schema *schema, dc_kind kind)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].type && schema->fields[i].type->kind == kind) return true;
    return false;
}

static bool chooses_parquet_zone(const dc_outline *job)
{
    return writes_hive(job, "parquet") && (dc_json_member(writer_of(job), "parquetUtcTimestamp") ||
                                           dc_json_member(writer_of(job), "parquetTimeZone"));
}

static bool shifts_timestamps(const dc_outline *job)
{
    for (size_t i = 0; !chooses_parquet_zone(job) && i < job->written.count; i++) {
        const dc_field *field = &job->written.fields[i];
        if (field->type->kind == DC_TIMESTAMP && !field->rules->shifts_to_utc &&
            (!field->rules->zone || dc_zone_offset(field->rules->zone, 0) != 0))
            return true;
    }
    return false;
}

static bool cuts_fractions(const dc_outline *job)
{
    if (job->copy->sink.rules.cut_fractions || job->copy->source.rules.cut_fractions) return false;
    if (dc_probe_db_reader(job->copy) && job->written.count == 0) return true;
    const dc_schema *schemas[] = {&job->read, &job->written};
    for (size_t i = 0; i < DC_MAX(job->read.count, job->written.count); i++) {
        bool has_time = false, is_cut = false;
        for (size_t k = 0; k < DC_COUNT(schemas); k++) {
            const dc_field *field = i < schemas[k]->count ? &schemas[k]->fields[i] : NULL;
            has_time |= field && field->type && field->type->kind == DC_TIMESTAMP;
            is_cut |= field && field->rules && field->rules->cut_fractions;
        }
        /* A database's times may be written to a string. */
        if (dc_probe_db_reader(job->copy))
            has_time |= dc_kind_is_text(job->written.fields[i].type->kind);
        if (has_time && !is_cut) return true;
    }
    return false;
}

static bool writes_orc_dates(const dc_outline *job)
{
    return writes_hive(job, "orc") && has_kind(&job->written, DC_DATE);
}

static bool writes_decimals(const dc_outline *job)
{
    return !writes_hive(job, "parquet") && has_kind(&job->written, DC_DECIMAL);
}

static bool writes_hive_nulls(const dc_outline *job)
{
    return writes_hive(job, "text") && !sets(writer_of(job), "nullFormat", "");
}

static bool sets_hive_encoding(const dc_outline *job)
{
    json_object *writer = writer_of(job);
    return writes_hive(job, "text") && dc_json_member(writer, "encoding") &&
           !sets(writer, "encoding", "") && !sets(writer, "encoding", "UTF-8") &&
           !sets(writer, "encoding", "UTF8");
}

static bool writes_unquoted(const dc_outline *job)
{
    json_object *writer = writer_of(job);
    bool plain = writes_with(job, "txtfilewriter") && !sets(writer, "fileFormat", "csv") &&
                 !sets(writer, "fileFormat", "sql");
    return (plain || writes_hive(job, "text")) && !sets(writer, "onDelimiter", "keep");
}

static bool writes_csv_blanks(const dc_outline *job)
{
    return writes_with(job, "txtfilewriter") && sets(writer_of(job), "fileFormat", "csv") &&
           !sets(dc_json_member(writer_of(job), "csvWriterConfig"), "trimWhitespace", "true");
}

static bool reads_quoted_nulls(const dc_outline *job)
{
    return (reads_with(job, "txtfilereader") || reads_hive(job, "csv")) &&
           sets(reader_of(job), "nullFormat", "") && !dc_json_member(reader_of(job), "quotedNull");
}

static bool reads_bytes_from_text(const dc_outline *job)
{
    return dc_outline_reads_text(job) && !dc_json_member(reader_of(job), "byteEncoding") &&
           (has_kind(&job->read, DC_BINARY) || has_kind(&job->written, DC_BINARY));
}

static bool splits_as_hive(const dc_outline *job)
{
    return reads_hive(job, "text") && !sets(reader_of(job), "parseAsCsv", "true");
}

static bool reads_sequence_files(const dc_outline *job)
{
    return reads_hive(job, "seq");
}

static bool parses_dates(const dc_outline *job)
{
    return dc_outline_reads_text(job) &&
           (has_kind(&job->read, DC_TIMESTAMP) || has_kind(&job->written, DC_TIMESTAMP) ||
            has_kind(&job->written, DC_DATE));
}

static bool reads_members(const dc_outline *job)
{
    return dc_outline_reads_text(job) &&
           (sets(reader_of(job), "compress", "gzip") || sets(reader_of(job), "compress", "bzip2"));
}

static bool meets_parquet(const dc_outline *job)
{
    return reads_hive(job, "parquet") || writes_hive(job, "parquet");
}

static bool reads_booleans(const dc_outline *job)
{
    bool has_them = !reads_with(job, "oraclereader");
    return has_them && dc_probe_db_reader(job->copy);
}

static bool recodes_text(const dc_outline *job)
{
    const dc_db_reader *reader = dc_probe_db_reader(job->copy);
    return reader && reader->options.encoding;
}

static bool splits_by_key(const dc_outline *job)
{
    const dc_db_reader *reader = dc_probe_db_reader(job->copy);
    return reader && reader->options.key && job->copy->job->channels > 1;
}

static bool binds_doubles(const dc_outline *job)
{
    return writes_with(job, "rdbmswriter");
}

static bool has_transformer(const dc_outline *job, const char *name, const char *const *firsts)
{
    json_object *content = dc_json_member(dc_json_member(job->copy->job->root, "job"), "content");
    json_object *entries = dc_json_member(dc_json_item(content, 0), "transformer");
    for (size_t i = 0; i < dc_json_count(entries); i++) {
        json_object *entry = dc_json_item(entries, i);
        json_object *paras = dc_json_member(dc_json_member(entry, "parameter"), "paras");
        if (!sets(entry, "name", name) || dc_json_count(paras) == 0) continue;
        const char *first = json_object_get_string(dc_json_item(paras, 0));
        for (const char *const *wanted = firsts; first && *wanted; wanted++)
            if (strcmp(first, *wanted) == 0) return true;
    }
    return false;
}

static bool filters_by_value(const dc_outline *job)
{
    return has_transformer(job, "dx_filter",
                           (const char *const[]){">", ">=", "<", "<=", "=", "==", "!=", NULL});
}

static bool digests_in_capitals(const dc_outline *job)
{
    return has_transformer(job, "dx_digest", (const char *const[]){"MD5", "Md5", "mD5", NULL});
}

const dc_difference dc_differences[] = {
    {"timestamp-zone", shifts_timestamps,
     "DataX moves timestamp columns from the job's zone to UTC. decant keeps the wall clock.",
     "\"shiftTimestamps\": true"},
    {"time-fractions", cuts_fractions,
     "DataX cuts times to milliseconds, and to seconds in text. decant keeps every digit.",
     "\"cutFractions\": true"},
    {"orc-dates", writes_orc_dates,
     "DataX's ORC date columns are not Hive dates. decant writes real ones."},
    {"decimals", writes_decimals, "DataX cannot write decimal columns to ORC or text at all."},
    {"text-nulls", writes_hive_nulls,
     "DataX writes NULL to Hive text as an empty field. decant writes nullFormat, or \\N.",
     "\"nullFormat\": \"\""},
    {"text-encoding", sets_hive_encoding, "DataX ignores hdfswriter's encoding. decant honours it.",
     "no \"encoding\""},
    {"delimiters", writes_unquoted,
     "DataX writes a delimiter or line end in a value raw. decant makes the row dirty.",
     "\"onDelimiter\": \"keep\""},
    {"csv-blanks", writes_csv_blanks, "DataX trims the fields of CSV. decant keeps their blanks.",
     "\"csvWriterConfig\": {\"trimWhitespace\": true}"},
    {"quoted-nulls", reads_quoted_nulls,
     "With an empty nullFormat, DataX reads \"\" in CSV as NULL. decant reads an empty string.",
     "\"quotedNull\": \"null\""},
    {"hex-bytes", reads_bytes_from_text,
     "DataX reads \\x00ff into a binary column as six bytes. decant reads two.",
     "\"byteEncoding\": \"text\""},
    {"hive-text", splits_as_hive,
     "DataX trims and unquotes Hive text, and reads \\N as text. decant reads as Hive does.",
     "\"parseAsCsv\": true"},
    {"empty-fields", reads_sequence_files,
     "DataX merges the empty fields of a SequenceFile. decant keeps them."},
    {"bad-bytes", dc_outline_reads_text,
     "DataX turns bytes that do not decode into U+FFFD. decant makes the row dirty."},
    {"bad-dates", parses_dates,
     "DataX rolls 30 February over, and ignores text after a date. decant makes the row dirty."},
    {"joined-archives", reads_members,
     "DataX reads only the first member of a gzip or bzip2 file. decant reads all."},
    {"parquet", meets_parquet,
     "DataX reads Parquet's integer decimals as NULL, keeps one item of a list, and writes dirty "
     "rows. decant does none of that."},
    {"booleans", reads_booleans,
     "DataX reads a NULL boolean as false, and BIT(n) as one bit. decant keeps both."},
    {"recoded-nulls", recodes_text,
     "With mandatoryEncoding, DataX reads NULL text as empty. decant keeps NULL."},
    {"text-keys", splits_by_key,
     "If splitPk is text, DataX can read a row twice. decant reads each once."},
    {"rdbms-decimals", binds_doubles,
     "DataX's rdbmswriter sends decimals as doubles. decant sends every digit."},
    {"filter", filters_by_value,
     "DataX's dx_filter compares decimals as doubles. decant compares them exactly."},
    {"digest", digests_in_capitals,
     "DataX's dx_digest gives SHA-1 for MD5 in capitals. decant gives MD5.", "\"sha1\""},
    {0},
};

_Static_assert(DC_COUNT(dc_differences) <= DC_MAX_DIFFERENCES, "reports count them in an array");
