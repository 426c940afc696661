/* Turns one typed column into the texts that go between the delimiters. */
#ifndef DC_FORMAT_TEXT_CELLS_H
#define DC_FORMAT_TEXT_CELLS_H

#include "format/text/protect.h"
#include "format/text/reread.h"

/* What the columns of one sink share. Ready when zeroed. */
typedef struct dc_text_workspace {
    dc_arena arena; /* lasts as long as the sink */
    dc_buf value;
    dc_buf bytes;
    dc_buf rows;
} dc_text_workspace;

typedef struct dc_text_cells {
    size_t position;
    const dc_type *type; /* that the rest is bound to */
    const dc_type *printed;
    const dc_cast_rules *rules;
    dc_text_reread *reread; /* made when first needed */
    dc_cast *cast;          /* or NULL */
    dc_text_guard guard;
    bool harmless; /* whatever the values */
    bool certain;  /* every value is written as it prints, with no note */
    dc_slice null_text;
    dc_column own;

    /* The last batch: the fields as they go into the file, and as dc_sink has them. */
    const dc_column *written;
    const dc_column *spelled;
    const dc_column *stored;
} dc_text_cells;

dc_status dc_text_cells_init(dc_text_cells *cells, const dc_text_write_settings *settings,
                             size_t position, size_t width, dc_text_workspace *work, dc_error *err);
void dc_text_cells_release(dc_text_cells *cells);

/* The results are valid until the next call. */
dc_status dc_text_cells_make(dc_text_cells *cells, const dc_column *in, dc_text_workspace *work,
                             dc_notes *notes, dc_error *err);
/* The same for `certain` cells and a column of their type. It touches nothing that they share. */
dc_status dc_text_cells_print(dc_text_cells *cells, const dc_column *in, const dc_column **out,
                              dc_error *err);

#endif
