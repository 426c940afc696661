/* Tells whether two URLs name one server, and whether two names are one table. */
#ifndef DC_DB_IDENTITY_H
#define DC_DB_IDENTITY_H

#include "db/db.h"

/* Text that is the same for all connections to one server. Where the server cannot be asked, it
 * comes from `url`, the connection's own. */
dc_status dc_db_identify_server(dc_db *db, const dc_db_url *url, dc_arena *arena, const char **out,
                                dc_error *err);
/* Text that is the same for every spelling of a table that exists on that server. NULL for
 * what is more than a name, such as a subquery or a join. */
dc_status dc_db_identify_table(dc_db *db, const dc_db_url *url, const char *table, dc_arena *arena,
                               const char **out, dc_error *err);

#endif
