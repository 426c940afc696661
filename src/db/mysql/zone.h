/* The session's time zone, in which the server shows and takes every TIMESTAMP.
 *
 * The zone is often SYSTEM, which has no name that a client can learn, and the server's rules may
 * differ from this host's. So decant learns the rules from the server's own conversions. */
#ifndef DC_DB_MYSQL_ZONE_H
#define DC_DB_MYSQL_ZONE_H

#include "db/db.h"

enum {
    DC_MYSQL_MAX_TRANSITIONS = 512
};

/* As dc_zone_from_transitions takes them. */
typedef struct dc_mysql_zone_rules {
    size_t count;
    int64_t starts[DC_MYSQL_MAX_TRANSITIONS];
    int32_t offsets[DC_MYSQL_MAX_TRANSITIONS + 1];
} dc_mysql_zone_rules;

/* dc_db_select, or a driver's quicker equal. */
typedef dc_code dc_mysql_selector(dc_db *db, const char *sql, dc_arena *arena, dc_db_rows *out,
                                  dc_error *err);

dc_status dc_mysql_ask_zone(dc_db *db, dc_mysql_selector *select, dc_mysql_zone_rules *out,
                            dc_error *err);
/* The dialect's name_zone. */
dc_status dc_mysql_name_zone(dc_db *db, dc_arena *arena, const char **out, dc_error *err);

/* Each puts the session in a zone. The first fails if the server cannot follow the zone's rules. */
dc_status dc_mysql_set_zone(dc_db *db, const dc_zone *zone, dc_error *err);
dc_status dc_mysql_set_zone_name(dc_db *db, const char *name, dc_error *err);
dc_status dc_mysql_set_offset(dc_db *db, int32_t offset_seconds, dc_error *err);

#endif
