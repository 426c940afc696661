/* What all decoders share: the tree, NULLs and notes. */
#include "format/orc/read/decoder.h"

#include <stdlib.h>

#include "format/orc/read/bits.h"

static const dc_orc_decoding *decoding_of(const dc_orc_node *node)
{
    switch (node->type.kind) {
    case DC_BOOLEAN: return &dc_orc_boolean_decoding;
    case DC_INT8: return &dc_orc_byte_decoding;
    case DC_INT16:
    case DC_INT32:
    case DC_INT64: return &dc_orc_integer_decoding;
    case DC_FLOAT:
    case DC_DOUBLE: return &dc_orc_real_decoding;
    case DC_DECIMAL: return &dc_orc_decimal_decoding;
    case DC_NUMERIC: return &dc_orc_numeric_decoding;
    case DC_DATE: return &dc_orc_date_decoding;
    case DC_TIMESTAMP:
    case DC_INSTANT: return &dc_orc_timestamp_decoding;
    case DC_ARRAY:
    case DC_MAP: return &dc_orc_list_decoding;
    case DC_STRUCT: return &dc_orc_struct_decoding;
    default: return node->kind == DC_ORC_UNION ? &dc_orc_union_decoding : &dc_orc_string_decoding;
    }
}

/* Adds the table's column to the error, once it has come up to that level. */
static dc_status failure(const dc_orc_decoder *decoder, dc_error *err)
{
    const dc_orc_decoder *table = decoder->parent;
    if (!table || table->parent) return dc_failure(err->code);
    return dc_error_context(err, "column \"%s\"",
                            table->node->parts.fields[decoder - table->children].name);
}

static dc_status init_variants(dc_orc_decoder *decoder, dc_error *err)
{
    const dc_schema *parts = &decoder->node->parts;
    decoder->variants = calloc(parts->count, sizeof *decoder->variants);
    if (!decoder->variants) return dc_fail_memory(err);
    for (size_t i = 0; i < parts->count; i++)
        DC_TRY(dc_column_init(&decoder->variants[i], parts->fields[i].type, err));
    return DC_OK;
}

dc_status dc_orc_decoder_init(dc_orc_decoder *decoder, dc_orc_scan *scan, const dc_orc_node *node,
                              dc_column *column, dc_error *err)
{
    decoder->decoding = decoding_of(node);
    decoder->scan = scan;
    decoder->node = node;
    decoder->column = column;
    if (node->encrypted) {
        dc_error_set(err, DC_ERR_UNSUPPORTED, "encrypted ORC columns are not supported");
        return dc_error_hint(err, "List only the other columns, or decrypt the table first.");
    }
    if (node->parts.count == 0) return DC_OK;

    decoder->children = calloc(node->parts.count, sizeof *decoder->children);
    if (!decoder->children) return dc_fail_memory(err);
    if (node->kind == DC_ORC_UNION) DC_TRY(init_variants(decoder, err));
    for (size_t i = 0; i < node->parts.count; i++) {
        dc_orc_decoder *child = &decoder->children[i];
        child->parent = decoder;
        dc_column *part =
            decoder->variants ? &decoder->variants[i].children[1] : &column->children[i];
        if (dc_orc_decoder_init(child, scan, node->children[i], part, err) != DC_OK)
            return failure(child, err);
    }
    return DC_OK;
}

void dc_orc_decoder_release(dc_orc_decoder *decoder)
{
    for (size_t i = 0; decoder->children && i < decoder->node->parts.count; i++) {
        dc_orc_decoder_release(&decoder->children[i]);
        if (decoder->variants) dc_column_release(&decoder->variants[i]);
    }
    free(decoder->children);
    free(decoder->variants);
    dc_orc_runs_release(&decoder->present);
    dc_orc_runs_release(&decoder->data);
    dc_orc_runs_release(&decoder->secondary);
    dc_orc_window_release(&decoder->bytes);
    dc_buf_release(&decoder->dictionary.bounds);
}

