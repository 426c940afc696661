/* Which text is secret. A secret is masked by where it stands, since masking "bank" inside
 * "bank.db" would both spoil the path and give the password away. Not thread safe. */
#ifndef DC_BASE_MASK_H
#define DC_BASE_MASK_H

#include "base/arena.h"
#include "base/json.h"

#define DC_LOG_MASK "******"

/* Ready when zeroed. */
typedef struct dc_mask {
    dc_arena arena;
    dc_buf secrets;
    json_object *job;
    json_object *hidden; /* values that are never shown, under their addresses */
    size_t edition;      /* counts the changes to those two */
} dc_mask;

/* Whether a key or a variable ends in a word such as "password". */
bool dc_names_a_secret(dc_slice name);
/* Whether `size` bytes from `start` stand where a password does: after such a name, as in
 * password=X, or in a login, as in user:X@host. */
bool dc_stands_as_secret(dc_slice text, size_t start, size_t size);

/* With `anywhere`, the secret is known to have been put into other text. */
dc_status dc_mask_add(dc_mask *mask, const char *secret, bool anywhere, dc_error *err);
/* These two keep a reference. Text that the job shows in the open is not taken for a secret. */
void dc_mask_set_job(dc_mask *mask, json_object *job);
dc_status dc_mask_hide(dc_mask *mask, json_object *value, dc_error *err);
bool dc_mask_hides(const dc_mask *mask, const json_object *value);
/* Whether `text` is a part of a secret or of a hidden value. */
bool dc_mask_covers(const dc_mask *mask, const char *text);

/* Appends `text` with its secrets masked. With `blindly`, that is every occurrence of one. */
dc_status dc_mask_apply(dc_mask *mask, dc_slice text, bool blindly, dc_buf *out, dc_error *err);
void dc_mask_release(dc_mask *mask);

#endif
