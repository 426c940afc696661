#include "format/parquet/read/file.h"

#include <inttypes.h>

#include "format/list.h"
#include "types/scan.h"

enum {
    TAIL_BYTES = DC_PARQUET_LENGTH_BYTES + DC_PARQUET_MAGIC_BYTES,
    MAX_DICTIONARY_HEADER_BYTES = 32, /* three numbers, a checksum, and two numbers more */
};

static dc_status check_start(dc_input *input, dc_error *err)
{
    char magic[DC_PARQUET_MAGIC_BYTES] = {0};
    DC_TRY(dc_input_read_at(input, 0, magic, DC_MIN(input->size, sizeof magic), err));
    if (memcmp(magic, DC_PARQUET_MAGIC, sizeof magic) == 0) return DC_OK;
    if (memcmp(magic, DC_PARQUET_ENCRYPTED_MAGIC, sizeof magic) == 0)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "encrypted Parquet files cannot be read");
    dc_error_set(err, DC_ERR_CORRUPT, "not a Parquet file: it does not begin with \"PAR1\"");
    return dc_format_hint_at_other(input, err);
}

static dc_status read_footer(dc_parquet_file *file, dc_error *err)
{
    dc_input *input = file->input;
    char tail[TAIL_BYTES] = {0};
    if (input->size >= DC_PARQUET_MAGIC_BYTES + TAIL_BYTES)
        DC_TRY(dc_input_read_at(input, input->size - TAIL_BYTES, tail, TAIL_BYTES, err));
    if (memcmp(tail + DC_PARQUET_LENGTH_BYTES, DC_PARQUET_MAGIC, DC_PARQUET_MAGIC_BYTES) != 0) {
        dc_error_set(err, DC_ERR_CORRUPT, "the file is cut off: it does not end with \"PAR1\"");
        return dc_error_hint(err, "It may still be being written, or a copy of it has failed.");
    }
    size_t size = dc_load_le(tail, DC_PARQUET_LENGTH_BYTES);
    if (size > input->size - DC_PARQUET_MAGIC_BYTES - TAIL_BYTES)
        return dc_parquet_fail_damaged(err, "its footer is longer than itself");
    if (size > DC_PARQUET_MAX_FOOTER_BYTES)
        return dc_fail(err, DC_ERR_LIMIT, "the footer is over the limit of %d MiB",
                       DC_PARQUET_MAX_FOOTER_BYTES >> 20);

    file->data_end = input->size - TAIL_BYTES - size;
    DC_TRY(dc_buf_resize(&file->footer, size, 1, err));
    DC_TRY(dc_input_read_at(input, file->data_end, file->footer.data, size, err));
    dc_cursor cursor = dc_cursor_over(dc_buf_slice(&file->footer));
    dc_compact_read_struct(&cursor, file->fields, DC_PARQUET_FILE_FIELDS);
    if (cursor.failed || file->fields[DC_PARQUET_FILE_ROWS].type != DC_COMPACT_I64 ||
        file->fields[DC_PARQUET_FILE_GROUPS].type != DC_COMPACT_LIST)
        return dc_parquet_fail_damaged(err, "its footer is malformed");
    return DC_OK;
}

/* Writers put 0, or the data's own offset, for a dictionary that they lack or lose track of. */
static void place_chunk(const dc_compact_value *fields, dc_parquet_chunk *out)
{
    uint64_t dictionary = (uint64_t)fields[DC_PARQUET_CHUNK_DICTIONARY_OFFSET].number;
    out->offset = (uint64_t)fields[DC_PARQUET_CHUNK_DATA_OFFSET].number;
    if (dictionary > 0 && dictionary < out->offset) out->offset = dictionary;
    out->size = (uint64_t)fields[DC_PARQUET_CHUNK_STORED_BYTES].number;
}

/* Before 1.2.9, parquet-mr left the header of the dictionary's page out of a chunk's size. Its
 * first releases gave no version at all. */
static bool understates_chunks(const dc_parquet_file *file)
{
    static const char prefix[] = DC_PARQUET_JAVA_WRITER " version ";
    dc_slice writer = file->fields[DC_PARQUET_FILE_CREATED_BY].bytes;
    if (dc_slice_equal(writer, dc_slice_of(DC_PARQUET_JAVA_WRITER))) return true;
    dc_cursor text = dc_cursor_over(writer);
    int major, minor, patch;
    if (!dc_slice_equal(dc_cursor_take(&text, strlen(prefix)), dc_slice_of(prefix)) ||
        !dc_take_number(&text, 1, 2, &major) || !dc_take_char(&text, '.') ||
        !dc_take_number(&text, 1, 2, &minor) || !dc_take_char(&text, '.') ||
        !dc_take_number(&text, 1, 2, &patch))
        return false;
    return major * 10000 + minor * 100 + patch < 10209;
}

