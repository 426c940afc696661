#include "plugins/db/reader.h"

#include <regex.h>

#include "io/charset.h"
#include "plugins/db/replica.h"

enum {
    CONNECT_ROUNDS = 3,
    FIRST_PAUSE_MS = 500,
};

#define FIELD(name) offsetof(dc_db_reader_options, name)

static const dc_option options[] = {
    {.name = "column",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(columns),
     .help = "Columns, constants or expressions, as they are written in SQL, or [\"*\"]."},
    {.name = "excludeColumn",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(excluded),
     .help = "Names to leave out of [\"*\"]."},
    {.name = "where",
     .type = DC_OPT_STRING,
     .offset = FIELD(where),
     .help = "An SQL condition that the rows must meet."},
    {.name = "splitPk",
     .type = DC_OPT_STRING,
     .offset = FIELD(key),
     .help =
         "A number, date or text column, best an indexed one, by which channels share a table."},
    {.name = "autoPk",
     .type = DC_OPT_BOOL,
     .def = "false",
     .offset = FIELD(auto_key),
     .help = "Without a splitPk, use the first column of the table's primary key."},
    {.name = "splitFactor",
     .type = DC_OPT_INT,
     .def = "5",
     .min = 1,
     .max = 1000,
     .offset = FIELD(split_factor),
     .help = "How many key ranges each channel gets, when one table is split."},
    {.name = "snapshot",
     .type = DC_OPT_CHOICE,
     .def = "auto",
     .choices = (const char *const[]){"auto", "true", "false", NULL},
     .offset = FIELD(snapshot),
     .help = "Whether all tasks read a database at one moment. auto does so on PostgreSQL; true "
             "does on Oracle too, and fails where it cannot."},
    {.name = "fetchSize",
     .type = DC_OPT_INT,
     .def = "1024",
     .min = INT32_MIN,
     .max = INT32_MAX,
     .offset = FIELD(fetch_rows),
     .help = "Rows per round trip, through ODBC. The other drivers stream."},
    {.name = "hint",
     .type = DC_OPT_STRING,
     .offset = FIELD(hint),
     .help = "An optimiser hint to put after SELECT, with @table for the table's own name. Before "
             "it, a regular expression and # limit it to the tables that match."},
    {.name = "preSql",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(checks),
     .help = "Queries that vet a URL. It is used only if each of them returns a single 0."},
    {.name = "mandatoryEncoding",
     .type = DC_OPT_STRING,
     .offset = FIELD(encoding),
     .help =
         "The character set that text is really stored in, whatever the server believes. For MySQL "
         "and SQLite."},
    {.name = "checkSlave",
     .type = DC_OPT_BOOL,
     .def = "false",
     .offset = FIELD(check_replica),
     .help = "Pass over a MySQL replica that has stopped, or that has yet to finish yesterday."},
    {.name = "samplePercentage",
     .flags = DC_OPT_IGNORED,
     .help = "The sample of keys is sized from the table."},
    {0},
};

const dc_option *const dc_db_reader_tables[] = {dc_db_endpoint_options, options, NULL};

static bool is_blank(const char *text)
{
    return !text || text[strspn(text, " \t\r\n")] == '\0';
}

/* Every server can send UTF-8, but not all can hand over their bytes unconverted. */
static dc_status check_encoding(const dc_db_reader *reader, const dc_db *db, dc_error *err)
{
    const char *encoding = reader->options.encoding;
    if (!encoding) return DC_OK;
    dc_charset_family family;
    if (dc_charset_check(encoding, &family, err) != DC_OK)
        return dc_error_context(err, "mandatoryEncoding");
    if (db->dialect->stored_bytes || family == DC_CHARSET_UTF8) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED, "\"mandatoryEncoding\" %s is not supported on %s",
                 encoding, db->dialect->name);
    return dc_error_hint(err, "Convert the text in \"column\", with the server's own functions.");
}

