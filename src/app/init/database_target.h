/* Matching a source's columns with those of a database table that exists. */
#ifndef DC_APP_INIT_DATABASE_TARGET_H
#define DC_APP_INIT_DATABASE_TARGET_H

#include "app/init/draft.h"

/* Gives the target its "column" list. A column that the server generates leaves both lists. */
dc_status dc_draft_aim_at_database(dc_draft *d, dc_error *err);

#endif
