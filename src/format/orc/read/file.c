#include "format/orc/read/file.h"

#include <inttypes.h>
#include <strings.h>

#include "format/list.h"
#include "format/orc/read/limits.h"
#include "format/orc/read/proto.h"

enum {
    MAX_POSTSCRIPT_BYTES = 255,
    DRAFT_MINOR_VERSION = 9999,
};

typedef struct postscript {
    uint64_t numbers[DC_ORC_POSTSCRIPT_WRITER_VERSION + 1];
    uint64_t start;
    bool has_magic;
} postscript;

static dc_status check_header(dc_input *input, dc_error *err)
{
    char magic[4] = {0};
    DC_TRY(dc_input_read_at(input, 0, magic, DC_MIN(input->size, sizeof magic), err));
    if (memcmp(magic, DC_ORC_MAGIC, DC_ORC_MAGIC_BYTES) == 0) return DC_OK;
    dc_error_set(err, DC_ERR_CORRUPT, "not an ORC file: it does not begin with \"ORC\"");
    return dc_format_hint_at_other(input, err);
}

static dc_status fail_cut_off(dc_error *err)
{
    dc_error_set(err, DC_ERR_CORRUPT, "damaged ORC data: the file does not end with a postscript");
    return dc_error_hint(err, "It may have been cut off, or may still be being written.");
}

static dc_status read_version(dc_orc_file *file, dc_slice message, dc_error *err)
{
    uint64_t *version = file->version;
    version[1] = 11;
    size_t count = 0;
    dc_cursor cursor = dc_cursor_over(message);
    for (dc_proto_field field; dc_proto_next(&cursor, &field);) {
        if (field.number != DC_ORC_POSTSCRIPT_VERSION) continue;
        for (dc_cursor list = dc_cursor_over(field.list); list.left > 0 && count < 2;)
            version[count++] = dc_cursor_varint(&list);
    }
    file->is_draft = version[0] == 1 && version[1] == DRAFT_MINOR_VERSION;
    if (file->is_draft || (version[0] == 0 && (version[1] == 11 || version[1] == 12))) return DC_OK;
    return dc_fail(err, DC_ERR_UNSUPPORTED,
                   "ORC version %" PRIu64 ".%" PRIu64 " is not supported, only 0.11 and 0.12",
                   version[0], version[1]);
}

static dc_status read_postscript(dc_orc_file *file, postscript *out, dc_error *err)
{
    dc_input *input = file->chunks.input;
    char end[MAX_POSTSCRIPT_BYTES + 1];
    size_t size = DC_MIN(input->size - DC_ORC_MAGIC_BYTES, sizeof end);
    if (size == 0) return fail_cut_off(err);
    DC_TRY(dc_input_read_at(input, input->size - size, end, size, err));
    size_t length = (uint8_t)end[size - 1];
    if (length >= size) return fail_cut_off(err);
    dc_slice message = {end + size - 1 - length, length};

    out->start = input->size - 1 - length;
    out->numbers[DC_ORC_POSTSCRIPT_BLOCK_SIZE] = DC_ORC_DEFAULT_BLOCK_BYTES;
    if (!dc_proto_numbers(message, out->numbers, DC_COUNT(out->numbers))) return fail_cut_off(err);

    dc_proto_field magic;
    out->has_magic = dc_proto_find(message, DC_ORC_POSTSCRIPT_MAGIC, &magic) &&
                     dc_slice_equal(magic.bytes, dc_slice_of(DC_ORC_MAGIC));
    file->writer_version = out->numbers[DC_ORC_POSTSCRIPT_WRITER_VERSION];
    return read_version(file, message, err);
}

