/* hivewriter. A commit spans the whole table, so that all its jobs share one lock, unless the job
 * names a partition that lies outside it. */
#include <strings.h>

#include "format/list.h"
#include "fs/path.h"
#include "hive/layout.h"
#include "hive/partition.h"
#include "plugins/file/staged.h"
#include "plugins/hive/read_back.h"
#include "plugins/hive/registration.h"
#include "plugins/hive/router.h"
#include "plugins/hive/sink.h"
#include "plugins/plugins.h"

enum {
    ALL_ROUTING_BYTES = 192 << 20,
    MIN_ROUTING_BYTES = 12 << 20,
};

typedef struct hive_writer {
    dc_staged_writer staged;
    dc_plugin_setup setup;
    const char *partition;
    dc_strings columns;
    int64_t max_partitions;

    dc_catalog catalog;
    dc_cast_rules rules;
    dc_hive_routing routing;
    const char *partition_name; /* if the job names one */
    json_object *options;       /* the format's */
    const dc_format_writer *format;
    const void *settings;
} hive_writer;

#define FIELD(name) .offset = offsetof(hive_writer, name)

static const dc_option options[] = {
    {.name = "writeMode",
     .type = DC_OPT_CHOICE,
     .flags = DC_OPT_REQUIRED,
     FIELD(staged.spec.rule.action),
     .choices = (const char *const[]){"append", "nonConflict", "truncate", NULL},
     .help = "What to do about the visible files in the partitions that the job writes: keep them, "
             "fail, or replace them once the new ones are safe."},
    {.name = "partition",
     .type = DC_OPT_STRING,
     FIELD(partition),
     .help =
         "Values for partition keys, as dt=20310709,zone=eu. Rows are converted by the columns of "
         "the keys that it leaves out."},
    {.name = "column",
     .type = DC_OPT_STRINGS,
     FIELD(columns),
     .help =
         "The table's columns and keys, in the order in which the reader gives them; the others "
         "are NULL. [\"*\"] is the table's order. Without it, the reader's names decide."},
    {.name = "fileName",
     .type = DC_OPT_STRING,
     .def = "part",
     FIELD(staged.spec.rule.file_name),
     .help = "How the files' names start. Two underscores and a UUID follow."},
    {.name = "maxPartitions",
     .type = DC_OPT_INT,
     .def = "10000",
     .min = 1,
     .max = 1000000,
     FIELD(max_partitions),
     .help = "The job fails if its rows belong to more partitions than this."},
    {0},
};

_Static_assert(DC_RULE_KEEP == 0 && DC_RULE_REFUSE == 1 && DC_RULE_REPLACE == 2,
               "writeMode's choices are in the order of dc_rule_action");

/* The format reads these. */
static const dc_option format_options[] = {
    {.name = "compress",
     .type = DC_OPT_STRING,
     .help = "The codec, as for hdfswriter. By default the table's orc.compress or "
             "parquet.compression decides; else it is ZLIB for ORC, SNAPPY for Parquet and none "
             "for text."},
    {.name = "onDelimiter",
     .type = DC_OPT_STRING,
     .help = "As for hdfswriter. A text table that has ESCAPED BY escapes by default."},
    {.name = "delimiterReplacement", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "orcTimeZone", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "orcCalendar", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "parquetDecimal", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "parquetTimestamp", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "parquetTimeZone", .type = DC_OPT_STRING, .help = "As for hdfswriter."},
    {.name = "parquetCalendar",
     .type = DC_OPT_STRING,
     .help = "As for hdfswriter, but hybrid by default, which every Hive reads."},
    {0},
};

static dc_status configure(const dc_plugin_setup *setup, void **out, dc_error *err)
{
    hive_writer *self = dc_arena_alloc(setup->arena, 1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (hive_writer){
        .staged.spec = {.create_path = true,
                        .rule.scope = DC_SCOPE_VISIBLE,
                        .after = dc_registration_runner(&self->catalog)},
        .setup = *setup,
        .rules = dc_catalog_rules(setup->rules),
    };
    DC_TRY(dc_options_read(options, setup->parameters, setup->arena, self, err));
    const char *file_name = self->staged.spec.rule.file_name;
    DC_TRY(dc_staged_check_file_name(file_name, err));
    if (dc_path_is_hidden(file_name))
        return dc_fail(err, DC_ERR_CONFIG, "Hive would not see files named \"%s\"", file_name);
    *out = self;
    return dc_catalog_configure(&self->catalog, dc_catalog_options, setup->parameters, setup->arena,
                                err);
}

static bool is_replacing(const hive_writer *self)
{
    return self->staged.spec.rule.action == DC_RULE_REPLACE;
}

static dc_status check_escaping(json_object *given, dc_error *err)
{
    const char *action = dc_json_text(given, "onDelimiter");
    const char *escape = dc_json_text(given, "escapeChar");
    if (!action || strcasecmp(action, "escape") != 0 || !escape || *escape) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "onDelimiter is escape, but the table has no ESCAPED BY");
}