static dc_status check_sources(const dc_db_reader *reader, dc_error *err)
{
    const dc_db_reader_options *given = &reader->options;
    bool by_query = reader->endpoint.servers[0].queries.count > 0;
    for (size_t i = 0; i < reader->endpoint.count; i++) {
        const dc_db_server *server = &reader->endpoint.servers[i];
        if ((server->tables.count > 0) == (server->queries.count > 0))
            return dc_fail(err, DC_ERR_CONFIG,
                           "connection[%zu] needs either \"table\" or \"querySql\", not both", i);
        if ((server->queries.count > 0) != by_query)
            return dc_fail(err, DC_ERR_CONFIG,
                           "one connection has \"table\" and another has \"querySql\"");
    }
    if (!by_query) return dc_db_check_columns(given->columns, given->excluded, err);
    if (given->where || given->key || given->excluded.count > 0)
        dc_warn(reader->setup.ctx, "\"where\", \"splitPk\" and \"excludeColumn\" have no effect "
                                   "beside \"querySql\"");
    return DC_OK;
}

/* A line end closes any comment in the condition. */
static dc_status tidy_options(dc_db_reader_options *given, dc_arena *arena, dc_error *err)
{
    if (is_blank(given->key)) given->key = NULL;
    if (is_blank(given->encoding)) given->encoding = NULL;
    if (is_blank(given->hint)) given->hint = NULL;
    /* Integer.MIN_VALUE is how a Java job asks MySQL to stream. */
    if (given->fetch_rows < 1) given->fetch_rows = DC_BATCH_ROWS;
    DC_TRY(dc_db_trim_statements(&given->checks, arena, err));
    const char *where = dc_db_trim_statement(given->where ? given->where : "", arena);
    if (!where) return dc_fail_memory(err);
    given->where = where[0] ? dc_arena_printf(arena, "(%s\n)", where) : NULL;
    return where[0] && !given->where ? dc_fail_memory(err) : DC_OK;
}

dc_status dc_db_reader_configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    dc_db_reader *reader = dc_arena_alloc(setup->arena, 1, sizeof *reader);
    if (!reader) return dc_fail_memory(err);
    reader->setup = *setup;
    DC_TRY(dc_db_endpoint_read(setup, false, &reader->endpoint, err));
    DC_TRY(dc_options_read(options, setup->parameters, setup->arena, &reader->options, err));
    DC_TRY(tidy_options(&reader->options, setup->arena, err));
    DC_TRY(check_sources(reader, err));
    reader->links = dc_arena_alloc(setup->arena, reader->endpoint.count, sizeof *reader->links);
    if (!reader->links) return dc_fail_memory(err);
    *self = reader;
    return DC_OK;
}

static dc_status add_hint(const char *hint, const char *table, dc_arena *arena, dc_buf *sql,
                          dc_error *err)
{
    const char *mark = strchr(hint, '#');
    if (mark) {
        const char *pattern = dc_arena_copy(arena, (dc_slice){hint, (size_t)(mark - hint)});
        if (!pattern) return dc_fail_memory(err);
        regex_t compiled;
        if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
            return dc_fail(err, DC_ERR_CONFIG, "\"hint\" has a bad regular expression before #");
        bool applies = regexec(&compiled, table, 0, NULL, 0) == 0;
        regfree(&compiled);
        if (!applies) return DC_OK;
        hint = mark + 1;
    }
    const char *dot = strrchr(table, '.');
    DC_TRY(dc_db_fill_table(hint, dot ? dot + 1 : table, sql, err));
    return dc_buf_append_text(sql, " ", err);
}

static dc_status write_select(const dc_db_reader_options *given, dc_db *db, dc_db_part part,
                              dc_arena *arena, dc_buf *sql, dc_error *err)
{
    const char *list = NULL;
    DC_TRY(dc_db_select_list(db, part.table, given->columns, given->excluded, arena, &list, err));
    DC_TRY(dc_buf_append_text(sql, "SELECT ", err));
    if (given->hint) DC_TRY(add_hint(given->hint, part.table, arena, sql, err));
    DC_TRY(
        dc_buf_printf(sql, err, "%s FROM %s%s", list, part.table, part.suffix ? part.suffix : ""));
    if (given->where) DC_TRY(dc_buf_printf(sql, err, " WHERE %s", given->where));
    if (!part.range) return DC_OK;
    return dc_buf_printf(sql, err, " %s (%s)", given->where ? "AND" : "WHERE", part.range);
}

