#include "plugins/db/writer.h"

#include <ctype.h>
#include <strings.h>

#include "plugins/db/fit.h"
#include "plugins/db/statements.h"

enum {
    DATAX_BATCH_ROWS = 2048,
    LARGE_BATCH_VALUES = 1 << 19, /* bounds the memory of a wide table's batch */
};

#define FIELD(name) offsetof(dc_db_writer_options, name)

static const dc_option options[] = {
    {.name = "column",
     .type = DC_OPT_STRINGS,
     .flags = DC_OPT_REQUIRED,
     .offset = FIELD(columns),
     .help =
         "The columns to fill, in the reader's order and as they are written in SQL, or [\"*\"]."},
    {.name = "excludeColumn",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(excluded),
     .help = "Names to leave out of [\"*\"]."},
    {.name = "writeMode",
     .type = DC_OPT_STRING,
     .def = "insert",
     .offset = FIELD(mode),
     .help = "insert, insert ignore, replace or update. The last three match rows on the primary "
             "key, or on the columns that follow, as in update (k1,k2)."},
    {.name = "preSql",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(before),
     .help = "Statements to run for each table before any row, with @table for its name."},
    {.name = "postSql",
     .type = DC_OPT_STRINGS,
     .offset = FIELD(after),
     .help = "Statements to run for each table after all rows, with @table for its name."},
    {.name = "batchSize",
     .type = DC_OPT_INT,
     .min = 1,
     .max = INT32_MAX,
     .offset = FIELD(batch_rows),
     .help = "The most rows in one transaction: 2048 unless set, or more for PostgreSQL inserts. "
             "A batch also ends at 65,536 rows or about 4 MB."},
    {.name = "batchByteSize",
     .type = DC_OPT_INT,
     .def = "33554432",
     .min = 1,
     .max = INT64_MAX,
     .offset = FIELD(batch_bytes),
     .help = "About the most bytes in one transaction."},
    {.name = "atomic",
     .type = DC_OPT_BOOL,
     .def = "false",
     .offset = FIELD(atomic),
     .help = "Run preSql, the load and postSql in one transaction, on one channel."},
    {.name = "emptyAsNull",
     .type = DC_OPT_BOOL,
     .def = "true",
     .offset = FIELD(empty_as_null),
     .help = "Write an empty string as NULL where the column is neither text nor binary."},
    {0},
};

const dc_option *const dc_db_writer_tables[] = {dc_db_endpoint_options, options, NULL};

static bool take_word(const char **at, const char *word)
{
    const char *start = *at + strspn(*at, " \t\r\n");
    size_t length = strlen(word);
    if (strncasecmp(start, word, length) != 0) return false;
    if (isalpha((unsigned char)word[0]) && isalnum((unsigned char)start[length])) return false;
    *at = start + length;
    return true;
}

static dc_status parse_mode(dc_db_writer *writer, dc_error *err)
{
    const char *at = writer->options.mode;
    if (take_word(&at, "insert"))
        writer->mode = take_word(&at, "ignore") ? DC_DB_IGNORE : DC_DB_INSERT;
    else if (take_word(&at, "replace"))
        writer->mode = DC_DB_REPLACE;
    else if (take_word(&at, "update"))
        writer->mode = DC_DB_UPDATE;

    const char *close = strrchr(at, ')');
    if (writer->mode != DC_DB_INSERT && close && take_word(&at, "(") && at < close) {
        writer->keys = dc_arena_copy(writer->setup.arena, (dc_slice){at, (size_t)(close - at)});
        if (!writer->keys) return dc_fail_memory(err);
        at = close + 1;
    }
    if (at[strspn(at, " \t\r\n")] == '\0') return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG, "\"%s\" is not a writeMode", writer->options.mode);
    return dc_error_hint(err, "Write insert, insert ignore, replace, update or update (k1,k2).");
}

