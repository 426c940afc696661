/* Drawing up a run's journal, which says which files come and which go. */
#ifndef DC_COMMIT_DRAFT_H
#define DC_COMMIT_DRAFT_H

#include "commit/lock.h"
#include "commit/spec.h"

/* Adds the files to publish to a journal's "folders", and counts their rows. */
dc_status dc_draft_add_results(json_object *folders, json_object *results, uint64_t *rows,
                               dc_error *err);

/* Under the lock: fills a new journal with the files to publish and the last step. */
dc_status dc_draft_start(const dc_commit_spec *spec, const dc_publication *publication,
                         json_object *journal, dc_error *err);

/* Applies the rule to what each of the journal's folders holds now, and so lists what goes. */
dc_status dc_draft_complete(const dc_commit_spec *spec, dc_store *store, json_object *journal,
                            dc_error *err);

/* Fails if the rule refuses something in the folder below the target. Otherwise gives the widest
 * mode that the files which it would replace allow to a file of the group `group`. */
dc_status dc_draft_try_rule(dc_store *store, const dc_folder_rule *rule, const char *folder,
                            uint64_t group, uint32_t *mode, dc_error *err);

#endif
