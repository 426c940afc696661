/* The database reader: reader.c configures and connects, plan.c divides, source.c reads a split.
 *
 * A split has "connection" and "url", which are places in the job's lists, and either "table" or
 * "query", another place. Part of a table also has "range", a condition, and "by": "key" or
 * "storage". "snapshot" names the moment to read at. It lasts as long as the planning reader, and
 * a range by storage means nothing without it. */
#ifndef DC_PLUGINS_DB_READER_H
#define DC_PLUGINS_DB_READER_H

#include "plugins/db/endpoint.h"

typedef enum dc_db_snapshot {
    DC_DB_SNAPSHOT_AUTO,
    DC_DB_SNAPSHOT_ON,
    DC_DB_SNAPSHOT_OFF,
} dc_db_snapshot;

typedef struct dc_db_reader_options {
    dc_strings columns;
    dc_strings excluded;
    const char *where; /* in parentheses once configured, or NULL */
    const char *key;
    bool auto_key;
    int64_t split_factor;
    int64_t fetch_rows;
    dc_db_snapshot snapshot;
    const char *hint;
    dc_strings checks;
    const char *encoding;
    bool check_replica;
} dc_db_reader_options;

/* What the reader knows of one entry of "connection". */
typedef struct dc_db_link {
    size_t url;          /* the one that answered */
    dc_db *snapshot;     /* the connection that keeps one alive */
    const char *renewed; /* its name, if it was taken after the plan was made */
} dc_db_link;

typedef struct dc_db_reader {
    dc_plugin_setup setup;
    dc_db_reader_options options;
    dc_db_endpoint endpoint;
    dc_db_link *links;
    const dc_db_dialect *dialect; /* of every connection, or NULL if they differ */
    dc_db_columns columns;        /* of the first table or query */
    dc_field *fields;
    dc_native_type *natives;
    size_t source_count;   /* tables and queries */
    bool writer_has_locks; /* to wait for one of them would be to wait for ever */
} dc_db_reader;

extern const dc_option *const dc_db_reader_tables[];

dc_status dc_db_reader_configure(const dc_plugin_setup *setup, void **self, dc_error *err);
dc_status dc_db_reader_connect(void *self, dc_error *err);
dc_origin dc_db_reader_origin(const void *self);
void dc_db_reader_adapt(void *self, const dc_schema *target);
dc_status dc_db_reader_plan(void *self, json_object *splits, dc_error *err);
dc_status dc_db_reader_open(void *self, const dc_context *ctx, json_object *split, dc_source **out,
                            dc_error *err);
void dc_db_reader_finish(void *self);
dc_status dc_db_reader_renew(void *self, json_object *split, bool uncommitted, dc_error *err);

/* Opens a connection on which to read rows. Thread safe. */
dc_status dc_db_reader_reach(const dc_db_reader *reader, const dc_db_login *login,
                             const dc_context *ctx, dc_db **out, dc_error *err);

/* Part of a table. All but `table` may be NULL. */
typedef struct dc_db_part {
    const char *table;
    const char *suffix; /* after the table's name */
    const char *range;
} dc_db_part;

/* Thread safe. */
dc_status dc_db_reader_select(const dc_db_reader *reader, dc_db *db, dc_db_part part,
                              dc_arena *arena, const char **out, dc_error *err);

#endif
