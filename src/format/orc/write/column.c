#include "format/orc/write/column.h"

#include "format/orc/write/encoders.h"

typedef struct layout {
    dc_orc_encoder *encode;
    dc_orc_encoding encoding; /* readers refuse DIRECT_V2 where no stream holds integer runs */
    dc_orc_form data;
    dc_orc_form second;
    dc_orc_stream_kind second_kind;
} layout;

// clang-format off
static const layout layouts[] = {
    [DC_BOOLEAN] = {dc_orc_encode_booleans, DC_ORC_DIRECT, DC_ORC_AS_BITS},
    [DC_INT8] = {dc_orc_encode_integers, DC_ORC_DIRECT, DC_ORC_AS_BYTES},
    [DC_INT16] = {dc_orc_encode_integers, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED},
    [DC_INT32] = {dc_orc_encode_integers, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED},
    [DC_INT64] = {dc_orc_encode_integers, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED},
    [DC_FLOAT] = {dc_orc_encode_floats, DC_ORC_DIRECT, DC_ORC_AS_RAW},
    [DC_DOUBLE] = {dc_orc_encode_doubles, DC_ORC_DIRECT, DC_ORC_AS_RAW},
    [DC_DECIMAL] = {dc_orc_encode_decimals, DC_ORC_DIRECT_V2, DC_ORC_AS_RAW,
                    DC_ORC_AS_SIGNED, DC_ORC_SECONDARY},
    [DC_STRING] = {dc_orc_encode_strings, DC_ORC_DICTIONARY_V2, DC_ORC_AS_RAW,
                   DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_CHAR] = {dc_orc_encode_chars, DC_ORC_DICTIONARY_V2, DC_ORC_AS_RAW,
                 DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_VARCHAR] = {dc_orc_encode_strings, DC_ORC_DICTIONARY_V2, DC_ORC_AS_RAW,
                    DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_BINARY] = {dc_orc_encode_binaries, DC_ORC_DIRECT_V2, DC_ORC_AS_RAW,
                   DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_DATE] = {dc_orc_encode_dates, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED},
    [DC_TIMESTAMP] = {dc_orc_encode_timestamps, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED,
                      DC_ORC_AS_UNSIGNED, DC_ORC_SECONDARY},
    [DC_INSTANT] = {dc_orc_encode_timestamps, DC_ORC_DIRECT_V2, DC_ORC_AS_SIGNED,
                    DC_ORC_AS_UNSIGNED, DC_ORC_SECONDARY},
    [DC_ARRAY] = {dc_orc_encode_collections, DC_ORC_DIRECT_V2, DC_ORC_UNUSED,
                  DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_MAP] = {dc_orc_encode_collections, DC_ORC_DIRECT_V2, DC_ORC_UNUSED,
                DC_ORC_AS_UNSIGNED, DC_ORC_LENGTH},
    [DC_STRUCT] = {dc_orc_encode_structs, DC_ORC_DIRECT},
};
// clang-format on

static void start_stripe(dc_orc_column_writer *writer)
{
    const layout *plan = &layouts[writer->type->kind];
    writer->encoding = writer->words_ruled_out ? DC_ORC_DIRECT_V2 : plan->encoding;
    writer->streams[DC_ORC_SLOT_PRESENT].form = DC_ORC_AS_BITS;
    writer->streams[DC_ORC_SLOT_DATA].form = plan->data;
    writer->streams[DC_ORC_SLOT_SECOND].form = plan->second;
}

void dc_orc_column_init(dc_orc_column_writer *writer, dc_orc_shared *shared, const dc_type *type)
{
    const dc_orc_stream_kind kinds[DC_ORC_SLOT_COUNT] = {
        DC_ORC_ROW_INDEX, DC_ORC_BLOOM_FILTER_UTF8,        DC_ORC_PRESENT,
        DC_ORC_DATA,      layouts[type->kind].second_kind, DC_ORC_DICTIONARY_DATA,
    };
    for (size_t slot = 0; slot < DC_ORC_SLOT_COUNT; slot++) {
        writer->streams[slot].kind = kinds[slot];
        writer->streams[slot].spool.store = &shared->store;
    }
    writer->shared = shared;
    writer->type = type;
    writer->type_count = 1;
    start_stripe(writer);

    bool is_root = type == &shared->settings->root;
    for (size_t i = 0; i < type->children.count; i++) {
        dc_orc_column_writer *child = writer + writer->type_count;
        dc_orc_column_init(child, shared, type->children.fields[i].type);
        if (is_root) child->bloom.shape = shared->settings->blooms[i];
        writer->type_count += child->type_count;
    }
}

