/* An input that starts with "P" is a Parquet file, and any other the text of a parquetSchema. */
#include "columnar.h"
#include "format/parquet/format.h"
#include "format/parquet/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dc_slice bytes = {(const char *)data, size};
    if (size > 0 && data[0] == 'P') {
        read_file(&dc_parquet_reader, bytes);
        return 0;
    }
    dc_error err;
    dc_arena arena = {0};
    dc_parquet_declared declared;
    const char *text = dc_arena_copy(&arena, bytes);
    if (text && dc_parquet_message_parse(text, &arena, &declared, &err) == DC_OK &&
        declared.count == 0)
        abort();
    dc_arena_release(&arena);
    return 0;
}
