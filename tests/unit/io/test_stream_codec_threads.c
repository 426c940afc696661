/* Whole-file codecs with and without helpers, judged by the libraries' own one-stream readers. */
#define ZLIB_CONST
#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

#include "check.h"
#include "io/stream_codec.h"

static const dc_stream_codec codecs[] = {
    DC_STREAM_PLAIN, DC_STREAM_GZIP,          DC_STREAM_DEFLATE, DC_STREAM_BZIP2,
    DC_STREAM_ZSTD,  DC_STREAM_HADOOP_SNAPPY, DC_STREAM_LZ4,     DC_STREAM_ZIP,
};

/* Stretches of digits, of noise, and of the runs of four that bzip2 makes longer. */
static dc_buf make_text(size_t size)
{
    dc_error err;
    dc_buf text = {0};
    uint64_t seed = size + 1;
    assert_ok(dc_buf_resize(&text, size, 1, &err));
    for (size_t i = 0; i < size; i++) {
        uint64_t random = test_random(&seed);
        if (i < 300000)
            text.data[i] = (char)('0' + random % 10);
        else
            text.data[i] = (char)(i < 600000 ? random : i % 4 ? (uint8_t)text.data[i - 1] : random);
    }
    return text;
}

static dc_status pour(const dc_compression *how, dc_slice text, dc_output *target, dc_error *err)
{
    dc_output *output = NULL;
    dc_code st = dc_output_compress(how, target, &output, err);
    for (size_t at = 0, part = 1; st == DC_OK && at < text.size; at += part, part *= 3)
        st = dc_output_write(output, text.data + at, DC_MIN(part, text.size - at), err);
    if (st == DC_OK) st = dc_output_finish(output, err);
    dc_output_free(output);
    return st;
}

static dc_buf pack(dc_compression how, dc_slice text)
{
    dc_error err;
    dc_buf file = {0};
    dc_output *target;
    assert_ok(dc_buf_reserve(&file, 1, &err));
    assert_ok(dc_output_over_memory("file", &file, &target, &err));
    assert_ok(pour(&how, text, target, &err));
    dc_output_free(target);
    return file;
}

typedef struct trickle {
    dc_stream base;
    dc_slice rest;
    size_t step;
} trickle;

static dc_status trickle_read(dc_stream *stream, void *out, size_t size, size_t *got, dc_error *err)
{
    trickle *self = (trickle *)stream;
    *got = DC_MIN(DC_MIN(size, self->step), self->rest.size);
    memcpy(out, self->rest.data, *got);
    self->rest = (dc_slice){self->rest.data + *got, self->rest.size - *got};
    return DC_OK;
}

static dc_status unpack(dc_stream_codec codec, dc_slice file, size_t in_step, size_t out_step,
                        dc_buf *out, dc_error *err)
{
    static const dc_stream_ops ops = {.read = trickle_read};
    trickle source = {{&ops}, file, in_step};
    dc_stream *stream = NULL;
    dc_code st = dc_stream_decompress(codec, &source.base, &stream, err);
    out->size = 0;
    for (size_t got = 1; st == DC_OK && got > 0;) {
        st = dc_buf_reserve(out, out_step, err);
        if (st == DC_OK) st = dc_stream_read(stream, out->data + out->size, out_step, &got, err);
        if (st == DC_OK) out->size += got;
    }
    dc_stream_free(stream);
    return st;
}

static void assert_first_member_holds(dc_stream_codec codec, const dc_buf *file, dc_slice text)
{
    dc_error err;
    dc_buf out = {0};
    assert_ok(dc_buf_resize(&out, text.size + 1, 1, &err));
    unsigned size = (unsigned)out.size;
    if (codec == DC_STREAM_GZIP || codec == DC_STREAM_DEFLATE) {
        z_stream z = {.next_in = (const Bytef *)file->data,
                      .avail_in = (uInt)file->size,
                      .next_out = (Bytef *)out.data,
                      .avail_out = size};
        assert_int_equal(inflateInit2(&z, MAX_WBITS + (codec == DC_STREAM_GZIP ? 16 : 0)), Z_OK);
        assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
        assert_int_equal(z.avail_in, 0);
        out.size = z.total_out;
        inflateEnd(&z);
    } else if (codec == DC_STREAM_BZIP2) {
        assert_int_equal(
            BZ2_bzBuffToBuffDecompress(out.data, &size, file->data, (unsigned)file->size, 0, 0),
            BZ_OK);
        out.size = size;
    } else if (codec == DC_STREAM_ZSTD) {
        assert_int_equal(ZSTD_findFrameCompressedSize(file->data, file->size), file->size);
        out.size = ZSTD_decompress(out.data, size, file->data, file->size);
    } else {
        assert_ok(unpack(codec, dc_buf_slice(file), SIZE_MAX, 1 << 16, &out, &err));
    }
    assert_true(dc_slice_equal(dc_buf_slice(&out), text));
    dc_buf_release(&out);
}

