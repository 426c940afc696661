/* txtfilewriter and hdfswriter. */
#include "fs/path.h"
#include "plugins/file/formats.h"
#include "plugins/file/listing.h"
#include "plugins/file/location.h"
#include "plugins/file/read_back.h"
#include "plugins/file/sink.h"
#include "plugins/file/staged.h"
#include "plugins/hive/link.h"
#include "plugins/plugins.h"

typedef enum write_mode {
    MODE_APPEND,
    MODE_NON_CONFLICT,
    MODE_TRUNCATE,
    MODE_OVERWRITE,
} write_mode;

typedef struct file_writer {
    dc_staged_writer staged;
    dc_plugin_setup setup;
    const char *default_fs; /* NULL for txtfilewriter */
    const char *file_type;
    json_object *column_list;
    write_mode mode;
    bool skip_trash;

    dc_schema schema;
    const dc_format_writer *format;
    const void *settings;
    dc_catalog catalog;
    json_object *registration; /* the commit's last step, if the job names a metastore */
} file_writer;

#define FIELD(name) .offset = offsetof(file_writer, name)

static const dc_option txtfile_options[] = {
    {.name = "path",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     FIELD(staged.spec.target),
     .help = "The folder to write to. It is made if it is missing."},
    {.name = "writeMode",
     .type = DC_OPT_CHOICE,
     .flags = DC_OPT_REQUIRED,
     FIELD(mode),
     .choices = (const char *const[]){"append", "nonConflict", "truncate", NULL},
     .help = "append adds files. nonConflict fails if a name in the folder starts with fileName. "
             "truncate replaces the files fileName__*, once the new ones are safe."},
    {0},
};

static const dc_option hdfs_options[] = {
    {.name = "defaultFS",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     FIELD(default_fs),
     .help = "The file system, as hdfs://ns1, webhdfs://host:9870 or file:///."},
    {.name = "path",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     FIELD(staged.spec.target),
     .help = "The absolute path of the table's or the partition's folder."},
    {.name = "fileType",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     FIELD(file_type),
     .help = "The format: text (Hive's), orc or parquet."},
    {.name = "column",
     .type = DC_OPT_LIST,
     .flags = DC_OPT_REQUIRED,
     .members = dc_column_options,
     FIELD(column_list),
     .help = "The table's columns in order, without its partition columns. Each has a name and a "
             "Hive type."},
    {.name = "writeMode",
     .type = DC_OPT_CHOICE,
     .flags = DC_OPT_REQUIRED,
     FIELD(mode),
     .choices = (const char *const[]){"append", "nonConflict", "truncate", "overwrite", NULL},
     .help = "append adds files. nonConflict fails if the folder holds files fileName__*. truncate "
             "replaces those, and overwrite every file directly in the folder, once the new ones "
             "are safe."},
    {.name = "createPath",
     .type = DC_OPT_BOOL,
     .def = "false",
     FIELD(staged.spec.create_path),
     .help = "Makes the folder if it is missing, as for a new partition. With metastoreUri it "
             "is on unless it is set."},
    {.name = "skipTrash",
     .type = DC_OPT_BOOL,
     .def = "false",
     FIELD(skip_trash),
     .help = "Makes overwrite delete the old files, and not move them to the user's trash on HDFS. "
             "Local disk has no trash."},
    {.name = "preShell",
     .type = DC_OPT_STRINGS,
     .flags = DC_OPT_REFUSED,
     .help = "A job runs no shell commands. Run them before decant, from the scheduler."},
    {.name = "postShell",
     .type = DC_OPT_STRINGS,
     .flags = DC_OPT_REFUSED,
     .help = "A job runs no shell commands. Run them after decant, from the scheduler."},
    {.name = "ignoreError",
     .type = DC_OPT_BOOL,
     .flags = DC_OPT_IGNORED,
     .help = "It concerns only preShell and postShell."},
    {0},
};

static const dc_option name_options[] = {
    {.name = "fileName",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     FIELD(staged.spec.rule.file_name),
     .help = "How the files' names start. Two underscores and a UUID follow."},
    {0},
};

