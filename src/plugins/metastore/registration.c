#include "plugins/metastore/registration.h"

#include "hive/layout.h"
#include "hive/partition.h"

dc_status dc_registration_connect(dc_catalog *catalog, const dc_context *ctx,
                                  json_object *parameters, dc_error *err)
{
    const dc_hive_table *table = &catalog->table;
    DC_TRY(dc_catalog_connect(catalog, ctx, parameters, err));
    DC_TRY(dc_hive_check_writable(table, &table->storage, err));
    return dc_hive_layout_signature(table, &table->storage, &catalog->arena, &catalog->signature,
                                    err);
}

dc_status dc_registration_confirm(dc_catalog *catalog, const dc_context *ctx, dc_error *err)
{
    dc_hive_table now;
    DC_TRY(dc_metastore_get_table(&catalog->metastore, ctx, catalog->database, catalog->table_name,
                                  &catalog->arena, &now, err));
    return dc_hive_layout_check_unchanged(&now, catalog->table.storage.location, catalog->signature,
                                          &catalog->arena, err);
}

static bool has_integer_key(dc_hive_columns keys)
{
    for (size_t i = 0; i < keys.count; i++)
        if (dc_partition_key_is_integer(&keys.items[i])) return true;
    return false;
}

static dc_status index_spellings(dc_catalog *catalog, const dc_context *ctx, dc_arena *arena,
                                 json_object *spellings, dc_error *err)
{
    dc_strings all;
    DC_TRY(
        dc_metastore_partition_names(&catalog->metastore, ctx, &catalog->table, arena, &all, err));
    for (size_t i = 0; i < all.count; i++) {
        const char *normal = NULL;
        DC_TRY(dc_partition_normalise(catalog->table.keys, all.items[i], arena, &normal, err));
        DC_TRY(dc_json_set_text(spellings, normal, all.items[i], err));
    }
    return DC_OK;
}

/* To a query, month=07 and month=7 are one partition, so adding one beside the other would double
 * its rows. Gives each name as the metastore has it, if it does. */
static dc_status respell(dc_catalog *catalog, const dc_context *ctx, dc_strings names,
                         dc_arena *arena, dc_strings *out, dc_error *err)
{
    *out = names;
    if (!has_integer_key(catalog->table.keys)) return DC_OK;
    out->items = (const char **)dc_arena_alloc(arena, names.count, sizeof *out->items);
    json_object *spellings = json_object_new_object();
    dc_code st = out->items && spellings ? index_spellings(catalog, ctx, arena, spellings, err)
                                         : dc_fail_memory(err);
    for (size_t i = 0; st == DC_OK && i < names.count; i++) {
        const char *normal = NULL;
        st = dc_partition_normalise(catalog->table.keys, names.items[i], arena, &normal, err);
        const char *known = st == DC_OK ? dc_json_text(spellings, normal) : NULL;
        out->items[i] = known ? dc_arena_copy(arena, dc_slice_of(known)) : names.items[i];
        if (!out->items[i]) st = dc_fail_memory(err);
    }
    json_object_put(spellings);
    return st;
}

typedef struct inspection {
    dc_catalog *catalog;
    bool replacing;
    dc_arena *arena;
    const char **folder; /* that the next partition's files go to */
    const char *location;
} inspection;

static dc_status check_storage(const inspection *self, const dc_hive_storage *storage,
                               dc_error *err)
{
    const dc_hive_table *table = &self->catalog->table;
    if (self->replacing) return DC_OK;
    DC_TRY(dc_hive_check_writable(table, storage, err));
    dc_arena scratch = {0};
    const char *signature = NULL;
    dc_code st = dc_hive_layout_signature(table, storage, &scratch, &signature, err);
    bool differs = st == DC_OK && strcmp(signature, self->catalog->signature) != 0;
    dc_arena_release(&scratch);
    if (!differs) return st;
    dc_error_set(err, DC_ERR_CONFIG,
                 "the partition's format or columns differ from those of %s, so it cannot take "
                 "more files",
                 table->title);
    return dc_error_hint(err, "Replace it with hivewriter's truncate, or bring it up to date with "
                              "ALTER TABLE.");
}

static dc_status note_location(void *user, const char *name, const dc_hive_partition *partition,
                               dc_error *err)
{
    inspection *self = user;
    if (!partition) return DC_OK;
    self->location = dc_arena_copy(self->arena, dc_slice_of(partition->storage.location));
    return self->location ? check_storage(self, &partition->storage, err) : dc_fail_memory(err);
}

dc_status dc_registration_find(dc_catalog *catalog, const dc_context *ctx, const char *name,
                               bool replacing, dc_named_partition *out, dc_error *err)
{
    inspection self = {catalog, replacing, &catalog->arena};
    dc_strings known;
    DC_TRY(respell(catalog, ctx, (dc_strings){&name, 1}, self.arena, &known, err));
    DC_TRY(dc_metastore_visit_partitions(&catalog->metastore, ctx, &catalog->table, known,
                                         note_location, &self, err));
    *out = (dc_named_partition){known.items[0], self.location};
    if (self.location) return DC_OK;
    return dc_metastore_check_names(&catalog->metastore, ctx, &catalog->table, known, err);
}

