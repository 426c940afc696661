/* A reload fills a new table, on all channels at once, and that takes the old one's place. MySQL
 * needs it, since its TRUNCATE cannot be rolled back and its DELETE is slow. PostgreSQL gains by it
 * only with several channels, since a transaction has one server process. */
#ifndef DC_PLUGINS_DB_SWAP_H
#define DC_PLUGINS_DB_SWAP_H

#include "plugins/db/load/load.h"

/* Its `prepare` hands over to dc_db_transaction, if a new table would not be the old one's equal.
 */
extern const dc_db_method dc_db_swap;

/* Whether the job's statements allow it. */
bool dc_db_swap_fits(const dc_db_writer *writer);

#endif
