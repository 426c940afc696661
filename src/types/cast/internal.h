/* What the files of the cast share. */
#ifndef DC_TYPES_CAST_INTERNAL_H
#define DC_TYPES_CAST_INTERNAL_H

#include <iconv.h>

#include "types/cast.h"
#include "types/cast/kernel.h"
#include "types/date_format.h"
#include "types/decimal_format.h"
#include "types/number.h"

/* Fills a row of `cast->out` from a row of `cast->in` that is not NULL, or notes why it cannot. */
typedef dc_status dc_convert(dc_cast *cast, size_t row, dc_error *err);
typedef dc_status dc_cast_method(dc_cast *cast, const dc_column **out, dc_error *err);

struct dc_cast {
    const dc_type *from;
    const dc_type *to;
    dc_cast_rules rules;
    const char *to_name;
    dc_arena arena;

    dc_cast_method *run;
    dc_kernel kernel;
    dc_convert *convert; /* for the rows that the kernel leaves */

    /* Of the current run. */
    const dc_column *in;
    dc_notes *notes;
    size_t column;

    dc_column out;
    dc_column view; /* a result that owns none of its buffers */
    dc_buf rows;    /* of uint32_t */
    dc_buf text;
    dc_buf more_text;

    /* Those that the conversion needs. */
    const dc_zone *zone; /* NULL if there is none to convert in */
    const dc_date_format **date_formats;
    size_t date_format_count;
    dc_decimal_format decimal_format;
    iconv_t charset;

    /* A cast made of others: two in a row, or one for each child. */
    dc_cast **parts;
    size_t part_count;
    size_t *sources; /* for each child of `to`, the child of `stage` that it comes from */
    dc_column stage; /* their input */
    dc_notes part_notes;
};

/* A cast with no method yet. On failure, the caller still frees it. */
dc_status dc_cast_alloc(const dc_type *from, const dc_type *to, const dc_cast_rules *rules,
                        dc_cast **out, dc_error *err);
dc_status dc_cast_alloc_parts(dc_cast *cast, size_t count, dc_error *err);

/* The usual method: the kernel, then `convert`. */
dc_status dc_cast_values(dc_cast *cast, const dc_column **out, dc_error *err);
/* Starts `cast->out`, and lists in `cast->rows` the rows that are left to do. */
dc_status dc_cast_run_kernel(dc_cast *cast, size_t *left, dc_error *err);

/* Each sets up a cast to its family of types, and leaves `run` NULL if there can be none. */
dc_status dc_cast_plan_number(dc_cast *cast, dc_error *err);
dc_status dc_cast_plan_time(dc_cast *cast, dc_error *err);
dc_status dc_cast_plan_text(dc_cast *cast, dc_error *err);
dc_status dc_cast_plan_nested(dc_cast *cast, dc_error *err);

/* Each sets `convert` for a cast from its family to text. */
dc_status dc_cast_plan_number_text(dc_cast *cast, dc_error *err);
dc_status dc_cast_plan_time_text(dc_cast *cast, dc_error *err);
/* Fails if a date or time cannot become a count since 1970 for lack of a zone. */
dc_status dc_cast_plan_time_number(dc_cast *cast, dc_error *err);
/* A date or time as such a count, in milliseconds unless the rules say otherwise. False if that
 * cuts it. */
bool dc_cast_epoch_ms(const dc_cast *cast, size_t row, int64_t *out);

/* The method for values that need only a new type. */
dc_status dc_cast_relabel(dc_cast *cast, const dc_column **out, dc_error *err);

void dc_cast_note(dc_cast *cast, size_t row, dc_note_kind kind);
/* Makes NULL of empty text. That is a change if its source could have said NULL itself. */
void dc_cast_drop_empty(dc_cast *cast, dc_column *out, size_t row);
/* Makes the value NULL, and notes why. The hint is static, or NULL. */
void dc_cast_reject(dc_cast *cast, size_t row, dc_note_kind kind, const char *hint,
                    const char *format, ...) DC_PRINTF(5);
/* Passes on a note from `part_notes` as one about `row`. */
void dc_cast_forward(dc_cast *cast, const dc_note *note, size_t row);

/* Whether its values are whole numbers, as those of DataX's Long are. */
static inline bool dc_type_is_whole(const dc_type *type)
{
    return dc_kind_is_integer(type->kind) || type->whole ||
           (type->kind == DC_DECIMAL && type->scale == 0);
}

#endif
