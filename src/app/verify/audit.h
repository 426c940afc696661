/* Stands between a reader and the engine. It counts and totals the rows as the reader gives them,
 * and compares that with the server's own figures (engine/testimony.h). */
#ifndef DC_APP_VERIFY_AUDIT_H
#define DC_APP_VERIFY_AUDIT_H

#include "app/verify/findings.h"
#include "engine/copy.h"
#include "engine/tally.h"

typedef struct dc_audit dc_audit;

/* Borrows its arguments. `copy` is connected; `reads_back` says that it reads a job's output. */
dc_status dc_audit_new(const dc_copy *copy, const char *label, bool reads_back,
                       dc_findings *findings, dc_audit **out, dc_error *err);
void dc_audit_free(dc_audit *audit);

/* The copy on which to run the tasks. Its reader can only open splits. */
const dc_copy *dc_audit_copy(const dc_audit *audit);
/* Once all tasks have succeeded, with the sum of their tallies. */
dc_status dc_audit_finish(dc_audit *audit, const dc_tally *tally, dc_error *err);

#endif
