#include "app/check/defaults.h"

#include <strings.h>

#include "app/probe.h"
#include "db/product.h"
#include "plugins/db/statements.h"

static json_object *reader_key(const dc_outline *job, const char *key)
{
    return dc_json_member(job->copy->job->reader.parameters, key);
}

static json_object *writer_key(const dc_outline *job, const char *key)
{
    return dc_json_member(job->copy->job->writer.parameters, key);
}

static bool may_remove_rows(const dc_db_writer *writer)
{
    const dc_db_dialect *dialect = writer->endpoint.servers[0].logins[0].url.product->dialect;
    dc_buf statements = {0};
    dc_error unknown;
    bool removes = false;
    for (size_t i = 0; !removes && i < writer->options.before.count; i++)
        removes = dc_sql_parse_script(writer->options.before.items[i], dialect->loading,
                                      writer->setup.arena, &statements, &unknown) != DC_OK;
    for (size_t i = 0; i < DC_BUF_COUNT(&statements, dc_sql_statement); i++) {
        dc_sql_effect effect = DC_BUF_ITEMS(&statements, dc_sql_statement)[i].effect;
        removes |= effect == DC_SQL_DELETES || effect == DC_SQL_EMPTIES || effect == DC_SQL_DROPS ||
                   effect == DC_SQL_CALLS;
    }
    dc_buf_release(&statements);
    return removes;
}

/* An upsert that removes no rows commits by batch, as in DataX. */
static bool loads_all_or_nothing(const dc_outline *job)
{
    const dc_db_writer *writer = dc_probe_db_writer(job->copy);
    if (!writer || writer_key(job, "atomic")) return false;
    return writer->mode == DC_DB_INSERT || may_remove_rows(writer);
}

static bool replaces_rows(const dc_outline *job)
{
    if (job->copy->min_rows >= 0) return false;
    const dc_db_writer *writer = dc_probe_db_writer(job->copy);
    if (writer) return may_remove_rows(writer);
    const char *mode = json_object_get_string(writer_key(job, "writeMode"));
    return mode && (strcasecmp(mode, "truncate") == 0 || strcasecmp(mode, "overwrite") == 0);
}

static bool has_no_error_limit(const dc_outline *job)
{
    dc_error_limit limit = job->copy->job->error_limit;
    return limit.rows < 0 && limit.share < 0;
}

/* Without a key, DataX reads a table on one channel too. */
static bool reads_in_parts(const dc_outline *job)
{
    const dc_db_reader *reader = dc_probe_db_reader(job->copy);
    if (!reader || reader_key(job, "snapshot")) return false;
    bool has_key = dc_db_reader_asks_for_ranges(reader);
    for (size_t i = 0; i < reader->endpoint.count; i++) {
        const dc_db_server *server = &reader->endpoint.servers[i];
        bool splits = server->tables.count > 0 && has_key && job->copy->job->channels > 1;
        if (splits || server->tables.count + server->queries.count > 1) return true;
    }
    return false;
}

static bool checks_widths(const dc_outline *job)
{
    return dc_outline_reads_text(job) && !reader_key(job, "unevenRows");
}

static bool skips_header(const dc_outline *job)
{
    const char *header = json_object_get_string(reader_key(job, "skipHeader"));
    return header && strcasecmp(header, "true") == 0;
}

static bool checks_header(const dc_outline *job)
{
    return skips_header(job) && !reader_key(job, "checkHeader");
}

static bool lists_files(const dc_outline *job)
{
    return job->copy->reader->input == DC_INPUT_FILES && reader_key(job, "path") &&
           !reader_key(job, "everyFile");
}

static bool is_star(json_object *columns)
{
    const char *first = json_object_get_string(dc_json_item(columns, 0));
    return dc_json_count(columns) == 1 && first && first[strspn(first, " ")] == '*';
}

/* Names meet between two tables, and between the tables or the files of one reader. */
static bool matches_by_name(const dc_outline *job)
{
    if (!is_star(reader_key(job, "column"))) return false;
    const dc_db_reader *reader = dc_probe_db_reader(job->copy);
    if (!reader) {
        const char *type = json_object_get_string(reader_key(job, "fileType"));
        return skips_header(job) ||
               (type && (strcasecmp(type, "orc") == 0 || strcasecmp(type, "parquet") == 0));
    }
    return is_star(writer_key(job, "column")) || reader->endpoint.count > 1 ||
           reader->endpoint.servers[0].tables.count > 1;
}

