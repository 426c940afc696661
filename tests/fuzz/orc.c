/* An input that starts with "O" is an ORC file, and any other an LZO block. */
#include "columnar.h"
#include "format/orc/format.h"
#include "io/lzo.h"

enum {
    LZO_CAPACITY = 1 << 16
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dc_slice bytes = {(const char *)data, size};
    if (size > 0 && data[0] == 'O') {
        read_file(&dc_orc_reader, bytes);
    } else {
        static char out[LZO_CAPACITY];
        size_t made;
        if (dc_lzo_decompress(bytes, out, sizeof out, &made) && made > sizeof out) abort();
    }
    return 0;
}
