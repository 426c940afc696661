/* A scheduler sets a job's variables, so a folder of jobs comes without their values. */
#include <ctype.h>
#include <strings.h>

#include "app/check/offline.h"

enum {
    MAX_PLACEHOLDERS = 1000
};

static bool is_name_byte(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_';
}

static bool holds(dc_slice text, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i + length <= text.size; i++)
        if (strncasecmp(text.data + i, word, length) == 0) return true;
    return false;
}

/* The key whose value starts at `offset`, or nothing if that lies inside a value. */
static dc_slice key_before(dc_slice text, size_t offset)
{
    while (offset > 0 && strchr("\"'[ \t\r\n", text.data[offset - 1])) offset--;
    if (offset == 0 || text.data[--offset] != ':') return (dc_slice){0};
    while (offset > 0 && strchr("\"' \t", text.data[offset - 1])) offset--;
    size_t end = offset;
    while (offset > 0 && is_name_byte(text.data[offset - 1])) offset--;
    return (dc_slice){text.data + offset, end - offset};
}

/* NULL if any value will do. */
static const char *value_for(dc_slice key, dc_slice name)
{
    static const char *const values[][2] = {
        {"jdbcUrl", "jdbc:mysql://stand-in/db"},
        {"defaultFS", "hdfs://stand-in"},
        {"metastoreUri", "thrift://stand-in:9083"},
        {"path", "/stand-in"},
    };
    /* The log masks a secret wherever it shows, so this one must be like no other text. */
    static const char *const secrets[] = {"pass", "pwd", "secret", "token", "accessKey"};
    for (size_t i = 0; i < DC_COUNT(secrets); i++)
        if (holds(key, secrets[i]) || holds(name, secrets[i])) return "stand-in-secret";
    for (size_t i = 0; i < DC_COUNT(values); i++)
        if (holds(key, values[i][0])) return values[i][1];
    return NULL;
}

static const char **find_definition(const char **definitions, size_t count, dc_slice name)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(definitions[i], name.data, name.size) == 0 && definitions[i][name.size] == '=')
            return &definitions[i];
    return NULL;
}

static dc_status define(dc_slice name, const char *value, dc_arena *arena, dc_buf *out,
                        dc_error *err)
{
    const char **earlier =
        find_definition(DC_BUF_ITEMS(out, const char *), DC_BUF_COUNT(out, const char *), name);
    if (earlier && !value) return DC_OK;
    const char *definition =
        dc_arena_printf(arena, "%.*s=%s", (int)name.size, name.data, value ? value : "1");
    if (!definition) return dc_fail_memory(err);
    if (!earlier) return dc_buf_append(out, (const void *)&definition, sizeof definition, err);
    *earlier = definition;
    return DC_OK;
}

dc_status dc_placeholders_make(dc_slice text, dc_strings given, dc_arena *arena, dc_buf *out,
                               dc_error *err)
{
    for (size_t i = 0; i + 1 < text.size; i++) {
        if (text.data[i] != '$') continue;
        bool braced = text.data[i + 1] == '{';
        dc_slice name = {text.data + i + 1 + braced};
        while (name.data + name.size < text.data + text.size && is_name_byte(name.data[name.size]))
            name.size++;
        dc_slice key = key_before(text, i);
        /* Inside a value, a bare $name may be plain text, and is harmless as that. */
        if (name.size == 0 || (!braced && key.size == 0) ||
            find_definition(given.items, given.count, name))
            continue;
        if (DC_BUF_COUNT(out, const char *) == MAX_PLACEHOLDERS)
            return dc_fail(err, DC_ERR_LIMIT, "the job has more than %d unset variables",
                           MAX_PLACEHOLDERS);
        DC_TRY(define(name, value_for(key, name), arena, out, err));
    }
    return DC_OK;
}
