#include <inttypes.h>
#include <stdlib.h>

#include "app/inspect_parts.h"
#include "types/cast.h"
#include "types/number.h"
#include "types/sum.h"

enum {
    FIRST_ROWS = 10
};

/* A total is known only if every file that has values gives its part. */
typedef struct column_totals {
    int64_t nulls; /* -1 if unknown */
    const char *minimum, *maximum;
    bool lacks_bounds, lacks_sum;
    dc_sum *sum;
} column_totals;

struct dc_digest {
    const dc_format *format;
    dc_schema schema;
    const char *first_file;
    uint64_t files, bytes, rows;
    bool is_described;
    dc_fact *facts; /* of the first file; the value is NULL once another differs */
    size_t fact_count;
    column_totals *columns;
    dc_grid first_rows;
    size_t rows_shown;
    dc_buf scratch;
    dc_arena arena;
};

static dc_status add_text(dc_grid *grid, const char *text, dc_error *err)
{
    return dc_grid_add(grid, dc_slice_of(text ? text : ""), err);
}

static dc_status start(dc_digest *digest, const dc_schema *schema, dc_error *err)
{
    DC_TRY(dc_schema_copy(schema, &digest->arena, &digest->schema, err));
    digest->columns = dc_arena_alloc(&digest->arena, schema->count, sizeof *digest->columns);
    if (!digest->columns) return dc_fail_memory(err);
    digest->first_rows.width = schema->count;
    for (size_t i = 0; i < schema->count; i++)
        DC_TRY(add_text(&digest->first_rows, schema->fields[i].name, err));
    return DC_OK;
}

dc_status dc_digest_new(const dc_format *format, const dc_schema *schema, dc_digest **out,
                        dc_error *err)
{
    dc_digest *digest = calloc(1, sizeof *digest);
    if (!digest) return dc_fail_memory(err);
    digest->format = format;
    dc_code st = start(digest, schema, err);
    if (st == DC_OK)
        *out = digest;
    else
        dc_digest_free(digest);
    return st;
}

void dc_digest_free(dc_digest *digest)
{
    if (!digest) return;
    for (size_t i = 0; digest->columns && i < digest->schema.count; i++)
        dc_sum_free(digest->columns[i].sum);
    dc_grid_release(&digest->first_rows);
    dc_buf_release(&digest->scratch);
    dc_arena_release(&digest->arena);
    free(digest);
}

bool dc_digest_matches(const dc_digest *digest, const dc_format *format, const dc_schema *schema)
{
    dc_type ours = {.kind = DC_STRUCT, .children = digest->schema};
    dc_type theirs = {.kind = DC_STRUCT, .children = *schema};
    return digest->format == format && dc_type_equal(&ours, &theirs);
}

static dc_status keep(dc_digest *digest, const char *text, const char **out, dc_error *err)
{
    *out = dc_arena_copy(&digest->arena, dc_slice_of(text));
    return *out ? DC_OK : dc_fail_memory(err);
}

static dc_status merge_facts(dc_digest *digest, const dc_file_summary *summary, dc_error *err)
{
    if (digest->files == 1) {
        digest->facts = dc_arena_alloc(&digest->arena, summary->fact_count, sizeof(dc_fact));
        if (!digest->facts) return dc_fail_memory(err);
        for (size_t i = 0; i < summary->fact_count; i++, digest->fact_count++) {
            DC_TRY(keep(digest, summary->facts[i].name, &digest->facts[i].name, err));
            DC_TRY(keep(digest, summary->facts[i].value, &digest->facts[i].value, err));
        }
    }
    for (dc_fact *ours = digest->facts; ours < digest->facts + digest->fact_count; ours++) {
        bool agrees = false;
        for (size_t i = 0; ours->value && i < summary->fact_count; i++)
            agrees |= strcmp(ours->name, summary->facts[i].name) == 0 &&
                      strcmp(ours->value, summary->facts[i].value) == 0;
        if (!agrees) ours->value = NULL;
    }
    return DC_OK;
}

