#include "app/job_schema.h"

#include <ctype.h>
#include <stdlib.h>

#include "app/registry.h"
#include "engine/copy.h"
#include "engine/option_tables.h"

#define OR_VARIABLE_OR_EMPTY "|\\$|^$"

static dc_status set_json(json_object *object, const char *key, const char *text, dc_error *err)
{
    json_object *value;
    DC_TRY(dc_json_parse(dc_slice_of(text), &value, err));
    return dc_json_set_take(object, key, value, err);
}

static dc_status member(json_object *object, const char *key, json_object **out, dc_error *err)
{
    return dc_json_ensure(object, key, json_type_object, out, err);
}

static dc_status push_text(json_object *object, const char *key, const char *text, dc_error *err)
{
    json_object *list;
    DC_TRY(dc_json_ensure(object, key, json_type_array, &list, err));
    return dc_json_push_take(list, json_object_new_string(text), err);
}

/* The schema's regular expressions have no flag to ignore case. */
static dc_status write_pattern(const char *const *choices, dc_buf *out, dc_error *err)
{
    for (const char *const *choice = choices; *choice; choice++) {
        DC_TRY(dc_buf_append_text(out, choice == choices ? "^\\s*(" : "|", err));
        for (const char *at = *choice; *at; at++)
            DC_TRY(isalpha((uint8_t)*at)
                       ? dc_buf_printf(out, err, "[%c%c]", tolower(*at), toupper(*at))
                       : dc_buf_append(out, at, 1, err));
    }
    return dc_buf_append_text(out, ")\\s*$" OR_VARIABLE_OR_EMPTY, err);
}

static dc_status set_pattern(json_object *node, const char *const *choices, dc_error *err)
{
    dc_buf pattern = {0};
    dc_code st = write_pattern(choices, &pattern, err);
    if (st == DC_OK) st = dc_json_set_text(node, "pattern", dc_buf_text(&pattern), err);
    dc_buf_release(&pattern);
    return st;
}

static dc_status describe_integer(const dc_option *option, json_object *node, dc_error *err)
{
    DC_TRY(set_json(node, "type", "['integer', 'string', 'array', 'null']", err));
    DC_TRY(dc_json_set_text(node, "pattern", "^\\s*[-+]?[0-9]+\\s*$" OR_VARIABLE_OR_EMPTY, err));
    if (option->min == 0 && option->max == 0) return DC_OK;
    DC_TRY(dc_json_set_int(node, "minimum", option->min, err));
    return option->max == INT64_MAX ? DC_OK : dc_json_set_int(node, "maximum", option->max, err);
}

static dc_status describe_default(const dc_option *option, json_object *node, dc_error *err)
{
    if (!option->def) return DC_OK;
    if (option->type == DC_OPT_BOOL)
        return dc_json_set_bool(node, "default", strcmp(option->def, "true") == 0, err);
    if (option->type == DC_OPT_INT)
        return dc_json_set_int(node, "default", strtoll(option->def, NULL, 10), err);
    return dc_json_set_text(node, "default", option->def, err);
}

// NOLINTBEGIN(misc-no-recursion): as deep as the option tables.
static dc_status describe_table(const dc_option *table, json_object *node, dc_error *err);

static dc_status describe_option(const dc_option *option, json_object *node, dc_error *err)
{
    DC_TRY(dc_json_set_text(node, "description", option->help, err));
    if (option->flags & DC_OPT_REFUSED) return set_json(node, "enum", "['', [], false, null]", err);
    if (option->flags & DC_OPT_IGNORED) return DC_OK;
    DC_TRY(describe_default(option, node, err));

    json_object *items;
    switch (option->type) {
    case DC_OPT_BOOL:
        DC_TRY(set_json(node, "type", "['boolean', 'string', 'array', 'null']", err));
        return set_pattern(node, (const char *const[]){"true", "false", NULL}, err);
    case DC_OPT_INT: return describe_integer(option, node, err);
    case DC_OPT_CHOICE:
        for (const char *const *choice = option->choices; *choice; choice++)
            DC_TRY(push_text(node, "examples", *choice, err));
        DC_TRY(set_json(node, "type", "['string', 'boolean', 'array', 'null']", err));
        return set_pattern(node, option->choices, err);
    case DC_OPT_STRING:
    case DC_OPT_STRINGS:
        if (option->flags & DC_OPT_SECRET)
            return set_json(node, "properties",
                            "{'env': {'type': 'string'}, 'file': {'type': 'string'}}", err);
        return set_json(node, "type", "['string', 'number', 'boolean', 'array', 'null']", err);
    case DC_OPT_OBJECT:
        DC_TRY(set_json(node, "type", "['object', 'string', 'array', 'null']", err));
        return option->members ? describe_table(option->members, node, err) : DC_OK;
    case DC_OPT_LIST:
        if (!option->members) return DC_OK;
        DC_TRY(member(node, "items", &items, err));
        return describe_table(option->members, items, err);
    }
    return DC_OK;
}

