/* Types and schemas. Immutable once built, so threads share them. */
#ifndef DC_TYPES_TYPE_H
#define DC_TYPES_TYPE_H

#include "base/arena.h"

__extension__ typedef __int128 dc_int128;
__extension__ typedef unsigned __int128 dc_uint128;

enum {
    DC_DECIMAL_MAX_DIGITS = 38,
    DC_DECIMAL64_MAX_DIGITS = 18,
    DC_TYPE_MAX_DEPTH = 32,
};

/* Each comment gives the C type of a column's values. */
typedef enum dc_kind {
    DC_BOOLEAN, /* uint8_t, 0 or 1 */
    DC_INT8,    /* int64_t for all four, within the kind's range */
    DC_INT16,
    DC_INT32,
    DC_INT64,
    DC_FLOAT,   /* float */
    DC_DOUBLE,  /* double */
    DC_DECIMAL, /* unscaled: int64_t up to 18 digits, else dc_int128; within the precision */
    DC_NUMERIC, /* dc_slice: -?digits[.digits] of any length, NaN, Infinity or -Infinity */
    DC_STRING,  /* dc_slice of UTF-8, for all three */
    DC_CHAR,    /* with no padding */
    DC_VARCHAR,
    DC_BINARY,    /* dc_slice */
    DC_DATE,      /* int64_t days since 1970-01-01, proleptic Gregorian, years 1 to 9999 */
    DC_TIME,      /* int64_t nanoseconds since midnight */
    DC_TIMESTAMP, /* dc_timestamp: a wall clock, counted as if it were UTC */
    DC_INSTANT,   /* dc_timestamp in UTC */
    DC_ARRAY,     /* dc_span of rows in the one child */
    DC_MAP,       /* dc_span of rows in the two children, keys and values */
    DC_STRUCT,    /* none; each child has as many rows as the struct */
} dc_kind;

/* What a database's values mean, where their kind does not say it. Only casts act on it. */
typedef enum dc_meaning {
    DC_MEANS_KIND, /* nothing more */
    DC_MEANS_YEAR, /* an integer */
    DC_MEANS_BITS, /* a whole number, or text of 0 and 1: `digits` bits, or any number if 0 */
    DC_MEANS_FIXED_POINT, /* a float or double that stands for a number of `digits` decimals */
    DC_MEANS_UUID,        /* text in the usual form, or binary of 16 bytes, which may be one */
    /* The rest are text. */
    DC_MEANS_JSON,
    DC_MEANS_SET,        /* a,b */
    DC_MEANS_ARRAY,      /* {1,NULL,"a b"} */
    DC_MEANS_HOURS,      /* -838:59:59.5 */
    DC_MEANS_INTERVAL,   /* 1 mon 2 days 03:04:05 */
    DC_MEANS_ZONED_TIME, /* 03:04:05+08 */
    DC_MEANS_OTHER,      /* that only types of the same `label` read in the same sense */
} dc_meaning;

typedef struct dc_timestamp {
    int64_t seconds; /* since 1970-01-01, floored; years 1 to 9999, proleptic Gregorian */
    int32_t nanos;   /* 0 to 999999999 */
} dc_timestamp;

typedef struct dc_span {
    uint32_t start;
    uint32_t count;
} dc_span;

typedef struct dc_type dc_type;
typedef struct dc_cast_rules dc_cast_rules;
typedef struct dc_zone dc_zone;

/* A database's type that has values which no dc_type holds, such as infinity. Between two columns
 * of it, values travel as the server's own text. */
typedef struct dc_native_type {
    const char *system;
    const char *name;
    int fraction_digits; /* of a second */
} dc_native_type;

typedef struct dc_field {
    const char *name;             /* may be NULL */
    const dc_type *type;          /* NULL in a job's column list: whatever arrives */
    const dc_cast_rules *rules;   /* for casts into this field; NULL for the job's */
    const dc_native_type *native; /* that a reader offers or a writer takes, or NULL */
} dc_field;

typedef struct dc_schema {
    const dc_field *fields;
    size_t count;
} dc_schema;

struct dc_type {
    dc_kind kind;
    uint8_t precision; /* decimal */
    uint8_t scale;
    bool bare;          /* a decimal written with no (p,s), which must never round */
    bool whole;         /* a numeric with no fraction */
    bool any_date;      /* a declared timestamp that stands for whichever date or time is stored */
    bool untyped;       /* text of a file that keeps no types, where empty is a way to write NULL */
    uint32_t length;    /* char and varchar, in characters */
    dc_schema children; /* array, map and struct */
    dc_meaning meaning;
    uint32_t digits;
    const char *label;      /* names the meaning in messages, or is NULL: "uuid", "range" */
    const dc_type *element; /* of a set, or of an array that is text */
    /* An instant: the zone in which its server shows it, or NULL. Casts use it if the job names no
     * zone. It is borrowed, also by copies, and does not make two types differ. */
    const dc_zone *zone;
};

static inline bool dc_kind_is_integer(dc_kind kind)
{
    return kind >= DC_INT8 && kind <= DC_INT64;
}

static inline bool dc_kind_is_real(dc_kind kind)
{
    return kind == DC_FLOAT || kind == DC_DOUBLE;
}

static inline bool dc_kind_is_number(dc_kind kind)
{
    return kind >= DC_INT8 && kind <= DC_NUMERIC;
}

static inline bool dc_kind_is_text(dc_kind kind)
{
    return kind >= DC_STRING && kind <= DC_VARCHAR;
}

/* Whether its values are dc_slices. */
static inline bool dc_kind_has_slices(dc_kind kind)
{
    return kind >= DC_NUMERIC && kind <= DC_BINARY;
}

static inline bool dc_kind_is_temporal(dc_kind kind)
{
    return kind >= DC_DATE && kind <= DC_INSTANT;
}

static inline bool dc_kind_is_nested(dc_kind kind)
{
    return kind >= DC_ARRAY;
}

/* The static type of a kind that has no parameters. */
const dc_type *dc_type_simple(dc_kind kind);
/* A string that is `untyped`. */
extern const dc_type dc_type_untyped;
/* Checks the bounds. */
dc_status dc_type_decimal(int64_t precision, int64_t scale, dc_arena *arena, const dc_type **out,
                          dc_error *err);
/* Names count only for the fields of a struct. */
bool dc_type_equal(const dc_type *a, const dc_type *b);
/* Bytes per value in a column. */
size_t dc_type_width(const dc_type *type);

typedef enum dc_type_names {
    DC_NAMES_HIVE,   /* a writer's: double is binary, date is a day */
    DC_NAMES_READER, /* a reader's: DataX's long, double, date, bool and bytes, then Hive's */
} dc_type_names;

/* A bare decimal or numeric is Hive's (10,0) on a writer, and has no bounds on a reader. */
dc_status dc_type_parse(const char *text, dc_type_names names, dc_arena *arena, const dc_type **out,
                        dc_error *err);
/* As Hive writes it: decimal(18,2), array<string>. NULL when memory runs out. */
const char *dc_type_name(const dc_type *type, dc_arena *arena);
/* A deep copy of names and types. */
dc_status dc_schema_copy(const dc_schema *schema, dc_arena *arena, dc_schema *out, dc_error *err);

#endif
