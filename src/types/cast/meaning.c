/* Chooses the cast where a type has a meaning. By their kinds alone, the bits 10 would become ten,
 * the number 5 an interval of five seconds, and the point (1,2) a range. So a value is converted by
 * what it means, or the cast is refused. Plain text means nothing yet, and goes into every type. */
#include "types/cast/meaning.h"

#include "types/cast/converters.h"
#include "types/cast/list.h"
#include "types/datetime.h"
#include "types/hours.h"

typedef bool text_test(dc_slice text);

static const dc_type whole = {.kind = DC_NUMERIC, .whole = true};

static bool means(const dc_type *type, dc_meaning meaning)
{
    return type->meaning == meaning;
}

static bool is_plain_text(const dc_type *type)
{
    return dc_kind_is_text(type->kind) && means(type, DC_MEANS_KIND);
}

/* Whether its values are only the characters or bytes that they are given. */
static bool takes_any_text(const dc_type *type)
{
    return is_plain_text(type) || type->kind == DC_BINARY;
}

static bool is_list(const dc_type *type)
{
    return type->kind == DC_ARRAY || means(type, DC_MEANS_ARRAY) || means(type, DC_MEANS_SET);
}

/* Text of a type that has a name and no known meaning, such as an extension's. */
static bool is_unknown(const dc_type *type)
{
    return is_plain_text(type) && type->label;
}

/* Text that only its own type is sure to read right. */
static bool is_notation(const dc_type *type)
{
    return dc_kind_is_text(type->kind) && !is_plain_text(type) && !is_list(type) &&
           !means(type, DC_MEANS_JSON);
}

/* ---- Casts made of steps ---- */

static dc_status direct(dc_cast *cast, dc_convert *convert)
{
    cast->run = dc_cast_values;
    cast->convert = convert;
    return DC_OK;
}

/* One step. With no `convert`, it is the cast that the two types have. */
static dc_status set_part(dc_cast *cast, size_t index, const dc_type *from, dc_convert *convert,
                          const dc_type *to, dc_error *err)
{
    if (!from || !to) return dc_fail_memory(err);
    if (!convert) return dc_cast_new(from, to, &cast->rules, &cast->parts[index], err);
    DC_TRY(dc_cast_alloc(from, to, &cast->rules, &cast->parts[index], err));
    return direct(cast->parts[index], convert);
}

static dc_status run_in_turn(dc_cast *cast, const dc_column **out, dc_error *err)
{
    *out = cast->in;
    for (size_t i = 0; i < cast->part_count; i++)
        DC_TRY(dc_cast_run(cast->parts[i], *out, cast->column, cast->notes, out, err));
    return DC_OK;
}

static dc_status through(dc_cast *cast, dc_convert *first, const dc_type *middle,
                         dc_convert *second, dc_error *err)
{
    cast->run = run_in_turn;
    DC_TRY(dc_cast_alloc_parts(cast, 2, err));
    DC_TRY(set_part(cast, 0, cast->from, first, middle, err));
    return set_part(cast, 1, middle, second, cast->to, err);
}

/* Text that passes the test goes through the cast's one part, and other text stays as it is. */
static dc_status run_on_some(dc_cast *cast, text_test *test, const dc_column **out, dc_error *err)
{
    const dc_column *in = cast->in, *done;
    DC_TRY(dc_column_start_like(&cast->stage, in, err));
    for (size_t row = 0; row < in->rows; row++) {
        if (dc_column_is_null(in, row) || !test(dc_cast_text_at(cast, row)))
            dc_column_set_null(&cast->stage, row);
        else
            DC_VALUES(&cast->stage, dc_slice)[row] = dc_cast_text_at(cast, row);
    }
    DC_TRY(dc_cast_run(cast->parts[0], &cast->stage, cast->column, cast->notes, &done, err));
    DC_TRY(dc_cast_values(cast, out, err));
    for (size_t row = 0; row < in->rows; row++) {
        if (dc_column_is_null(&cast->stage, row)) continue;
        DC_VALUES(&cast->out, dc_slice)[row] = DC_VALUES(done, dc_slice)[row];
        if (dc_column_is_null(done, row)) dc_column_set_null(&cast->out, row);
    }
    return DC_OK;
}

