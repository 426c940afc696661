/* Finds the table's columns in one file, which may be older than some of them. */
#include "plugins/file/source.h"

#include "hive/partition.h"
#include "plugins/file/witness.h"
#include "plugins/hive/reader.h"
#include "types/names.h"

#define ABSENT SIZE_MAX

typedef struct matcher {
    const dc_hive_reader *reader;
    dc_hive_columns table;
    dc_hive_columns partition; /* their names alone, as are the file's */
    dc_hive_columns file;      /* none if it stores no names, or those are not to be used */
    size_t file_width;         /* ABSENT if only its rows say */
    dc_name_index in_table, in_partition, in_file;
} matcher;

static dc_status read_partition_columns(matcher *m, json_object *partition, dc_arena *arena,
                                        dc_error *err)
{
    json_object *names = dc_json_member(partition, "columns");
    m->partition = m->table;
    if (!names) return DC_OK;
    dc_hive_column *columns = dc_arena_alloc(arena, dc_json_count(names), sizeof *columns);
    if (!columns) return dc_fail_memory(err);
    m->partition = (dc_hive_columns){columns, dc_json_count(names)};
    for (size_t i = 0; i < m->partition.count; i++)
        if (!(columns[i].name = json_object_get_string(dc_json_item(names, i))))
            return dc_fail(err, DC_ERR_CORRUPT, "a split in the plan is damaged");
    return DC_OK;
}

/* Hive before 2.0 stored _col0, _col1 and so on. */
static dc_status copy_names(matcher *m, const dc_schema *schema, dc_arena *arena, dc_error *err)
{
    dc_hive_column *columns = dc_arena_alloc(arena, schema->count, sizeof *columns);
    if (!columns) return dc_fail_memory(err);
    bool has_names = false;
    for (size_t i = 0; i < schema->count; i++) {
        const char *name = schema->fields[i].name ? schema->fields[i].name : "_col";
        has_names |= strncmp(name, "_col", strlen("_col")) != 0;
        if (!(columns[i].name = dc_arena_copy(arena, dc_slice_of(name))))
            return dc_fail_memory(err);
    }
    m->file_width = schema->count;
    if (has_names && m->reader->matching != DC_MATCH_BY_POSITION)
        m->file = (dc_hive_columns){columns, schema->count};
    return DC_OK;
}

static dc_status read_file_columns(matcher *m, const dc_file_set *set, const dc_context *ctx,
                                   json_object *split, dc_arena *arena, dc_error *err)
{
    m->file_width = ABSENT;
    if (!set->format->describe) return DC_OK;
    dc_source *source = NULL;
    DC_TRY(dc_file_source_open(set, ctx, &(dc_file_columns){.all = true}, split, &source, err));
    dc_code st = copy_names(m, &source->schema, arena, err);
    dc_source_free(source);
    return st;
}

static dc_status index_names(dc_name_index *index, dc_hive_columns columns, dc_arena *arena,
                             dc_error *err)
{
    return dc_name_index_init(index, columns.items, columns.count, sizeof *columns.items, arena,
                              err);
}

static size_t find(const dc_name_index *index, const char *name)
{
    return dc_name_find_any_case(index, name).first;
}

/* ALTER TABLE leaves partitions as they are unless it cascades, so there a column may have another
 * place, its old name, or no place at all. */
static size_t place_in_partition(const matcher *m, size_t index)
{
    size_t place = find(&m->in_partition, m->table.items[index].name);
    bool renamed = place == ABSENT && index < m->partition.count &&
                   find(&m->in_table, m->partition.items[index].name) == ABSENT;
    return renamed ? index : place;
}