dc_status dc_parquet_chunk_read(const dc_parquet_file *file, const dc_compact_value *column,
                                dc_parquet_chunk *out, dc_error *err)
{
    dc_compact_value outer[DC_PARQUET_COLUMN_FIELDS], fields[DC_PARQUET_CHUNK_FIELDS];
    dc_compact_open(column, outer, DC_COUNT(outer));
    if (outer[DC_PARQUET_COLUMN_CRYPTO].type != DC_COMPACT_ABSENT)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "encrypted columns cannot be read");
    if (outer[DC_PARQUET_COLUMN_FILE_PATH].bytes.size > 0)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "this is a summary: its rows are in other files");

    dc_compact_open(&outer[DC_PARQUET_COLUMN_CHUNK], fields, DC_COUNT(fields));
    int64_t compression = fields[DC_PARQUET_CHUNK_COMPRESSION].number;
    if (compression < 0 || compression > DC_PARQUET_LZ4_RAW)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "the codec with number %" PRId64 " is unknown",
                       compression);
    *out = (dc_parquet_chunk){
        .entries = (uint64_t)fields[DC_PARQUET_CHUNK_ENTRIES].number,
        .physical = fields[DC_PARQUET_CHUNK_PHYSICAL].number,
        .compression = (dc_parquet_compression)compression,
        .statistics = fields[DC_PARQUET_CHUNK_STATISTICS],
    };
    place_chunk(fields, out);
    if (out->offset < DC_PARQUET_MAGIC_BYTES || out->offset > file->data_end ||
        out->size > file->data_end - out->offset)
        return dc_parquet_fail_damaged(err, "a column's chunk lies outside it");
    if (understates_chunks(file))
        out->size = DC_MIN(out->size + MAX_DICTIONARY_HEADER_BYTES, file->data_end - out->offset);
    return DC_OK;
}

/* Only for sharing out the work: a chunk is checked when it is read. */
static void place_group(const dc_parquet_file *file, dc_parquet_group *group)
{
    uint64_t start = file->data_end, end = 0;
    dc_compact_value columns = group->columns, column;
    while (dc_compact_next_item(&columns, &column)) {
        dc_compact_value outer[DC_PARQUET_COLUMN_FIELDS], fields[DC_PARQUET_CHUNK_FIELDS];
        dc_parquet_chunk chunk;
        dc_compact_open(&column, outer, DC_COUNT(outer));
        dc_compact_open(&outer[DC_PARQUET_COLUMN_CHUNK], fields, DC_COUNT(fields));
        place_chunk(fields, &chunk);
        if (chunk.offset == 0) continue;
        start = DC_MIN(start, chunk.offset);
        end = DC_MAX(end, DC_MIN(chunk.offset + chunk.size, file->data_end));
    }
    group->offset = start;
    group->size = end > start ? end - start : 0;
}

static dc_status read_groups(dc_parquet_file *file, dc_error *err)
{
    dc_compact_value list = file->fields[DC_PARQUET_FILE_GROUPS], item;
    if (list.count > DC_PARQUET_MAX_GROUPS)
        return dc_fail(err, DC_ERR_LIMIT, "the file has over %d row groups", DC_PARQUET_MAX_GROUPS);
    file->groups = dc_arena_alloc(&file->arena, list.count, sizeof *file->groups);
    if (!file->groups) return dc_fail_memory(err);

    while (dc_compact_next_item(&list, &item)) {
        dc_compact_value fields[DC_PARQUET_GROUP_FIELDS];
        dc_compact_open(&item, fields, DC_COUNT(fields));
        uint64_t rows = (uint64_t)fields[DC_PARQUET_GROUP_ROWS].number;
        if (rows == 0) continue;
        if (rows > INT64_MAX - file->rows)
            return dc_parquet_fail_damaged(err, "a row group has an impossible number of rows");
        if (fields[DC_PARQUET_GROUP_COLUMNS].count != file->leaf_count || file->leaf_count == 0)
            return dc_parquet_fail_damaged(err, "a row group's columns are not the schema's");
        dc_parquet_group *group = &file->groups[file->group_count++];
        *group = (dc_parquet_group){
            .columns = fields[DC_PARQUET_GROUP_COLUMNS], .rows = rows, .rows_before = file->rows};
        place_group(file, group);
        file->rows += rows;
    }
    /* Early releases of parquet-rs left the total at 0. */
    uint64_t total = (uint64_t)file->fields[DC_PARQUET_FILE_ROWS].number;
    if (total != 0 && total != file->rows)
        return dc_parquet_fail_damaged(err, "its row groups do not add up to its count of rows");
    return DC_OK;
}

static dc_status load(dc_parquet_file *file, const dc_parquet_time_defaults *defaults,
                      dc_error *err)
{
    DC_TRY(check_start(file->input, err));
    DC_TRY(read_footer(file, err));
    DC_TRY(dc_parquet_read_clocks(file, defaults, err));
    DC_TRY(dc_parquet_read_schema(file, err));
    return read_groups(file, err);
}

dc_status dc_parquet_file_load(dc_parquet_file *file, dc_input *input,
                               const dc_parquet_time_defaults *defaults, dc_error *err)
{
    file->input = input;
    file->root.type.kind = DC_STRUCT;
    /* Hadoop's jobs leave files of no bytes for tasks that had no rows. */
    if (input->size == 0) return DC_OK;
    return load(file, defaults, err) == DC_OK ? DC_OK : dc_parquet_file_failure(file, err);
}

dc_status dc_parquet_file_failure(const dc_parquet_file *file, dc_error *err)
{
    return dc_error_context(err, "Parquet file \"%s\"", file->input->name);
}

void dc_parquet_file_release(dc_parquet_file *file)
{
    dc_buf_release(&file->footer);
    dc_arena_release(&file->arena);
}
