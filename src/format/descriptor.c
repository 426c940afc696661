#include "format/descriptor.h"

bool dc_sample_starts_with(const dc_file_sample *sample, const char *magic)
{
    size_t size = strlen(magic);
    return sample->start.size >= size && memcmp(sample->start.data, magic, size) == 0;
}

/* Hive's separators lie below CR, and text may have DOS's end mark or ASCII's own separators. */
bool dc_sample_is_binary(const dc_file_sample *sample)
{
    for (size_t i = 0; i < sample->start.size; i++) {
        char byte = sample->start.data[i];
        if (byte == 0 || (byte > '\r' && byte < 0x1A)) return true;
    }
    return false;
}
