/* The two texts in which servers give a list: PostgreSQL's array, {1,NULL,"a b"}, and MySQL's
 * SET, a,b. Malformed text is DC_ERR_DATA, with no message. */
#ifndef DC_TYPES_CAST_LIST_H
#define DC_TYPES_CAST_LIST_H

#include "types/cast/internal.h"

typedef enum dc_list_parts {
    DC_LIST_MEMBERS,      /* of a SET */
    DC_LIST_ELEMENTS,     /* of an array of one dimension */
    DC_LIST_SUBARRAYS,    /* of an array of more */
    DC_LIST_ALL_ELEMENTS, /* of an array of any dimensions */
} dc_list_parts;

/* Fills `parts` with slices of `text` or of `heap`. A NULL element has no data. */
dc_status dc_list_split(dc_slice text, dc_list_parts which, dc_arena *heap, dc_buf *parts,
                        dc_error *err);
/* Whether an array starts with its bounds, as in [0:1]={5,6}. It does unless all start at 1. */
bool dc_list_has_bounds(dc_slice text);
/* Replaces an element of a bytea array by its bytes. */
dc_status dc_list_decode_bytes(dc_slice *element, dc_arena *heap, dc_error *err);

/* From an array column. */
dc_convert dc_convert_to_array_text, dc_convert_to_set;
/* Appends the array `model` with other elements: those of `row` in the array column `arrays`. */
dc_status dc_list_refill(dc_cast *cast, dc_slice model, const dc_column *arrays, size_t row,
                         dc_error *err);

#endif