static dc_status copy_text(dc_cast *cast, size_t row, dc_error *err)
{
    if (!dc_cast_drops_empty(cast, row))
        DC_VALUES(&cast->out, dc_slice)[row] = dc_cast_text_at(cast, row);
    return DC_OK;
}

/* Leaves the one part to be planned. */
static dc_status on_some(dc_cast *cast, dc_cast_method *run, dc_error *err)
{
    cast->run = run;
    cast->convert = copy_text;
    DC_TRY(dc_column_init(&cast->stage, cast->from, err));
    DC_TRY(dc_cast_alloc_parts(cast, 1, err));
    return dc_cast_alloc(cast->from, cast->to, &cast->rules, &cast->parts[0], err);
}

/* ---- Lists ---- */

/* NULL if `element` is, or when memory runs out. */
static const dc_type *array_of(dc_cast *cast, const dc_type *element)
{
    dc_type *type = dc_arena_alloc(&cast->arena, 1, sizeof *type);
    dc_field *field = dc_arena_alloc(&cast->arena, 1, sizeof *field);
    if (!type || !field || !element) return NULL;
    field->type = element;
    *type = (dc_type){.kind = DC_ARRAY, .children = {field, 1}};
    return type;
}

/* The target's elements, in as many dimensions as the source has. */
static const dc_type *dimensions_of(dc_cast *cast)
{
    const dc_type *type = array_of(cast, cast->to->element);
    if (cast->from->kind != DC_ARRAY || means(cast->to->element, DC_MEANS_JSON)) return type;
    for (const dc_type *inner = cast->from->children.fields[0].type; inner->kind == DC_ARRAY;
         inner = inner->children.fields[0].type)
        type = array_of(cast, type);
    return type;
}

/* Dimensions and bounds stay as they are. */
static dc_status run_on_elements(dc_cast *cast, const dc_column **out, dc_error *err)
{
    const dc_column *arrays;
    DC_TRY(dc_cast_run(cast->parts[0], cast->in, cast->column, cast->notes, &arrays, err));
    DC_TRY(dc_column_start_like(&cast->out, arrays, err));
    for (size_t row = 0; row < arrays->rows; row++) {
        if (dc_column_is_null(arrays, row)) continue;
        cast->text.size = 0;
        DC_TRY(dc_list_refill(cast, dc_cast_text_at(cast, row), arrays, row, err));
        DC_TRY(dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err));
    }
    *out = &cast->out;
    return DC_OK;
}

static dc_status plan_between_arrays(dc_cast *cast, dc_error *err)
{
    const dc_type *elements = array_of(cast, cast->to->element);
    if (!elements) return dc_fail_memory(err);
    cast->run = run_on_elements;
    DC_TRY(dc_cast_alloc_parts(cast, 1, err));
    DC_TRY(dc_cast_alloc(cast->from, elements, &cast->rules, &cast->parts[0], err));
    return dc_cast_plan_all_elements(cast->parts[0], err);
}

static bool is_json_array(dc_slice text)
{
    return text.size > 0 && text.data[0] == '[' && !dc_list_has_bounds(text);
}

static dc_status run_on_json_arrays(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_on_some(cast, is_json_array, out, err);
}

static dc_status plan_to_array(dc_cast *cast, dc_error *err)
{
    if (means(cast->from, DC_MEANS_ARRAY)) return plan_between_arrays(cast, err);
    if (is_plain_text(cast->from)) {
        DC_TRY(on_some(cast, run_on_json_arrays, err));
        cast = cast->parts[0];
    } else if (!is_list(cast->from) && !means(cast->from, DC_MEANS_JSON)) {
        return DC_OK;
    }
    return through(cast, NULL, dimensions_of(cast), dc_convert_to_array_text, err);
}

