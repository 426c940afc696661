/* Numbers as SQLite stores them. It has no decimals, and a column that prefers numbers turns each
 * text that looks like one into an integer or a double. */
#ifndef DC_DB_SQLITE_NUMBER_H
#define DC_DB_SQLITE_NUMBER_H

#include "db/forecast.h"

typedef struct dc_sqlite_number {
    bool is_integer;
    int64_t integer;
    double real;
} dc_sqlite_number;

/* Sets `*bare` to the number in a text, if SQLite would take the text for one. */
bool dc_sqlite_sees_number(dc_slice text, dc_slice *bare);
/* The nearest that SQLite holds. False if there is none. */
bool dc_sqlite_number_of(dc_slice text, dc_sqlite_number *out);

/* For columns of an exact number, of a double, and of text that prefer numbers. */
dc_db_foresight dc_sqlite_foresee_numeric, dc_sqlite_foresee_real, dc_sqlite_foresee_text;

#endif
