#include "transform/transform.h"

#include <stdlib.h>
#include <strings.h>

#include "transform/internal.h"
#include "types/decimal.h"

static const dc_transformer_kind *const kinds[] = {
    &dc_substr_transformer, &dc_pad_transformer,    &dc_replace_transformer, &dc_mask_transformer,
    &dc_digest_transformer, &dc_filter_transformer, &dc_decimal_transformer,
};

typedef struct entry_conf {
    const char *name;
    json_object *parameter;
    int64_t column;
    const char *column_name;
    const char *secret_key;
    dc_strings paras;
} entry_conf;

static const dc_option parameter_options[] = {
    {.name = "columnIndex",
     .type = DC_OPT_INT,
     .min = 0,
     .max = INT32_MAX,
     .offset = offsetof(entry_conf, column),
     .help = "The reader's column to work on, counted from 0."},
    {.name = "columnName",
     .type = DC_OPT_STRING,
     .offset = offsetof(entry_conf, column_name),
     .help = "That column by its name, in place of columnIndex."},
    {.name = "secretKey",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_SECRET,
     .offset = offsetof(entry_conf, secret_key),
     .help = "The key for dx_digest's hmac-sha256."},
    {.name = "paras",
     .type = DC_OPT_STRINGS,
     .offset = offsetof(entry_conf, paras),
     .help = "The transformer's arguments, in order."},
    {0},
};

const dc_option dc_transformer_options[] = {
    {.name = "name",
     .type = DC_OPT_STRING,
     .flags = DC_OPT_REQUIRED,
     .offset = offsetof(entry_conf, name),
     .help = "One of dx_substr, dx_pad, dx_replace, dx_mask, dx_digest, dx_filter and dx_decimal."},
    {.name = "parameter",
     .type = DC_OPT_OBJECT,
     .flags = DC_OPT_REQUIRED,
     .members = parameter_options,
     .offset = offsetof(entry_conf, parameter),
     .help = "Its column and its arguments."},
    {0},
};

dc_status dc_para_int(const char *name, const char *text, int64_t most, int64_t *out, dc_error *err)
{
    dc_int128 value = -1;
    if (dc_decimal_parse(dc_slice_of(text), DC_DECIMAL64_MAX_DIGITS, 0, DC_ROUND_DOWN, &value) !=
            DC_FIT_EXACT ||
        value < 0 || value > most)
        return dc_fail(err, DC_ERR_CONFIG,
                       "the %s must be a whole number from 0 to %lld, not \"%.80s\"", name,
                       (long long)most, text);
    *out = (int64_t)value;
    return DC_OK;
}

dc_status dc_para_choice(const char *name, const char *text, const char *const *choices, int *out,
                         dc_error *err)
{
    for (*out = 0; choices[*out]; ++*out)
        if (strcasecmp(choices[*out], text) == 0) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "unknown %s \"%.80s\"", name, text);
}

static dc_status find_kind(const char *name, const dc_transformer_kind **out, dc_error *err)
{
    dc_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < DC_COUNT(kinds); i++) {
        *out = kinds[i];
        if (strcmp(kinds[i]->name, name) == 0) return DC_OK;
        dc_nearest_offer(&nearest, kinds[i]->name);
    }
    if (strcmp(name, "dx_groovy") == 0) {
        dc_error_set(err, DC_ERR_UNSUPPORTED,
                     "transformer \"dx_groovy\" is not supported, since it needs a JVM");
        return dc_error_hint(err,
                             "Do its work in the reader's querySql, or with other transformers.");
    }
    dc_error_set(err, DC_ERR_CONFIG, "unknown transformer \"%.80s\"", name);
    return nearest.best ? dc_error_hint(err, "Did you mean \"%s\"?", nearest.best) : DC_ERR_CONFIG;
}

static dc_status read_parameter(dc_transformer *transformer, entry_conf *conf, dc_arena *arena,
                                dc_error *err)
{
    const dc_transformer_kind *kind = transformer->kind;
    DC_TRY(dc_options_read(parameter_options, conf->parameter, arena, conf, err));
    if ((conf->column >= 0) == (conf->column_name != NULL))
        return dc_fail(err, DC_ERR_CONFIG,
                       "one of \"columnIndex\" and \"columnName\" is required%s",
                       conf->column_name ? ", and not both" : "");
    if (conf->secret_key && !kind->takes_key)
        return dc_fail(err, DC_ERR_CONFIG, "it takes no \"secretKey\"");
    transformer->column = conf->column_name ? DC_COLUMN_NOT_LOCATED : (size_t)conf->column;
    transformer->column_name = conf->column_name;
    transformer->secret_key = conf->secret_key;
    if (conf->paras.count < kind->min_paras || conf->paras.count > kind->max_paras)
        return dc_fail(err, DC_ERR_CONFIG, "wrong number of paras: %zu", conf->paras.count);
    return kind->read(transformer, &conf->paras, arena, err);
}

dc_status dc_transformer_read(json_object *entry, const dc_cast_rules *rules, dc_arena *arena,
                              const dc_transformer **out, dc_error *err)
{
    entry_conf conf = {.column = -1};
    DC_TRY(dc_options_read(dc_transformer_options, entry, arena, &conf, err));
    dc_transformer *transformer = dc_arena_alloc(arena, 1, sizeof *transformer);
    if (!transformer) return dc_fail_memory(err);
    transformer->rules = *rules;
    DC_TRY(find_kind(conf.name, &transformer->kind, err));
    if (read_parameter(transformer, &conf, arena, err) != DC_OK) {
        if (err->code == DC_ERR_CONFIG)
            dc_error_set_hint(err, "Its paras are: %s.", transformer->kind->usage);
        return dc_error_context(err, "transformer \"%s\"", conf.name);
    }
    *out = transformer;
    return DC_OK;
}