/* ---- Lengths of time ---- */

static dc_status hours_from_time(dc_cast *cast, size_t row, dc_error *err)
{
    char text[DC_HOURS_TEXT_SIZE];
    char *end = dc_hours_print(text, DC_VALUES(cast->in, int64_t)[row]);
    return dc_column_set_bytes(&cast->out, row, (dc_slice){text, (size_t)(end - text)}, err);
}

static dc_status time_from_hours(dc_cast *cast, size_t row, dc_error *err)
{
    int64_t *nanos = &DC_VALUES(&cast->out, int64_t)[row];
    if (!dc_hours_parse(dc_cast_text_at(cast, row), nanos) || *nanos < 0 || *nanos >= DC_DAY_NANOS)
        dc_cast_reject(cast, row, DC_NOTE_DIRTY, "Text or an interval can hold it.",
                       "not a time of day");
    return DC_OK;
}

static bool is_not_hours(dc_slice text)
{
    int64_t nanos;
    return !dc_hours_parse(text, &nanos);
}

static dc_status run_on_other_times(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_on_some(cast, is_not_hours, out, err);
}

static bool has_time_pattern(const dc_cast *cast)
{
    return cast->rules.date_format || cast->rules.time_format;
}

static dc_status plan_to_hours(dc_cast *cast, dc_error *err)
{
    if (means(cast->from, DC_MEANS_INTERVAL) ||
        (is_plain_text(cast->from) && !has_time_pattern(cast))) {
        DC_TRY(on_some(cast, run_on_other_times, err));
        cast = cast->parts[0];
    }
    return through(cast, NULL, dc_type_simple(DC_TIME), hours_from_time, err);
}

/* ---- The choice ---- */

static dc_status print_json(dc_cast *cast, size_t row, dc_error *err)
{
    DC_TRY(dc_value_print_json(cast->in, row, false, &cast->text, err));
    return dc_column_set_bytes(&cast->out, row, dc_buf_slice(&cast->text), err);
}

static dc_status plan_to_json(dc_cast *cast, dc_error *err)
{
    const dc_type *from = cast->from;
    if (is_plain_text(from)) return direct(cast, copy_text);
    if (from->kind == DC_BINARY || means(from, DC_MEANS_FIXED_POINT))
        return dc_cast_plan_text(cast, err);
    if (!from->element) return direct(cast, print_json);
    return through(cast, NULL, array_of(cast, from->element), print_json, err);
}

static dc_status plan_to_bit_number(dc_cast *cast, dc_error *err)
{
    if (dc_kind_is_temporal(cast->from->kind)) return DC_OK;
    if (!dc_kind_is_text(cast->from->kind)) return dc_cast_plan_number(cast, err);
    if (means(cast->from, DC_MEANS_BITS))
        return through(cast, dc_convert_from_bit_text, &whole, NULL, err);
    if (!is_plain_text(cast->from)) return DC_OK;

    /* Decimal digits, which say how many bits they are for. */
    dc_type *digits = dc_arena_alloc(&cast->arena, 1, sizeof *digits);
    if (!digits) return dc_fail_memory(err);
    *digits =
        (dc_type){.kind = DC_STRING, .untyped = cast->from->untyped, .digits = cast->to->digits};
    DC_TRY(dc_cast_alloc_parts(cast, 2, err));
    DC_TRY(set_part(cast, 0, cast->from, dc_convert_text_for_bits, digits, err));
    DC_TRY(dc_cast_alloc(digits, cast->to, &cast->rules, &cast->parts[1], err));
    cast->run = run_in_turn;
    return dc_cast_plan_number(cast->parts[1], err);
}

