/* Casts to arrays, maps and structs. The input is first staged in the target's shape, with no child
 * row that a value does not use: nested input is copied, and JSON or a server's list is split
 * into children of text. Then each child has a cast of its own. */
#include <strings.h>

#include "types/base64.h"
#include "types/cast/converters.h"
#include "types/cast/json.h"
#include "types/cast/list.h"

/* Stages one row from its text. */
typedef dc_status row_stager(dc_cast *cast, size_t row, dc_slice text, dc_error *err);

static bool is_struct(const dc_cast *cast)
{
    return cast->to->kind == DC_STRUCT;
}

/* Staged spans lie end to end, so the owner is the last row that starts at or before it. */
static size_t owner_of(const dc_cast *cast, size_t child_row)
{
    if (is_struct(cast)) return child_row;
    const dc_span *spans = DC_VALUES(&cast->stage, dc_span);
    size_t low = 0;
    for (size_t high = cast->stage.rows; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(spans[middle].start <= child_row ? &low : &high) = middle;
    }
    return low;
}

/* A value gets one note of each kind, however many of its elements have one. */
static dc_status forward_notes(dc_cast *cast, dc_error *err)
{
    if (cast->part_notes.lost) return dc_fail_memory(err);
    DC_TRY(dc_buf_resize(&cast->text, cast->stage.rows, 1, err));
    uint8_t *noted = memset(cast->text.data, 0, cast->text.size);
    const dc_note *notes = DC_BUF_ITEMS(&cast->part_notes.items, dc_note);
    for (size_t i = 0; i < dc_notes_count(&cast->part_notes); i++) {
        size_t row = owner_of(cast, notes[i].row);
        if (noted[row] & 1U << notes[i].kind) continue;
        noted[row] |= 1U << notes[i].kind;
        dc_cast_forward(cast, &notes[i], row);
        if (notes[i].kind >= DC_NOTE_DIRTY) dc_column_set_null(&cast->stage, row);
    }
    return DC_OK;
}

static dc_status cast_children(dc_cast *cast, const dc_column **out, dc_error *err)
{
    dc_column *children = cast->view.children;
    dc_notes_clear(&cast->part_notes);
    for (size_t i = 0; i < cast->part_count; i++) {
        const dc_column *child;
        DC_TRY(dc_cast_run(cast->parts[i], &cast->stage.children[cast->sources[i]], 0,
                           &cast->part_notes, &child, err));
        children[i] = *child;
    }
    for (size_t row = 0; cast->to->kind == DC_MAP && row < children[0].rows; row++)
        if (dc_column_is_null(&children[0], row))
            dc_notes_dirty(&cast->part_notes, row, 0, "a key of %s cannot be NULL", cast->to_name);
    DC_TRY(forward_notes(cast, err));

    cast->view = cast->stage;
    cast->view.type = cast->to;
    cast->view.children = children;
    *out = &cast->view;
    return DC_OK;
}

static dc_status run_from_nested(dc_cast *cast, const dc_column **out, dc_error *err)
{
    const dc_column *in = cast->in;
    DC_TRY(dc_buf_resize(&cast->rows, in->rows, sizeof(uint32_t), err));
    uint32_t *rows = DC_BUF_ITEMS(&cast->rows, uint32_t);
    for (size_t row = 0; row < in->rows; row++) rows[row] = (uint32_t)row;
    DC_TRY(dc_column_gather(in, rows, in->rows, &cast->stage, err));
    for (size_t row = 0; is_struct(cast) && row < in->rows; row++)
        for (size_t i = 0; dc_column_is_null(in, row) && i < cast->part_count; i++)
            dc_column_set_null(&cast->stage.children[i], row);
    return cast_children(cast, out, err);
}

/* The text of a JSON value, without the quotes of a string. As all below, it gives DC_ERR_DATA
 * with no message for text that is malformed. */
