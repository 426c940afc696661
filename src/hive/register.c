/* Telling the metastore of new files. */
#include "hive/fields.h"
#include "hive/layout.h"
#include "hive/metastore.h"
#include "hive/partition.h"

#define BIT(id) (UINT64_C(1) << (id))

/* Hive, Spark and Impala answer from these, or plan by them. */
static bool is_statistic(const char *key)
{
    static const char *const starts[] = {
        "COLUMN_STATS_ACCURATE",
        "numRows",
        "rawDataSize",
        "numFiles",
        "totalSize",
        "spark.sql.statistics.",
        "impala_intermediate_stats",
    };
    for (size_t i = 0; key && i < DC_COUNT(starts); i++)
        if (strncmp(key, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

/* Without its time of last change, an object gets a new one. */
static bool is_outdated(const dc_thrift *key)
{
    return is_statistic(key->text) || (key->text && !strcmp(key->text, "transient_lastDdlTime"));
}

static void put_lasting_parameters(dc_thrift_writer *out, const dc_thrift *owner, int id)
{
    const dc_thrift *map = dc_thrift_field(owner, id, DC_THRIFT_MAP);
    const dc_thrift *first = map ? map->first : NULL;
    size_t count = 0;
    for (const dc_thrift *key = first; key; key = key->next->next) count += !is_outdated(key);
    dc_thrift_put_text_map(out, id, count);
    for (const dc_thrift *key = first; key; key = key->next->next) {
        if (is_outdated(key)) continue;
        dc_thrift_put_value(out, DC_THRIFT_ITEM, key);
        dc_thrift_put_value(out, DC_THRIFT_ITEM, key->next);
    }
}

/* Encoded partitions, which wait to become a list. */
typedef struct pile {
    dc_thrift_writer items;
    size_t count;
} pile;

typedef struct registration {
    dc_metastore *metastore;
    const dc_context *ctx;
    const dc_hive_change *change;
    dc_arena arena;
    dc_hive_table table;
    dc_arena scratch; /* for one batch */
    pile added;
    pile altered;
} registration;

static void put_table_storage(dc_thrift_writer *out, const dc_hive_table *table,
                              const char *location)
{
    dc_thrift_begin_struct(out, DC_PARTITION_STORAGE);
    dc_thrift_put_fields(out, table->storage.raw, BIT(DC_STORAGE_LOCATION));
    dc_thrift_put_text(out, DC_STORAGE_LOCATION, location);
    dc_thrift_end_struct(out);
}

static dc_status pile_new(registration *r, const char *name, dc_error *err)
{
    const dc_hive_table *table = &r->table;
    const char **values = NULL;
    DC_TRY(dc_partition_split(table->keys, name, &r->scratch, &values, err));
    const char *location = r->change->location;
    if (!location) location = dc_arena_printf(&r->scratch, "%s/%s", table->storage.location, name);
    if (!location) return dc_fail_memory(err);

    dc_thrift_writer *out = &r->added.items;
    dc_thrift_put_list(out, DC_PARTITION_VALUES, DC_THRIFT_STRING, table->keys.count);
    for (size_t i = 0; i < table->keys.count; i++)
        dc_thrift_put_text(out, DC_THRIFT_ITEM, values[i]);
    dc_thrift_put_text(out, DC_PARTITION_DATABASE, table->database);
    dc_thrift_put_text(out, DC_PARTITION_TABLE, table->name);
    dc_thrift_put_number(out, DC_PARTITION_CREATED, DC_THRIFT_I32, 0);
    dc_thrift_put_number(out, DC_PARTITION_ACCESSED, DC_THRIFT_I32, 0);
    put_table_storage(out, table, location);
    dc_thrift_put_text_map(out, DC_PARTITION_PARAMETERS, 0);
    dc_thrift_end_struct(out);
    r->added.count++;
    return DC_OK;
}

static dc_status pile_partition(void *user, const char *name, const dc_hive_partition *partition,
                                dc_error *err)
{
    registration *r = user;
    if (!partition) return pile_new(r, name, err);
    bool replaced = r->change->replaced;
    dc_thrift_writer *out = &r->altered.items;
    dc_thrift_put_fields(out, partition->raw,
                         BIT(DC_PARTITION_PARAMETERS) | (replaced ? BIT(DC_PARTITION_STORAGE) : 0));
    if (replaced) put_table_storage(out, &r->table, partition->storage.location);
    put_lasting_parameters(out, partition->raw, DC_PARTITION_PARAMETERS);
    dc_thrift_end_struct(out);
    r->altered.count++;
    return DC_OK;
}

/* Both calls have these three fields. Empties the pile. */
static void put_pile(dc_thrift_writer *request, const dc_hive_table *table, pile *partitions)
{
    dc_error ignored;
    dc_buf *items = &partitions->items.bytes;
    dc_thrift_put_text(request, 1, table->database);
    dc_thrift_put_text(request, 2, table->name);
    dc_thrift_put_list(request, 3, DC_THRIFT_STRUCT, partitions->count);
    if (partitions->items.failed ||
        dc_buf_append(&request->bytes, items->data, items->size, &ignored) != DC_OK)
        request->failed = true;
    items->size = partitions->count = 0;
}

static dc_status send_request(registration *r, dc_thrift_writer *request, dc_error *err)
{
    const dc_thrift *unused = NULL;
    return dc_metastore_call_take(r->metastore, r->ctx, request, &r->scratch, &unused, err);
}

static dc_status register_batch(registration *r, dc_strings names, dc_error *err)
{
    dc_arena_reset(&r->scratch);
    DC_TRY(dc_metastore_visit_partitions(r->metastore, r->ctx, &r->table, names, pile_partition, r,
                                         err));
    if (r->altered.count > 0) {
        dc_thrift_writer request = dc_metastore_request("alter_partitions");
        put_pile(&request, &r->table, &r->altered);
        DC_TRY(send_request(r, &request, err));
    }
    if (r->added.count == 0) return DC_OK;
    dc_thrift_writer request = dc_metastore_request("add_partitions_req");
    dc_thrift_begin_struct(&request, 1);
    put_pile(&request, &r->table, &r->added);
    dc_thrift_put_number(&request, 4, DC_THRIFT_BOOL, true);  /* ifNotExists */
    dc_thrift_put_number(&request, 5, DC_THRIFT_BOOL, false); /* needResult */
    dc_thrift_end_struct(&request);
    return send_request(r, &request, err);
}

/* The commit has deleted the files that were its to delete. */
static dc_status drop_if_present(void *user, const char *name, const dc_hive_partition *partition,
                                 dc_error *err)
{
    registration *r = user;
    if (!partition) return DC_OK;
    dc_arena_reset(&r->scratch);
    dc_thrift_writer request = dc_metastore_request("drop_partition_by_name");
    dc_thrift_put_text(&request, 1, r->table.database);
    dc_thrift_put_text(&request, 2, r->table.name);
    dc_thrift_put_text(&request, 3, name);
    dc_thrift_put_number(&request, 4, DC_THRIFT_BOOL, false); /* deleteData */
    return send_request(r, &request, err);
}

static bool has_statistics(const dc_thrift *parameters)
{
    for (const dc_thrift *key = parameters ? parameters->first : NULL; key; key = key->next->next)
        if (is_statistic(key->text)) return true;
    return false;
}

/* The whole table is sent back, so this comes right after fetching it. */
static dc_status drop_table_statistics(registration *r, dc_error *err)
{
    const dc_hive_table *table = &r->table;
    if (table->keys.count > 0 && !has_statistics(table->parameters)) return DC_OK;
    dc_thrift_writer request = dc_metastore_request("alter_table");
    dc_thrift_put_text(&request, 1, table->database);
    dc_thrift_put_text(&request, 2, table->name);
    dc_thrift_begin_struct(&request, 3);
    dc_thrift_put_fields(&request, table->raw, BIT(DC_TABLE_PARAMETERS));
    put_lasting_parameters(&request, table->raw, DC_TABLE_PARAMETERS);
    dc_thrift_end_struct(&request);
    return send_request(r, &request, err);
}

static dc_status check_same_table(registration *r, dc_error *err)
{
    const dc_hive_change *change = r->change;
    if (dc_hive_layout_check_unchanged(&r->table, change->table_location, change->signature,
                                       &r->arena, err) == DC_OK)
        return DC_OK;
    return dc_error_hint(err, "Check metastoreUri. Change the table back, or run decant recover "
                              "with --give-up.");
}

dc_status dc_metastore_register(dc_metastore *metastore, const dc_context *ctx,
                                const dc_hive_change *change, dc_error *err)
{
    registration r = {.metastore = metastore, .ctx = ctx, .change = change};
    dc_code st = dc_metastore_get_table(metastore, ctx, change->database, change->table, &r.arena,
                                        &r.table, err);
    if (st == DC_OK) st = check_same_table(&r, err);
    if (st == DC_OK) st = drop_table_statistics(&r, err);
    dc_strings all = change->partitions;
    for (size_t at = 0; st == DC_OK && at < all.count; at += DC_PARTITIONS_PER_CALL)
        st = register_batch(
            &r, (dc_strings){all.items + at, DC_MIN(all.count - at, DC_PARTITIONS_PER_CALL)}, err);
    if (st == DC_OK)
        st = dc_metastore_visit_partitions(metastore, ctx, &r.table, change->dropped,
                                           drop_if_present, &r, err);
    dc_buf_release(&r.added.items.bytes);
    dc_buf_release(&r.altered.items.bytes);
    dc_arena_release(&r.scratch);
    dc_arena_release(&r.arena);
    return st;
}
