/* Option tables. One table drives parsing, checks, templates, the reference and masking. */
#ifndef DC_BASE_OPTION_H
#define DC_BASE_OPTION_H

#include "base/arena.h"
#include "base/json.h"
#include "base/log.h"

/* Each comment gives the type of the field that the option fills. Scalars may be written as
 * strings, and a list of one as its item. */
typedef enum dc_option_type {
    DC_OPT_BOOL,    /* bool */
    DC_OPT_INT,     /* int64_t */
    DC_OPT_STRING,  /* const char * */
    DC_OPT_CHOICE,  /* int or an enum: the index in `choices`, matched in any case */
    DC_OPT_STRINGS, /* dc_strings */
    DC_OPT_OBJECT,  /* json_object *, borrowed; a string that holds a JSON object counts too */
    DC_OPT_LIST,    /* json_object *, borrowed; walk it with dc_json_count and dc_json_item */
} dc_option_type;

enum {
    DC_OPT_REQUIRED = 1,
    DC_OPT_SECRET = 2,
    DC_OPT_IGNORED = 4, /* accepted, but fills nothing; `help` says why it is not needed */
    DC_OPT_REFUSED = 8, /* an error if it is set; `help` says why */
};

typedef struct dc_strings {
    const char **items;
    size_t count;
} dc_strings;

/* A table ends with {0}. */
typedef struct dc_option {
    const char *name;
    const char *alias; /* another spelling */
    dc_option_type type;
    unsigned flags;
    const char *def;            /* as text; without one, an absent option leaves its field alone */
    int64_t min, max;           /* DC_OPT_INT, unless both are 0 */
    const char *const *choices; /* ends with NULL */
    /* The keys of an object, or of the objects in a list. The caller reads them. */
    const struct dc_option *members;
    size_t offset;
    const char *help; /* whole sentences */
} dc_option;

/* Fills `out` from `object`, which may be NULL. JSON null counts as absent, and so does an empty
 * string where no text is expected. Text lives in `arena`. */
dc_status dc_options_read(const dc_option *table, json_object *object, dc_arena *arena, void *out,
                          dc_error *err);

/* The value that `object` gives the option under either spelling, or NULL. */
json_object *dc_option_value(const dc_option *option, const json_object *object);

/* Looks at each key, at any depth, that is in none of `tables`, which ends with NULL. It fails on
 * a near miss of an option that decides rows or values, and warns of the others. The values of
 * unknown keys are never shown. `where` names the object. */
dc_status dc_options_check_keys(const dc_option *const *tables, json_object *object,
                                const char *where, dc_log *log, dc_error *err);

/* Tells the log of every secret option's value. */
dc_status dc_options_hide_secrets(const dc_option *const *tables, json_object *object, dc_log *log,
                                  dc_error *err);

/* Finds the likeliest meaning of a misspelt name: set `wanted`, offer each candidate, and read
 * `best`, which stays NULL if none is near. */
typedef struct dc_nearest {
    const char *wanted;
    const char *best;
    size_t distance;
} dc_nearest;

void dc_nearest_offer(dc_nearest *nearest, const char *candidate);
/* Whether `given` is so near to `name` that it can hardly mean anything else. */
bool dc_is_near_miss(const char *given, const char *name);

#endif
