/* A database's columns, and the types in which their values travel. */
#ifndef DC_DB_COLUMN_H
#define DC_DB_COLUMN_H

#include "base/arena.h"
#include "types/type.h"

/* A column of a result or of a table. */
typedef struct dc_db_column {
    const char *name;      /* as the server has it, unquoted */
    const char *type_name; /* the server's, without length or precision */
    /* Never NULL, nor nested. A type that has no kind is DC_STRING, in the server's own text. An
     * exact number that decimal(p,s) cannot describe is DC_NUMERIC. A CHAR that the server pads
     * keeps its padding, as DC_VARCHAR. */
    const dc_type *type;
    /* What a target holds beyond what `type` says. Values are fitted to it before they are sent. */
    int precision, scale; /* DC_NUMERIC, unless precision is 0; the scale may be any number */
    int fraction_digits;  /* of a second: DC_TIME, DC_TIMESTAMP and DC_INSTANT */
    /* Set if the column can hold values that `type` cannot, such as infinity, -838:59:59 or
     * 0000-00-00: DC_STRING or DC_NUMERIC, for a text that this driver writes back as the very
     * value that it read. Between two such columns of one system and type, the caller sets
     * `verbatim` on both, and values travel as that text. Otherwise such a value is NULL and has
     * a note: changed for a zero date, and dirty for the rest. */
    const dc_type *verbatim_type;
    bool verbatim;
    bool is_key;            /* set by the caller: an upsert matches rows on it */
    int64_t code, modifier; /* the driver's own */
} dc_db_column;

typedef struct dc_db_columns {
    dc_db_column *items;
    size_t count;
} dc_db_columns;

/* The type in which a column's values are read and written. */
static inline const dc_type *dc_db_column_type(const dc_db_column *column)
{
    return column->verbatim ? column->verbatim_type : column->type;
}

/* For drivers: the type of an exact number with these bounds, or with none if precision is 0. */
dc_status dc_db_column_set_number(dc_db_column *column, int precision, int scale, dc_arena *arena,
                                  dc_error *err);
/* For drivers: the type of text of at most `length` characters, or of any length if that is 0. */
dc_status dc_db_column_set_text(dc_db_column *column, uint32_t length, dc_arena *arena,
                                dc_error *err);

#endif
