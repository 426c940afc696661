#include "plugins/file/moved_columns.h"

#include "types/names.h"

#define STAMP_KEY "firstFile"

void dc_first_file_release(dc_first_file *first)
{
    dc_arena_release(&first->arena);
    pthread_mutex_destroy(&first->lock);
}

dc_status dc_moved_columns_stamp(json_object *splits, dc_error *err)
{
    json_object *first = dc_json_item(splits, 0);
    for (size_t i = 1; i < dc_json_count(splits); i++) {
        json_object *split = dc_json_item(splits, i);
        if (strcmp(dc_json_text(split, "path"), dc_json_text(first, "path")) != 0)
            DC_TRY(dc_json_set_take(split, STAMP_KEY, json_object_get(first), err));
    }
    return DC_OK;
}

/* Copies the names of the columns that come from the file. There are none unless each has one. */
static dc_status stored_names(const dc_file_columns *columns, const dc_source *source,
                              dc_arena *arena, dc_strings *out, dc_error *err)
{
    *out = (dc_strings){(const char **)dc_arena_alloc(arena, columns->count, sizeof(char *))};
    if (!out->items) return dc_fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].origin != DC_FROM_FILE) continue;
        const char *name = source->schema.fields[i].name;
        if (!name) return DC_OK;
        if (!(out->items[count++] = dc_arena_copy(arena, dc_slice_of(name))))
            return dc_fail_memory(err);
    }
    out->count = count;
    return DC_OK;
}

static dc_status look_at_first(dc_first_file *first, const dc_file_set *set, const dc_context *ctx,
                               const dc_file_columns *columns, json_object *split, dc_error *err)
{
    dc_context quiet = *ctx; /* the task that reads the file warns of it */
    quiet.log = NULL;
    dc_source *source = NULL;
    DC_TRY(dc_file_source_open(set, &quiet, columns, split, &source, err));
    dc_code st = stored_names(columns, source, &first->arena, &first->names, err);
    first->width = dc_file_source_width(source);
    first->known = st == DC_OK;
    dc_source_free(source);
    return st;
}

static dc_status fail_moved(const char *first_path, const dc_source *source, dc_error *err)
{
    dc_error_set(err, DC_ERR_DATA,
                 "the job reads columns by index, but \"%s\" has them in another order than \"%s\"",
                 source->name, first_path);
    return dc_error_hint(err, "Give each column a \"name\" in place of its \"index\". If the "
                              "positions are right, set \"checkHeader\": false.");
}

/* A file may be wider because its table has gained columns, so the width alone says too little. */
static bool has_shifted(dc_row_width file, dc_row_width other)
{
    return other.fields > 0 && file.fields > other.fields && file.splits_numbers &&
           !other.splits_numbers;
}

static dc_status fail_shifted(const char *wider, const char *other, dc_error *err)
{
    dc_error_set(err, DC_ERR_DATA,
                 "the rows of \"%s\" have more fields than those of \"%s\", and seem to hold "
                 "numbers that a comma has cut in two",
                 wider, other);
    return dc_error_hint(err, "Quote values that hold the delimiter. If the files are meant to "
                              "differ, set \"unevenRows\": \"read\".");
}

dc_status dc_moved_columns_check(dc_first_file *first, const dc_file_set *set,
                                 const dc_context *ctx, const dc_file_columns *columns,
                                 json_object *split, const dc_source *source, dc_error *err)
{
    json_object *stamp = dc_json_member(split, STAMP_KEY);
    if (!stamp) return DC_OK;
    pthread_mutex_lock(&first->lock);
    dc_code st = first->known ? DC_OK : look_at_first(first, set, ctx, columns, stamp, err);
    pthread_mutex_unlock(&first->lock);
    DC_TRY(st);

    const char *first_path = dc_json_text(stamp, "path");
    dc_row_width width = dc_file_source_width(source);
    if (has_shifted(width, first->width)) return fail_shifted(source->name, first_path, err);
    if (has_shifted(first->width, width)) return fail_shifted(first_path, source->name, err);

    dc_arena arena = {0};
    dc_strings names;
    const size_t *order = NULL;
    st = stored_names(columns, source, &arena, &names, err);
    if (st == DC_OK) st = dc_names_order(first->names, names, &arena, &order, err);
    dc_arena_release(&arena);
    return order || st == DC_ERR_CONFIG ? fail_moved(first_path, source, err) : st;
}
