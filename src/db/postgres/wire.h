/* PostgreSQL's binary forms of values, as COPY and array parameters carry them. They name no type,
 * so both ends must have agreed on each column's beforehand. All integers are big-endian. */
#ifndef DC_DB_POSTGRES_WIRE_H
#define DC_DB_POSTGRES_WIRE_H

#include "db/db.h"

/* A column's `code`. These numbers are the same on every server. */
enum {
    DC_PG_OID_BOOL = 16,
    DC_PG_OID_BYTEA = 17,
    DC_PG_OID_CHAR = 18,
    DC_PG_OID_NAME = 19,
    DC_PG_OID_INT8 = 20,
    DC_PG_OID_INT2 = 21,
    DC_PG_OID_INT4 = 23,
    DC_PG_OID_TEXT = 25,
    DC_PG_OID_OID = 26,
    DC_PG_OID_XID = 28,
    DC_PG_OID_CID = 29,
    DC_PG_OID_JSON = 114,
    DC_PG_OID_XML = 142,
    DC_PG_OID_CIDR = 650,
    DC_PG_OID_FLOAT4 = 700,
    DC_PG_OID_FLOAT8 = 701,
    DC_PG_OID_MACADDR8 = 774,
    DC_PG_OID_MONEY = 790,
    DC_PG_OID_MACADDR = 829,
    DC_PG_OID_INET = 869,
    DC_PG_OID_BPCHAR = 1042,
    DC_PG_OID_VARCHAR = 1043,
    DC_PG_OID_DATE = 1082,
    DC_PG_OID_TIME = 1083,
    DC_PG_OID_TIMESTAMP = 1114,
    DC_PG_OID_TIMESTAMPTZ = 1184,
    DC_PG_OID_INTERVAL = 1186,
    DC_PG_OID_TIMETZ = 1266,
    DC_PG_OID_BIT = 1560,
    DC_PG_OID_VARBIT = 1562,
    DC_PG_OID_NUMERIC = 1700,
    DC_PG_OID_REFCURSOR = 1790,
    DC_PG_OID_RECORD = 2249,
    DC_PG_OID_UUID = 2950,
    DC_PG_OID_JSONB = 3802,
    DC_PG_OID_INT4RANGE = 3904,
    DC_PG_OID_NUMRANGE = 3906,
    DC_PG_OID_INT8RANGE = 3926,
    DC_PG_OID_XID8 = 5069,
    DC_PG_FIRST_USER_OID = 16384,
};

typedef enum dc_pg_form {
    DC_PG_BOOL,
    DC_PG_BIT, /* bit(1): a 32-bit count of bits, then a byte that starts with the bit */
    DC_PG_INT2,
    DC_PG_INT4,
    DC_PG_INT8,
    DC_PG_FLOAT4,
    DC_PG_FLOAT8,
    DC_PG_MONEY,         /* unscaled, in 64 bits */
    DC_PG_DECIMAL,       /* numeric, for a DC_DECIMAL column */
    DC_PG_NUMERIC,       /* numeric, for a DC_NUMERIC column */
    DC_PG_DATE,          /* days since 2000 */
    DC_PG_TIME,          /* microseconds */
    DC_PG_TIMESTAMP,     /* microseconds since 2000 */
    DC_PG_VERBATIM_DATE, /* the same, for a column that holds them as text */
    DC_PG_VERBATIM_TIME,
    DC_PG_VERBATIM_TIMESTAMP,
    DC_PG_VERBATIM_INSTANT,
    DC_PG_BYTES,     /* text and bytea */
    DC_PG_RAW_TEXT,  /* read as bytea, since the server does not know that it is UTF-8 */
    DC_PG_CAST_TEXT, /* any other type, which the statement casts from or to text */
} dc_pg_form;

dc_pg_form dc_pg_form_of(const dc_db_column *column);

/* A numeric is four 16-bit fields (count of groups, weight, sign, scale), then groups of four
 * digits, of which the first is worth 10000^weight. */
enum {
    DC_PG_NUMERIC_HEADER = 8,
    DC_PG_NEGATIVE = 0x4000,
    DC_PG_NAN = 0xC000,
    DC_PG_INFINITY = 0xD000,
    DC_PG_MINUS_INFINITY = 0xF000,
    DC_PG_MAX_SCALE = 0x3FFF,
};

enum {
    DC_PG_EPOCH_DAYS = 10957,
    DC_PG_EPOCH_SECONDS = 946684800,
    DC_PG_MICROS = 1000000,
};

static inline int64_t dc_pg_micros_since_2000(dc_timestamp value)
{
    return (value.seconds - DC_PG_EPOCH_SECONDS) * DC_PG_MICROS + value.nanos / 1000;
}

/* For the verbatim forms: from a count of days or microseconds to its text, and back. */
dc_status dc_pg_verbatim_set(dc_pg_form form, int64_t count, dc_column *column, size_t row,
                             dc_error *err);
bool dc_pg_verbatim_count(dc_pg_form form, dc_slice text, int64_t *out);

/* The signature, the flags, and the size of an extension. */
#define DC_PG_COPY_HEADER "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"

/* Reads the stream of a binary COPY. */
typedef struct dc_pg_decoder {
    const dc_pg_form *forms;
    dc_column *columns;
    size_t width;
    bool started; /* past the header */
    bool ended;   /* past the trailer */
} dc_pg_decoder;

/* Fills the columns from `bytes`, which holds up to `max_rows` whole rows and has DC_PAD bytes
 * after it. Text points into it. */
dc_status dc_pg_decode(dc_pg_decoder *decoder, dc_slice bytes, size_t max_rows, size_t *rows,
                       dc_notes *notes, dc_error *err);

/* Appends a value's size and bytes. DC_ERR_DATA if the form cannot hold it. */
dc_status dc_pg_encode(dc_pg_form form, const dc_column *column, size_t row, dc_buf *out,
                       dc_error *err);
/* Appends the values of some rows as an array of the type `oid`. */
dc_status dc_pg_encode_array(dc_pg_form form, int64_t oid, const dc_column *column,
                             const uint32_t *rows, size_t count, dc_buf *out, dc_error *err);
/* Appends a row of a binary COPY. */
dc_status dc_pg_encode_row(const dc_pg_form *forms, const dc_batch *batch, size_t row, dc_buf *out,
                           dc_error *err);

#endif