static dc_status choose_codec(dc_orc_file *file, const postscript *script, dc_error *err)
{
    static const dc_codec_kind codecs[] = {
        [DC_ORC_ZLIB] = DC_CODEC_DEFLATE, [DC_ORC_SNAPPY] = DC_CODEC_SNAPPY,
        [DC_ORC_LZO] = DC_CODEC_LZO,      [DC_ORC_LZ4] = DC_CODEC_LZ4,
        [DC_ORC_ZSTD] = DC_CODEC_ZSTD,    [DC_ORC_BROTLI] = DC_CODEC_BROTLI,
    };
    uint64_t compression = script->numbers[DC_ORC_POSTSCRIPT_COMPRESSION];
    uint64_t block_size = script->numbers[DC_ORC_POSTSCRIPT_BLOCK_SIZE];
    if (compression == DC_ORC_NONE) return DC_OK;
    if (compression >= DC_COUNT(codecs))
        return dc_fail(err, DC_ERR_UNSUPPORTED, "ORC compression %" PRIu64 " is unknown",
                       compression);
    /* A header cannot count 8 MiB, but old writers accept that setting. */
    if (block_size == 0 || block_size > DC_ORC_MAX_BLOCK_BYTES + 1)
        return dc_fail(err, DC_ERR_LIMIT,
                       "the compression block size, %" PRIu64 ", is not from 1 byte to 8 MiB",
                       block_size);
    file->compression = (dc_orc_compression)compression;
    file->chunks.block_size = block_size;
    return dc_codec_new(codecs[compression], &file->chunks.codec, err);
}

/* Appends a stripe, which must lie after the last one and before `end`. */
static bool add_stripe(dc_orc_file *file, dc_slice message, uint64_t end)
{
    uint64_t numbers[DC_ORC_STRIPE_ROWS + 1] = {0};
    if (!dc_proto_numbers(message, numbers, DC_COUNT(numbers))) return false;
    dc_orc_stripe *stripe = &file->stripes[file->stripe_count];
    uint64_t start = file->stripe_count++ > 0 ? stripe[-1].footer.offset + stripe[-1].footer.size
                                              : DC_ORC_MAGIC_BYTES;
    uint64_t offset = numbers[DC_ORC_STRIPE_OFFSET], index = numbers[DC_ORC_STRIPE_INDEX_LENGTH];
    uint64_t data = numbers[DC_ORC_STRIPE_DATA_LENGTH];
    uint64_t footer = numbers[DC_ORC_STRIPE_FOOTER_LENGTH], rows = numbers[DC_ORC_STRIPE_ROWS];
    if (offset < start || (dc_uint128)offset + index + data + footer > end ||
        rows > INT64_MAX - file->rows)
        return false;
    *stripe = (dc_orc_stripe){
        .streams = {offset, index + data},
        .footer = {offset + index + data, footer},
        .rows = rows,
        .rows_before = file->rows,
    };
    file->rows += rows;
    return true;
}

static dc_status read_stripes(dc_orc_file *file, uint64_t end, dc_error *err)
{
    size_t count = dc_proto_count(file->footer, DC_ORC_FOOTER_STRIPES);
    if (count > DC_ORC_MAX_STRIPES)
        return dc_fail(err, DC_ERR_LIMIT, "%zu stripes are over the limit of %d", count,
                       DC_ORC_MAX_STRIPES);
    file->stripes = dc_arena_alloc(&file->arena, count, sizeof *file->stripes);
    if (!file->stripes) return dc_fail_memory(err);

    dc_proto_field field;
    for (dc_cursor cursor = dc_cursor_over(file->footer); dc_proto_next(&cursor, &field);)
        if (field.number == DC_ORC_FOOTER_STRIPES && !add_stripe(file, field.bytes, end))
            return dc_orc_fail_damaged(err, "stripe %zu overlaps another, or the end of the file",
                                       DC_MAX(file->stripe_count, 1));
    if (dc_proto_find(file->footer, DC_ORC_FOOTER_ROWS, &field) && field.value != file->rows)
        return dc_orc_fail_damaged(
            err, "the footer counts %" PRIu64 " rows, but the stripes hold %" PRIu64, field.value,
            file->rows);
    return DC_OK;
}

