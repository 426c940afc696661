/* Whether a server that gives a text back in its own spelling has kept all that the text said. In
 * doubt the answer is no, since that only counts a value as changed. */
#ifndef DC_DB_SPELLING_H
#define DC_DB_SPELLING_H

#include "base/buf.h"

/* JSON, whose members may be sorted and whose strings may be escaped anew. A server loses only a
 * member whose key comes again, and digits of a number. */
bool dc_spelling_keeps_json(dc_slice sent, dc_slice stored);

/* Values between brackets, commas and quotes, as in a record, a range, an array or a point. They
 * are the same in order if they are the same text, number, truth value or time. */
bool dc_spelling_keeps_fields(dc_slice sent, dc_slice stored);

#endif