/* ISO dates and times sort as text. */
static int compare(const dc_type *type, const char *a, const char *b)
{
    dc_number first, second;
    if (dc_kind_is_number(type->kind) && dc_number_scan(dc_slice_of(a), &first) &&
        dc_number_scan(dc_slice_of(b), &second))
        return dc_number_compare(&first, &second);
    return strcmp(a, b);
}

static dc_status merge_bounds(dc_digest *digest, const dc_type *type, const dc_column_summary *part,
                              column_totals *totals, dc_error *err)
{
    totals->lacks_bounds |= !part->minimum || !part->maximum;
    if (totals->lacks_bounds) return DC_OK;
    if (!totals->minimum || compare(type, part->minimum, totals->minimum) < 0)
        DC_TRY(keep(digest, part->minimum, &totals->minimum, err));
    if (!totals->maximum || compare(type, part->maximum, totals->maximum) > 0)
        DC_TRY(keep(digest, part->maximum, &totals->maximum, err));
    return DC_OK;
}

/* Only exact sums are shown. */
static dc_status merge_sum(const dc_type *type, const char *part, column_totals *totals,
                           dc_error *err)
{
    totals->lacks_sum |= !part || dc_kind_is_real(type->kind);
    if (totals->lacks_sum) return DC_OK;
    if (!totals->sum) DC_TRY(dc_sum_new(&totals->sum, err));
    dc_code st = dc_sum_add_text(totals->sum, dc_slice_of(part), false, err);
    totals->lacks_sum = st != DC_OK;
    return st == DC_ERR_MEMORY ? st : DC_OK;
}

static dc_status merge_columns(dc_digest *digest, const dc_file_summary *summary, dc_error *err)
{
    static const dc_column_summary unknown = {.nulls = -1};
    for (size_t i = 0; i < digest->schema.count; i++) {
        const dc_column_summary *part = summary->columns ? &summary->columns[i] : &unknown;
        const dc_type *type = digest->schema.fields[i].type;
        column_totals *totals = &digest->columns[i];
        if (part->nulls < 0 || totals->nulls < 0 ||
            __builtin_add_overflow(totals->nulls, part->nulls, &totals->nulls))
            totals->nulls = -1;
        if ((uint64_t)part->nulls == summary->rows) continue;
        DC_TRY(merge_bounds(digest, type, part, totals, err));
        DC_TRY(merge_sum(type, part->sum, totals, err));
    }
    return DC_OK;
}

dc_status dc_digest_add_file(dc_digest *digest, const dc_input *input,
                             const dc_file_summary *summary, dc_error *err)
{
    if (digest->files++ == 0) DC_TRY(keep(digest, input->name, &digest->first_file, err));
    digest->bytes += input->size;
    if (!summary) return DC_OK;
    digest->is_described = true;
    digest->rows += summary->rows;
    DC_TRY(merge_facts(digest, summary, err));
    return summary->rows > 0 ? merge_columns(digest, summary, err) : DC_OK;
}

size_t dc_digest_rows_wanted(const dc_digest *digest)
{
    return FIRST_ROWS - digest->rows_shown;
}

dc_status dc_digest_add_rows(dc_digest *digest, const dc_batch *batch, dc_error *err)
{
    dc_buf *text = &digest->scratch;
    for (size_t row = 0; row < batch->rows; row++, digest->rows_shown++) {
        for (size_t i = 0; i < batch->width; i++) {
            text->size = 0;
            DC_TRY(dc_column_is_null(batch->columns[i], row)
                       ? dc_buf_append_text(text, "NULL", err)
                       : dc_value_print(batch->columns[i], row, text, err));
            DC_TRY(dc_grid_add(&digest->first_rows, dc_buf_slice(text), err));
        }
    }
    return DC_OK;
}

static dc_status print_fact(const char *name, const char *value, const char *scope, dc_buf *out,
                            dc_error *err)
{
    DC_TRY(dc_buf_printf(out, err, "%-12s ", name));
    DC_TRY(dc_append_visible(out, dc_slice_of(value), err));
    return dc_buf_printf(out, err, "%s\n", scope);
}

static dc_status print_count(const char *name, uint64_t count, dc_buf *out, dc_error *err)
{
    return dc_buf_printf(out, err, "%-12s %" PRIu64 "\n", name, count);
}

