/* Permissions. New files are no more open than those that they replace, and a staging is open only
 * to those who may write in it. On a file system that has no permissions, these do nothing. */
#ifndef DC_COMMIT_ACCESS_H
#define DC_COMMIT_ACCESS_H

#include "commit/store.h"

enum {
    DC_ACCESS_ANY = 07777,
    DC_ACCESS_OWNER = 07700,
};

/* The widest mode for a new file of the group `group` that replaces `old`. */
uint32_t dc_access_limit(const dc_file_info *old, uint64_t group);
/* The "mode" of a journal or of a run's state, or DC_ACCESS_ANY. */
uint32_t dc_access_mode_of(json_object *object);

/* Takes away from the file or folder whatever `limit` lacks. */
dc_status dc_access_narrow(dc_store *store, const char *path, uint32_t limit, dc_error *err);
/* The same for one whose present mode is known. */
dc_status dc_access_narrow_from(dc_store *store, const char *path, uint32_t mode, uint32_t limit,
                                dc_error *err);

/* Limits that shut out the group and the others, unless `mode` lets them write, or read. */
uint32_t dc_access_writers_only(uint32_t mode);
uint32_t dc_access_readers_only(uint32_t mode);

#endif
