#include "check.h"
#include "fault/allocator.h"
#include "format/sequence/format.h"

#define SYNC "0123456789abcdef"
#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

/* Each holds the rows "1,a" and "2,b", with a sync mark between them. */
// clang-format off
static const dc_slice files[] = {
    BYTES("SEQ\6" "\1K" "\x19org.apache.hadoop.io.Text" "\0\0" "\0\0\0\0" SYNC
          "\0\0\0\4" "\0\0\0\0" "\3" "1,a" "\xFF\xFF\xFF\xFF" SYNC
          "\0\0\0\4" "\0\0\0\0" "\3" "2,b"),
    BYTES("RCF\1" "\0" "\0\0\0\1" "\x1Chive.io.rcfile.column.number" "\1" "2" SYNC
          "\0\0\0\x0B" "\0\0\0\x09" "\0\0\0\x09" "\1" "\1\1\1\1" "\1\1\1\1" "1a"
          "\xFF\xFF\xFF\xFF" SYNC
          "\0\0\0\x0B" "\0\0\0\x09" "\0\0\0\x09" "\1" "\1\1\1\1" "\1\1\1\1" "2b"),
};
// clang-format on

/* Appends the last byte of each row, then the row's number. */
static dc_status read_range(const dc_read_request *request, char **out, dc_error *err)
{
    dc_source *source;
    dc_notes notes = {0};
    DC_TRY(dc_sequence_reader.open(request, &source, err));
    uint64_t base;
    dc_code st = source->ops->position_base(source, &base, err);
    for (dc_batch batch = {.rows = 1}; st == DC_OK && batch.rows > 0;) {
        st = source->ops->next(source, 1, &batch, &notes, err);
        if (st != DC_OK || batch.rows == 0) break;
        *(*out)++ = DC_VALUES(batch.columns[1], dc_slice)->data[0];
        *(*out)++ = (char)('0' + base + batch.first_position);
    }
    dc_notes_release(&notes);
    dc_source_free(source);
    return st;
}

static dc_status read_in_ranges(dc_slice bytes, char *out, dc_error *err)
{
    dc_arena arena = {0};
    dc_buf ranges = {0};
    dc_read_request request = {.ctx = &(dc_context){0}};
    dc_code st = dc_sequence_reader.configure(NULL, NULL, &arena, &request.settings, err);
    if (st == DC_OK) st = dc_input_over_memory("rows", bytes, &request.input, err);
    if (st == DC_OK)
        st =
            dc_sequence_reader.split(request.ctx, request.settings, request.input, 9, &ranges, err);
    if (st == DC_OK) assert_int_equal(DC_BUF_COUNT(&ranges, dc_file_range), 2);
    for (size_t i = 0; st == DC_OK && i < DC_BUF_COUNT(&ranges, dc_file_range); i++) {
        request.range = &DC_BUF_ITEMS(&ranges, dc_file_range)[i];
        st = read_range(&request, &out, err);
    }
    dc_input_free(request.input);
    dc_buf_release(&ranges);
    dc_arena_release(&arena);
    return st;
}

static void reading_survives_each_failed_allocation(void **state)
{
    for (size_t i = 0; i < DC_COUNT(files); i++) {
        for (long allowed = 0, failed = 1; failed; allowed++) {
            dc_error err;
            char rows[8] = {0};
            fail_allocation_after(allowed);
            dc_code st = read_in_ranges(files[i], rows, &err);
            failed = allocation_failed();
            assert_int_equal(st, failed ? DC_ERR_MEMORY : DC_OK);
            if (!failed) assert_string_equal(rows, "a1b2");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
