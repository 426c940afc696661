/* What the files behind dc_inspect share. */
#ifndef DC_APP_INSPECT_PARTS_H
#define DC_APP_INSPECT_PARTS_H

#include "format/list.h"

enum {
    DC_GRID_CELL_COLUMNS = 60 /* so that no decimal is cut */
};

/* Rows of text, printed in aligned columns. Set `width` and zero the rest. */
typedef struct dc_grid {
    size_t width;
    dc_buf cells; /* of const char *, row after row */
    dc_arena text;
} dc_grid;

/* Adds the next cell, shortened if it is long, and safe to show on a terminal. */
dc_status dc_grid_add(dc_grid *grid, dc_slice text, dc_error *err);
dc_status dc_grid_print(const dc_grid *grid, dc_buf *out, dc_error *err);
void dc_grid_release(dc_grid *grid);
/* Appends `text` in full, with \xNN for control characters and for bytes that are not UTF-8. */
dc_status dc_append_visible(dc_buf *out, dc_slice text, dc_error *err);

/* The totals and first rows of the files that have one format and one schema. */
typedef struct dc_digest dc_digest;

/* Copies `schema`. */
dc_status dc_digest_new(const dc_format *format, const dc_schema *schema, dc_digest **out,
                        dc_error *err);
void dc_digest_free(dc_digest *digest);
bool dc_digest_matches(const dc_digest *digest, const dc_format *format, const dc_schema *schema);
/* `summary` is NULL if the format gives none. */
dc_status dc_digest_add_file(dc_digest *digest, const dc_input *input,
                             const dc_file_summary *summary, dc_error *err);
size_t dc_digest_rows_wanted(const dc_digest *digest);
dc_status dc_digest_add_rows(dc_digest *digest, const dc_batch *batch, dc_error *err);
dc_status dc_digest_print(dc_digest *digest, dc_buf *out, dc_error *err);

#endif
