/* Where decant's defaults are safer than DataX's, which jobs that touches, and the lines of the
 * site file that give DataX's way. */
#ifndef DC_APP_CHECK_DEFAULTS_H
#define DC_APP_CHECK_DEFAULTS_H

#include "app/check/offline.h"

typedef enum dc_site_place {
    DC_SITE_NOWHERE, /* only a change to the job gives DataX's way */
    DC_SITE_SETTING,
    DC_SITE_READER, /* among the parameters of the job's reader */
    DC_SITE_WRITER,
} dc_site_place;

typedef struct dc_safer_default {
    dc_difference difference; /* its remedy is a member of JSON, unless the place is nowhere */
    dc_site_place place;
} dc_safer_default;

enum {
    DC_MAX_SAFER_DEFAULTS = 16
};

/* Ends with {0}. */
extern const dc_safer_default dc_safer_defaults[];

/* Adds to the object `site` what gives `job` DataX's way in that matter. */
dc_status dc_site_lines_add(json_object *site, const dc_safer_default *safer, const dc_outline *job,
                            dc_error *err);

#endif
