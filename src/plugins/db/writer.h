/* The database writer: writer.c configures and connects, load.c carries a run from preSql to
 * postSql, and sink.c writes one task's rows. */
#ifndef DC_PLUGINS_DB_WRITER_H
#define DC_PLUGINS_DB_WRITER_H

#include "plugins/db/endpoint.h"

typedef struct dc_db_writer_options {
    dc_strings columns;
    dc_strings excluded;
    const char *mode;
    dc_strings before;
    dc_strings after;
    int64_t batch_rows;
    int64_t batch_bytes;
    bool atomic;
    bool empty_as_null;
} dc_db_writer_options;

typedef struct dc_db_destination {
    const dc_db_login *login;
    const char *table;
} dc_db_destination;

/* What a run has done to the target, for the message of its failure. */
typedef struct dc_db_progress {
    atomic_uint_least64_t committed;
    atomic_uint_least64_t in_doubt; /* rows whose COMMIT got no answer */
    size_t before_run;              /* statements */
    size_t after_run;
    bool commit_in_doubt; /* an atomic load's */
} dc_db_progress;

typedef struct dc_db_writer {
    dc_plugin_setup setup;
    dc_db_writer_options options;
    dc_cast_rules rules;
    dc_db_endpoint endpoint;
    dc_db_destination *destinations; /* all tasks share one, or each has its own */
    size_t destination_count;
    dc_db_write_mode mode;
    const char *keys; /* the list that writeMode gives, or NULL */

    const dc_db_dialect *dialect; /* of every connection, or NULL if they differ */
    dc_db_columns columns;        /* of the first table */
    dc_field *fields;
    dc_native_type *natives;
    const char *name; /* every URL and table */
    bool repeatable;

    dc_db *transaction; /* the connection of an atomic load, from prepare on */
    dc_db_progress progress;
} dc_db_writer;

extern const dc_option *const dc_db_writer_tables[];

dc_status dc_db_writer_configure(const dc_plugin_setup *setup, void **self, dc_error *err);
dc_status dc_db_writer_connect(void *self, dc_error *err);
dc_target dc_db_writer_target(const void *self);
dc_status dc_db_writer_open(void *self, const dc_attempt *attempt, dc_sink **out, dc_error *err);
const dc_committer *dc_db_writer_committer(void *self, void **handle);
dc_status dc_db_writer_read_back(void *self, const dc_read_back *which, json_object *reader,
                                 dc_error *err);
void dc_db_writer_free(void *self);

void dc_db_writer_fill_fields(dc_db_writer *writer);
/* Marks the columns whose values can travel verbatim from the reader. */
dc_status dc_db_writer_agree(void *self, const dc_origin *origin, dc_error *err);
/* Describes a table as it is now. Thread safe. */
dc_status dc_db_writer_describe(const dc_db_writer *writer, dc_db *db, const char *table,
                                dc_arena *arena, dc_db_load *out, dc_error *err);
/* Checks that columns take the batches that the engine makes, and marks the verbatim ones. */
dc_status dc_db_writer_match(const dc_db_writer *writer, dc_db_columns columns, dc_error *err);
/* For a walk over the destinations: leaves `*db` connected to this one's server. */
dc_status dc_db_writer_reach(const dc_db_writer *writer, const dc_context *ctx, size_t index,
                             dc_db **db, dc_error *err);

static inline dc_code dc_db_destination_context(const dc_db_destination *to, dc_error *err)
{
    return dc_error_context(err, "table %s, %s", to->table, to->login->url.label);
}

#endif
