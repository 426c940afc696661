/* The texts of the servers' own types, through every cast that takes them, and the comparison of
 * two spellings. The first two bytes choose the types. */
#include <stdlib.h>

#include "db/spelling.h"
#include "types/cast.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const dc_type text = {DC_STRING}, bytes = {DC_BINARY}, number = {DC_INT32};
static const dc_type texts = {DC_ARRAY, .children = {(const dc_field[]){{.type = &text}}, 1}};

static const dc_type types[] = {
    {DC_STRING},
    {DC_STRING, .meaning = DC_MEANS_BITS},
    {DC_STRING, .meaning = DC_MEANS_UUID},
    {DC_STRING, .meaning = DC_MEANS_JSON},
    {DC_STRING, .meaning = DC_MEANS_HOURS},
    {DC_STRING, .meaning = DC_MEANS_SET, .element = &text},
    {DC_STRING, .meaning = DC_MEANS_ARRAY, .element = &text},
    {DC_STRING, .meaning = DC_MEANS_ARRAY, .element = &bytes},
    {DC_STRING, .meaning = DC_MEANS_ARRAY, .element = &number},
    /* Only targets from here on. */
    {DC_INT64, .meaning = DC_MEANS_BITS, .digits = 8},
    {DC_FLOAT, .meaning = DC_MEANS_FIXED_POINT, .digits = 2},
    {DC_BINARY, .meaning = DC_MEANS_UUID},
    {DC_TIME},
    {DC_ARRAY, .children = {(const dc_field[]){{.type = &text}}, 1}},
    {DC_ARRAY, .children = {(const dc_field[]){{.type = &texts}}, 1}},
};

enum {
    SOURCE_TYPES = 9
};

static dc_status convert(const dc_type *from, const dc_type *to, dc_slice value, dc_error *err)
{
    dc_column column = {0};
    dc_cast *cast = NULL;
    dc_notes notes = {0};
    dc_buf printed = {0};
    const dc_column *out = NULL;
    dc_code st = dc_column_init(&column, from, err);
    if (st == DC_OK) st = dc_column_start(&column, 1, err);
    if (st == DC_OK) st = dc_column_set_bytes(&column, 0, value, err);
    if (st == DC_OK) st = dc_cast_new(from, to, &(dc_cast_rules){0}, &cast, err);
    if (st == DC_OK) st = dc_cast_run(cast, &column, 0, &notes, &out, err);
    if (st == DC_OK) st = dc_value_print_json(out, 0, false, &printed, err);
    dc_buf_release(&printed);
    dc_notes_release(&notes);
    dc_cast_free(cast);
    dc_column_release(&column);
    return st;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) return 0;
    dc_slice value = {(const char *)data + 2, size - 2}, half = {value.data, value.size / 2};
    dc_error err;
    dc_code st =
        convert(&types[data[0] % SOURCE_TYPES], &types[data[1] % DC_COUNT(types)], value, &err);
    if (st != DC_OK && st != DC_ERR_CONFIG) abort();

    if (!dc_spelling_keeps_json(value, value) || !dc_spelling_keeps_fields(value, value)) abort();
    (void)dc_spelling_keeps_json(value, half);
    (void)dc_spelling_keeps_fields(value, half);
    return 0;
}