/* Formats may each have an option of one name, and a value must suit one of them. */
static dc_status add_property(json_object *properties, const char *key, const dc_option *option,
                              dc_error *err)
{
    json_object *node = json_object_new_object();
    json_object *earlier = dc_json_member(properties, key);
    dc_code st = describe_option(option, node, err);
    if (st != DC_OK || (earlier && json_object_equal(earlier, node))) {
        json_object_put(node);
        return st;
    }
    if (!earlier) return dc_json_set_take(properties, key, node, err);
    json_object *choices = dc_json_member(earlier, "anyOf");
    if (choices) return dc_json_push_take(choices, node, err);

    json_object *either = json_object_new_object();
    st = dc_json_ensure(either, "anyOf", json_type_array, &choices, err);
    if (st == DC_OK) st = dc_json_push_take(choices, json_object_get(earlier), err);
    if (st == DC_OK) st = dc_json_push_take(choices, json_object_get(node), err);
    if (st == DC_OK) st = dc_json_set_take(properties, key, json_object_get(either), err);
    json_object_put(either);
    json_object_put(node);
    return st;
}

static dc_status describe_table(const dc_option *table, json_object *node, dc_error *err)
{
    json_object *properties;
    DC_TRY(member(node, "properties", &properties, err));
    for (const dc_option *option = table; option->name; option++) {
        DC_TRY(add_property(properties, option->name, option, err));
        if (option->alias)
            DC_TRY(add_property(properties, option->alias, option, err));
        else if (option->flags & DC_OPT_REQUIRED)
            DC_TRY(push_text(node, "required", option->name, err));
    }
    return DC_OK;
}
// NOLINTEND(misc-no-recursion)

static json_object *property(json_object *node, const char *key)
{
    return dc_json_member(dc_json_member(node, "properties"), key);
}

static dc_status define_plugin(const dc_plugin *plugin, json_object *root, dc_error *err)
{
    json_object *definitions, *definition;
    DC_TRY(member(root, "definitions", &definitions, err));
    DC_TRY(member(definitions, plugin->name, &definition, err));
    DC_TRY(dc_json_set_text(definition, "description", plugin->summary, err));
    dc_option_tables tables = dc_plugin_option_tables(plugin);
    for (const dc_option *const *table = tables.items; *table; table++)
        DC_TRY(describe_table(*table, definition, err));
    if (strstr(plugin->name, "writer")) DC_TRY(describe_table(dc_writer_options, definition, err));
    return describe_table(dc_cast_options, definition, err);
}

/* `end` is the schema of "reader" or of "writer", and its name picks its parameters. */
static dc_status offer_plugin(const dc_plugin *plugin, json_object *end, dc_error *err)
{
    json_object *rules;
    DC_TRY(push_text(property(end, "name"), "enum", plugin->name, err));
    DC_TRY(dc_json_ensure(end, "allOf", json_type_array, &rules, err));
    dc_buf text = {0};
    json_object *rule;
    dc_code st = dc_buf_printf(&text, err,
                               "{'if': {'properties': {'name': {'const': '%s'}}}, 'then': "
                               "{'properties': {'parameter': {'$ref': '#/definitions/%s'}}}}",
                               plugin->name, plugin->name);
    if (st == DC_OK) st = dc_json_parse(dc_buf_slice(&text), &rule, err);
    dc_buf_release(&text);
    return st == DC_OK ? dc_json_push_take(rules, rule, err) : st;
}

static dc_status describe_job(json_object *root, dc_error *err)
{
    DC_TRY(dc_json_set_text(root, "$schema", "http://json-schema.org/draft-07/schema#", err));
    DC_TRY(dc_json_set_text(root, "title", "A job for decant " DC_VERSION, err));
    DC_TRY(dc_json_set_text(root, "type", "object", err));
    DC_TRY(describe_table(dc_job_file_options, root, err));

    json_object *job = property(root, "job"), *content = property(job, "content");
    DC_TRY(describe_table(dc_job_setting_options, property(job, "setting"), err));
    DC_TRY(describe_table(dc_cast_options, property(job, "setting"), err));
    DC_TRY(dc_json_set_int(content, "minItems", 1, err));
    DC_TRY(dc_json_set_int(content, "maxItems", 1, err));
    const dc_plugin *plugin;
    for (size_t i = 0; (plugin = dc_registry_plugin_at(i)); i++) {
        const char *role = strstr(plugin->name, "reader") ? "reader" : "writer";
        DC_TRY(define_plugin(plugin, root, err));
        DC_TRY(offer_plugin(plugin, property(dc_json_member(content, "items"), role), err));
    }
    return DC_OK;
}

dc_status dc_job_schema_print(dc_buf *out, dc_error *err)
{
    json_object *root = json_object_new_object();
    dc_code st = describe_job(root, err);
    if (st == DC_OK) st = dc_json_print(root, true, out, err);
    json_object_put(root);
    return st == DC_OK ? dc_buf_append_text(out, "\n", err) : st;
}