/* Only a database, or a format with types, is known to have instants. */
static bool leaves_zone_open(const dc_outline *job)
{
    if (job->copy->job->like_datax || job->copy->source.rules.zone || job->copy->sink.rules.zone)
        return false;
    return dc_probe_db_reader(job->copy) || dc_probe_db_writer(job->copy);
}

const dc_safer_default dc_safer_defaults[] = {
    {{"all-or-nothing", loads_all_or_nothing,
      "DataX commits each batch, so a failed load leaves part of its rows. decant commits the "
      "whole load with its preSql and postSql, or nothing.",
      "\"atomic\": false"},
     DC_SITE_WRITER},
    {{"empty-source", replaces_rows,
      "DataX empties the target when the source has no rows. decant fails, and the old rows stay.",
      "\"minRows\": 0"},
     DC_SITE_WRITER},
    {{"dirty-rows", has_no_error_limit,
      "With no errorLimit, DataX skips every dirty row. decant stops at the first, under datax.py "
      "too.",
      "\"errorLimit\": {\"percentage\": 1}"},
     DC_SITE_SETTING},
    {{"one-moment", reads_in_parts,
      "DataX reads each table or range at another moment. decant reads all in one snapshot, or one "
      "connection reads if the login lacks the privilege for that.",
      "\"snapshot\": false"},
     DC_SITE_READER},
    {{"uneven-rows", checks_widths,
      "DataX reads a line of text that has more fields than the others. For decant it is a dirty "
      "row, since its values may have shifted.",
      "\"unevenRows\": \"read\""},
     DC_SITE_READER},
    {{"header", checks_header,
      "With skipHeader, DataX drops the first line even if it is data. decant then stops.",
      "\"checkHeader\": false"},
     DC_SITE_READER},
    {{"unfinished-files", lists_files,
      "DataX reads a file that is still being copied, such as a.csv._COPYING_, and reads a link "
      "and "
      "its file twice. decant skips the first, and reads the second once.",
      "\"everyFile\": true"},
     DC_SITE_READER},
    {{"column-names", matches_by_name,
      "With \"*\", DataX matches columns by position. decant matches them by name, where both "
      "sides have the same names.",
      "list the columns in the job"}},
    {{"time-zone", leaves_zone_open,
      "DataX converts between instants and local times in GMT+8. With no timeZone, \"decant run\" "
      "stops where it would have to choose a zone.",
      "run the job with datax.py, or with --datax"}},
    {{0}},
};

_Static_assert(DC_COUNT(dc_safer_defaults) <= DC_MAX_SAFER_DEFAULTS, "reports count them");

static dc_status find_place(json_object *site, dc_site_place place, const dc_job *job,
                            json_object **out, dc_error *err)
{
    if (place == DC_SITE_SETTING)
        return dc_json_ensure(site, "setting", json_type_object, out, err);
    DC_TRY(dc_json_ensure(site, "parameter", json_type_object, out, err));
    return dc_json_ensure(*out, place == DC_SITE_READER ? job->reader.name : job->writer.name,
                          json_type_object, out, err);
}

dc_status dc_site_lines_add(json_object *site, const dc_safer_default *safer, const dc_outline *job,
                            dc_error *err)
{
    if (safer->place == DC_SITE_NOWHERE) return DC_OK;
    json_object *place, *members;
    DC_TRY(find_place(site, safer->place, job->copy->job, &place, err));
    const char *text = dc_arena_printf(&job->copy->job->arena, "{%s}", safer->difference.remedy);
    if (!text) return dc_fail_memory(err);
    DC_TRY(dc_json_parse(dc_slice_of(text), &members, err));
    dc_code st = DC_OK;
    json_object_iter member;
    json_object_object_foreachC (members, member)
        if (st == DC_OK) st = dc_json_set_take(place, member.key, json_object_get(member.val), err);
    json_object_put(members);
    return st;
}