static dc_status check_routed(void *user, const char *name, const dc_hive_partition *partition,
                              dc_error *err)
{
    inspection *self = user;
    const dc_catalog *catalog = self->catalog;
    const char *folder = *self->folder++;
    if (!partition) return DC_OK;

    bool is_usual = false;
    DC_TRY(dc_catalog_is_usual_place(catalog, folder, partition->storage.location, self->arena,
                                     &is_usual, err));
    if (is_usual) return check_storage(self, &partition->storage, err);
    dc_error_set(err, DC_ERR_UNSUPPORTED,
                 "rows cannot be routed to a partition that lies at \"%s\"",
                 partition->storage.location);
    return dc_error_hint(err, "Load it by a job that gives all its keys in \"partition\".");
}

dc_status dc_registration_check(dc_catalog *catalog, const dc_context *ctx, dc_strings names,
                                bool replacing, dc_error *err)
{
    dc_arena arena = {0};
    inspection self = {catalog, replacing, &arena, names.items};
    dc_strings known;
    dc_code st = respell(catalog, ctx, names, &arena, &known, err);
    if (st == DC_OK)
        st = dc_metastore_visit_partitions(&catalog->metastore, ctx, &catalog->table, known,
                                           check_routed, &self, err);
    dc_arena_release(&arena);
    return st;
}

static dc_status put_names(json_object *step, const char *key, dc_strings names, dc_error *err)
{
    json_object *list = NULL;
    DC_TRY(dc_json_ensure(step, key, json_type_array, &list, err));
    for (size_t i = 0; i < names.count; i++)
        DC_TRY(dc_json_push_take(list, json_object_new_string(names.items[i]), err));
    return DC_OK;
}

dc_status dc_registration_describe(const dc_catalog *catalog, const dc_hive_change *change,
                                   json_object *step, dc_error *err)
{
    DC_TRY(dc_json_set_text(step, "database", catalog->table.database, err));
    DC_TRY(dc_json_set_text(step, "table", catalog->table.name, err));
    DC_TRY(dc_json_set_text(step, "tableLocation", catalog->table.storage.location, err));
    DC_TRY(dc_json_set_text(step, "signature", catalog->signature, err));
    DC_TRY(dc_json_set_bool(step, "replaced", change->replaced, err));
    if (change->location) DC_TRY(dc_json_set_text(step, "location", change->location, err));
    DC_TRY(put_names(step, "partitions", change->partitions, err));
    return put_names(step, "dropped", change->dropped, err);
}

static dc_status fail_damaged(dc_error *err)
{
    return dc_fail(err, DC_ERR_CORRUPT, "the journal's last step is damaged");
}

static dc_status read_names(json_object *list, dc_arena *arena, dc_strings *out, dc_error *err)
{
    size_t count = dc_json_count(list);
    *out = (dc_strings){(const char **)dc_arena_alloc(arena, count, sizeof(char *)), count};
    if (!out->items) return dc_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (!json_object_is_type(dc_json_item(list, i), json_type_string)) return fail_damaged(err);
        out->items[i] = json_object_get_string(dc_json_item(list, i));
    }
    return DC_OK;
}

static dc_status read_change(json_object *step, dc_arena *arena, dc_hive_change *out, dc_error *err)
{
    *out = (dc_hive_change){
        .database = dc_json_text(step, "database"),
        .table = dc_json_text(step, "table"),
        .table_location = dc_json_text(step, "tableLocation"),
        .signature = dc_json_text(step, "signature"),
        .location = dc_json_text(step, "location"),
        .replaced = json_object_get_boolean(dc_json_member(step, "replaced")),
    };
    if (!out->database || !out->table || !out->table_location || !out->signature)
        return fail_damaged(err);
    DC_TRY(read_names(dc_json_member(step, "partitions"), arena, &out->partitions, err));
    return read_names(dc_json_member(step, "dropped"), arena, &out->dropped, err);
}

static dc_status run_step(void *user, const dc_context *ctx, json_object *step, dc_error *err)
{
    dc_catalog *catalog = user;
    dc_arena arena = {0};
    dc_hive_change change;
    dc_code st = read_change(step, &arena, &change, err);
    if (st == DC_OK) st = dc_metastore_register(&catalog->metastore, ctx, &change, err);
    dc_arena_release(&arena);
    if (st == DC_OK) return DC_OK;
    dc_error_set_hint(err, "The files are published, but the metastore has not been told. Run the "
                           "job again, or decant recover with -o metastoreUri=URI. If it can "
                           "never be told, add --give-up.");
    return dc_error_context(err, "registering the new files");
}

dc_step_runner dc_registration_runner(dc_catalog *catalog)
{
    return (dc_step_runner){run_step, catalog};
}
