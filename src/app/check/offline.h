/* What can be told of a job from its file alone. */
#ifndef DC_APP_CHECK_OFFLINE_H
#define DC_APP_CHECK_OFFLINE_H

#include "engine/copy.h"

/* A configured job, and the columns that it spells out. */
typedef struct dc_outline {
    const dc_copy *copy;
    dc_schema read, written; /* none where a server or a file decides */
} dc_outline;

/* Fails if those columns already show that no row could be copied. */
dc_status dc_outline_read(const dc_copy *copy, dc_outline *out, dc_error *err);

bool dc_outline_reads_text(const dc_outline *job);

/* A way in which a job's values can differ from those that DataX writes. */
typedef struct dc_difference {
    const char *name;
    bool (*applies)(const dc_outline *job);
    const char *meaning;
    const char *remedy; /* what gives DataX's result, or NULL */
} dc_difference;

enum {
    DC_MAX_DIFFERENCES = 32
};

/* Ends with {0}. */
extern const dc_difference dc_differences[];

#endif