dc_status dc_db_reader_select(const dc_db_reader *reader, dc_db *db, dc_db_part part,
                              dc_arena *arena, const char **out, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = write_select(&reader->options, db, part, arena, &sql, err);
    if (st == DC_OK) *out = dc_arena_copy(arena, dc_buf_slice(&sql));
    dc_buf_release(&sql);
    return st == DC_OK && !*out ? dc_fail_memory(err) : st;
}

static dc_status vet(dc_db_reader *reader, dc_db *db, dc_error *err)
{
    DC_TRY(check_encoding(reader, db, err));
    if (reader->options.check_replica && db->dialect == &dc_mysql_dialect &&
        dc_db_check_replica(db, reader->setup.arena, err) != DC_OK)
        return dc_error_context(err, "checkSlave");
    for (size_t i = 0; i < reader->options.checks.count; i++) {
        const char *sql = reader->options.checks.items[i];
        dc_db_rows rows;
        if (dc_db_select(db, sql, reader->setup.arena, &rows, err) != DC_OK)
            return dc_error_context(err, "preSql[%zu]", i);
        const char *answer = rows.count == 1 ? rows.cells[0] : NULL;
        if (!answer || answer[0] != '0' || answer[strspn(answer, "0.")] != '\0')
            return dc_fail(err, DC_ERR_CONFIG, "the reader's preSql[%zu] did not return a single 0",
                           i);
    }
    return DC_OK;
}

static dc_status try_url(dc_db_reader *reader, const dc_db_login *login, dc_db **out, dc_error *err)
{
    dc_db *db = NULL;
    DC_TRY(dc_db_endpoint_open(&reader->endpoint, login, reader->setup.ctx, &db, err));
    if (vet(reader, db, err) != DC_OK) {
        dc_db_close(db);
        return dc_error_context(err, "%s", login->url.label);
    }
    *out = db;
    return DC_OK;
}

/* Only a server that was out of reach is tried again: repeating a bad password locks accounts. */
static dc_status find_url(dc_db_reader *reader, size_t index, dc_db **out, dc_error *err)
{
    const dc_db_server *server = &reader->endpoint.servers[index];
    for (int round = 0;; round++) {
        bool all_unreachable = true;
        for (size_t url = 0; url < server->login_count; url++) {
            reader->links[index].url = url;
            dc_code st = try_url(reader, &server->logins[url], out, err);
            if (st == DC_OK || st == DC_ERR_CANCELLED) return st;
            all_unreachable &= st == DC_ERR_IO;
            if (url + 1 < server->login_count)
                dc_log_failure(reader->setup.ctx->log, DC_LOG_WARN, err);
        }
        if (!all_unreachable || round + 1 == CONNECT_ROUNDS) return dc_failure(err->code);
        DC_TRY(dc_context_sleep(reader->setup.ctx, FIRST_PAUSE_MS << round, err));
    }
}

static dc_status rehearse(dc_db *db, const char *sql, dc_arena *arena, dc_db_columns *out,
                          dc_error *err)
{
    DC_TRY(db->driver->describe(db, sql, arena, out, err));
    if (!db->dialect->explain) return DC_OK;
    const char *plan = dc_arena_printf(arena, "%s %s", db->dialect->explain, sql);
    return plan ? db->driver->execute(db, plan, err) : dc_fail_memory(err);
}

/* The first table or query sets the reader's columns, and each other one must have as many. */
static dc_status inspect(dc_db_reader *reader, dc_db *db, const char *table, const char *sql,
                         dc_arena *scratch, dc_error *err)
{
    bool is_first = reader->source_count++ == 0;
    dc_arena *arena = is_first ? reader->setup.arena : scratch;
    dc_db_columns columns;
    if (table)
        DC_TRY(dc_db_reader_select(reader, db, (dc_db_part){.table = table}, arena, &sql, err));
    DC_TRY(rehearse(db, sql, arena, &columns, err));
    if (is_first) reader->columns = columns;
    if (columns.count != reader->columns.count)
        return dc_fail(err, DC_ERR_CONFIG, "it gives %zu columns, but the first gives %zu",
                       columns.count, reader->columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        dc_db_column *first = &reader->columns.items[i];
        if (!dc_db_passes_verbatim(&columns.items[i], first)) first->verbatim_type = NULL;
    }
    return DC_OK;
}

