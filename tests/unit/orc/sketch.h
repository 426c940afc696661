/* ORC files of one stripe, put together by hand, for what no writer at hand would make. */
#ifndef DC_TESTS_UNIT_ORC_SKETCH_H
#define DC_TESTS_UNIT_ORC_SKETCH_H

#include "base/cursor.h"
#include "check.h"
#include "format/orc/format.h"
#include "format/orc/spec.h"
#include "io/codec.h"
#include "types/cast.h"

#define BYTES(literal) ((dc_slice){(literal), sizeof(literal) - 1})
#define LIST(...) (const int64_t[]){__VA_ARGS__}, DC_COUNT(((const int64_t[]){__VA_ARGS__}))

/* Types are added depth first, each followed by its streams. Integers use version 1. */
typedef struct sketch {
    uint64_t rows;
    size_t block_size; /* 0 for no compression */
    uint64_t nodes;
    dc_buf data, stripe_footer, footer, file;
} sketch;

typedef struct sketch_type {
    dc_orc_kind kind;
    uint32_t children[8]; /* ends with 0 */
    const char *names[8];
    uint64_t length, precision, scale, dictionary_size;
} sketch_type;

static inline void put(dc_buf *out, dc_slice bytes)
{
    dc_error err;
    assert_ok(dc_buf_append(out, bytes.data, bytes.size, &err));
}

static inline void put_varint(dc_buf *out, uint64_t value)
{
    char bytes[DC_VARINT_MAX_BYTES];
    put(out, (dc_slice){bytes, (size_t)(dc_store_varint(bytes, value) - bytes)});
}

