/* Secrets that are known by their names, wherever in a job they stand. */
#ifndef DC_ENGINE_SECRETS_H
#define DC_ENGINE_SECRETS_H

#include "base/json.h"
#include "base/log.h"

/* Tells the log of each value, at any depth, whose key ends in a word such as "password". */
dc_status dc_secrets_find(json_object *value, dc_log *log, dc_error *err);
/* The same for a job and its variables. `text` is the job before they were put in, or is empty. */
dc_status dc_secrets_find_in_job(json_object *root, json_object *variables, dc_slice text,
                                 dc_log *log, dc_error *err);

/* Replaces each such value that is {"env": NAME} or {"file": PATH} with what is there. */
dc_status dc_secrets_fetch(json_object *value, dc_error *err);

/* Each gives a copy of an object, to be shown: secrets and the values of unknown keys are masked.
 */
dc_status dc_secrets_mask(json_object *value, dc_log *log, json_object **out, dc_error *err);
dc_status dc_secrets_mask_variables(json_object *variables, json_object *masked_job, dc_log *log,
                                    json_object **out, dc_error *err);

/* A copy to take the job's digest from, and never to be shown. It has every occurrence of a secret
 * masked, and nothing else. Stored plans and journals hold such digests, so this cannot change. */
dc_status dc_secrets_mask_for_digest(json_object *job, dc_log *log, json_object **out,
                                     dc_error *err);

#endif
