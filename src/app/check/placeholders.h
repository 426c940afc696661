/* A scheduler sets a job's variables, so a folder of jobs comes without their values. Each gets a
 * made-up value that suits the place where it stands. */
#ifndef DC_APP_CHECK_PLACEHOLDERS_H
#define DC_APP_CHECK_PLACEHOLDERS_H

#include "base/option.h"

/* In a made-up entry of "column", which stands for any number of columns. */
#define DC_PLACEHOLDER_COLUMN "made_up_column"

/* Ready when zeroed. */
typedef struct dc_placeholders {
    dc_buf variables;
    dc_buf keys;    /* of const char *: where a value stands that may not suit */
    bool breaks_up; /* the job cannot be parsed, and a variable stands outside quotes */
    dc_arena arena;
} dc_placeholders;

/* Finds the variables of the job `text` that `given`, a list of "name=value", lacks. */
dc_status dc_placeholders_find(dc_slice text, bool yaml, dc_strings given, dc_placeholders *out,
                               dc_error *err);
void dc_placeholders_release(dc_placeholders *placeholders);

/* A "name=value" for each, and then `given`. Each `variant`, from 1, gives other values. */
dc_status dc_placeholders_define(dc_placeholders *placeholders, int variant, dc_strings given,
                                 dc_strings *out, dc_error *err);
/* Appends their names, with commas between. */
dc_status dc_placeholders_list(const dc_placeholders *placeholders, dc_buf *out, dc_error *err);
/* Whether `failure` speaks of a place that holds a made-up value. */
bool dc_placeholders_blamed(const dc_placeholders *placeholders, const dc_error *failure);

#endif
