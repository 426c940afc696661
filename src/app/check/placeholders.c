/* The job is first parsed with a marker for each variable. A marker is a number, so it is valid
 * both inside quotes and outside them, and the parsed job then shows where each variable stands. */
#include "app/check/placeholders.h"

#include <ctype.h>
#include <stdlib.h>

#include "app/registry.h"
#include "engine/job.h"

#define MARKER "904170"

enum {
    MAX_PLACEHOLDERS = 1000,
    INDEX_DIGITS = 3, /* after MARKER */
};

typedef struct variable {
    const char *name;
    bool wanted; /* a bare $name may be plain text, as in v$session */
    /* Its value, around the variant's number. NULL for the number alone. */
    const char *before, *after;
} variable;

/* Where a marker was found. */
typedef struct spot {
    const char *key;
    const char *plugin; /* the name of the reader or writer, or NULL */
    bool in_writer;
    bool quoted;
    dc_slice before;   /* the rest of the value */
    const char *after; /* likewise */
} spot;

static variable *variable_at(const dc_placeholders *all, size_t index)
{
    return &DC_BUF_ITEMS(&all->variables, variable)[index];
}

static size_t count_of(const dc_placeholders *all)
{
    return DC_BUF_COUNT(&all->variables, variable);
}

static bool is_name_byte(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_';
}

static bool is_given(dc_strings given, dc_slice name)
{
    for (size_t i = 0; i < given.count; i++)
        if (strncmp(given.items[i], name.data, name.size) == 0 && given.items[i][name.size] == '=')
            return true;
    return false;
}

static dc_status add_variable(dc_placeholders *all, dc_slice name, bool braced, dc_error *err)
{
    for (size_t i = 0; i < count_of(all); i++) {
        if (!dc_slice_equal(dc_slice_of(variable_at(all, i)->name), name)) continue;
        variable_at(all, i)->wanted |= braced;
        return DC_OK;
    }
    if (count_of(all) == MAX_PLACEHOLDERS)
        return dc_fail(err, DC_ERR_LIMIT, "the job has more than %d unset variables",
                       MAX_PLACEHOLDERS);
    variable added = {dc_arena_copy(&all->arena, name), braced};
    if (!added.name) return dc_fail_memory(err);
    return dc_buf_append(&all->variables, &added, sizeof added, err);
}

static dc_status scan(dc_slice text, bool yaml, dc_strings given, dc_placeholders *all,
                      bool *unquoted, dc_error *err)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data, *quoted_to = at; at + 1 < end; at++) {
        if (!yaml && at >= quoted_to) {
            quoted_to = at + dc_json_quoted_length((dc_slice){at, (size_t)(end - at)});
            if (*at == '/' && quoted_to > at) at = quoted_to - 1; /* a comment */
            if (at < quoted_to) continue;
        }
        if (*at != '$') continue;
        bool braced = at[1] == '{', bare_in_json = !yaml && at >= quoted_to;
        dc_slice name = {at + 1 + braced};
        while (name.data + name.size < end && is_name_byte(name.data[name.size])) name.size++;
        if (name.size == 0 || is_given(given, name)) continue;
        *unquoted |= bare_in_json;
        DC_TRY(add_variable(all, name, braced || bare_in_json, err));
    }
    return DC_OK;
}

static bool speaks_of_secret(dc_slice text)
{
    static const char *const words[] = {"pass", "pwd", "secret", "token", "accessKey"};
    for (size_t w = 0; w < DC_COUNT(words); w++)
        for (size_t i = 0, size = strlen(words[w]); i + size <= text.size; i++)
            if (strncasecmp(text.data + i, words[w], size) == 0) return true;
    return false;
}

static bool is_address(const char *key)
{
    return !strcmp(key, "jdbcUrl") || !strcmp(key, "defaultFS") || !strcmp(key, "metastoreUri");
}

