/* One key, one value: the rule that JSON and YAML files share. Texts are below 2 GiB. */
#ifndef DC_BASE_JSON_KEYS_H
#define DC_BASE_JSON_KEYS_H

#include "base/json.h"

/* As dc_json_parse, for a file that a person wrote: an object may not give one key two values. */
dc_status dc_json_parse_written(dc_slice text, json_object **out, dc_error *err);

/* Whether a key is written as a comment, like "//" or "_where". */
bool dc_json_key_is_remark(const char *key);
/* Notes in `places`, an object that starts empty, that the value of `key` runs from `start` to the
 * end of the JSON `text`. Fails if the key has had another value. */
dc_status dc_json_note_key(json_object *places, const char *key, dc_slice text, size_t start,
                           dc_error *err);

#endif
