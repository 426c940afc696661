#include "app/define_file.h"

#include "app/text_file.h"
#include "base/utf8.h"
#include "engine/job.h"

#define BLANKS " \t"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* An error never shows the line, which may hold a password. */
static dc_status add_lines(char *text, dc_buf *list, dc_error *err)
{
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    size_t number = 1;
    for (char *line; (line = strsep(&text, "\n")); number++) {
        line += strspn(line, BLANKS);
        size_t length = strlen(line);
        if (length > 0 && line[length - 1] == '\r') line[length - 1] = '\0';
        if (*line == '\0' || *line == '#') continue;
        size_t name_length = strspn(line, NAME_BYTES);
        if (name_length == 0 || line[name_length] != '=' || strchr(line, '\r'))
            return dc_fail(err, DC_ERR_CONFIG,
                           "line %zu is not one NAME=VALUE, with no space before the =", number);
        DC_TRY(dc_buf_append(list, &line, sizeof line, err));
    }
    return DC_OK;
}

static dc_status add_file(const char *path, dc_arena *arena, dc_buf *list, dc_error *err)
{
    dc_buf bytes = {0};
    dc_code st = dc_load_text(path, "the file", DC_JOB_MAX_BYTES, &bytes, err);
    size_t size = bytes.size;
    char *text = st == DC_OK ? dc_arena_copy(arena, dc_buf_slice(&bytes)) : NULL;
    dc_buf_release(&bytes);
    DC_TRY(st);
    if (!text) return dc_fail_memory(err);
    if (strlen(text) != size || !dc_utf8_valid((dc_slice){text, size}))
        return dc_fail(err, DC_ERR_CONFIG, "the file is not UTF-8 text");
    return add_lines(text, list, err);
}

static dc_status list_all(dc_strings paths, dc_arena *arena, dc_buf *list, dc_strings *definitions,
                          dc_error *err)
{
    for (size_t i = 0; i < paths.count; i++)
        if (add_file(paths.items[i], arena, list, err) != DC_OK)
            return dc_error_context(err, "--define-file \"%s\"", paths.items[i]);
    DC_TRY(dc_buf_append(list, definitions->items, definitions->count * sizeof(char *), err));
    size_t count = DC_BUF_COUNT(list, char *);
    *definitions = (dc_strings){dc_arena_alloc(arena, count + 1, sizeof(char *)), count};
    if (!definitions->items) return dc_fail_memory(err);
    memcpy(definitions->items, list->data, list->size);
    return DC_OK;
}

dc_status dc_define_files_read(dc_strings paths, dc_arena *arena, dc_strings *definitions,
                               dc_error *err)
{
    if (paths.count == 0) return DC_OK;
    dc_buf list = {0};
    dc_code st = list_all(paths, arena, &list, definitions, err);
    dc_buf_release(&list);
    return st;
}