static inline void put_number(dc_buf *out, uint64_t field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

static inline void put_bytes(dc_buf *out, uint64_t field, dc_slice bytes)
{
    put_varint(out, field << 3 | DC_ORC_WIRE_BYTES);
    put_varint(out, bytes.size);
    put(out, bytes);
}

static inline void put_message_take(dc_buf *out, uint64_t field, dc_buf *message)
{
    put_bytes(out, field, dc_buf_slice(message));
    dc_buf_release(message);
}

/* Returns the stored size. */
static inline size_t put_chunks(const sketch *file, dc_buf *out, dc_slice bytes)
{
    dc_error err;
    dc_codec *codec;
    size_t start = out->size;
    assert_ok(dc_codec_new(DC_CODEC_DEFLATE, &codec, &err));
    if (file->block_size == 0) put(out, bytes);
    for (size_t done = 0; file->block_size > 0 && done < bytes.size; done += file->block_size) {
        dc_slice chunk = {bytes.data + done, DC_MIN(bytes.size - done, file->block_size)};
        dc_buf packed = {0};
        assert_ok(dc_codec_compress(codec, chunk, &packed, &err));
        bool original = packed.size >= chunk.size;
        if (!original) chunk = dc_buf_slice(&packed);
        uint64_t header = chunk.size * 2 + original;
        put(out, (dc_slice){(const char *)&header, DC_ORC_CHUNK_HEADER_BYTES});
        put(out, chunk);
        dc_buf_release(&packed);
    }
    dc_codec_free(codec);
    return out->size - start;
}

static inline void add_type(sketch *file, sketch_type type)
{
    dc_buf message = {0};
    put_number(&message, DC_ORC_TYPE_KIND, type.kind);
    for (size_t i = 0; type.children[i]; i++) {
        put_number(&message, DC_ORC_TYPE_SUBTYPES, type.children[i]);
        if (type.names[i]) put_bytes(&message, DC_ORC_TYPE_FIELD_NAMES, dc_slice_of(type.names[i]));
    }
    if (type.length) put_number(&message, DC_ORC_TYPE_MAXIMUM_LENGTH, type.length);
    if (type.precision) put_number(&message, DC_ORC_TYPE_PRECISION, type.precision);
    if (type.scale) put_number(&message, DC_ORC_TYPE_SCALE, type.scale);
    put_message_take(&file->footer, DC_ORC_FOOTER_TYPES, &message);

    put_number(&message, DC_ORC_ENCODING_KIND,
               type.dictionary_size ? DC_ORC_DICTIONARY : DC_ORC_DIRECT);
    put_number(&message, DC_ORC_ENCODING_DICTIONARY_SIZE, type.dictionary_size);
    put_message_take(&file->stripe_footer, DC_ORC_STRIPE_FOOTER_COLUMNS, &message);
    file->nodes++;
}

static inline void add_stream(sketch *file, dc_orc_stream_kind kind, dc_slice bytes)
{
    dc_buf message = {0};
    put_number(&message, DC_ORC_STREAM_KIND, kind);
    put_number(&message, DC_ORC_STREAM_COLUMN, file->nodes - 1);
    put_number(&message, DC_ORC_STREAM_LENGTH, put_chunks(file, &file->data, bytes));
    put_message_take(&file->stripe_footer, DC_ORC_STRIPE_FOOTER_STREAMS, &message);
}

typedef enum sketch_form {
    UNSIGNED,
    SIGNED,
    DECIMALS /* bare signed varints */
} sketch_form;

static inline void add_integers(sketch *file, dc_orc_stream_kind kind, sketch_form form,
                                const int64_t *values, size_t count)
{
    dc_buf bytes = {0};
    for (size_t i = 0; i < count; i++) {
        if (form != DECIMALS) put(&bytes, BYTES("\xFF"));
        put_varint(&bytes, form == UNSIGNED ? (uint64_t)values[i] : dc_zigzag(values[i]));
    }
    add_stream(file, kind, dc_buf_slice(&bytes));
    dc_buf_release(&bytes);
}

/* A table whose one column is "v". */
static inline sketch one_column(uint64_t rows, sketch_type type)
{
    sketch file = {.rows = rows};
    add_type(&file, (sketch_type){DC_ORC_STRUCT, {1}, {"v"}});
    add_type(&file, type);
    return file;
}

static inline dc_slice sketch_finish(sketch *file)
{
    dc_buf *out = &file->file, message = {0};
    if (out->size > 0) return dc_buf_slice(out);
    put(out, BYTES(DC_ORC_MAGIC));
    put(out, dc_buf_slice(&file->data));
    put_number(&message, DC_ORC_STRIPE_OFFSET, DC_ORC_MAGIC_BYTES);
    put_number(&message, DC_ORC_STRIPE_DATA_LENGTH, file->data.size);
    put_number(&message, DC_ORC_STRIPE_FOOTER_LENGTH,
               put_chunks(file, out, dc_buf_slice(&file->stripe_footer)));
    put_number(&message, DC_ORC_STRIPE_ROWS, file->rows);
    put_message_take(&file->footer, DC_ORC_FOOTER_STRIPES, &message);

    size_t footer_size = put_chunks(file, out, dc_buf_slice(&file->footer)), start = out->size;
    put_number(out, DC_ORC_POSTSCRIPT_FOOTER_LENGTH, footer_size);
    put_number(out, DC_ORC_POSTSCRIPT_COMPRESSION, file->block_size ? DC_ORC_ZLIB : DC_ORC_NONE);
    put_number(out, DC_ORC_POSTSCRIPT_BLOCK_SIZE, file->block_size);
    put_bytes(out, DC_ORC_POSTSCRIPT_MAGIC, BYTES(DC_ORC_MAGIC));
    put_varint(out, out->size - start);
    return dc_buf_slice(out);
}

static inline void sketch_release(sketch *file)
{
    dc_buf_release(&file->data);
    dc_buf_release(&file->stripe_footer);
    dc_buf_release(&file->footer);
    dc_buf_release(&file->file);
}

#define EVERY_DECODER_ROWS                                                                         \
    "{\"n\":1,\"s\":\"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\"}|{\"k\":1.50}|"                   \
    "{\"tag\":1,\"value\":true}|2015-01-01 00:00:01.5|0.5|25\n"                                    \
    "NULL|{}|{\"tag\":0,\"value\":-3}|2015-01-01 00:00:02|-2.5|0.04\n"

static inline sketch every_decoder(size_t block_size)
{
    sketch file = {.rows = 2, .block_size = block_size};
    add_type(&file,
             (sketch_type){DC_ORC_STRUCT, {1, 4, 7, 10, 11, 12}, {"a", "b", "c", "d", "e", "f"}});
    add_type(&file, (sketch_type){DC_ORC_STRUCT, {2, 3}, {"n", "s"}});
    add_stream(&file, DC_ORC_PRESENT, BYTES("\xFF\x80"));
    add_type(&file, (sketch_type){DC_ORC_INT});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(1));
    add_type(&file, (sketch_type){DC_ORC_STRING});
    add_stream(&file, DC_ORC_DATA, BYTES("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"));
    add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(40));
    add_type(&file, (sketch_type){DC_ORC_MAP, {5, 6}});
    add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(1, 0));
    add_type(&file, (sketch_type){DC_ORC_CHAR, .length = 3, .dictionary_size = 2});
    add_integers(&file, DC_ORC_DATA, UNSIGNED, LIST(1));
    add_stream(&file, DC_ORC_DICTIONARY_DATA, BYTES("j  k  "));
    add_integers(&file, DC_ORC_LENGTH, UNSIGNED, LIST(3, 3));
    add_type(&file, (sketch_type){DC_ORC_DECIMAL, .precision = 20, .scale = 2});
    add_integers(&file, DC_ORC_DATA, DECIMALS, LIST(1500));
    add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(3));
    add_type(&file, (sketch_type){DC_ORC_UNION, {8, 9}});
    add_stream(&file, DC_ORC_DATA, BYTES("\xFE\x01\x00"));
    add_type(&file, (sketch_type){DC_ORC_BYTE});
    add_stream(&file, DC_ORC_DATA, BYTES("\xFF\xFD"));
    add_type(&file, (sketch_type){DC_ORC_BOOLEAN});
    add_stream(&file, DC_ORC_DATA, BYTES("\xFF\x80"));
    add_type(&file, (sketch_type){DC_ORC_TIMESTAMP});
    add_integers(&file, DC_ORC_DATA, SIGNED, LIST(1, 2));
    add_integers(&file, DC_ORC_SECONDARY, UNSIGNED, LIST(5 << 3 | 7, 0));
    add_type(&file, (sketch_type){DC_ORC_FLOAT});
    add_stream(&file, DC_ORC_DATA, BYTES("\x00\x00\x00\x3F\x00\x00\x20\xC0"));
    add_type(&file, (sketch_type){DC_ORC_DECIMAL});
    add_integers(&file, DC_ORC_DATA, DECIMALS, LIST(25, 4));
    add_integers(&file, DC_ORC_SECONDARY, SIGNED, LIST(0, 2));
    put_bytes(&file.stripe_footer, DC_ORC_STRIPE_FOOTER_WRITER_ZONE, BYTES("GMT+08:00"));
    put_number(&file.footer, DC_ORC_FOOTER_ROWS, 2);
    return file;
}

