/* What verify has found out about one side, besides its counts and its hash. */
#ifndef DC_APP_VERIFY_FINDINGS_H
#define DC_APP_VERIFY_FINDINGS_H

#include <stdio.h>

#include "base/arena.h"

typedef enum dc_finding_kind {
    DC_FOUND_EVIDENCE,  /* a server confirms what was read */
    DC_FOUND_DOUBT,     /* a server would not confirm it */
    DC_FOUND_DEPARTURE, /* the job makes no exact copy, as it may */
    DC_FOUND_MISREAD,   /* what was read cannot be trusted */
    DC_FOUND_DIFFERENCE,
    DC_FOUND_CLUE, /* may explain a difference */
    DC_FINDING_KINDS,
} dc_finding_kind;

/* Lines of text, each given once. Ready when zeroed. */
typedef struct dc_findings {
    dc_buf lines[DC_FINDING_KINDS]; /* of const char * */
    bool has_more[DC_FINDING_KINDS];
    dc_arena arena;
} dc_findings;

dc_status dc_findings_add(dc_findings *findings, dc_finding_kind kind, dc_error *err,
                          const char *format, ...) DC_PRINTF(4);
void dc_findings_print(const dc_findings *findings, dc_finding_kind kind, FILE *out);
void dc_findings_release(dc_findings *findings);

static inline bool dc_findings_have(const dc_findings *findings, dc_finding_kind kind)
{
    return findings->lines[kind].size > 0;
}

#endif
