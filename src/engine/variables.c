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

/* Whether the $name from `sign` to `end` can only be a variable, by what stands around it.
 * `quoted` says that it is between single quotes. */
typedef bool variable_test(const char *text, const char *sign, const char *end, bool quoted);

static bool follows(const char *text, const char *sign, const char *characters)
{
    return sign > text && strchr(characters, sign[-1]);
}

/* '$day', '$day 00:00:00', '%$day%' or '2031-$month', but not the '$doc/a' or '$x > 1' of an XML
 * or JSON path. */
static bool fills_sql_string(const char *text, const char *sign, const char *end)
{
    return follows(text, sign, "'%-") &&
           (strchr("'%-", *end) || (*end == ' ' && isdigit((uint8_t)end[1])));
}

/* SQLite takes the $start of "id > $start" for a parameter, which is NULL. */
static bool is_sql_operand(const char *text, const char *sign, const char *end)
{
    while (sign > text && sign[-1] == ' ') sign--;
    return follows(text, sign, "=<>") && *end != '$';
}

static bool is_in_sql(const char *text, const char *sign, const char *end, bool quoted)
{
    return fills_sql_string(text, sign, end) || (!quoted && is_sql_operand(text, sign, end));
}

/* dt=$day or ledger_$day, but not $RECYCLE.BIN or Hadoop's a_$folder$. */
static bool is_in_name(const char *text, const char *sign, const char *end, bool quoted)
{
    bool starts_part = sign == text || follows(text, sign, "=/_-");
    return starts_part && (strchr("/,-", *end) || (*end == '.' && follows(text, sign, "_-")));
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

static dc_status check_variables(const search *s, const char *key, const char *text,
                                 variable_test *is_variable)
{
    bool quoted = false;
    for (const char *sign = text; (sign = strpbrk(sign, "$'")); sign++) {
        quoted ^= *sign == '\'';
        if (*sign != '$') continue;
        dc_slice name = {sign + 1, name_length((dc_slice){sign + 1, SIZE_MAX}, 0)};
        if (!isalpha((uint8_t)*name.data) ||
            !is_variable(text, sign, name.data + name.size, quoted) ||
            comes_from_a_value(s->used, name))
            continue;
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

static dc_status check_text(const search *s, const char *key, const char *text)
{
    static const struct {
        const char *key;
        variable_test *is_variable;
    } places[] = {{"where", is_in_sql},     {"querySql", is_in_sql},  {"preSql", is_in_sql},
                  {"postSql", is_in_sql},   {"column", is_in_sql},    {"path", is_in_name},
                  {"fileName", is_in_name}, {"partition", is_in_name}};
    for (size_t i = 0; i < DC_COUNT(places); i++)
        if (strcmp(key, places[i].key) == 0)
            return check_variables(s, key, text, places[i].is_variable);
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
