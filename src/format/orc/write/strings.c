/* Text and binary. A text column starts each stripe with a dictionary, and writes what it holds
 * directly as soon as too many values have proved distinct. */
#include "format/orc/write/column.h"
#include "format/orc/write/encoders.h"

enum {
    TRIAL_VALUES = 10000,
    SHORT_BYTES = 32, /* copied as one piece, padding and all */
};

static size_t total_size(const dc_slice *values, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += values[i].size;
    return total;
}

static dc_status append_all(dc_orc_spool *spool, const dc_slice *values, size_t count, size_t total,
                            dc_error *err)
{
    if (total > spool->store->block_bytes) {
        for (size_t i = 0; i < count; i++) DC_TRY(dc_orc_spool_append(spool, values[i], err));
        return DC_OK;
    }
    DC_TRY(dc_buf_reserve(&spool->open, total, err));
    char *out = spool->open.data + spool->open.size;
    for (size_t i = 0; i < count; i++) {
        dc_slice value = values[i];
        if (value.size <= SHORT_BYTES)
            memcpy(out, value.data, SHORT_BYTES);
        else
            memcpy(out, value.data, value.size);
        out += value.size;
    }
    spool->open.size += total;
    return dc_orc_spool_seal(spool, err);
}

/* Their bytes go to `slot`, and their lengths to the LENGTH stream. */
static dc_status write_direct(dc_orc_column_writer *writer, dc_orc_slot slot,
                              const dc_slice *values, size_t count, dc_error *err)
{
    int64_t lengths[DC_ORC_STEP_ROWS];
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = (int64_t)values[i].size;
        total += values[i].size;
    }
    DC_TRY(append_all(&writer->streams[slot].spool, values, count, total, err));
    return dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_SECOND], lengths, count, err);
}

static dc_slice word_text(const dc_word_list *list, size_t id)
{
    const dc_word *word = &DC_BUF_ITEMS(&list->words, dc_word)[id];
    return (dc_slice){word->data, word->size};
}

/* Writes the values from `start` to `end` of those that the dictionary holds, in the column's
 * encoding. */
static dc_status replay_values(dc_orc_column_writer *writer, size_t start, size_t end,
                               dc_error *err)
{
    while (start < end) {
        const uint32_t *ids = DC_BUF_ITEMS(&writer->words.ids, uint32_t) + start;
        size_t count = DC_MIN(end - start, (size_t)DC_ORC_STEP_ROWS);
        if (writer->encoding == DC_ORC_DICTIONARY_V2) {
            int64_t widened[DC_ORC_STEP_ROWS];
            for (size_t i = 0; i < count; i++) widened[i] = ids[i];
            DC_TRY(dc_orc_add_integers(&writer->streams[DC_ORC_SLOT_DATA], widened, count, err));
        } else {
            dc_slice texts[DC_ORC_STEP_ROWS];
            for (size_t i = 0; i < count; i++) texts[i] = word_text(&writer->words, ids[i]);
            DC_TRY(write_direct(writer, DC_ORC_SLOT_DATA, texts, count, err));
        }
        start += count;
    }
    return DC_OK;
}

/* Writes them all, with the ends of the groups that have passed, and frees the dictionary. */
static dc_status replay(dc_orc_column_writer *writer, dc_error *err)
{
    const dc_orc_group *groups = DC_BUF_ITEMS(&writer->groups, dc_orc_group);
    size_t done = 0;
    for (size_t i = 0; i < DC_BUF_COUNT(&writer->groups, dc_orc_group); i++) {
        DC_TRY(replay_values(writer, done, groups[i].values, err));
        done = groups[i].values;
        DC_TRY(dc_orc_out_stream_end_group(&writer->streams[DC_ORC_SLOT_DATA], err));
        if (writer->encoding == DC_ORC_DIRECT_V2)
            DC_TRY(dc_orc_out_stream_end_group(&writer->streams[DC_ORC_SLOT_SECOND], err));
    }
    DC_TRY(replay_values(writer, done, DC_BUF_COUNT(&writer->words.ids, uint32_t), err));
    dc_words_release(&writer->words);
    return DC_OK;
}

/* Up to four in five may be distinct, as for Hive. */
static bool dictionary_pays(const dc_word_list *list)
{
    size_t words = DC_BUF_COUNT(&list->words, dc_word);
    return words > 0 && 5 * words <= 4 * DC_BUF_COUNT(&list->ids, uint32_t);
}

