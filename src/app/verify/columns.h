/* The columns that a job's lists pass over, and those that the target's files declare. */
#ifndef DC_APP_VERIFY_COLUMNS_H
#define DC_APP_VERIFY_COLUMNS_H

#include "app/verify/findings.h"
#include "engine/copy.h"

/* Names a table's columns that the reader of `copy` does not give. With `reads_back`, the table is
 * the target. */
dc_status dc_name_other_columns(const dc_copy *copy, bool reads_back, dc_strings others,
                                dc_findings *findings, dc_error *err);

/* For a connected `copy` that reads files: names the columns that it does not give. */
dc_status dc_survey_source_files(const dc_copy *copy, dc_findings *findings, dc_error *err);

typedef struct dc_target_files {
    const dc_copy *reading; /* connected; its writer takes the types that the job writes */
    json_object *written;   /* the parameters of the job's writer */
    const char *file_name;  /* how the names of its files start, or NULL */
    dc_finding_kind kind;   /* of a file that is not as the job declares */
} dc_target_files;

/* Holds each file's own columns, names and types to the job's. */
dc_status dc_survey_target_files(const dc_target_files *files, dc_findings *findings,
                                 dc_error *err);

#endif
