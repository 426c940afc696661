/* Reads text from memory, and shows the result in a form that a test can spell out. */
#ifndef DC_TESTS_TEXT_READING_H
#define DC_TESTS_TEXT_READING_H

#include "check.h"
#include "format/text/format.h"

#define BYTES(literal) ((dc_slice){(literal), sizeof(literal) - 1})

typedef struct reading {
    const dc_format_reader *format; /* NULL for CSV */
    const char *parameters;         /* JSON, or NULL */
    const char *columns;            /* such as "0 2:long amount:string"; NULL for all */
    size_t pieces;
    size_t batch_rows;
    bool show_lines;
} reading;

/* A row shows as [a|b], with ~ for NULL and * after a changed value; a dirty one as {reason}. */
dc_status read_text(const reading *how, dc_slice text, dc_buf *shown, size_t *range_count,
                    dc_error *err);

void assert_reads(reading how, dc_slice text, const char *expected);
/* `cause` is in the message, the context or the hint. */
void assert_refuses(reading how, dc_slice text, const char *cause);

#endif