void dc_orc_open_integers(dc_orc_decoder *decoder, dc_orc_runs *runs, const dc_orc_streams *streams,
                          dc_orc_stream_kind kind, bool is_signed)
{
    dc_orc_runs_open(
        runs, &decoder->scan->file.chunks, streams->of_kind[kind],
        streams->encoding >= DC_ORC_DIRECT_V2 ? DC_ORC_INTEGERS_V2 : DC_ORC_INTEGERS_V1, is_signed);
}

uint64_t dc_orc_total_length(const uint64_t *lengths, size_t count)
{
    uint64_t total = 0, all_bits = 0;
    for (size_t i = 0; i < count; i++) {
        total += lengths[i];
        all_bits |= lengths[i];
    }
    return all_bits > UINT32_MAX || total > UINT32_MAX ? UINT32_MAX : total;
}

static dc_status open_streams(dc_orc_decoder *decoder, dc_error *err)
{
    static const dc_orc_streams none;
    dc_orc_scan *scan = decoder->scan;
    uint32_t id = decoder->node->id;
    const dc_orc_streams *streams = id == DC_ORC_NO_STREAMS ? &none : &scan->layout.nodes[id];
    decoder->dictionary.in_use =
        streams->encoding == DC_ORC_DICTIONARY || streams->encoding == DC_ORC_DICTIONARY_V2;
    if (decoder->dictionary.in_use && decoder->decoding != &dc_orc_string_decoding)
        return dc_orc_fail_damaged(err, "a column that is not text has a dictionary");

    decoder->has_present = streams->of_kind[DC_ORC_PRESENT].size > 0;
    dc_orc_runs_open(&decoder->present, &scan->file.chunks, streams->of_kind[DC_ORC_PRESENT],
                     DC_ORC_INVERTED_BITS, false);
    DC_TRY(decoder->decoding->open(decoder, streams, err));
    for (size_t i = 0; i < decoder->node->parts.count; i++)
        DC_TRY(dc_orc_decoder_open(&decoder->children[i], err));
    return DC_OK;
}

dc_status dc_orc_decoder_open(dc_orc_decoder *decoder, dc_error *err)
{
    return open_streams(decoder, err) == DC_OK ? DC_OK : failure(decoder, err);
}

static bool is_missing(const dc_orc_decoder *decoder)
{
    return decoder->node->id == DC_ORC_NO_STREAMS && decoder->parent;
}

static dc_status measure(dc_orc_decoder *decoder, size_t rows, size_t slots, dc_orc_cost *cost,
                         dc_error *err)
{
    size_t width = dc_type_width(decoder->column->type);
    cost->memory += (uint64_t)rows * (width + 1);
    if (cost->memory > cost->limit || is_missing(decoder)) return DC_OK;

    size_t count = slots;
    if (decoder->has_present) {
        const void *nulls;
        DC_TRY(dc_orc_runs_peek(&decoder->present, slots, &nulls, err));
        count -= dc_orc_count_flags(nulls, slots);
    }
    if (decoder->decoding->measure)
        return decoder->decoding->measure(decoder, rows, count, cost, err);
    cost->data += count * width;
    return DC_OK;
}

dc_status dc_orc_decoder_measure(dc_orc_decoder *decoder, size_t rows, size_t slots,
                                 dc_orc_cost *cost, dc_error *err)
{
    return measure(decoder, rows, slots, cost, err) == DC_OK ? DC_OK : failure(decoder, err);
}

/* Sets the column's flags. `has_nulls` says only that they are defined. */
static dc_status read_nulls(dc_orc_decoder *decoder, const uint8_t *absent, dc_error *err)
{
    dc_column *column = decoder->column;
    uint8_t *nulls = DC_BUF_ITEMS(&column->nulls, uint8_t);
    size_t rows = column->rows;
    column->has_nulls = decoder->has_present || absent || is_missing(decoder);
    if (!decoder->has_present) {
        if (is_missing(decoder))
            memset(nulls, 1, rows);
        else if (absent)
            memcpy(nulls, absent, rows);
        return DC_OK;
    }

    const void *taken;
    size_t slots = absent ? rows - dc_orc_count_flags(absent, rows) : rows;
    DC_TRY(dc_orc_runs_take(&decoder->present, slots, &taken, err));
    const uint8_t *stored = taken;
    if (!absent) memcpy(nulls, stored, rows);
    for (size_t row = 0; absent && row < rows; row++) nulls[row] = absent[row] ? 1 : *stored++;
    return DC_OK;
}

