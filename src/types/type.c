#include "types/type.h"

#include <assert.h>

const dc_type dc_type_untyped = {DC_STRING, .untyped = true};

const dc_type *dc_type_simple(dc_kind kind)
{
    static const dc_type types[] = {
        {DC_BOOLEAN}, {DC_INT8},    {DC_INT16},   {DC_INT32},     {DC_INT64},   {DC_FLOAT},
        {DC_DOUBLE},  {DC_DECIMAL}, {DC_NUMERIC}, {DC_STRING},    {DC_CHAR},    {DC_VARCHAR},
        {DC_BINARY},  {DC_DATE},    {DC_TIME},    {DC_TIMESTAMP}, {DC_INSTANT},
    };
    assert(kind < DC_COUNT(types) && types[kind].kind == kind);
    return &types[kind];
}

dc_status dc_type_decimal(int64_t precision, int64_t scale, dc_arena *arena, const dc_type **out,
                          dc_error *err)
{
    if (precision < 1 || precision > DC_DECIMAL_MAX_DIGITS)
        return dc_fail(err, DC_ERR_CONFIG, "a decimal's precision must be 1 to %d, not %lld",
                       DC_DECIMAL_MAX_DIGITS, (long long)precision);
    if (scale < 0 || scale > precision)
        return dc_fail(err, DC_ERR_CONFIG,
                       "a decimal's scale must be 0 to its precision, %lld, not %lld",
                       (long long)precision, (long long)scale);
    dc_type *type = dc_arena_alloc(arena, 1, sizeof *type);
    if (!type) return dc_fail_memory(err);
    *type = (dc_type){.kind = DC_DECIMAL, .precision = (uint8_t)precision, .scale = (uint8_t)scale};
    *out = type;
    return DC_OK;
}

static bool same_name(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool dc_type_equal(const dc_type *a, const dc_type *b)
{
    if (a == b) return true;
    if (!a || !b || a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->whole != b->whole || a->length != b->length || a->children.count != b->children.count)
        return false;
    if (a->meaning != b->meaning || a->digits != b->digits || !same_name(a->label, b->label) ||
        !dc_type_equal(a->element, b->element))
        return false;
    for (size_t i = 0; i < a->children.count; i++) {
        const dc_field *left = &a->children.fields[i];
        const dc_field *right = &b->children.fields[i];
        if (a->kind == DC_STRUCT && !same_name(left->name, right->name)) return false;
        if (!dc_type_equal(left->type, right->type)) return false;
    }
    return true;
}

size_t dc_type_width(const dc_type *type)
{
    switch (type->kind) {
    case DC_BOOLEAN: return sizeof(uint8_t);
    case DC_FLOAT: return sizeof(float);
    case DC_DOUBLE: return sizeof(double);
    case DC_DECIMAL:
        return type->precision > DC_DECIMAL64_MAX_DIGITS ? sizeof(dc_int128) : sizeof(int64_t);
    case DC_NUMERIC:
    case DC_STRING:
    case DC_CHAR:
    case DC_VARCHAR:
    case DC_BINARY: return sizeof(dc_slice);
    case DC_TIMESTAMP:
    case DC_INSTANT: return sizeof(dc_timestamp);
    case DC_ARRAY:
    case DC_MAP: return sizeof(dc_span);
    case DC_STRUCT: return 0;
    default: return sizeof(int64_t);
    }
}

static dc_status copy_field(const dc_field *field, dc_arena *arena, dc_field *out, dc_error *err)
{
    *out = *field;
    if (field->name) {
        out->name = dc_arena_copy(arena, dc_slice_of(field->name));
        if (!out->name) return dc_fail_memory(err);
    }
    if (!field->type) return DC_OK;
    dc_type *type = dc_arena_alloc(arena, 1, sizeof *type);
    if (!type) return dc_fail_memory(err);
    *type = *field->type;
    out->type = type;
    dc_field element;
    DC_TRY(copy_field(&(dc_field){type->label, type->element}, arena, &element, err));
    type->label = element.name;
    type->element = element.type;
    return dc_schema_copy(&field->type->children, arena, &type->children, err);
}

dc_status dc_schema_copy(const dc_schema *schema, dc_arena *arena, dc_schema *out, dc_error *err)
{
    dc_field *fields = NULL;
    if (schema->count > 0) {
        fields = dc_arena_alloc(arena, schema->count, sizeof *fields);
        if (!fields) return dc_fail_memory(err);
    }
    for (size_t i = 0; i < schema->count; i++)
        DC_TRY(copy_field(&schema->fields[i], arena, &fields[i], err));
    *out = (dc_schema){fields, schema->count};
    return DC_OK;
}