static dc_status unquote(dc_slice json, dc_arena *heap, dc_slice *out, dc_error *err)
{
    *out = json;
    if (json.data[0] != '"') return DC_OK;
    char *text = dc_arena_bytes(heap, json.size);
    if (!text) return dc_fail_memory(err);
    *out = (dc_slice){text, dc_json_unquote(json, text)};
    return out->size == SIZE_MAX ? DC_ERR_DATA : DC_OK;
}

static dc_status decode_base64(dc_slice *value, dc_arena *heap, dc_error *err)
{
    dc_slice text = *value;
    char *bytes = dc_arena_bytes(heap, text.size);
    if (!bytes) return dc_fail_memory(err);
    value->data = bytes;
    return dc_base64_decode(text, bytes, &value->size) ? DC_OK : DC_ERR_DATA;
}

/* The row is NULL until this succeeds. */
static dc_status stage_value(dc_column *child, size_t row, dc_slice json, dc_error *err)
{
    dc_column_set_null(child, row);
    if (dc_slice_equal(json, dc_slice_of("null"))) return DC_OK;
    dc_slice *value = &DC_VALUES(child, dc_slice)[row];
    DC_TRY(unquote(json, &child->heap, value, err));
    if (child->type->kind == DC_BINARY) DC_TRY(decode_base64(value, &child->heap, err));
    child->nulls.data[row] = 0;
    return DC_OK;
}

static dc_status stage_elements(dc_cast *cast, size_t row, const dc_json_member_text *members,
                                size_t count, dc_error *err)
{
    dc_span *span = &DC_VALUES(&cast->stage, dc_span)[row];
    if (count > UINT32_MAX - span->start)
        return dc_fail(err, DC_ERR_LIMIT, "a batch holds too many nested values");
    for (size_t c = 0; c < cast->part_count; c++) {
        dc_column *child = &cast->stage.children[c];
        bool is_key = c + 1 < cast->part_count;
        DC_TRY(dc_column_resize(child, span->start + count, err));
        for (size_t i = 0; i < count; i++)
            DC_TRY(stage_value(child, span->start + i, is_key ? members[i].key : members[i].value,
                               err));
    }
    span->count = (uint32_t)count;
    return DC_OK;
}

/* As in Hive, letter case does not count. The count of fields if there is none of that name. */
static size_t find_field(const dc_type *type, dc_slice name)
{
    size_t i = 0;
    for (; i < type->children.count; i++) {
        const char *own = type->children.fields[i].name;
        if (own && strlen(own) == name.size && strncasecmp(own, name.data, name.size) == 0) break;
    }
    return i;
}

static dc_status stage_fields(dc_cast *cast, size_t row, const dc_json_member_text *members,
                              size_t count, dc_error *err)
{
    bool dropped = false;
    for (size_t i = 0; i < count; i++) {
        dc_slice name;
        DC_TRY(unquote(members[i].key, &cast->stage.heap, &name, err));
        size_t field = find_field(cast->to, name);
        dropped = dropped || field == cast->part_count ||
                  !dc_column_is_null(&cast->stage.children[field], row);
        if (field < cast->part_count)
            DC_TRY(stage_value(&cast->stage.children[field], row, members[i].value, err));
    }
    if (dropped) dc_cast_note(cast, row, DC_NOTE_CHANGED);
    return DC_OK;
}

/* Leaves the row with no elements, or with NULL fields. */
static dc_status clear_row(dc_cast *cast, size_t row, dc_error *err)
{
    dc_span *spans = DC_VALUES(&cast->stage, dc_span);
    if (!is_struct(cast))
        spans[row] = (dc_span){row > 0 ? spans[row - 1].start + spans[row - 1].count : 0};
    for (size_t i = 0; i < cast->part_count; i++) {
        if (is_struct(cast))
            dc_column_set_null(&cast->stage.children[i], row);
        else
            DC_TRY(dc_column_resize(&cast->stage.children[i], spans[row].start, err));
    }
    return DC_OK;
}

