#include "types/names.h"

#include <stdlib.h>
#include <strings.h>

typedef struct dc_name_entry {
    const char *name;
    size_t position;
} entry;

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = strcasecmp(a->name, b->name);
    if (order == 0) order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

dc_status dc_name_index_init(dc_name_index *index, const void *items, size_t count,
                             size_t item_size, dc_arena *arena, dc_error *err)
{
    entry *entries = dc_arena_alloc(arena, count, sizeof *entries);
    if (!entries) return dc_fail_memory(err);
    *index = (dc_name_index){entries};
    for (size_t i = 0; i < count; i++) {
        const char *name = *(const char *const *)((const char *)items + i * item_size);
        if (name) entries[index->count++] = (entry){name, i};
    }
    qsort(entries, index->count, sizeof *entries, compare_entries);
    return DC_OK;
}

static dc_name_matches find(const dc_name_index *index, const char *name, bool any_case)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcasecmp(index->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    dc_name_matches matches = {0, SIZE_MAX};
    for (size_t i = low; i < index->count; i++) {
        const entry *next = &index->entries[i];
        if (strcasecmp(next->name, name) != 0) break;
        if (any_case || strcmp(next->name, name) == 0)
            matches = (dc_name_matches){matches.count + 1, DC_MIN(matches.first, next->position)};
    }
    return matches;
}

dc_name_matches dc_name_find(const dc_name_index *index, const char *name)
{
    return find(index, name, false);
}

dc_name_matches dc_name_find_any_case(const dc_name_index *index, const char *name)
{
    return find(index, name, true);
}

static const entry *sort_names(dc_strings names, dc_arena *arena)
{
    dc_name_index index;
    dc_error ignored;
    dc_code st = dc_name_index_init(&index, (const void *)names.items, names.count,
                                    sizeof *names.items, arena, &ignored);
    return st == DC_OK ? index.entries : NULL;
}

/* Hive numbers the columns of files that it writes without their names. */
static bool is_made_up(const char *name)
{
    size_t prefix = strncmp(name, "_col", 4) == 0 ? 4 : strncmp(name, "_c", 2) == 0 ? 2 : 0;
    return name[prefix + (prefix > 0 ? strspn(name + prefix, "0123456789") : 0)] == '\0';
}

dc_status dc_names_order(dc_strings wanted, dc_strings given, dc_arena *arena, const size_t **order,
                         dc_error *err)
{
    *order = NULL;
    size_t count = wanted.count;
    if (count == 0 || given.count != count) return DC_OK;
    const entry *want = sort_names(wanted, arena), *give = sort_names(given, arena);
    size_t *positions = dc_arena_alloc(arena, count, sizeof *positions);
    if (!want || !give || !positions) return dc_fail_memory(err);

    size_t shared = 0;
    const entry *moved = NULL, *misplaced = NULL;
    for (size_t w = 0, g = 0; w < count && g < count;) {
        int sign = strcasecmp(want[w].name, give[g].name);
        if (sign == 0) {
            shared++;
            positions[want[w].position] = give[g].position;
            if (want[w].position != give[g].position && !is_made_up(want[w].name)) moved = &want[w];
            /* A join gives some names twice, and the other may be in its place. */
            if (moved == &want[w] && strcasecmp(moved->name, given.items[want[w].position]) != 0 &&
                strcasecmp(moved->name, wanted.items[give[g].position]) != 0)
                misplaced = moved;
        }
        w += sign <= 0;
        g += sign >= 0;
    }
    if (!moved) return DC_OK;
    if (shared == count) {
        *order = positions;
        return DC_OK;
    }
    if (!misplaced) return DC_OK;
    dc_error_set(err, DC_ERR_CONFIG,
                 "\"%s\" is column %zu on one side and column %zu on the other, and the other "
                 "names differ, so it is unclear how the columns match",
                 misplaced->name, positions[misplaced->position] + 1, misplaced->position + 1);
    return dc_error_hint(err, "List the columns in \"column\", in place of \"*\".");
}
