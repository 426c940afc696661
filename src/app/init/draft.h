/* A job while init works it out. */
#ifndef DC_APP_INIT_DRAFT_H
#define DC_APP_INIT_DRAFT_H

#include "app/init.h"
#include "app/init/table.h"

typedef struct dc_draft {
    const dc_context *ctx;
    const dc_init_request *request;
    dc_place source, target;
    dc_survey survey;
    dc_hive_columns columns; /* for a target in Hive's terms: one for each of the survey's */
    bool needs_zone;         /* an instant may meet a wall clock */
    dc_arena arena;
} dc_draft;

#endif