/* The target is text with a meaning. */
static dc_status plan_to_notation(dc_cast *cast, dc_error *err)
{
    const dc_type *from = cast->from;
    bool plain = is_plain_text(from);
    switch (cast->to->meaning) {
    case DC_MEANS_JSON: return plan_to_json(cast, err);
    case DC_MEANS_ARRAY: return plan_to_array(cast, err);
    case DC_MEANS_HOURS: return plan_to_hours(cast, err);
    case DC_MEANS_UUID: return takes_any_text(from) ? direct(cast, dc_convert_to_uuid) : DC_OK;
    case DC_MEANS_SET:
        if (!is_list(from)) return dc_cast_plan_text(cast, err);
        return through(cast, NULL, array_of(cast, cast->to->element), dc_convert_to_set, err);
    case DC_MEANS_BITS:
        if (plain || (means(from, DC_MEANS_BITS) && dc_kind_is_text(from->kind)))
            return dc_cast_plan_text(cast, err);
        return from->kind == DC_BOOLEAN || dc_type_is_whole(from)
                   ? direct(cast, dc_convert_to_bit_text)
                   : DC_OK;
    case DC_MEANS_INTERVAL:
    case DC_MEANS_ZONED_TIME:
        if (plain || means(from, DC_MEANS_HOURS)) return direct(cast, copy_text);
        return from->kind == DC_TIME ? direct(cast, hours_from_time) : DC_OK;
    default: return plain && !is_unknown(from) ? dc_cast_plan_text(cast, err) : DC_OK;
    }
}

/* Whether the kinds alone give a source with a meaning the right sense, in a target without one. */
static bool kinds_suffice(const dc_cast *cast)
{
    const dc_type *from = cast->from, *to = cast->to;
    switch (from->meaning) {
    case DC_MEANS_KIND:
    case DC_MEANS_FIXED_POINT: return true;
    case DC_MEANS_YEAR:
    case DC_MEANS_JSON: return !dc_kind_is_temporal(to->kind);
    case DC_MEANS_BITS:
        return dc_kind_is_text(from->kind) ? takes_any_text(to) : !dc_kind_is_temporal(to->kind);
    case DC_MEANS_UUID:
        return from->kind == DC_BINARY || (takes_any_text(to) && !means(to, DC_MEANS_UUID));
    case DC_MEANS_SET:
    case DC_MEANS_ARRAY: return takes_any_text(to) || to->kind == DC_ARRAY;
    case DC_MEANS_HOURS: return is_plain_text(to) && !has_time_pattern(cast);
    case DC_MEANS_INTERVAL:
    case DC_MEANS_ZONED_TIME: return takes_any_text(to) || to->kind == DC_TIME;
    default: return takes_any_text(to);
    }
}

dc_status dc_cast_plan_meaning(dc_cast *cast, bool *decided, dc_error *err)
{
    const dc_type *from = cast->from, *to = cast->to;
    *decided = !dc_type_equal(from, to);
    if (!*decided) return DC_OK;
    if (dc_kind_is_text(to->kind) && !is_plain_text(to)) return plan_to_notation(cast, err);
    if (is_unknown(to) && is_notation(from)) return DC_OK;
    if (means(to, DC_MEANS_BITS)) return plan_to_bit_number(cast, err);
    if (means(to, DC_MEANS_YEAR) &&
        (dc_kind_is_temporal(from->kind) || means(from, DC_MEANS_HOURS)))
        return DC_OK;

    *decided = !kinds_suffice(cast);
    if (!*decided) return DC_OK;
    if (means(from, DC_MEANS_HOURS))
        return through(cast, time_from_hours, dc_type_simple(DC_TIME), NULL, err);
    if (means(from, DC_MEANS_UUID) && to->kind == DC_BINARY)
        return direct(cast, dc_convert_from_uuid);
    if (means(from, DC_MEANS_BITS) && (to->kind == DC_BOOLEAN || dc_kind_is_number(to->kind)))
        return through(cast, dc_convert_from_bit_text, &whole, NULL, err);
    return DC_OK;
}