/* The names of the variables are printed, so no part of a password may pass for one. */
static bool is_surely_variable(const spot *at)
{
    if (speaks_of_secret(dc_slice_of(at->key))) return false;
    if (is_address(at->key)) return !speaks_of_secret(at->before) && !strchr(at->after, '@');
    return at->before.size == 0;
}

static bool lists_objects(const char *plugin_name)
{
    const dc_plugin *plugin;
    dc_error unknown;
    if (dc_registry_find_plugin(plugin_name, &plugin, &unknown) != DC_OK) return false;
    for (const dc_option *const *table = plugin->options; *table; table++)
        for (const dc_option *option = *table; option->name; option++)
            if (strcmp(option->name, "column") == 0) return option->members != NULL;
    return false;
}

/* Sets the text before the variant's number, unless any value will do. */
static void choose_value(const spot *at, variable *v)
{
    static const char *const starts[][2] = {
        {"jdbcUrl", "jdbc:mysql://made-up/db"},
        {"defaultFS", "hdfs://made-up-"},
        {"metastoreUri", "thrift://made-up-"},
        {"path", "/made-up-"},
    };
    v->after = "";
    /* The log masks a secret, so this one must be like no other text. */
    if (speaks_of_secret(dc_slice_of(at->key)) || speaks_of_secret(dc_slice_of(v->name)))
        v->before = "made-up-secret-";
    if (at->before.size > 0) return;
    for (size_t i = 0; i < DC_COUNT(starts); i++)
        if (strcmp(at->key, starts[i][0]) == 0) v->before = starts[i][1];
    if (!at->plugin || strcmp(at->key, "column") != 0 || *at->after) return;

    v->before = DC_PLACEHOLDER_COLUMN;
    if (at->quoted || !lists_objects(at->plugin)) return;
    v->before = at->in_writer ? "{\"type\": \"string\", \"name\": \"" DC_PLACEHOLDER_COLUMN
                              : "{\"type\": \"string\", \"value\": \"" DC_PLACEHOLDER_COLUMN;
    v->after = "\"}";
}

static dc_status place(dc_placeholders *all, const spot *at, variable *v, dc_error *err)
{
    v->wanted |= is_surely_variable(at);
    if (!v->wanted || v->before) return DC_OK;
    choose_value(at, v);
    if (v->before && !at->quoted && !*v->after) {
        v->before = dc_arena_printf(&all->arena, "\"%s", v->before);
        v->after = "\"";
        if (!v->before) return dc_fail_memory(err);
    }
    if (v->before) return DC_OK;
    /* As failures name it. */
    const char *key = strcmp(at->key, "jdbcUrl") == 0
                          ? "the JDBC URL"
                          : dc_arena_printf(&all->arena, "\"%s\"", at->key);
    if (!key) return dc_fail_memory(err);
    return dc_buf_append(&all->keys, (const void *)&key, sizeof key, err);
}

static dc_status place_markers(dc_placeholders *all, json_object *scalar, spot at, dc_error *err)
{
    const char *text = json_object_get_string(scalar);
    at.quoted = json_object_is_type(scalar, json_type_string);
    for (const char *found = text; found && (found = strstr(found, MARKER)); found++) {
        char digits[INDEX_DIGITS + 1] = {0};
        if (strspn(found + strlen(MARKER), "0123456789") < INDEX_DIGITS) continue;
        memcpy(digits, found + strlen(MARKER), INDEX_DIGITS);
        size_t index = strtoul(digits, NULL, 10);
        at.before = (dc_slice){text, (size_t)(found - text)};
        at.after = found + strlen(MARKER) + INDEX_DIGITS;
        if (index < count_of(all)) DC_TRY(place(all, &at, variable_at(all, index), err));
    }
    return DC_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DC_JSON_MAX_DEPTH.
static dc_status walk(dc_placeholders *all, json_object *value, spot at, dc_error *err)
{
    if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < dc_json_count(value); i++)
            DC_TRY(walk(all, dc_json_item(value, i), at, err));
        return DC_OK;
    }
    if (!json_object_is_type(value, json_type_object)) return place_markers(all, value, at, err);
    if (strcmp(at.key, "reader") == 0 || strcmp(at.key, "writer") == 0) {
        at.plugin = dc_json_text(value, "name");
        at.in_writer = strcmp(at.key, "writer") == 0;
    }
    json_object_iter member;
    json_object_object_foreachC (value, member) {
        at.key = member.key;
        DC_TRY(walk(all, member.val, at, err));
    }
    return DC_OK;
}