static dc_status stage_json(dc_cast *cast, size_t row, dc_slice text, dc_error *err)
{
    if (text.size == 0 && cast->rules.empty_as_null) {
        dc_cast_drop_empty(cast, &cast->stage, row);
        return DC_OK;
    }
    if (dc_slice_equal(text, dc_slice_of("null"))) {
        dc_column_set_null(&cast->stage, row);
        /* A JSON column has a NULL of its own. */
        if (cast->from->meaning == DC_MEANS_JSON) dc_cast_note(cast, row, DC_NOTE_CHANGED);
        return DC_OK;
    }
    DC_TRY(dc_json_split(text, cast->to->kind != DC_ARRAY, &cast->text, err));
    const dc_json_member_text *members = DC_BUF_ITEMS(&cast->text, dc_json_member_text);
    size_t count = DC_BUF_COUNT(&cast->text, dc_json_member_text);
    return is_struct(cast) ? stage_fields(cast, row, members, count, err)
                           : stage_elements(cast, row, members, count, err);
}

static dc_status stage_parts(dc_cast *cast, size_t row, dc_slice text, dc_list_parts which,
                             dc_error *err)
{
    dc_column *child = &cast->stage.children[0];
    dc_span *span = &DC_VALUES(&cast->stage, dc_span)[row];
    DC_TRY(dc_list_split(text, which, &child->heap, &cast->text, err));
    size_t count = DC_BUF_COUNT(&cast->text, dc_slice);
    if (count > UINT32_MAX - span->start)
        return dc_fail(err, DC_ERR_LIMIT, "a batch holds too many nested values");
    DC_TRY(dc_column_resize(child, span->start + count, err));
    for (size_t i = 0; i < count; i++) {
        dc_slice *part = &DC_VALUES(child, dc_slice)[span->start + i];
        *part = DC_BUF_ITEMS(&cast->text, dc_slice)[i];
        if (!part->data)
            dc_column_set_null(child, span->start + i);
        else if (child->type->kind == DC_BINARY)
            DC_TRY(dc_list_decode_bytes(part, &child->heap, err));
    }
    span->count = (uint32_t)count;
    return DC_OK;
}

static dc_status stage_list(dc_cast *cast, size_t row, dc_slice text, dc_error *err)
{
    if (cast->from->meaning == DC_MEANS_SET)
        return stage_parts(cast, row, text, DC_LIST_MEMBERS, err);
    if (dc_list_has_bounds(text)) dc_cast_note(cast, row, DC_NOTE_CHANGED);
    bool is_deep = cast->stage.children[0].type == cast->from;
    return stage_parts(cast, row, text, is_deep ? DC_LIST_SUBARRAYS : DC_LIST_ELEMENTS, err);
}

static dc_status stage_all_elements(dc_cast *cast, size_t row, dc_slice text, dc_error *err)
{
    return stage_parts(cast, row, text, DC_LIST_ALL_ELEMENTS, err);
}

static dc_status run_from_text(dc_cast *cast, row_stager *stage_row, const dc_column **out,
                               dc_error *err)
{
    const dc_column *in = cast->in;
    DC_TRY(dc_column_start_like(&cast->stage, in, err));
    for (size_t i = 0; i < cast->part_count; i++)
        DC_TRY(dc_column_start(&cast->stage.children[i], is_struct(cast) ? in->rows : 0, err));
    for (size_t row = 0; row < in->rows; row++) {
        DC_TRY(clear_row(cast, row, err));
        if (dc_column_is_null(in, row)) continue;
        dc_code st = stage_row(cast, row, DC_VALUES(in, dc_slice)[row], err);
        if (st == DC_ERR_DATA) {
            const char *wanted = cast->from->element          ? "an array of as many dimensions as"
                                 : cast->to->kind == DC_ARRAY ? "a JSON array for"
                                                              : "a JSON object for";
            dc_notes_dirty(cast->notes, row, cast->column, "not %s %s", wanted, cast->to_name);
            dc_column_set_null(&cast->stage, row);
            st = clear_row(cast, row, err);
        }
        DC_TRY(st);
    }
    return cast_children(cast, out, err);
}