static dc_status read_column(file_writer *self, json_object *entry, dc_field *out, dc_error *err)
{
    dc_column_spec spec;
    DC_TRY(dc_column_spec_read(entry, DC_NAMES_HIVE, self->setup.rules, self->setup.arena, &spec,
                               err));
    if (!spec.field.name || !*spec.field.name || !spec.field.type)
        return dc_fail(err, DC_ERR_CONFIG, "a column needs a name and a type");
    *out = spec.field;
    return DC_OK;
}

static dc_status read_table(file_writer *self, dc_error *err)
{
    const dc_file_format *format = NULL;
    DC_TRY(dc_file_format_find(self->file_type, true, &format, err));
    self->format = format->writer;

    size_t count = dc_json_count(self->column_list);
    if (count == 0) return dc_fail(err, DC_ERR_CONFIG, "\"column\" is empty");
    dc_field *fields = dc_arena_alloc(self->setup.arena, count, sizeof *fields);
    if (!fields) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (read_column(self, dc_json_item(self->column_list, i), &fields[i], err) != DC_OK)
            return dc_error_context(err, "column[%zu]", i);
    self->schema = (dc_schema){fields, count};
    return DC_OK;
}

static dc_status check_file_name(const file_writer *self, dc_error *err)
{
    const char *name = self->staged.spec.rule.file_name;
    DC_TRY(dc_staged_check_file_name(name, err));
    if (self->default_fs && dc_path_is_hidden(name))
        dc_warn(self->setup.ctx, "Hive will not see these files, as fileName starts with \"%c\"",
                *name);
    return DC_OK;
}

static dc_status read_paths(file_writer *self, dc_error *err)
{
    dc_commit_spec *spec = &self->staged.spec;
    dc_arena *arena = self->setup.arena;
    DC_TRY(dc_location_resolve(self->default_fs, "path", &spec->target, arena, err));
    if (self->default_fs && strpbrk(spec->target, "*?"))
        return dc_fail(err, DC_ERR_CONFIG, "the path \"%s\" to write to has a wildcard",
                       spec->target);
    return dc_staged_configure(&self->staged, &self->setup, self->default_fs, err);
}

static void choose_rule(file_writer *self)
{
    dc_folder_rule *rule = &self->staged.spec.rule;
    rule->folder = "";
    switch (self->mode) {
    case MODE_APPEND: rule->action = DC_RULE_KEEP; break;
    case MODE_NON_CONFLICT:
        rule->action = DC_RULE_REFUSE;
        rule->scope = self->default_fs ? DC_SCOPE_OUTPUT : DC_SCOPE_PREFIX;
        break;
    case MODE_TRUNCATE:
        rule->action = DC_RULE_REPLACE;
        rule->scope = DC_SCOPE_OUTPUT;
        break;
    case MODE_OVERWRITE:
        rule->action = DC_RULE_REPLACE;
        rule->scope = DC_SCOPE_FILES;
        self->staged.spec.to_trash = !self->skip_trash;
        break;
    }
    self->staged.spec.folders = rule;
    self->staged.spec.folder_count = 1;
}