static dc_status list_destinations(dc_db_writer *writer, dc_error *err)
{
    const dc_db_endpoint *endpoint = &writer->endpoint;
    size_t count = 0;
    for (size_t i = 0; i < endpoint->count; i++) {
        const dc_db_server *server = &endpoint->servers[i];
        if (server->login_count > 1 || server->tables.count == 0 || server->queries.count > 0)
            return dc_fail(err, DC_ERR_CONFIG,
                           "a writer's connection[%zu] needs one \"jdbcUrl\" and a \"table\"", i);
        count += server->tables.count;
    }
    if (writer->options.atomic && endpoint->count > 1)
        return dc_fail(err, DC_ERR_CONFIG, "\"atomic\" cannot span several connections");

    writer->destinations = dc_arena_alloc(writer->setup.arena, count, sizeof *writer->destinations);
    if (!writer->destinations) return dc_fail_memory(err);
    for (size_t i = 0; i < endpoint->count; i++)
        for (size_t k = 0; k < endpoint->servers[i].tables.count; k++)
            writer->destinations[writer->destination_count++] = (dc_db_destination){
                endpoint->servers[i].logins, endpoint->servers[i].tables.items[k]};
    return DC_OK;
}

static dc_status name_target(dc_db_writer *writer, dc_error *err)
{
    dc_buf name = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; i < writer->destination_count && st == DC_OK; i++) {
        const dc_db_destination *to = &writer->destinations[i];
        if (i == 0 || to->login != to[-1].login)
            st = dc_buf_printf(&name, err, "%s%s", i > 0 ? "; " : "", to->login->url.label);
        if (st == DC_OK) st = dc_buf_printf(&name, err, " %s", to->table);
    }
    if (st == DC_OK) writer->name = dc_arena_copy(writer->setup.arena, dc_buf_slice(&name));
    dc_buf_release(&name);
    return st == DC_OK && !writer->name ? dc_fail_memory(err) : st;
}

dc_status dc_db_writer_configure(const dc_plugin_setup *setup, void **self, dc_error *err)
{
    dc_db_writer *writer = dc_arena_alloc(setup->arena, 1, sizeof *writer);
    if (!writer) return dc_fail_memory(err);
    writer->setup = *setup;
    DC_TRY(dc_db_endpoint_read(setup, true, &writer->endpoint, err));
    DC_TRY(dc_options_read(options, setup->parameters, setup->arena, &writer->options, err));
    DC_TRY(dc_db_check_columns(writer->options.columns, writer->options.excluded, err));
    DC_TRY(dc_db_trim_statements(&writer->options.before, setup->arena, err));
    DC_TRY(dc_db_trim_statements(&writer->options.after, setup->arena, err));
    DC_TRY(parse_mode(writer, err));
    DC_TRY(list_destinations(writer, err));
    DC_TRY(name_target(writer, err));
    writer->rules = *setup->rules;
    writer->rules.empty_as_null = writer->options.empty_as_null;
    *self = writer;
    return DC_OK;
}

static dc_db_column *find_column(dc_db_columns columns, const char *name)
{
    for (size_t i = 0; i < columns.count; i++)
        if (strcmp(columns.items[i].name, name) == 0) return &columns.items[i];
    return NULL;
}

/* The server reads the names, so they follow its own rules of case and quoting. */
static dc_status mark_named_keys(dc_db *db, const char *keys, dc_arena *arena, dc_db_load *load,
                                 dc_error *err)
{
    dc_db_columns named;
    if (dc_db_describe_table(db, keys, load->table, arena, &named, err) != DC_OK)
        return dc_error_context(err, "the keys in writeMode");
    for (size_t i = 0; i < named.count; i++) {
        dc_db_column *column = find_column(load->columns, named.items[i].name);
        if (!column)
            return dc_fail(err, DC_ERR_CONFIG, "the key %s in writeMode is not in \"column\"",
                           named.items[i].name);
        column->is_key = true;
    }
    return DC_OK;
}

static bool writes_all(dc_db_columns columns, dc_strings names)
{
    for (size_t i = 0; i < names.count; i++)
        if (!find_column(columns, names.items[i])) return false;
    return names.count > 0;
}

