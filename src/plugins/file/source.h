/* The rows of one split: the file's columns, with constants and partition values among them. */
#ifndef DC_PLUGINS_FILE_SOURCE_H
#define DC_PLUGINS_FILE_SOURCE_H

#include "plugins/file/split.h"

typedef enum dc_column_origin {
    DC_FROM_FILE,      /* by the spec's index, or else its name */
    DC_FROM_CONSTANT,  /* the spec's value; NULL for NULL */
    DC_FROM_PARTITION, /* the folder that has the spec's name */
} dc_column_origin;

typedef struct dc_file_column {
    dc_column_origin origin;
    dc_column_spec spec;
} dc_file_column;

typedef struct dc_file_columns {
    /* All of the file's columns come first, and none of `items` is from the file. The engine then
     * knows no declared types, so the source casts the others itself. */
    bool all;
    const dc_file_column *items;
    size_t count;

    /* The rest is optional. */
    dc_strings order;     /* with `all`: a file that has these names gives them in this order */
    const size_t *places; /* with `order`: where each of those, and then of the items, goes */
    const dc_cast_rules *rules; /* the reader's, needed with `order` */
    dc_schema target;           /* what the writer takes */
    size_t table_width;         /* how many columns the files' table has */
} dc_file_columns;

/* The names of a source's columns, borrowed; none unless every column has one. */
dc_status dc_source_names(const dc_source *source, dc_arena *arena, dc_strings *out, dc_error *err);

/* The source borrows the columns' items and the split. */
dc_status dc_file_source_open(const dc_file_set *set, const dc_context *ctx,
                              const dc_file_columns *columns, json_object *split, dc_source **out,
                              dc_error *err);
/* The same, for columns and settings that live in `arena`. The source takes what it holds. */
dc_status dc_file_source_open_take(const dc_file_set *set, const dc_context *ctx,
                                   const dc_file_columns *columns, json_object *split,
                                   dc_arena *arena, dc_source **out, dc_error *err);
/* Of a source that one of those has opened. */
dc_row_width dc_file_source_width(const dc_source *source);

#endif