static dc_status start_list(dc_placeholders *all, dc_strings *out, size_t more, dc_error *err)
{
    *out = (dc_strings){
        (const char **)dc_arena_alloc(&all->arena, count_of(all) + more, sizeof *out->items)};
    return out->items ? DC_OK : dc_fail_memory(err);
}

static void end_list(dc_strings *out, dc_strings given)
{
    for (size_t i = 0; i < given.count; i++) out->items[out->count++] = given.items[i];
}

dc_status dc_placeholders_find(dc_slice text, bool yaml, dc_strings given, dc_placeholders *out,
                               dc_error *err)
{
    bool unquoted = false;
    dc_strings markers;
    DC_TRY(scan(text, yaml, given, out, &unquoted, err));
    if (count_of(out) == 0) return DC_OK;
    DC_TRY(start_list(out, &markers, given.count, err));
    for (size_t i = 0; i < count_of(out); i++) {
        markers.items[markers.count] = dc_arena_printf(&out->arena, "%s=" MARKER "%0*zu",
                                                       variable_at(out, i)->name, INDEX_DIGITS, i);
        if (!markers.items[markers.count++]) return dc_fail_memory(err);
    }
    end_list(&markers, given);

    dc_job marked;
    dc_code st = dc_job_parse(text, yaml, markers, &marked, err);
    out->breaks_up = st != DC_OK && unquoted;
    if (st == DC_OK)
        st = walk(out, marked.root, (spot){.key = ""}, err);
    else if (st != DC_ERR_MEMORY)
        st = DC_OK; /* loading the job will say what is wrong */
    dc_job_release(&marked);
    return st;
}

void dc_placeholders_release(dc_placeholders *placeholders)
{
    dc_buf_release(&placeholders->variables);
    dc_buf_release(&placeholders->keys);
    dc_arena_release(&placeholders->arena);
}

dc_status dc_placeholders_define(dc_placeholders *placeholders, int variant, dc_strings given,
                                 dc_strings *out, dc_error *err)
{
    DC_TRY(start_list(placeholders, out, given.count, err));
    for (size_t i = 0; i < count_of(placeholders); i++) {
        const variable *v = variable_at(placeholders, i);
        if (!v->wanted) continue;
        out->items[out->count] =
            dc_arena_printf(&placeholders->arena, "%s=%s%d%s", v->name, v->before ? v->before : "",
                            variant, v->before ? v->after : "");
        if (!out->items[out->count++]) return dc_fail_memory(err);
    }
    end_list(out, given);
    return DC_OK;
}

dc_status dc_placeholders_list(const dc_placeholders *placeholders, dc_buf *out, dc_error *err)
{
    const char *separator = "";
    for (size_t i = 0; i < count_of(placeholders); i++) {
        if (!variable_at(placeholders, i)->wanted) continue;
        DC_TRY(dc_buf_printf(out, err, "%s%s", separator, variable_at(placeholders, i)->name));
        separator = ", ";
    }
    return DC_OK;
}

bool dc_placeholders_blamed(const dc_placeholders *placeholders, const dc_error *failure)
{
    for (size_t i = 0; i < DC_BUF_COUNT(&placeholders->keys, const char *); i++)
        if (strstr(failure->message, DC_BUF_ITEMS(&placeholders->keys, const char *)[i]))
            return true;
    return placeholders->breaks_up;
}