static bool is_keyed_by(dc_db_columns columns, dc_strings names)
{
    for (size_t i = 0; i < names.count; i++)
        if (!find_column(columns, names.items[i])->is_key) return false;
    return dc_sql_count(columns, DC_SQL_KEYS) == names.count;
}

static dc_status mark_keys(const dc_db_writer *writer, dc_db *db, dc_strings primary_key,
                           dc_arena *arena, dc_db_load *load, dc_error *err)
{
    bool has_primary_key = writes_all(load->columns, primary_key);
    if (writer->keys) DC_TRY(mark_named_keys(db, writer->keys, arena, load, err));
    for (size_t i = 0; !writer->keys && has_primary_key && i < primary_key.count; i++)
        find_column(load->columns, primary_key.items[i])->is_key = true;
    load->repeatable = has_primary_key &&
                       (db->dialect->upsert_finds_keys || is_keyed_by(load->columns, primary_key));
    if (writer->keys || has_primary_key || db->dialect->upsert_finds_keys) return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG,
                 "writeMode %s needs a key, and \"column\" holds no primary key",
                 writer->options.mode);
    return dc_error_hint(err, "Name the columns of a unique key, as in \"update (k1,k2)\".");
}

dc_status dc_db_writer_describe(const dc_db_writer *writer, dc_db *db, const char *table,
                                dc_arena *arena, dc_db_load *out, dc_error *err)
{
    const dc_db_writer_options *given = &writer->options;
    const char *list = NULL;
    *out = (dc_db_load){.table = table, .mode = writer->mode};
    DC_TRY(dc_db_select_list(db, table, given->columns, given->excluded, arena, &list, err));
    DC_TRY(dc_db_describe_table(db, list, table, arena, &out->columns, err));
    for (size_t i = 0; i < out->columns.count; i++)
        if (find_column(out->columns, out->columns.items[i].name) != &out->columns.items[i])
            return dc_fail(err, DC_ERR_CONFIG, "\"column\" names %s twice",
                           out->columns.items[i].name);

    dc_db_table facts = {.transactional = true};
    if (db->dialect->describe_table)
        DC_TRY(db->dialect->describe_table(db, table, arena, &facts, err));
    out->transactional = facts.transactional;
    if (given->atomic && !facts.transactional)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "\"atomic\" needs a table that has transactions");
    if (writer->mode == DC_DB_INSERT) return DC_OK;
    return mark_keys(writer, db, facts.primary_key, arena, out, err);
}

static dc_status refuse_commits(const dc_db_dialect *dialect, const char *option,
                                dc_strings statements, dc_error *err)
{
    for (size_t i = 0; i < statements.count; i++) {
        dc_slice word = dc_sql_find_commit(statements.items[i], dialect);
        if (word.size == 0) continue;
        dc_error_set(err, DC_ERR_UNSUPPORTED,
                     "\"atomic\" refuses %.*s in %s[%zu], which can end a transaction on %s",
                     (int)word.size, word.data, option, i, dialect->name);
        return dc_error_hint(err, "Use INSERT, UPDATE or DELETE, or remove \"atomic\".");
    }
    return DC_OK;
}

static dc_status inspect(dc_db_writer *writer, dc_db *db, size_t index, dc_error *err)
{
    if (writer->options.atomic) {
        DC_TRY(refuse_commits(db->dialect, "preSql", writer->options.before, err));
        DC_TRY(refuse_commits(db->dialect, "postSql", writer->options.after, err));
    }
    dc_db_load load;
    DC_TRY(dc_db_writer_describe(writer, db, writer->destinations[index].table, writer->setup.arena,
                                 &load, err));
    if (db->dialect->rehearse_load) DC_TRY(db->dialect->rehearse_load(db, &load, err));
    if (index == 0) writer->columns = load.columns;
    writer->dialect = index == 0 || db->dialect == writer->dialect ? db->dialect : NULL;
    writer->repeatable = load.repeatable && (index == 0 || writer->repeatable);
    return dc_db_writer_match(writer, load.columns, err);
}

