#include "app/plugin_folders.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/home.h"
#include "app/registry.h"
#include "plugins/outside/outside.h"

#define SUFFIX ".so"

/* A job names a plugin, and never a path. */
static size_t name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
}

static dc_status list_folders(dc_arena *arena, dc_strings *out, dc_error *err)
{
    const char *given = getenv("DECANT_PLUGIN_PATH");
    char *path = dc_arena_copy(arena, dc_slice_of(given ? given : ""));
    *out = (dc_strings){path ? dc_arena_alloc(arena, strlen(path) + 1, sizeof(char *)) : NULL};
    if (!out->items) return dc_fail_memory(err);
    for (const char *folder; (folder = strsep(&path, ":"));)
        if (*folder) out->items[out->count++] = folder;

    const char *home = dc_home_folder(arena);
    if (home && !(out->items[out->count++] = dc_arena_printf(arena, "%s/plugin", home)))
        return dc_fail_memory(err);
    return DC_OK;
}

/* `err` holds the registry's refusal, which stands if there is no such file. */
static dc_status load_outside(const char *name, dc_arena *arena, dc_outside_plugin *out,
                              dc_error *err)
{
    dc_error ignored;
    const dc_plugin *ours;
    if (name[name_length(name)] != '\0' || dc_registry_find_plugin(name, &ours, &ignored) == DC_OK)
        return dc_failure(err->code);
    dc_strings folders;
    DC_TRY(list_folders(arena, &folders, err));
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = dc_arena_printf(arena, "%s/%s" SUFFIX, folders.items[i], name);
        if (!path) return dc_fail_memory(err);
        if (access(path, F_OK) == 0) return dc_outside_load(path, name, arena, out, err);
        if (errno == EACCES) return dc_fail_errno(err, errno, "could not look for \"%s\"", path);
    }
    return dc_failure(err->code);
}

dc_status dc_load_reader(const char *name, dc_arena *arena, const dc_reader **out, dc_error *err)
{
    if (dc_registry_find_reader(name, out, err) == DC_OK) return DC_OK;
    dc_outside_plugin found;
    DC_TRY(load_outside(name, arena, &found, err));
    *out = found.reader;
    return *out ? DC_OK : dc_fail(err, DC_ERR_CONFIG, "\"%s\" is a writer, not a reader", name);
}

dc_status dc_load_writer(const char *name, dc_arena *arena, const dc_writer **out, dc_error *err)
{
    if (dc_registry_find_writer(name, out, err) == DC_OK) return DC_OK;
    dc_outside_plugin found;
    DC_TRY(load_outside(name, arena, &found, err));
    *out = found.writer;
    return *out ? DC_OK : dc_fail(err, DC_ERR_CONFIG, "\"%s\" is a reader, not a writer", name);
}

dc_status dc_load_plugin(const char *name, dc_arena *arena, const dc_plugin **out, dc_error *err)
{
    if (dc_registry_find_plugin(name, out, err) == DC_OK) return DC_OK;
    dc_outside_plugin found;
    DC_TRY(load_outside(name, arena, &found, err));
    *out = found.reader ? &found.reader->plugin : &found.writer->plugin;
    return DC_OK;
}

static int names_a_plugin(const struct dirent *entry)
{
    size_t length = name_length(entry->d_name);
    return length > 0 && strcmp(entry->d_name + length, SUFFIX) == 0;
}

static dc_status list_file(const char *folder, const char *file, dc_arena *arena, dc_buf *out,
                           dc_error *err)
{
    const char *name = dc_arena_copy(arena, (dc_slice){file, name_length(file)});
    const char *path = dc_arena_printf(arena, "%s/%s", folder, file);
    if (!name || !path) return dc_fail_memory(err);
    dc_outside_plugin found;
    dc_error refusal;
    if (dc_outside_load(path, name, arena, &found, &refusal) != DC_OK)
        return dc_buf_printf(out, err, "%-17s Unusable: %s\n", name, refusal.message);
    const dc_plugin *plugin = found.reader ? &found.reader->plugin : &found.writer->plugin;
    return dc_buf_printf(out, err, "%-17s %s (%s)\n", name, plugin->summary, path);
}

static dc_status list_folder(const char *folder, dc_arena *arena, dc_buf *out, dc_error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, names_a_plugin, alphasort);
    if (count < 0)
        return errno == ENOENT ? DC_OK : dc_fail_errno(err, errno, "could not list \"%s\"", folder);
    dc_code st = DC_OK;
    for (int i = 0; i < count; i++) {
        if (st == DC_OK) st = list_file(folder, entries[i]->d_name, arena, out, err);
        free(entries[i]);
    }
    free(entries);
    return st;
}

dc_status dc_plugin_folders_list(dc_buf *out, dc_error *err)
{
    dc_arena arena = {0};
    dc_strings folders;
    dc_code st = list_folders(&arena, &folders, err);
    for (size_t i = 0; st == DC_OK && i < folders.count; i++)
        st = list_folder(folders.items[i], &arena, out, err);
    dc_arena_release(&arena);
    return st;
}