static void helpers_make_the_same_single_stream(void **state)
{
    const size_t sizes[] = {0, 1, 256 << 10, 2000001};
    for (size_t i = 0; i < DC_COUNT(sizes); i++) {
        dc_buf text = make_text(sizes[i]);
        for (size_t k = 0; k < DC_COUNT(codecs); k++) {
            dc_buf alone = pack((dc_compression){codecs[k], NULL, 64 << 20}, dc_buf_slice(&text));
            dc_buf helped =
                pack((dc_compression){codecs[k], *state, 64 << 20}, dc_buf_slice(&text));
            assert_true(dc_slice_equal(dc_buf_slice(&alone), dc_buf_slice(&helped)));
            if (codecs[k] == DC_STREAM_PLAIN)
                assert_true(dc_slice_equal(dc_buf_slice(&helped), dc_buf_slice(&text)));
            else if (codecs[k] != DC_STREAM_ZIP)
                assert_first_member_holds(codecs[k], &helped, dc_buf_slice(&text));
            dc_buf_release(&alone);
            dc_buf_release(&helped);
        }
        dc_buf_release(&text);
    }
}

/* With little memory the blocks are small, and bzip2's end at every bit of a byte. */
static void small_blocks_join_up(void **state)
{
    dc_buf text = make_text(1 << 20);
    for (dc_stream_codec codec = DC_STREAM_GZIP; codec <= DC_STREAM_BZIP2; codec++) {
        dc_buf file = pack((dc_compression){codec, *state, 1}, dc_buf_slice(&text));
        assert_first_member_holds(codec, &file, dc_buf_slice(&text));
        dc_buf_release(&file);
    }
    dc_buf_release(&text);
}

typedef struct failing_output {
    dc_output base;
    int writes_left; /* only the one after them fails */
} failing_output;

static dc_status failing_write(dc_output *output, const void *bytes, size_t size, dc_error *err)
{
    bool fails = ((failing_output *)output)->writes_left-- == 0;
    return fails ? dc_fail(err, DC_ERR_IO, "the disk is full") : DC_OK;
}

static void every_failed_write_is_reported(void **state)
{
    static const dc_output_ops ops = {.write = failing_write};
    dc_buf text = make_text(1700000);
    dc_pool *pools[] = {NULL, *state};
    for (size_t i = 0; i < 4; i++)
        for (int writes = 0;; writes++) {
            dc_error err;
            failing_output target = {{&ops, "file"}, writes};
            dc_compression how = {codecs[i / 2], pools[i % 2], 4 << 20};
            dc_code st = pour(&how, dc_buf_slice(&text), &target.base, &err);
            if (target.writes_left >= 0) {
                assert_ok(st);
                break;
            }
            assert_fails(st, DC_ERR_IO, "the disk is full");
        }
    dc_buf_release(&text);
}

/* A gzip member gets every optional part of a header. */
static void add_member(dc_stream_codec codec, dc_slice text, int level, dc_buf *file)
{
    dc_error err;
    Bytef field[] = "field";
    gz_header header = {.extra = field, .extra_len = 5, .name = field, .comment = field, .hcrc = 1};
    assert_ok(dc_buf_reserve(file, text.size + 100, &err));
    z_stream z = {.next_in = (const Bytef *)text.data,
                  .avail_in = (uInt)text.size,
                  .next_out = (Bytef *)file->data + file->size,
                  .avail_out = (uInt)text.size + 100};
    int window = MAX_WBITS + (codec == DC_STREAM_GZIP ? 16 : 0);
    assert_int_equal(deflateInit2(&z, level, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    if (codec == DC_STREAM_GZIP) assert_int_equal(deflateSetHeader(&z, &header), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    file->size += z.total_out;
    deflateEnd(&z);
}

static void members_are_read_in_pieces_of_any_size_and_never_in_part(void **state)
{
    dc_error err;
    dc_buf text = make_text(600), out = {0};
    const size_t ends[] = {0, 300, 300, 303, 400, 400, 600};
    for (size_t k = 1; k <= 2; k++) {
        dc_buf file = {0};
        for (size_t i = 1; i < DC_COUNT(ends); i++) {
            size_t start = file.size;
            add_member(codecs[k], (dc_slice){text.data + ends[i - 1], ends[i] - ends[i - 1]},
                       i == 4 || i == 5 ? 0 : 6, &file);
            for (size_t size = start + 1; size < file.size; size++)
                assert_fails(unpack(codecs[k], (dc_slice){file.data, size}, size, 64, &out, &err),
                             DC_ERR_CORRUPT, "cut off");
        }
        for (size_t in_step = 1; in_step <= file.size; in_step++)
            for (size_t out_step = 1; out_step <= 1000; out_step *= 1000) {
                assert_ok(unpack(codecs[k], dc_buf_slice(&file), in_step, out_step, &out, &err));
                assert_true(dc_slice_equal(dc_buf_slice(&out), dc_buf_slice(&text)));
            }
        for (size_t back = 1; back <= (codecs[k] == DC_STREAM_GZIP ? 8 : 4); back++) {
            file.data[file.size - back] ^= 1;
            assert_fails(unpack(codecs[k], dc_buf_slice(&file), 7, 64, &out, &err), DC_ERR_CORRUPT,
                         "damaged");
            file.data[file.size - back] ^= 1;
        }
        dc_buf_release(&file);
    }
    dc_buf_release(&text);
    dc_buf_release(&out);
}

static int start_helpers(void **state)
{
    dc_error err;
    return (int)dc_pool_new(3, (dc_pool **)state, &err);
}

static int stop_helpers(void **state)
{
    dc_pool_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_make_the_same_single_stream),
        cmocka_unit_test(small_blocks_join_up),
        cmocka_unit_test(every_failed_write_is_reported),
        cmocka_unit_test(members_are_read_in_pieces_of_any_size_and_never_in_part),
    };
    return cmocka_run_group_tests(tests, start_helpers, stop_helpers);
}