static dc_status run_from_json(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_from_text(cast, stage_json, out, err);
}

static dc_status run_from_list(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_from_text(cast, stage_list, out, err);
}

static dc_status run_on_all_elements(dc_cast *cast, const dc_column **out, dc_error *err)
{
    return run_from_text(cast, stage_all_elements, out, err);
}

/* What the text of a child is staged as, on its way to the type `to`. */
static const dc_type *staged_part(const dc_type *from, const dc_type *to)
{
    const dc_type *element = from->element;
    if (!element) return dc_type_simple(to->kind == DC_BINARY ? DC_BINARY : DC_STRING);
    if (to->kind == DC_ARRAY && from->meaning == DC_MEANS_ARRAY &&
        element->meaning != DC_MEANS_JSON)
        return from;
    bool is_as_staged = dc_kind_is_text(element->kind) || element->kind == DC_BINARY;
    return is_as_staged ? element : dc_type_simple(DC_STRING);
}

static const dc_type *text_stage_type(dc_cast *cast)
{
    size_t count = cast->to->children.count;
    dc_type *type = dc_arena_alloc(&cast->arena, 1, sizeof *type);
    dc_field *fields = dc_arena_alloc(&cast->arena, count, sizeof *fields);
    if (!type || !fields) return NULL;
    for (size_t i = 0; i < count; i++)
        fields[i].type = staged_part(cast->from, cast->to->children.fields[i].type);
    *type = (dc_type){cast->to->kind, .children = {fields, count}};
    return type;
}

/* Fields match by name if the names are the same but for their order, and otherwise by position. */
static void match_children(dc_cast *cast)
{
    bool by_name = is_struct(cast);
    for (size_t i = 0; by_name && i < cast->part_count; i++) {
        const char *name = cast->to->children.fields[i].name;
        cast->sources[i] =
            name ? find_field(cast->stage.type, dc_slice_of(name)) : cast->part_count;
        by_name = name && cast->sources[i] < cast->part_count &&
                  find_field(cast->to, dc_slice_of(name)) == i;
    }
    for (size_t i = 0; !by_name && i < cast->part_count; i++) cast->sources[i] = i;
}

dc_status dc_cast_plan_nested(dc_cast *cast, dc_error *err)
{
    bool from_text = dc_kind_is_text(cast->from->kind);
    size_t count = cast->to->children.count;
    if (!from_text && (cast->from->kind != cast->to->kind || cast->from->children.count != count))
        return DC_OK;

    const dc_type *staged = from_text ? text_stage_type(cast) : cast->from;
    cast->sources = dc_arena_alloc(&cast->arena, count, sizeof *cast->sources);
    cast->view.children = dc_arena_alloc(&cast->arena, count, sizeof(dc_column));
    if (!staged || !cast->sources || !cast->view.children) return dc_fail_memory(err);
    DC_TRY(dc_column_init(&cast->stage, staged, err));
    DC_TRY(dc_cast_alloc_parts(cast, count, err));
    match_children(cast);

    const dc_cast_rules rules = dc_cast_rules_inner(&cast->rules);
    for (size_t i = 0; i < count; i++) {
        const dc_type *part = staged->children.fields[cast->sources[i]].type;
        const dc_type *to = cast->to->children.fields[i].type, *element = cast->from->element;
        /* An element is first read as its own type, so that it converts as a column of it does. */
        DC_TRY(element && part != cast->from
                   ? dc_cast_new_via(part, element, &rules, to, &rules, &cast->parts[i], err)
                   : dc_cast_new(part, to, &rules, &cast->parts[i], err));
    }
    cast->run = !from_text ? run_from_nested : cast->from->element ? run_from_list : run_from_json;
    return DC_OK;
}

dc_status dc_cast_plan_all_elements(dc_cast *cast, dc_error *err)
{
    DC_TRY(dc_cast_plan_nested(cast, err));
    cast->run = run_on_all_elements;
    return DC_OK;
}
