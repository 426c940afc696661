/* Commit records in the state folder, for a login that cannot create a table for them.
 *
 * A file is written before COMMIT, with a name that ends in ".unsure", and is renamed once the
 * server has answered. It holds {"version": 1, "transaction": ID, "record": {...}}. */
#ifndef DC_PLUGINS_DB_RECORD_FILE_H
#define DC_PLUGINS_DB_RECORD_FILE_H

#include "plugins/db/load/load.h"

typedef struct dc_db_record_file {
    const dc_db_destination *to;
    const char *name; /* the record's */
    const char *run;
} dc_db_record_file;

/* Writes it as unsure, and gives its path, which the caller frees. `transaction` may be NULL. */
dc_status dc_db_record_file_write(dc_db_record_file file, json_object *record,
                                  const char *transaction, char **path, dc_error *err);
dc_status dc_db_record_file_confirm(const char *path, dc_error *err);
/* Writes a committed record that a table holds too, if it can, and with no sync. */
void dc_db_record_file_copy(dc_db_record_file file, json_object *record);
/* Gives the record of any run, or NULL. It asks the server about one that is unsure, and fails if
 * that cannot tell, unless `may_repeat` says that the load can be made twice. */
dc_status dc_db_record_file_find(dc_db_record_file file, bool may_repeat, json_object **out,
                                 dc_error *err);
dc_status dc_db_record_file_remove(dc_db_record_file file, dc_error *err);
/* Removes the destination's job records, but for those of the job `kept`, which may be NULL. */
dc_status dc_db_record_files_void(const dc_db_destination *to, const char *kept, dc_error *err);

#endif