/* Inlined for each width, which turns the copy into a move. */
static inline void gather(char *out, const dc_orc_rows *rows, size_t width)
{
    const char *in = rows->column->values.data;
    const uint32_t *picks = rows->picks;
    for (size_t i = 0, count = rows->count; i < count; i++)
        memcpy(out + i * width, in + picks[i] * width, width);
}

static dc_status encode(dc_orc_column_writer *writer, const dc_orc_rows *rows, dc_error *err)
{
    if (rows->count == 0) return DC_OK;
    writer->group.values += rows->count;
    if (dc_orc_bloom_wanted(&writer->bloom)) DC_TRY(dc_orc_bloom_start(&writer->bloom, err));

    dc_orc_encoder *encoder = layouts[writer->type->kind].encode;
    if (writer->type->kind == DC_STRUCT) return encoder(writer, rows, NULL, err);
    size_t width = dc_type_width(writer->type);
    if (!rows->picks)
        return encoder(writer, rows, rows->column->values.data + rows->first * width, err);

    dc_int128 values[DC_ORC_STEP_ROWS];
    switch (width) {
    case 8: gather((char *)values, rows, 8); break;
    case 16: gather((char *)values, rows, 16); break;
    default: gather((char *)values, rows, width); break;
    }
    return encoder(writer, rows, values, err);
}

/* Lists the places of the rows that are not NULL. */
static size_t find_present(const uint8_t *nulls, size_t count, uint32_t *places)
{
    size_t found = 0;
    size_t at = 0;
    for (; at + 8 <= count; at += 8) {
        if (dc_load_le(nulls + at, 8) == 0x0101010101010101U) continue;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            places[found] = (uint32_t)(at + i);
            found += !nulls[at + i];
        }
    }
    for (; at < count; at++)
        if (!nulls[at]) places[found++] = (uint32_t)at;
    return found;
}

static dc_status write_with_nulls(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                                  dc_error *err)
{
    const uint8_t *all = DC_BUF_ITEMS(&rows->column->nulls, uint8_t);
    uint8_t picked[DC_ORC_STEP_ROWS];
    for (size_t i = 0; rows->picks && i < rows->count; i++) picked[i] = all[rows->picks[i]];
    const uint8_t *nulls = rows->picks ? picked : all + rows->first;
    DC_TRY(dc_orc_add_bits(&writer->streams[DC_ORC_SLOT_PRESENT], nulls, rows->count, true, err));

    uint32_t picks[DC_ORC_STEP_ROWS];
    size_t count = find_present(nulls, rows->count, picks);
    if (count == rows->count) return encode(writer, rows, err);
    writer->group.has_null = true;

    for (size_t i = 0; i < count; i++) picks[i] = (uint32_t)dc_orc_row_at(rows, picks[i]);
    dc_orc_rows present = {rows->column, count, 0, picks};
    return encode(writer, &present, err);
}

dc_status dc_orc_column_write(dc_orc_column_writer *writer, const dc_orc_rows *rows, dc_error *err)
{
    if (rows->column->has_nulls) return write_with_nulls(writer, rows, err);
    DC_TRY(dc_orc_add_bits(&writer->streams[DC_ORC_SLOT_PRESENT], NULL, rows->count, true, err));
    return encode(writer, rows, err);
}

static dc_status end_bloom(dc_orc_column_writer *writer, dc_error *err)
{
    dc_orc_out_stream *stream = &writer->streams[DC_ORC_SLOT_BLOOM];
    stream->form = DC_ORC_AS_RAW;
    dc_orc_message filter = {0};
    dc_code st = dc_orc_bloom_end(&writer->bloom, &filter, err);
    if (st == DC_OK) st = dc_orc_spool_append(&stream->spool, dc_buf_slice(&filter.bytes), err);
    dc_buf_release(&filter.bytes);
    return st;
}

