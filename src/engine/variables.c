#include "engine/variables.h"

#include <ctype.h>
#include <json-c/json_visit.h>

typedef struct expansion {
    dc_slice text;
    dc_strings definitions;
    dc_buf *out;
    json_object *used;
    dc_buf name;
} expansion;

static size_t name_length(dc_slice text, size_t start)
{
    size_t end = start;
    while (end < text.size && (isalnum((uint8_t)text.data[end]) || text.data[end] == '_')) end++;
    return end - start;
}

/* NULL if no definition has that name. */
static const char *value_of(dc_strings definitions, dc_slice name)
{
    for (size_t i = definitions.count; i-- > 0;) {
        const char *definition = definitions.items[i];
        if (strncmp(definition, name.data, name.size) != 0 || definition[name.size] != '=')
            continue;
        return definition + name.size + 1;
    }
    return NULL;
}

static dc_status add_line(const expansion *x, size_t offset, dc_error *err)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) line += x->text.data[i] == '\n';
    return dc_error_context(err, "line %zu", line);
}

/* Copies or replaces what starts with the $ at `*offset`, and moves past it. */
static dc_status expand_one(expansion *x, size_t *offset, dc_error *err)
{
    const dc_slice text = x->text;
    bool braced = *offset + 1 < text.size && text.data[*offset + 1] == '{';
    size_t start = *offset + 1 + braced;
    size_t end = start + name_length(text, start);
    char after = end < text.size ? text.data[end] : '\0';

    x->name.size = 0;
    DC_TRY(dc_buf_append(&x->name, text.data + start, end - start, err));
    const char *name = dc_buf_text(&x->name);
    if (braced && after == ':' && strcmp(name, "enc") == 0) {
        dc_error_set(err, DC_ERR_UNSUPPORTED, "Addax's ${enc:...} passwords are not supported");
        return add_line(x, *offset, err);
    }

    bool is_variable = end > start && (!braced || after == '}');
    const char *value = is_variable ? value_of(x->definitions, dc_buf_slice(&x->name)) : NULL;
    bool is_blank = value && value[strspn(value, " \t")] == '\0';
    if (value && !is_blank) {
        *offset = end + braced;
        DC_TRY(dc_json_set_text(x->used, name, value, err));
        return dc_buf_append_text(x->out, value, err);
    }
    if (is_blank || (is_variable && braced)) {
        dc_error_set(err, DC_ERR_CONFIG, "variable %.*s is %s", (int)(end + braced - *offset),
                     text.data + *offset, is_blank ? "not set: its value is blank" : "not set");
        dc_error_set_hint(err, "Give it a value that is not blank, with -D %s=VALUE.", name);
        return add_line(x, *offset, err);
    }
    ++*offset;
    return dc_buf_append_text(x->out, "$", err);
}

/* Only a line that is all comment is sure to be one. */
static dc_status expand_yaml(expansion *x, dc_error *err)
{
    bool blank = true, comment = false;
    for (size_t offset = 0; offset < x->text.size;) {
        char next = x->text.data[offset];
        comment = next != '\n' && (comment || (blank && next == '#'));
        blank = next == '\n' || (blank && strchr(" \xEF\xBB\xBF", next)); /* or a BOM */
        if (next == '$' && !comment) {
            DC_TRY(expand_one(x, &offset, err));
        } else {
            DC_TRY(dc_buf_append(x->out, &next, 1, err));
            offset++;
        }
    }
    return DC_OK;
}

static dc_status expand_json(expansion *x, dc_error *err)
{
    size_t string_end = 0;
    for (size_t offset = 0; offset < x->text.size;) {
        const char *at = x->text.data + offset;
        size_t copied = 1;
        if (offset >= string_end) {
            /* A variable in a comment needs no value. */
            size_t quoted = dc_json_quoted_length((dc_slice){at, x->text.size - offset});
            if (*at == '/')
                copied = DC_MAX(quoted, 1);
            else
                string_end = offset + quoted;
        }
        if (*at == '$') {
            DC_TRY(expand_one(x, &offset, err));
        } else {
            DC_TRY(dc_buf_append(x->out, at, copied, err));
            offset += copied;
        }
    }
    return DC_OK;
}

dc_status dc_variables_expand(dc_slice text, bool yaml, dc_strings definitions, dc_buf *out,
                              json_object *used, dc_error *err)
{
    expansion x = {.text = text, .definitions = definitions, .out = out, .used = used};
    dc_code st = yaml ? expand_yaml(&x, err) : expand_json(&x, err);
    dc_buf_release(&x.name);
    return st;
}

typedef struct search {
    json_object *used;
    dc_error *err;
} search;

/* The name in the first `open`name`close` of the text, or none. The text's end closes one too. */
static dc_slice find_enclosed(const char *text, const char *open, char close)
{
    for (const char *at = text; (at = strstr(at, open));) {
        at += strlen(open);
        size_t length = name_length((dc_slice){at, SIZE_MAX}, 0);
        if (isalpha((uint8_t)*at) && (at[length] == close || at[length] == '\0'))
            return (dc_slice){at, length};
    }
    return (dc_slice){0};
}

/* A value that was given may hold anything, which is also how to write such text on purpose. */
static bool comes_from_a_value(json_object *used, dc_slice name)
{
    json_object_iter variable;
    json_object_object_foreachC (used, variable) {
        const char *value = json_object_get_string(variable.val);
        if (memmem(value, strlen(value), name.data - 1, name.size + 1)) return true;
    }
    return false;
}

static dc_status check_text(const search *s, const char *key, const char *text)
{
    static const struct {
        const char *key, *open;
        char close;
    } places[] = {{"where", "'$", '\''},   {"querySql", "'$", '\''}, {"preSql", "'$", '\''},
                  {"postSql", "'$", '\''}, {"path", "=$", '/'},      {"partition", "=$", ','}};
    for (size_t i = 0; i < DC_COUNT(places); i++) {
        if (strcmp(key, places[i].key) != 0) continue;
        dc_slice name = find_enclosed(text, places[i].open, places[i].close);
        if (name.size == 0 || comes_from_a_value(s->used, name)) continue;
        int size = (int)name.size;
        dc_error_set(s->err, DC_ERR_CONFIG, "variable $%.*s in \"%s\" is not set", size, name.data,
                     key);
        return dc_error_hint(s->err,
                             "Set it with -D %.*s=VALUE. If the dollar sign is meant as text, "
                             "give -D '%.*s=$%.*s'.",
                             size, name.data, size, name.data, size, name.data);
    }
    return DC_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): json-c sets the signature.
static int check_member(json_object *value, int flags, json_object *parent, const char *key,
                        size_t *index, void *user)
// NOLINTEND(readability-non-const-parameter)
{
    for (size_t i = 0; key && i < dc_json_count(value); i++) {
        json_object *item = dc_json_item(value, i);
        if (json_object_is_type(item, json_type_string) &&
            check_text(user, key, json_object_get_string(item)) != DC_OK)
            return JSON_C_VISIT_RETURN_ERROR;
    }
    return JSON_C_VISIT_RETURN_CONTINUE;
}

dc_status dc_variables_check_unset(json_object *root, json_object *used, dc_error *err)
{
    return json_c_visit(root, 0, check_member, &(search){used, err}) == 0 ? DC_OK : DC_ERR_CONFIG;
}