static dc_status write_words(dc_orc_column_writer *writer, dc_error *err)
{
    writer->word_count = DC_BUF_COUNT(&writer->words.words, dc_word);
    for (size_t start = 0; start < writer->word_count; start += DC_ORC_STEP_ROWS) {
        dc_slice texts[DC_ORC_STEP_ROWS];
        size_t count = DC_MIN(writer->word_count - start, (size_t)DC_ORC_STEP_ROWS);
        for (size_t i = 0; i < count; i++) texts[i] = word_text(&writer->words, start + i);
        DC_TRY(write_direct(writer, DC_ORC_SLOT_WORDS, texts, count, err));
    }
    return DC_OK;
}

dc_status dc_orc_choose_dictionary(dc_orc_column_writer *writer, dc_error *err)
{
    if (dictionary_pays(&writer->words)) {
        writer->streams[DC_ORC_SLOT_DATA].form = DC_ORC_AS_UNSIGNED;
        writer->streams[DC_ORC_SLOT_WORDS].form = DC_ORC_AS_RAW;
        dc_words_sort(&writer->words);
        DC_TRY(write_words(writer, err));
    } else {
        writer->encoding = DC_ORC_DIRECT_V2;
    }
    return replay(writer, err);
}

static void add_to_bloom(dc_orc_bloom *bloom, const dc_slice *values, size_t count)
{
    for (size_t i = 0; dc_orc_bloom_wanted(bloom) && i < count; i++)
        dc_orc_bloom_add_bytes(bloom, values[i]);
}

static dc_status add_to_dictionary(dc_orc_column_writer *writer, const dc_slice *values,
                                   size_t count, dc_error *err)
{
    /* Bounds and bloom filters gain nothing from a value that the group has held before. */
    dc_word_list *list = &writer->words;
    uint32_t group = (uint32_t)DC_BUF_COUNT(&writer->groups, dc_orc_group) + 1;
    dc_slice fresh[DC_ORC_STEP_ROWS];
    size_t fresh_count;
    DC_TRY(dc_words_add(list, values, count, group, fresh, &fresh_count, err));
    if (fresh_count == 0) return DC_OK;
    add_to_bloom(&writer->bloom, fresh, fresh_count);
    DC_TRY(dc_orc_tally_strings(&writer->group, fresh, fresh_count, err));

    bool on_trial = DC_BUF_COUNT(&list->ids, uint32_t) < TRIAL_VALUES &&
                    dc_words_memory(list) < writer->shared->trial_bytes;
    if (on_trial || dictionary_pays(list)) return DC_OK;
    writer->words_ruled_out = true;
    writer->encoding = DC_ORC_DIRECT_V2;
    return replay(writer, err);
}

dc_code dc_orc_encode_strings(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                              const void *values, dc_error *err)
{
    size_t count = rows->count;
    dc_orc_tally_sum(&writer->group, total_size(values, count));
    if (writer->encoding == DC_ORC_DICTIONARY_V2)
        return add_to_dictionary(writer, values, count, err);

    add_to_bloom(&writer->bloom, values, count);
    DC_TRY(dc_orc_tally_strings(&writer->group, values, count, err));
    return write_direct(writer, DC_ORC_SLOT_DATA, values, count, err);
}

/* Hive stores a char padded, and pads what it compares with the statistics. */
dc_code dc_orc_encode_chars(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                            const void *values, dc_error *err)
{
    dc_arena *arena = &writer->shared->padded;
    dc_arena_reset(arena);
    dc_slice padded[DC_ORC_STEP_ROWS];
    for (size_t i = 0; i < rows->count; i++) {
        dc_slice value = ((const dc_slice *)values)[i];
        size_t characters = 0;
        for (size_t at = 0; at < value.size; at++) characters += (value.data[at] & 0xC0) != 0x80;
        padded[i] = value;
        if (characters >= writer->type->length) continue;

        padded[i].size += writer->type->length - characters;
        char *copy = dc_arena_bytes(arena, padded[i].size);
        if (!copy) return dc_fail_memory(err);
        memset(copy, ' ', padded[i].size);
        padded[i].data = memcpy(copy, value.data, value.size);
    }
    return dc_orc_encode_strings(writer, rows, padded, err);
}

dc_code dc_orc_encode_binaries(dc_orc_column_writer *writer, const dc_orc_rows *rows,
                               const void *values, dc_error *err)
{
    dc_orc_tally_sum(&writer->group, total_size(values, rows->count));
    add_to_bloom(&writer->bloom, values, rows->count);
    return write_direct(writer, DC_ORC_SLOT_DATA, values, rows->count, err);
}