/* The variant is the plugin's own option table. */
static dc_status configure(const dc_plugin_setup *setup, void **out, dc_error *err)
{
    file_writer *self = dc_arena_alloc(setup->arena, 1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (file_writer){
        .setup = *setup,
        .format = &dc_plain_text_writer,
        .staged.spec.create_path = true,
    };
    DC_TRY(dc_options_read(setup->variant, setup->parameters, setup->arena, self, err));
    DC_TRY(dc_options_read(name_options, setup->parameters, setup->arena, self, err));
    DC_TRY(read_paths(self, err));
    DC_TRY(check_file_name(self, err));
    if (self->default_fs) DC_TRY(read_table(self, err));
    if (self->default_fs)
        DC_TRY(dc_catalog_configure(&self->catalog, dc_catalog_optional_options, setup->parameters,
                                    setup->arena, err));
    if (self->catalog.uri) {
        self->staged.spec.after = dc_registration_runner(&self->catalog);
        if (!dc_json_member(setup->parameters, "createPath")) self->staged.spec.create_path = true;
    }
    choose_rule(self);
    *out = self;
    return self->format->configure(setup->parameters, &self->schema, self->setup.rules,
                                   setup->arena, &self->settings, err);
}

static dc_status connect_writer(void *plugin, dc_error *err)
{
    file_writer *self = plugin;
    dc_commit_spec *spec = &self->staged.spec;
    DC_TRY(
        dc_location_connect(spec->ctx, self->default_fs, self->setup.parameters, &spec->fs, err));
    if (self->catalog.uri)
        DC_TRY(dc_hive_link(&self->catalog, &self->setup, spec->fs, spec->target, &self->schema,
                            &self->registration, err));
    DC_TRY(dc_staged_connect(&self->staged, self->setup.arena, err));
    return self->default_fs ? dc_refuse_transactional_target(spec->ctx, spec->fs, spec->target, err)
                            : DC_OK;
}

static void free_writer(void *plugin)
{
    file_writer *self = plugin;
    dc_staged_release(&self->staged);
    dc_catalog_release(&self->catalog);
    json_object_put(self->registration);
}

static dc_target target(const void *plugin)
{
    const file_writer *self = plugin;
    bool replaces = self->staged.spec.rule.action == DC_RULE_REPLACE;
    return (dc_target){.name = self->staged.name,
                       .schema = self->schema,
                       .delivery = DC_DELIVERY_STAGED,
                       .old_rows = replaces ? DC_OLD_ROWS_GO : DC_OLD_ROWS_STAY,
                       .idempotent = replaces};
}

static dc_status open_sink(void *plugin, const dc_attempt *attempt, dc_sink **out, dc_error *err)
{
    const file_writer *self = plugin;
    if (attempt->rehearsal)
        return dc_rehearsal_sink_open(attempt->ctx, self->format, self->settings, out, err);
    dc_file_sink_request request = {
        .staging = dc_staged_staging(&self->staged, attempt),
        .format = self->format,
        .settings = self->settings,
        .folder = "",
        .file_name = self->staged.spec.rule.file_name,
        .task = attempt->task,
        .memory_bytes = dc_staged_sink_bytes(self->setup.channels),
        .keep_zero_bytes = !self->default_fs,
    };
    return dc_file_sink_open(&request, out, err);
}

static dc_status commit(void *plugin, const dc_commit_request *request, dc_commit_outcome *outcome,
                        dc_error *err)
{
    file_writer *self = plugin;
    if (self->catalog.uri) DC_TRY(dc_registration_confirm(&self->catalog, self->setup.ctx, err));
    return dc_staged_publish(&self->staged, request, self->registration, outcome, err);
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
    const file_writer *self = plugin;
    dc_written_files files = {
        .setup = &self->setup,
        .default_fs = self->default_fs,
        .folder = self->staged.spec.target,
        .file_name = self->mode == MODE_OVERWRITE ? NULL : self->staged.spec.rule.file_name,
        .file_type = self->file_type,
        .format = self->format,
        .settings = self->settings,
        .schema = self->schema,
    };
    return dc_written_files_reader(&files, which, reader, err);
}

static const dc_option *const txtfile_tables[] = {txtfile_options, name_options, dc_staged_options,
                                                  dc_plain_text_writer_options, NULL};

static const dc_option *const hdfs_tables[] = {
    hdfs_options,
    name_options,
    dc_staged_options,
    dc_fs_cluster_options,
    dc_catalog_optional_options,
    dc_hive_text_writer_options,
    dc_orc_writer_options,
    dc_parquet_writer_options,
    NULL,
};

static const dc_writer txtfilewriter = {
    .plugin = {.name = "txtfilewriter",
               .summary = "Writes text, CSV or SQL files to local disk.",
               .options = txtfile_tables,
               .variant = txtfile_options,
               .configure = configure,
               .connect = connect_writer,
               .free = free_writer},
    .target = target,
    .open = open_sink,
    .committer = committer,
    .read_back = read_back,
};

static const dc_writer hdfswriter = {
    .plugin = {.name = "hdfswriter",
               .summary = "Writes a Hive table's files to HDFS or local disk.",
               .options = hdfs_tables,
               .variant = hdfs_options,
               .configure = configure,
               .connect = connect_writer,
               .free = free_writer},
    .target = target,
    .open = open_sink,
    .committer = committer,
    .read_back = read_back,
};

const dc_writer *const dc_file_writers[] = {&txtfilewriter, &hdfswriter, NULL};