/* Counts the columns that have the name, and gives the position of the last. */
static size_t count_named(dc_strings names, const char *name,
                          int (*compare)(const char *, const char *), size_t *position)
{
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (!names.items[i] || compare(names.items[i], name) != 0) continue;
        *position = i;
        count++;
    }
    return count;
}

static dc_status find_column(const char *name, const dc_strings lists[2], size_t *out,
                             dc_error *err)
{
    dc_nearest nearest = {.wanted = name};
    for (const dc_strings *names = lists; names < lists + 2; names++) {
        size_t count = count_named(*names, name, strcmp, out);
        if (count == 0) count = count_named(*names, name, strcasecmp, out);
        if (count == 1) return DC_OK;
        if (count > 1) {
            dc_error_set(err, DC_ERR_CONFIG, "%zu columns are named \"%.80s\"", count, name);
            return dc_error_hint(err, "Choose one with columnIndex.");
        }
        for (size_t i = 0; i < names->count; i++)
            if (names->items[i]) dc_nearest_offer(&nearest, names->items[i]);
    }
    dc_error_set(err, DC_ERR_CONFIG, "no column is named \"%.80s\"", name);
    if (nearest.best) return dc_error_hint(err, "Did you mean \"%s\"?", nearest.best);
    return dc_error_hint(err, "Name it in the reader's or the writer's list, or use columnIndex.");
}

dc_status dc_transformer_locate(const dc_transformer *transformer, dc_strings names,
                                const dc_schema *target, dc_arena *arena,
                                const dc_transformer **out, dc_error *err)
{
    *out = transformer;
    if (!transformer->column_name) return DC_OK;
    dc_transformer *located = dc_arena_alloc(arena, 1, sizeof *located);
    dc_strings written = {dc_arena_alloc(arena, target->count, sizeof(char *)), target->count};
    if (!located || !written.items) return dc_fail_memory(err);
    for (size_t i = 0; i < target->count; i++) written.items[i] = target->fields[i].name;
    *located = *transformer;
    DC_TRY(find_column(transformer->column_name, (dc_strings[]){names, written}, &located->column,
                       err));
    *out = located;
    return DC_OK;
}

bool dc_transformer_conceals(const dc_transformer *transformer)
{
    return transformer->kind->conceals;
}

size_t dc_transformer_column(const dc_transformer *transformer)
{
    return transformer->column;
}

static dc_status bind_edit(dc_transform *transform, const dc_type *in, dc_error *err)
{
    transform->type = dc_type_simple(DC_STRING);
    DC_TRY(dc_column_init(&transform->out, transform->type, err));
    return dc_cast_new(in, transform->type, &transform->transformer->rules, &transform->cast, err);
}

static dc_status run_edit(dc_transform *transform, const dc_column *in, const dc_column **out,
                          dc_error *err)
{
    const dc_transformer *transformer = transform->transformer;
    const dc_column *texts;
    DC_TRY(dc_cast_run(transform->cast, in, transformer->column, transform->notes, &texts, err));
    DC_TRY(dc_column_start(&transform->out, texts->rows, err));
    for (size_t row = 0; row < texts->rows; row++) {
        bool is_null = dc_column_is_null(texts, row);
        if (is_null && !transformer->kind->edits_null) {
            dc_column_set_null(&transform->out, row);
            continue;
        }
        dc_slice text = is_null ? dc_slice_of("") : DC_VALUES(texts, dc_slice)[row];
        transform->text.size = 0;
        DC_TRY(transformer->kind->edit(transform, row, text, &transform->text, err));
        DC_TRY(dc_column_set_bytes(&transform->out, row, dc_buf_slice(&transform->text), err));
    }
    *out = &transform->out;
    return DC_OK;
}

dc_status dc_transform_new(const dc_transformer *transformer, const dc_type *in, dc_transform **out,
                           dc_error *err)
{
    *out = NULL;
    dc_transform *transform = calloc(1, sizeof *transform);
    if (!transform) return dc_fail_memory(err);
    transform->transformer = transformer;
    const dc_transformer_kind *kind = transformer->kind;
    if ((kind->edit ? bind_edit : kind->bind)(transform, in, err) != DC_OK) {
        dc_transform_free(transform);
        return dc_error_context(err, "transformer \"%s\"", kind->name);
    }
    *out = transform;
    return DC_OK;
}

const dc_type *dc_transform_type(const dc_transform *transform)
{
    return transform->type;
}

dc_status dc_transform_run(dc_transform *transform, const dc_column *in, dc_notes *notes,
                           const dc_column **out, dc_error *err)
{
    const dc_transformer_kind *kind = transform->transformer->kind;
    transform->notes = notes;
    return (kind->edit ? run_edit : kind->run)(transform, in, out, err);
}

void dc_transform_free(dc_transform *transform)
{
    if (!transform) return;
    const dc_transformer_kind *kind = transform->transformer->kind;
    if (kind->release) kind->release(transform);
    dc_cast_free(transform->cast);
    dc_column_release(&transform->out);
    dc_buf_release(&transform->text);
    free(transform);
}