/* All of them, since the writer's preSql may empty its target before the last one is read. */
static dc_status inspect_server(dc_db_reader *reader, dc_db *db, const dc_db_server *server,
                                dc_error *err)
{
    for (size_t i = 0; i < server->tables.count + server->queries.count; i++) {
        const char *table = server->tables.count > 0 ? server->tables.items[i] : NULL;
        dc_arena scratch = {0};
        dc_code st =
            inspect(reader, db, table, table ? NULL : server->queries.items[i], &scratch, err);
        dc_arena_release(&scratch);
        if (st == DC_OK) continue;
        return table ? dc_error_context(err, "table %s", table)
                     : dc_error_context(err, "querySql[%zu]", i);
    }
    return DC_OK;
}

/* Types are left open where they may differ from one split to the next. */
static void fill_fields(dc_db_reader *reader)
{
    bool is_sure = reader->source_count == 1 && !reader->dialect->loose_types;
    for (size_t i = 0; i < reader->columns.count; i++) {
        const dc_db_column *column = &reader->columns.items[i];
        reader->fields[i] = (dc_field){column->name, is_sure ? dc_db_column_type(column) : NULL};
        if (!reader->dialect || !column->verbatim_type) continue;
        reader->natives[i] =
            (dc_native_type){reader->dialect->name, column->type_name, column->fraction_digits};
        reader->fields[i].native = &reader->natives[i];
    }
}

dc_status dc_db_reader_connect(void *self, dc_error *err)
{
    dc_db_reader *reader = self;
    for (size_t i = 0; i < reader->endpoint.count; i++) {
        const dc_db_server *server = &reader->endpoint.servers[i];
        dc_db *db = NULL;
        DC_TRY(find_url(reader, i, &db, err));
        dc_code st = inspect_server(reader, db, server, err);
        reader->dialect = i == 0 || db->dialect == reader->dialect ? db->dialect : NULL;
        dc_db_close(db);
        if (st != DC_OK)
            return dc_error_context(err, "%s", server->logins[reader->links[i].url].url.label);
    }
    reader->fields = dc_arena_alloc(reader->setup.arena, reader->columns.count, sizeof(dc_field));
    reader->natives =
        dc_arena_alloc(reader->setup.arena, reader->columns.count, sizeof(dc_native_type));
    if (!reader->fields || !reader->natives) return dc_fail_memory(err);
    fill_fields(reader);
    return DC_OK;
}

dc_status dc_db_reader_reach(const dc_db_reader *reader, const dc_db_login *login,
                             const dc_context *ctx, dc_db **out, dc_error *err)
{
    DC_TRY(dc_db_endpoint_open(&reader->endpoint, login, ctx, out, err));
    const char *sql = reader->writer_has_locks ? (*out)->dialect->limit_lock_waits : NULL;
    dc_code st = sql ? (*out)->driver->execute(*out, sql, err) : DC_OK;
    if (st == DC_OK) return DC_OK;
    dc_db_close(*out);
    *out = NULL;
    return st;
}

dc_origin dc_db_reader_origin(const void *self)
{
    const dc_db_reader *reader = self;
    dc_strings listed = reader->options.columns;
    return (dc_origin){{reader->fields, reader->columns.count},
                       .all_columns = listed.count == 1 && strcmp(listed.items[0], "*") == 0};
}

void dc_db_reader_adapt(void *self, const dc_schema *target)
{
    dc_db_reader *reader = self;
    if (target->count != reader->columns.count) return;
    for (size_t i = 0; i < target->count; i++)
        reader->columns.items[i].verbatim = target->fields[i].native && reader->fields[i].native;
    fill_fields(reader);
}

void dc_db_reader_finish(void *self)
{
    dc_db_reader *reader = self;
    for (size_t i = 0; i < reader->endpoint.count; i++) {
        dc_db_close(reader->links[i].snapshot);
        reader->links[i].snapshot = NULL;
    }
}
