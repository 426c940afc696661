/* The reader's settings, and where its files can be split. */
#include "format/sequence/file.h"
#include "format/sequence/format.h"
#include "format/sequence/source.h"
#include "format/text/read_settings.h"

static dc_status configure(json_object *parameters, const dc_cast_rules *rules, dc_arena *arena,
                           const void **settings, dc_error *err)
{
    DC_TRY(dc_hive_text_reader.configure(parameters, rules, arena, settings, err));
    dc_text_read_settings *own = dc_arena_alloc(arena, 1, sizeof *own);
    if (!own) return dc_fail_memory(err);
    *own = *(const dc_text_read_settings *)*settings;
    /* DataX neither trims nor unquotes these, so parseAsCsv must not. */
    if (!own->hive) own->dialect = (dc_text_dialect){.delimiter = own->dialect.delimiter};
    *settings = own;
    return DC_OK;
}

static dc_status split_at_marks(const dc_context *ctx, dc_seq_file *file, size_t pieces,
                                dc_buf *ranges, dc_error *err)
{
    uint64_t size = file->input->size;
    for (dc_file_range range = {0}; range.start < size; range.start = range.end, pieces--) {
        DC_TRY(dc_context_check(ctx, err));
        uint64_t from = DC_MAX(range.start + 1, file->first_record);
        range.end = size;
        if (pieces > 1)
            DC_TRY(dc_seq_find_sync(file, from + (size - from) / pieces, &range.end, err));
        DC_TRY(dc_buf_append(ranges, &range, sizeof range, err));
    }
    return DC_OK;
}

static dc_status split(const dc_context *ctx, const void *settings, dc_input *input, size_t pieces,
                       dc_buf *ranges, dc_error *err)
{
    dc_seq_file file = {0};
    dc_code st = dc_seq_file_open(&file, input, err);
    if (st == DC_OK) st = split_at_marks(ctx, &file, pieces, ranges, err);
    dc_seq_file_release(&file);
    return st == DC_OK ? DC_OK : dc_error_context(err, "file \"%s\"", input->name);
}

static bool lacks_names(const void *settings)
{
    return true;
}

const dc_format_reader dc_sequence_reader = {
    .options = dc_hive_text_reader_options,
    .configure = configure,
    .split = split,
    .open = dc_seq_source_open,
    .lacks_names = lacks_names,
};