static dc_status choose_format(hive_writer *self, dc_error *err)
{
    const dc_hive_table *table = &self->catalog.table;
    const dc_schema *schema = &self->routing.stored;
    dc_arena *arena = self->setup.arena;
    DC_TRY(dc_json_copy(self->setup.parameters, &self->options, err));
    DC_TRY(dc_hive_layout_describe(table, &table->storage, true, self->options, err));
    DC_TRY(dc_hive_layout_add_defaults(table, self->options, err));
    DC_TRY(check_escaping(self->options, err));

    const dc_format *format = NULL;
    DC_TRY(
        dc_format_find(DC_WRITE_FILE_TYPE, dc_json_text(self->options, "fileType"), &format, err));
    self->format = format->writer;
    return self->format->configure(self->options, schema, &self->rules, arena, &self->settings,
                                   err);
}

/* Moves the commit to the named partition, if that is not in its usual place. */
static dc_status find_partition(hive_writer *self, const char **url, dc_error *err)
{
    dc_catalog *catalog = &self->catalog;
    dc_commit_spec *spec = &self->staged.spec;
    dc_arena *arena = self->setup.arena;
    const char *name = NULL;
    dc_named_partition found;
    DC_TRY(dc_partition_name(catalog->table.keys, self->routing.fixed, arena, &name, err));
    DC_TRY(dc_registration_find(catalog, self->setup.ctx, name, is_replacing(self), &found, err));
    spec->rule.folder = self->partition_name = found.name;
    if (!found.location) return DC_OK;

    const char *table_url = *url;
    const char *path = NULL;
    DC_TRY(dc_catalog_locate(catalog, found.location, arena, url, &path, err));
    const char *usual = dc_path_join(arena, spec->target, found.name);
    if (!usual) return dc_fail_memory(err);
    if (strcmp(*url, table_url) == 0 && strcmp(path, usual) == 0) return DC_OK;
    spec->target = path;
    spec->rule.folder = "";
    return DC_OK;
}

static dc_status find_target(hive_writer *self, dc_error *err)
{
    const dc_hive_table *table = &self->catalog.table;
    const dc_plugin_setup *setup = &self->setup;
    dc_commit_spec *spec = &self->staged.spec;
    const char *url = NULL;
    DC_TRY(dc_catalog_locate(&self->catalog, table->storage.location, setup->arena, &url,
                             &spec->target, err));
    if (!self->routing.routes) {
        spec->rule.folder = "";
        spec->folders = &spec->rule;
        spec->folder_count = 1;
        if (table->keys.count > 0) DC_TRY(find_partition(self, &url, err));
    }
    DC_TRY(dc_staged_configure(&self->staged, setup, url, err));
    DC_TRY(dc_fs_connect(setup->ctx, url, setup->parameters, &spec->fs, err));
    return dc_staged_connect(&self->staged, setup->arena, err);
}

static dc_status connect_writer(void *plugin, dc_error *err)
{
    hive_writer *self = plugin;
    const dc_hive_table *table = &self->catalog.table;
    DC_TRY(dc_registration_connect(&self->catalog, self->setup.ctx, self->setup.parameters, err));
    DC_TRY(dc_hive_routing_init(&self->routing, table, self->partition, &self->rules,
                                self->setup.arena, err));
    DC_TRY(choose_format(self, err));
    DC_TRY(find_target(self, err));
    dc_metastore_hang_up(&self->catalog.metastore); /* the copy may take hours */
    return DC_OK;
}

static void free_writer(void *plugin)
{
    hive_writer *self = plugin;
    dc_staged_release(&self->staged);
    dc_catalog_release(&self->catalog);
    json_object_put(self->options);
}

static dc_status match(void *plugin, const dc_origin *origin, dc_error *err)
{
    hive_writer *self = plugin;
    dc_strings names = origin->names;
    dc_hive_routing *routing = &self->routing;
    dc_strings listed = self->columns;
    if (listed.count == 1 && strcmp(listed.items[0], "*") == 0)
        return dc_hive_routing_bind(routing, (dc_strings){0}, self->setup.arena, err);
    if (listed.count > 0) return dc_hive_routing_bind(routing, listed, self->setup.arena, err);

    if (dc_hive_routing_bind(routing, names, self->setup.arena, err) != DC_OK)
        return dc_error_hint(err, "Columns match by the reader's names. To match them otherwise, "
                                  "list the table's in \"column\", in the reader's order.");
    if (names.count == 0)
        dc_info(self->setup.ctx, "the reader names no columns, so they fill %s in its order",
                routing->table->title);
    for (size_t i = 0; i < routing->stored.count; i++)
        if (routing->inputs[i] == DC_NO_INPUT)
            dc_warn(self->setup.ctx, "the reader has no column \"%s\", so it will be NULL",
                    routing->stored.fields[i].name);
    return DC_OK;
}

