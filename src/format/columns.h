/* The columns of formats that store their own names and types. */
#ifndef DC_FORMAT_COLUMNS_H
#define DC_FORMAT_COLUMNS_H

#include "types/names.h"
#include "types/notes.h"
#include "types/rules.h"

typedef enum dc_on_missing {
    DC_MISSING_FAILS,
    DC_MISSING_IS_NULL,
} dc_on_missing;

extern const char *const dc_on_missing_choices[];

/* The entry of an option table that fills a dc_on_missing. */
#define DC_ON_MISSING_OPTION(field_offset)                                                         \
    {                                                                                              \
        .name = "onMissingColumn", .type = DC_OPT_CHOICE, .def = "fail",                           \
        .choices = dc_on_missing_choices, .offset = (field_offset),                                \
        .help = "What a column that a file lacks does: stop the job, or read as NULL, as in Hive " \
                "after ADD COLUMNS."                                                               \
    }

/* For a value of a text column. */
extern const dc_note dc_note_not_utf8;

/* A file's columns, ready to be searched. */
typedef struct dc_stored_columns {
    const dc_schema *schema;
    dc_name_index names;
    bool has_names; /* Hive before 2.0 stored _col0, _col1 and so on */
} dc_stored_columns;

/* Borrows `schema`. */
dc_status dc_stored_columns_init(dc_stored_columns *stored, const dc_schema *schema,
                                 dc_arena *arena, dc_error *err);
/* Where a job's column is among a file's, or the schema's count if it is not. */
size_t dc_stored_column_find(const dc_stored_columns *stored, const dc_column_spec *spec);
/* For a column that was not found: fails, with a hint, unless it may be read as NULL. */
dc_status dc_stored_column_excuse(const dc_stored_columns *stored, const dc_column_spec *spec,
                                  bool allowed, dc_error *err);
/* What to call such a column. NULL when memory runs out. */
const char *dc_missing_column_name(const dc_column_spec *spec, dc_arena *arena);

/* Checks that a writer's columns have Hive's types and distinct names. Messages speak of `file`, as
 * "an ORC file", and of `format`, as "ORC". */
dc_status dc_hive_schema_check(const dc_schema *schema, const char *file, const char *format,
                               dc_error *err);
/* Appends a field's name as a file must hold it for Hive. */
dc_status dc_hive_field_name(const dc_schema *fields, size_t index, dc_buf *out, dc_error *err);

#endif
