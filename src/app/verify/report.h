/* What verify prints. */
#ifndef DC_APP_VERIFY_REPORT_H
#define DC_APP_VERIFY_REPORT_H

#include "app/verify/differences.h"
#include "app/verify/side.h"

typedef struct dc_outcome {
    bool agree; /* the target has the rows that it should have */
    bool exact; /* and no row or value was left out or altered on its way there */
} dc_outcome;

/* Counts, totals and hashes side by side, with the amounts that explain a gap between them. */
dc_status dc_report_tallies(const dc_side sides[2], FILE *out, dc_outcome *outcome, dc_error *err);
void dc_report_odd_rows(const dc_side sides[2], const dc_odd_rows *rows, FILE *out);

#endif
