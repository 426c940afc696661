/* JSON through json-c. Many threads may read one value, but taking a reference to it, printing it,
 * or asking for the text of anything but a string, changes it. */
#ifndef DC_BASE_JSON_H
#define DC_BASE_JSON_H

#include <json-c/json.h>

#include "base/buf.h"

enum {
    DC_JSON_MAX_DEPTH = 64
};

/* Takes a BOM, comments, single quotes and trailing commas. Errors give the line and column. */
dc_status dc_json_parse(dc_slice text, json_object **out, dc_error *err);
/* Adds the line and column of an offset into `text` to the error. */
dc_status dc_json_add_place(const char *text, size_t offset, dc_error *err);
/* The length of the string or comment that starts `text`, or 0 if neither does. */
size_t dc_json_quoted_length(dc_slice text);
/* Appends, with no final line end. */
dc_status dc_json_print(json_object *value, bool indented, dc_buf *out, dc_error *err);
/* A copy that shares nothing, for another thread. */
dc_status dc_json_copy(json_object *value, json_object **out, dc_error *err);

/* Building. A NULL container or value means that memory ran out. `value` is always taken. */
dc_status dc_json_set_take(json_object *object, const char *key, json_object *value, dc_error *err);
dc_status dc_json_push_take(json_object *array, json_object *value, dc_error *err);
dc_status dc_json_set_text(json_object *object, const char *key, const char *text, dc_error *err);
dc_status dc_json_set_int(json_object *object, const char *key, int64_t number, dc_error *err);
dc_status dc_json_set_bool(json_object *object, const char *key, bool flag, dc_error *err);
/* Adds an empty object, which `array` owns. */
dc_status dc_json_push_object(json_object *array, json_object **out, dc_error *err);
/* The member of that name, added as an empty object or array if it is missing. */
dc_status dc_json_ensure(json_object *object, const char *key, json_type type, json_object **out,
                         dc_error *err);

/* Reading what may be missing or of another type: NULL, or 0, then. */
json_object *dc_json_member(const json_object *object, const char *key);
const char *dc_json_text(const json_object *object, const char *key);
int64_t dc_json_int(const json_object *object, const char *key);

/* A lone value counts as a list of one, and NULL as a list of none. */
size_t dc_json_count(const json_object *list);
json_object *dc_json_item(json_object *list, size_t index);

#endif