static dc_target target(const void *plugin)
{
    const hive_writer *self = plugin;
    dc_old_rows replaced = self->routing.routes ? DC_OLD_ROWS_MAY_GO : DC_OLD_ROWS_GO;
    return (dc_target){.name = self->staged.name,
                       .schema = self->routing.input,
                       .delivery = DC_DELIVERY_STAGED,
                       .old_rows = is_replacing(self) ? replaced : DC_OLD_ROWS_STAY,
                       .idempotent = is_replacing(self)};
}

static dc_status open_sink(void *plugin, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    const hive_writer *self = plugin;
    size_t channels = DC_MAX(self->setup.channels, 1);
    dc_hive_sink_request request = {
        .file = {.staging = dc_staged_staging(&self->staged, attempt),
                 .format = self->format,
                 .settings = self->settings,
                 .folder = self->staged.spec.rule.folder,
                 .file_name = self->staged.spec.rule.file_name,
                 .task = attempt->task,
                 .needs_rows = true,
                 .memory_bytes = self->routing.routes
                                     ? DC_MAX(ALL_ROUTING_BYTES / channels, MIN_ROUTING_BYTES)
                                     : dc_staged_sink_bytes(channels)},
        .rehearsal = attempt->rehearsal,
        .routing = &self->routing,
        .max_partitions = (size_t)self->max_partitions,
    };
    return dc_hive_sink_open(&request, out, err);
}

/* Appends the name of each partition that got rows, once. */
static dc_status list_partitions(json_object *results, json_object *seen, dc_buf *out,
                                 dc_error *err)
{
    for (size_t task = 0; task < dc_json_count(results); task++) {
        DC_TRY(dc_staging_check_result(dc_json_item(results, task), err));
        json_object *files = dc_json_member(dc_json_item(results, task), "files");
        for (size_t i = 0; i < dc_json_count(files); i++) {
            const char *folder = dc_json_text(dc_json_item(files, i), "folder");
            if (dc_json_member(seen, folder)) continue;
            DC_TRY(dc_json_set_bool(seen, folder, true, err));
            DC_TRY(dc_buf_append(out, (const void *)&folder, sizeof folder, err));
        }
    }
    return DC_OK;
}

static dc_status check_routed(hive_writer *self, json_object *results, dc_buf *names,
                              dc_strings *out, dc_error *err)
{
    json_object *seen = json_object_new_object();
    dc_code st = list_partitions(results, seen, names, err);
    json_object_put(seen);
    DC_TRY(st);
    *out = (dc_strings){DC_BUF_ITEMS(names, const char *), DC_BUF_COUNT(names, const char *)};
    if (out->count > (size_t)self->max_partitions)
        return dc_conversionr_fail_too_many((size_t)self->max_partitions, err);
    return dc_registration_check(&self->catalog, self->setup.ctx, *out, is_replacing(self), err);
}

static dc_status commit(void *plugin, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    hive_writer *self = plugin;
    dc_hive_change change = {.partitions = {&self->partition_name, self->partition_name != NULL},
                             .replaced = is_replacing(self)};
    dc_buf names = {0};
    json_object *step = NULL;
    dc_code st = dc_registration_confirm(&self->catalog, self->setup.ctx, err);
    if (st == DC_OK && self->routing.routes)
        st = check_routed(self, request->results, &names, &change.partitions, err);
    if (st == DC_OK) st = dc_registration_describe(&self->catalog, &change, &step, err);
    if (st == DC_OK) st = dc_staged_publish(&self->staged, request, step, outcome, err);
    json_object_put(step);
    dc_buf_release(&names);
    return st;
}

static const dc_committer *committer(void *plugin, void **handle)
{
    static const dc_committer calls = {DC_STAGED_CALLS, .commit = commit};
    *handle = plugin;
    return &calls;
}

static dc_status read_back(void *plugin, const dc_read_back *which, json_object *reader,
                           dc_error *err)
{
    const hive_writer *self = plugin;
    return dc_hive_describe_reader(self->setup.parameters, self->routing.input, which, reader, err);
}

static const dc_option *const tables[] = {
    dc_catalog_options, options, format_options, dc_staged_options, dc_fs_cluster_options, NULL,
};

static const dc_writer hivewriter = {
    .plugin = {.name = "hivewriter",
               .summary = "Writes a Hive table by its name, and registers its partitions.",
               .options = tables,
               .configure = configure,
               .connect = connect_writer,
               .free = free_writer},
    .match = match,
    .target = target,
    .open = open_sink,
    .committer = committer,
    .read_back = read_back,
};

const dc_writer *const dc_hive_writers[] = {&hivewriter, NULL};