static dc_status find_present(dc_orc_decoder *decoder, size_t *count, dc_error *err)
{
    dc_column *column = decoder->column;
    *count = column->rows;
    decoder->present_rows = NULL;
    if (!column->has_nulls) return DC_OK;

    dc_buf *rows = &decoder->scan->present_rows;
    DC_TRY(dc_buf_resize(rows, column->rows, sizeof(uint32_t), err));
    *count = dc_orc_list_clear_flags(DC_BUF_ITEMS(&column->nulls, uint8_t), column->rows,
                                     DC_BUF_ITEMS(rows, uint32_t));
    column->has_nulls = *count < column->rows;
    if (column->has_nulls) decoder->present_rows = DC_BUF_ITEMS(rows, uint32_t);
    return DC_OK;
}

/* From the last, since a value only ever moves up. */
static inline void spread(char *values, size_t width, const uint32_t *rows, size_t count)
{
    while (count-- > 0) memmove(values + rows[count] * width, values + count * width, width);
}

static dc_status read_rows(dc_orc_decoder *decoder, size_t rows, const uint8_t *absent,
                           dc_error *err)
{
    dc_column *column = decoder->column;
    size_t count;
    DC_TRY(dc_column_start(column, rows, err));
    DC_TRY(read_nulls(decoder, absent, err));
    DC_TRY(find_present(decoder, &count, err));
    if (decoder->decoding->fills_rows) return decoder->decoding->read(decoder, count, err);
    if (count == 0) return DC_OK;

    DC_TRY(decoder->decoding->read(decoder, count, err));
    if (count == rows) return DC_OK;
    /* A constant width turns each copy into one move. */
    switch (dc_type_width(column->type)) {
    case 1: spread(column->values.data, 1, decoder->present_rows, count); break;
    case 4: spread(column->values.data, 4, decoder->present_rows, count); break;
    case 8: spread(column->values.data, 8, decoder->present_rows, count); break;
    default: spread(column->values.data, 16, decoder->present_rows, count);
    }
    return DC_OK;
}

dc_status dc_orc_decoder_read(dc_orc_decoder *decoder, size_t rows, const uint8_t *absent,
                              dc_error *err)
{
    return read_rows(decoder, rows, absent, err) == DC_OK ? DC_OK : failure(decoder, err);
}

/* The row of a list or map that holds `element`: the last that starts at or before it. */
static size_t owner_of(const dc_column *list, size_t element)
{
    size_t low = 0;
    for (size_t high = list->rows; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (DC_VALUES(list, dc_span)[middle].start <= element)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void dc_orc_note(dc_orc_decoder *decoder, size_t index, dc_note note)
{
    size_t row = decoder->present_rows ? decoder->present_rows[index] : index;
    if (note.kind == DC_NOTE_DIRTY) dc_column_set_null(decoder->column, row);
    for (; decoder->parent->parent; decoder = decoder->parent)
        if (decoder->parent->decoding == &dc_orc_list_decoding)
            row = owner_of(decoder->parent->column, row);
    note.row = (uint32_t)row;
    note.column = (uint32_t)(decoder - decoder->parent->children);
    dc_notes_add(decoder->scan->notes, note);
}

void dc_orc_note_dirty(dc_orc_decoder *decoder, size_t index, const char *reason)
{
    dc_orc_note(decoder, index, (dc_note){.kind = DC_NOTE_DIRTY, .reason = reason});
}

void dc_orc_note_overflow(dc_orc_decoder *decoder, size_t index)
{
    dc_arena *arena = &decoder->scan->notes->text;
    const char *type = dc_type_name(decoder->column->type, arena);
    const char *reason =
        type ? dc_arena_printf(arena, "the stored value does not fit its own type, %s", type)
             : NULL;
    if (!reason) decoder->scan->notes->lost = true;
    dc_orc_note_dirty(decoder, index, reason ? reason : "");
}