static dc_status print_facts(const dc_digest *digest, dc_buf *out, dc_error *err)
{
    bool several = digest->files > 1;
    if (several) DC_TRY(print_count("files", digest->files, out, err));
    DC_TRY(print_fact(several ? "first file" : "file", digest->first_file, "", out, err));
    DC_TRY(print_fact("format", digest->format->name, "", out, err));
    DC_TRY(print_count("bytes", digest->bytes, out, err));
    if (digest->is_described) DC_TRY(print_count("rows", digest->rows, out, err));
    for (size_t i = 0; i < digest->fact_count; i++) {
        const dc_fact *fact = &digest->facts[i];
        DC_TRY(print_fact(fact->name, fact->value ? fact->value : "differs between files",
                          several && fact->value ? " in each file" : "", out, err));
    }
    return DC_OK;
}

static dc_status add_totals(dc_digest *digest, const column_totals *totals, dc_grid *grid,
                            dc_error *err)
{
    dc_buf *text = &digest->scratch;
    text->size = 0;
    if (totals->nulls >= 0) DC_TRY(dc_buf_printf(text, err, "%" PRId64, totals->nulls));
    DC_TRY(dc_grid_add(grid, dc_buf_slice(text), err));
    DC_TRY(add_text(grid, totals->lacks_bounds ? NULL : totals->minimum, err));
    DC_TRY(add_text(grid, totals->lacks_bounds ? NULL : totals->maximum, err));
    text->size = 0;
    if (totals->sum && !totals->lacks_sum) DC_TRY(dc_sum_print(totals->sum, text, err));
    return dc_grid_add(grid, dc_buf_slice(text), err);
}

/* A type that is too long for its cell is also written out under the table, in `long_types`. */
static dc_status list_columns(dc_digest *digest, dc_grid *grid, dc_buf *long_types, dc_error *err)
{
    static const char *const titles[] = {"#",       "column",  "type", "nulls",
                                         "minimum", "maximum", "sum"};
    grid->width = digest->is_described ? DC_COUNT(titles) : 3;
    for (size_t i = 0; i < grid->width; i++) DC_TRY(add_text(grid, titles[i], err));
    for (size_t i = 0; i < digest->schema.count; i++) {
        const dc_field *field = &digest->schema.fields[i];
        const char *index = dc_arena_printf(&digest->arena, "%zu", i);
        const char *type = dc_type_name(field->type, &digest->arena);
        if (!index || !type) return dc_fail_memory(err);
        if (strlen(type) > DC_GRID_CELL_COLUMNS) {
            DC_TRY(dc_buf_printf(long_types, err, "type of #%zu: ", i));
            DC_TRY(dc_append_visible(long_types, dc_slice_of(type), err));
            DC_TRY(dc_buf_append_text(long_types, "\n", err));
        }
        DC_TRY(add_text(grid, index, err));
        DC_TRY(add_text(grid, field->name, err));
        DC_TRY(add_text(grid, type, err));
        if (digest->is_described) DC_TRY(add_totals(digest, &digest->columns[i], grid, err));
    }
    return DC_OK;
}

static dc_status print_columns(dc_digest *digest, dc_buf *out, dc_error *err)
{
    dc_grid grid = {0};
    dc_buf long_types = {0};
    dc_code st = list_columns(digest, &grid, &long_types, err);
    if (st == DC_OK) st = dc_grid_print(&grid, out, err);
    if (st == DC_OK && long_types.size > 0)
        st = dc_buf_printf(out, err, "\n%s", dc_buf_text(&long_types));
    dc_buf_release(&long_types);
    dc_grid_release(&grid);
    return st;
}

dc_status dc_digest_print(dc_digest *digest, dc_buf *out, dc_error *err)
{
    DC_TRY(print_facts(digest, out, err));
    if (digest->schema.count == 0) return DC_OK;
    DC_TRY(dc_buf_append_text(out, "\n", err));
    DC_TRY(print_columns(digest, out, err));
    if (digest->rows_shown == 0) return DC_OK;
    DC_TRY(dc_buf_append_text(out, "\nfirst rows\n", err));
    return dc_grid_print(&digest->first_rows, out, err);
}
