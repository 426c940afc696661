/* Casts: every change of type, and the one place where values round, overflow or fail to parse. */
#ifndef DC_TYPES_CAST_H
#define DC_TYPES_CAST_H

#include "types/column.h"
#include "types/notes.h"
#include "types/rules.h"

/* Used by one thread at a time. */
typedef struct dc_cast dc_cast;

/* Borrows its arguments. Fails if no value of `from` can become a `to`. */
dc_status dc_cast_new(const dc_type *from, const dc_type *to, const dc_cast_rules *rules,
                      dc_cast **out, dc_error *err);
void dc_cast_free(dc_cast *cast);

/* `*out` is `in` itself or the cast's own column, which may point into `in` and is valid until the
 * next run. A value that fails becomes NULL. Notes carry `column`. */
dc_status dc_cast_run(dc_cast *cast, const dc_column *in, size_t column, dc_notes *notes,
                      const dc_column **out, dc_error *err);

/* Whether the cast prints every value as it is, and so never makes a note. */
bool dc_cast_only_prints(const dc_cast *cast);

/* The type that values stored as `stored` have once a reader's column has declared them. It is
 * `stored` if `declared` is NULL or says nothing more, as "double" says nothing of a DECIMAL. */
const dc_type *dc_cast_declared_type(const dc_type *stored, const dc_type *declared);

/* One cast with the result and the notes of two in a row: from `stored` to `via`, and on to `to`.
 * Where it can, it skips the middle, so that text is parsed once. */
dc_status dc_cast_new_via(const dc_type *stored, const dc_type *via, const dc_cast_rules *via_rules,
                          const dc_type *to, const dc_cast_rules *to_rules, dc_cast **out,
                          dc_error *err);

/* Appends one value, which is not NULL, as plain text for reports: exact numbers, ISO dates, JSON
 * for nested values, Base64 for binary. */
dc_status dc_value_print(const dc_column *column, size_t row, dc_buf *out, dc_error *err);
/* Appends any value as JSON. NaN and infinities are strings, and with `quote_decimals` so are
 * decimals and numerics. */
dc_status dc_value_print_json(const dc_column *column, size_t row, bool quote_decimals, dc_buf *out,
                              dc_error *err);

#endif
