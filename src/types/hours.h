/* A signed length of time in hours, minutes and seconds, such as -838:59:59.5. */
#ifndef DC_TYPES_HOURS_H
#define DC_TYPES_HOURS_H

#include "base/buf.h"

enum {
    DC_HOURS_TEXT_SIZE = 64 /* the room that dc_hours_print needs */
};

/* False for other text, for a million hours or more, and for more than nine fraction digits. */
bool dc_hours_parse(dc_slice text, int64_t *nanos);
/* Within one day, the text is that of a time of day. Returns its end, and writes no terminator. */
char *dc_hours_print(char *out, int64_t nanos);

#endif