/* How to read a file. Zeroed, it asks for everything. */
typedef struct reading {
    json_object *parameters;
    const dc_column_spec *columns;
    size_t column_count;
    const dc_file_range *range;
} reading;

static inline dc_status print_batch(const dc_batch *batch, const dc_notes *notes, dc_buf *out,
                                    dc_error *err)
{
    static const char *const kinds[] = {"rounded", "changed", "dirty"};
    if (notes->lost) return dc_fail_memory(err);
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = 0; i < batch->width; i++) {
            if (i > 0) DC_TRY(dc_buf_append_text(out, "|", err));
            DC_TRY(dc_column_is_null(batch->columns[i], row)
                       ? dc_buf_append_text(out, "NULL", err)
                       : dc_value_print(batch->columns[i], row, out, err));
            for (size_t n = 0; n < dc_notes_count(notes); n++) {
                const dc_note *note = &DC_BUF_ITEMS(&notes->items, dc_note)[n];
                if (note->row == row && note->column == i)
                    DC_TRY(dc_buf_printf(out, err, "(%s)", kinds[note->kind]));
            }
        }
        DC_TRY(dc_buf_append_text(out, "\n", err));
    }
    return DC_OK;
}

/* Appends a line per row, with each value's notes after it. The job's zone is UTC. */
static inline dc_status read_as_text(dc_slice bytes, reading how, dc_buf *out, dc_error *err)
{
    static const dc_context ctx;
    static const dc_cast_rules rules;
    dc_read_request request = {&ctx, NULL, NULL, how.range, how.columns, how.column_count};
    dc_arena arena = {0};
    dc_notes notes = {0};
    dc_source *source = NULL;
    dc_code st = dc_orc_reader.configure(how.parameters, &rules, &arena, &request.settings, err);
    if (st == DC_OK) st = dc_input_over_memory("sketch.orc", bytes, &request.input, err);
    if (st == DC_OK) st = dc_orc_reader.open(&request, &source, err);
    for (dc_batch batch = {.rows = 1}; st == DC_OK && batch.rows > 0;) {
        dc_notes_clear(&notes);
        st = source->ops->next(source, DC_BATCH_ROWS, &batch, &notes, err);
        if (st == DC_OK) st = print_batch(&batch, &notes, out, err);
    }
    dc_source_free(source);
    dc_input_free(request.input);
    dc_notes_release(&notes);
    dc_arena_release(&arena);
    return st;
}

#endif