static void mark_encrypted(dc_orc_file *file)
{
    dc_proto_field encryption, variant, root;
    if (!dc_proto_find(file->footer, DC_ORC_FOOTER_ENCRYPTION, &encryption)) return;
    for (dc_cursor cursor = dc_cursor_over(encryption.bytes); dc_proto_next(&cursor, &variant);)
        if (variant.number == DC_ORC_ENCRYPTION_VARIANTS &&
            dc_proto_find(variant.bytes, DC_ORC_VARIANT_ROOT, &root) &&
            root.value < file->node_count)
            file->nodes[root.value].encrypted = true;
}

static bool is_transactional(const dc_orc_file *file)
{
    static const char *const events[] = {"operation", "originalTransaction", "bucket",
                                         "rowId",     "currentTransaction",  "row"};
    if (file->schema.count != DC_COUNT(events)) return false;
    for (size_t i = 0; i < DC_COUNT(events); i++)
        if (strcasecmp(file->schema.fields[i].name, events[i]) != 0) return false;
    return true;
}

static dc_status read_footer(dc_orc_file *file, const postscript *script, dc_error *err)
{
    uint64_t size = script->numbers[DC_ORC_POSTSCRIPT_FOOTER_LENGTH];
    if (size > script->start - DC_ORC_MAGIC_BYTES)
        return dc_orc_fail_damaged(err, "the footer is longer than the file");
    dc_orc_extent footer = {script->start - size, size};
    if (dc_orc_window_load(&file->footer_window, &file->chunks, footer, &file->footer, err) !=
        DC_OK)
        return dc_error_context(err, "the footer");

    uint64_t numbers[DC_ORC_FOOTER_CALENDAR + 1] = {0};
    if (!dc_proto_numbers(file->footer, numbers, DC_COUNT(numbers)))
        return dc_orc_fail_damaged(err, "the footer is malformed");
    uint64_t calendar = numbers[DC_ORC_FOOTER_CALENDAR];
    file->writer = numbers[DC_ORC_FOOTER_WRITER];
    file->is_hybrid =
        calendar == DC_ORC_JULIAN_GREGORIAN ||
        (calendar != DC_ORC_PROLEPTIC_GREGORIAN && file->writer == DC_ORC_WRITER_JAVA);

    DC_TRY(read_stripes(file, footer.offset, err));
    DC_TRY(dc_orc_file_read_types(file, err));
    mark_encrypted(file);
    return DC_OK;
}

static dc_status load(dc_orc_file *file, dc_error *err)
{
    postscript script = {0};
    DC_TRY(check_header(file->chunks.input, err));
    dc_code st = read_postscript(file, &script, err);
    if (st == DC_OK) st = choose_codec(file, &script, err);
    if (st == DC_OK) st = read_footer(file, &script, err);
    /* The oldest files end with no magic. So does one that was cut off, and its last bytes may by
     * chance pass for a postscript. */
    bool is_odd = st == DC_ERR_CORRUPT || st == DC_ERR_LIMIT || st == DC_ERR_UNSUPPORTED ||
                  (st == DC_OK && file->node_count == 0);
    if (is_odd && !script.has_magic) return fail_cut_off(err);
    DC_TRY(st);
    if (!is_transactional(file)) return DC_OK;
    dc_error_set(err, DC_ERR_UNSUPPORTED,
                 "the file belongs to a transactional (ACID) Hive table, which is not supported");
    return dc_error_hint(err, "In Hive, copy its rows to a table that is not transactional.");
}

dc_status dc_orc_file_load(dc_orc_file *file, dc_input *input, dc_error *err)
{
    file->chunks.input = input;
    return input->size == 0 || load(file, err) == DC_OK ? DC_OK : dc_orc_file_failure(file, err);
}

dc_status dc_orc_file_failure(const dc_orc_file *file, dc_error *err)
{
    return dc_error_context(err, "file \"%s\"", file->chunks.input->name);
}

void dc_orc_file_release(dc_orc_file *file)
{
    dc_orc_window_release(&file->footer_window);
    dc_orc_chunks_release(&file->chunks);
    dc_arena_release(&file->arena);
}