dc_status dc_db_writer_match(const dc_db_writer *writer, dc_db_columns columns, dc_error *err)
{
    bool same = columns.count == writer->columns.count;
    for (size_t i = 0; same && i < columns.count; i++) {
        const dc_db_column *first = &writer->columns.items[i];
        dc_db_column *column = &columns.items[i];
        column->verbatim = first->verbatim && dc_db_passes_verbatim(first, column);
        same = column->verbatim == first->verbatim &&
               dc_type_equal(dc_db_target_type(column), dc_db_target_type(first));
    }
    if (same) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG,
                   "the columns differ from those that table %s had when the job started",
                   writer->destinations[0].table);
}

void dc_db_writer_fill_fields(dc_db_writer *writer)
{
    for (size_t i = 0; i < writer->columns.count; i++) {
        const dc_db_column *column = &writer->columns.items[i];
        writer->fields[i] = (dc_field){column->name, dc_db_target_type(column), &writer->rules};
        if (!column->verbatim || !writer->dialect) continue;
        writer->natives[i] =
            (dc_native_type){writer->dialect->name, column->type_name, column->fraction_digits};
        writer->fields[i].native = &writer->natives[i];
    }
}

dc_status dc_db_writer_connect(void *self, dc_error *err)
{
    dc_db_writer *writer = self;
    dc_db *db = NULL;
    dc_code st = DC_OK;
    for (size_t i = 0; i < writer->destination_count && st == DC_OK; i++) {
        st = dc_db_writer_reach(writer, writer->setup.ctx, i, &db, err);
        if (st == DC_OK && inspect(writer, db, i, err) != DC_OK)
            st = dc_db_destination_context(&writer->destinations[i], err);
    }
    dc_db_close(db);
    DC_TRY(st);
    writer->fields = dc_arena_alloc(writer->setup.arena, writer->columns.count, sizeof(dc_field));
    writer->natives =
        dc_arena_alloc(writer->setup.arena, writer->columns.count, sizeof(dc_native_type));
    if (!writer->fields || !writer->natives) return dc_fail_memory(err);
    dc_db_writer_fill_fields(writer);
    return DC_OK;
}

dc_status dc_db_writer_agree(void *self, const dc_origin *origin, dc_error *err)
{
    dc_db_writer *writer = self;
    if (!writer->dialect || origin->schema.count != writer->columns.count) return DC_OK;
    for (size_t i = 0; i < writer->columns.count; i++) {
        const dc_native_type *from = origin->schema.fields[i].native;
        dc_db_column *to = &writer->columns.items[i];
        to->verbatim = from && to->verbatim_type &&
                       strcmp(from->system, writer->dialect->name) == 0 &&
                       strcasecmp(from->name, to->type_name) == 0 &&
                       from->fraction_digits <= to->fraction_digits;
    }
    dc_db_writer_fill_fields(writer);
    return DC_OK;
}

static size_t batch_rows(const dc_db_writer *writer)
{
    if (writer->options.batch_rows > 0)
        return (size_t)DC_MIN(writer->options.batch_rows, DC_BATCH_MAX_ROWS);
    bool large = writer->mode == DC_DB_INSERT && writer->dialect && writer->dialect->large_inserts;
    size_t rows = large ? LARGE_BATCH_VALUES / DC_MAX(writer->columns.count, 1) : 0;
    return DC_MIN(DC_MAX(rows, DATAX_BATCH_ROWS), DC_BATCH_MAX_ROWS);
}

dc_target dc_db_writer_target(const void *self)
{
    const dc_db_writer *writer = self;
    bool atomic = writer->options.atomic;
    return (dc_target){
        .name = writer->name,
        .schema = {writer->fields, writer->columns.count},
        .batch_rows = batch_rows(writer),
        .max_channels = atomic ? 1 : 0,
        .delivery = atomic               ? DC_DELIVERY_TRANSACTION
                    : writer->repeatable ? DC_DELIVERY_KEYED
                                         : DC_DELIVERY_DIRECT,
        .idempotent = writer->repeatable,
        .runs_sql = writer->options.before.count + writer->options.after.count > 0,
        .runs_sql_first = writer->options.before.count > 0,
        .destinations = writer->destination_count,
    };
}