dc_status dc_orc_column_end_group(dc_orc_column_writer *writer, dc_error *err)
{
    dc_orc_out_stream *streams = writer->streams;
    /* Each decimal has the column's scale, so a group's scales are one repeat. */
    if (writer->type->kind == DC_DECIMAL)
        DC_TRY(dc_orc_add_repeat(&streams[DC_ORC_SLOT_SECOND], writer->type->scale,
                                 writer->group.values, err));
    DC_TRY(dc_orc_out_stream_end_group(&streams[DC_ORC_SLOT_PRESENT], err));
    if (writer->encoding != DC_ORC_DICTIONARY_V2) {
        DC_TRY(dc_orc_out_stream_end_group(&streams[DC_ORC_SLOT_DATA], err));
        DC_TRY(dc_orc_out_stream_end_group(&streams[DC_ORC_SLOT_SECOND], err));
    }
    if (dc_orc_bloom_wanted(&writer->bloom)) DC_TRY(end_bloom(writer, err));

    dc_orc_message *statistics = &writer->group_statistics;
    dc_orc_tally_put(&writer->group, writer->type, statistics, DC_ORC_ENTRY_STATISTICS);
    DC_TRY(dc_orc_message_check(statistics, err));
    DC_TRY(dc_orc_tally_move(&writer->group, &writer->stripe, writer->type, err));
    dc_orc_group group = {statistics->bytes.size, writer->stripe.values};
    return dc_buf_append(&writer->groups, &group, sizeof group, err);
}

static void put_entry(const dc_orc_column_writer *writer, size_t group, dc_orc_message *index)
{
    size_t entry = dc_orc_put_begin(index, DC_ORC_ROW_INDEX_ENTRY);
    size_t positions = dc_orc_put_begin(index, DC_ORC_ENTRY_POSITIONS);
    for (size_t slot = DC_ORC_SLOT_PRESENT; slot < DC_ORC_SLOT_COUNT; slot++)
        dc_orc_out_stream_put_position(&writer->streams[slot], group, index);
    dc_orc_put_end(index, positions);

    const dc_orc_group *groups = DC_BUF_ITEMS(&writer->groups, dc_orc_group);
    size_t start = group > 0 ? groups[group - 1].statistics_bytes : 0;
    dc_orc_put_raw(index, (dc_slice){writer->group_statistics.bytes.data + start,
                                     groups[group].statistics_bytes - start});
    dc_orc_put_end(index, entry);
}

static dc_status write_index(dc_orc_column_writer *writer, dc_error *err)
{
    dc_orc_message index = {0};
    for (size_t group = 0; group < DC_BUF_COUNT(&writer->groups, dc_orc_group); group++)
        put_entry(writer, group, &index);

    dc_orc_out_stream *stream = &writer->streams[DC_ORC_SLOT_INDEX];
    stream->form = DC_ORC_AS_RAW;
    dc_code st = dc_orc_message_check(&index, err);
    if (st == DC_OK) st = dc_orc_spool_append(&stream->spool, dc_buf_slice(&index.bytes), err);
    dc_buf_release(&index.bytes);
    return st == DC_OK ? dc_orc_out_stream_close(stream, err) : st;
}

dc_status dc_orc_column_close_stripe(dc_orc_column_writer *writer, dc_error *err)
{
    if (writer->encoding == DC_ORC_DICTIONARY_V2) DC_TRY(dc_orc_choose_dictionary(writer, err));
    if (!writer->stripe.has_null) writer->streams[DC_ORC_SLOT_PRESENT].form = DC_ORC_UNUSED;
    for (size_t slot = DC_ORC_SLOT_BLOOM; slot < DC_ORC_SLOT_COUNT; slot++)
        if (writer->streams[slot].form != DC_ORC_UNUSED)
            DC_TRY(dc_orc_out_stream_close(&writer->streams[slot], err));
    return write_index(writer, err);
}

static void release_stripe(dc_orc_column_writer *writer)
{
    for (size_t slot = 0; slot < DC_ORC_SLOT_COUNT; slot++)
        dc_orc_out_stream_clear(&writer->streams[slot]);
    dc_buf_release(&writer->group_statistics.bytes);
    dc_buf_release(&writer->groups);
    dc_words_release(&writer->words);
}

dc_status dc_orc_column_next_stripe(dc_orc_column_writer *writer, dc_error *err)
{
    release_stripe(writer);
    start_stripe(writer);
    return dc_orc_tally_move(&writer->stripe, &writer->file, writer->type, err);
}

size_t dc_orc_column_memory(const dc_orc_column_writer *writer)
{
    /* Words and statistics are still held while their copies go to the store. */
    size_t bytes = 2 * (dc_words_memory(&writer->words) + writer->group_statistics.bytes.size) +
                   writer->words.ids.size + writer->groups.size;
    for (size_t slot = DC_ORC_SLOT_BLOOM; slot <= DC_ORC_SLOT_SECOND; slot++)
        bytes += dc_orc_out_stream_memory(&writer->streams[slot]);
    return bytes;
}

void dc_orc_column_release(dc_orc_column_writer *writer)
{
    release_stripe(writer);
    dc_orc_tally_release(&writer->group);
    dc_orc_tally_release(&writer->stripe);
    dc_orc_tally_release(&writer->file);
    dc_buf_release(&writer->bloom.bits);
}