static dc_status place_in_file(const matcher *m, size_t index, size_t *out, dc_error *err)
{
    const char *name = m->table.items[index].name;
    size_t place = place_in_partition(m, index);
    if (m->file.count == 0) {
        *out = place < m->file_width ? place : ABSENT;
        return DC_OK;
    }
    *out = find(&m->in_file, name);
    if (*out == ABSENT && place != ABSENT) *out = find(&m->in_file, m->partition.items[place].name);
    if (*out != ABSENT || place >= m->file.count || m->reader->matching == DC_MATCH_BY_NAME)
        return DC_OK;
    const char *stranger = m->file.items[place].name;
    if (find(&m->in_table, stranger) != ABSENT) return DC_OK;
    dc_error_set(err, DC_ERR_DATA, "the file has \"%s\" where the table has \"%s\"", stranger,
                 name);
    return dc_error_hint(err, "If they are one column, set \"matchFileColumns\" to \"position\". "
                              "With \"name\", it reads as NULL.");
}

static dc_status bind_column(const matcher *m, json_object *partition, size_t position,
                             dc_file_column *out, dc_error *err)
{
    size_t index = m->reader->indexes[position];
    *out = (dc_file_column){DC_FROM_CONSTANT, {m->reader->declared.fields[position], -1}};
    if (index >= m->table.count) {
        json_object *values = dc_json_member(partition, "values");
        if (dc_json_count(values) != m->reader->catalog.table.keys.count)
            return dc_fail(err, DC_ERR_CORRUPT, "a split in the plan is damaged");
        const char *value = json_object_get_string(dc_json_item(values, index - m->table.count));
        if (value && strcmp(value, DC_HIVE_NULL_PARTITION) != 0) out->spec.value = value;
        return DC_OK;
    }
    size_t place = ABSENT;
    DC_TRY(place_in_file(m, index, &place, err));
    if (place == ABSENT) return DC_OK;
    out->origin = DC_FROM_FILE;
    out->spec.index = (int64_t)place;
    return DC_OK;
}

static dc_status open_source(dc_hive_reader *reader, const dc_context *ctx, json_object *split,
                             dc_arena *arena, dc_source **out, dc_error *err)
{
    json_object *partition = dc_json_member(split, "partition");
    matcher m = {.reader = reader, .table = reader->catalog.table.storage.columns};
    dc_file_set set;
    DC_TRY(dc_hive_reader_files(reader, partition, arena, &set, err));
    DC_TRY(read_partition_columns(&m, partition, arena, err));
    DC_TRY(read_file_columns(&m, &set, ctx, split, arena, err));
    DC_TRY(index_names(&m.in_table, m.table, arena, err));
    DC_TRY(index_names(&m.in_partition, m.partition, arena, err));
    DC_TRY(index_names(&m.in_file, m.file, arena, err));

    dc_file_column *items = dc_arena_alloc(arena, reader->declared.count, sizeof *items);
    if (!items) return dc_fail_memory(err);
    for (size_t i = 0; i < reader->declared.count; i++)
        if (bind_column(&m, partition, i, &items[i], err) != DC_OK)
            return dc_error_context(err, "file \"%s%s\"", set.fs->url, dc_json_text(split, "path"));
    dc_file_columns columns = {
        .items = items, .count = reader->declared.count, .table_width = m.partition.count};
    return dc_file_source_open_take(&set, ctx, &columns, split, arena, out, err);
}

dc_status dc_hive_reader_open(void *plugin, const dc_context *ctx, json_object *split,
                              dc_source **out, dc_error *err)
{
    dc_arena arena = {0};
    dc_code st = open_source(plugin, ctx, split, &arena, out, err);
    dc_arena_release(&arena);
    return st;
}

dc_status dc_hive_reader_open_witnessed(void *plugin, const dc_context *ctx, json_object *split,
                                        dc_testimony *testimony, dc_source **out, dc_error *err)
{
    dc_file_set set;
    json_object *partition = dc_json_member(split, "partition");
    DC_TRY(dc_hive_reader_files(plugin, partition, &testimony->arena, &set, err));
    DC_TRY(dc_file_witness(&set, ctx, split, testimony, err));
    return dc_hive_reader_open(plugin, ctx, split, out, err);
}
