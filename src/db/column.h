/* A database's columns, and the types in which their values travel. */
#ifndef DC_DB_COLUMN_H
#define DC_DB_COLUMN_H

#include "base/option.h"
#include "types/type.h"

typedef struct dc_db_forecast dc_db_forecast;
/* Works out what the server stores for fitted values: see db/forecast.h. */
typedef dc_status dc_db_foresight(dc_db_forecast *forecast, dc_error *err);

/* The label of a type that several systems have. */
#define DC_DB_NETWORK_ADDRESS "network address"

/* A column of a result or of a table. */
typedef struct dc_db_column {
    const char *name;      /* as the server has it, unquoted */
    const char *type_name; /* the server's, without length or precision */
    const char *declared;  /* with them, for people to read; NULL if the driver does not know */
    /* Never NULL, nor nested. A type that has no kind is DC_STRING, in the server's own text,
     * with a meaning if other types could misread that text. An
     * exact number that decimal(p,s) cannot describe is DC_NUMERIC. A CHAR that the server pads
     * keeps its padding, as DC_VARCHAR. */
    const dc_type *type;
    /* What a target holds beyond what `type` says. Values are fitted to it before they are sent. */
    int precision, scale; /* DC_NUMERIC, unless precision is 0; the scale may be any number */
    int fraction_digits;  /* of a second: DC_TIME, DC_TIMESTAMP and DC_INSTANT */
    /* Set if the column can hold values that `type` cannot, such as infinity or
     * 0000-00-00, or if its own text needs no `foresee`: DC_STRING or DC_NUMERIC, for a text that
     * this driver writes back as the very value that it read. Between two such columns of one
     * system and type, the caller sets `verbatim` on both, and values travel as that text.
     * Otherwise such a value is NULL and has a note: changed for a zero date, and dirty for the
     * rest. */
    const dc_type *verbatim_type;
    bool verbatim;
    bool is_key;       /* set by the caller: an upsert matches rows on it */
    bool is_named_key; /* and the job says so, which rules out a match on any other key */
    dc_db_foresight
        *foresee;     /* NULL if the server stores each value as it is sent, or refuses it */
    bool parses_text; /* a target whose server may refuse a text, or keep less than it says */
    const char *beyond_type; /* names the values of a source that `type` cannot hold, or is NULL */
    dc_strings members;      /* of an ENUM or a SET, where `foresee` needs them */
    /* For check, limits of text that the server alone enforces. The second is an aggregate of the
     * column @ that gives its character set, or NULL if that has all of Unicode. */
    uint32_t max_bytes;
    const char *narrow_charset;
    /* The driver's own. */
    int64_t code, modifier;
    int leeway;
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
/* For drivers: any type, which is copied. */
dc_status dc_db_column_set_type(dc_db_column *column, dc_type type, dc_arena *arena, dc_error *err);

#endif
