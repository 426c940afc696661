/* Walks over the keys that a job sets: unknown ones, and secret ones. */
#include <ctype.h>
#include <stdio.h>

#include "base/json_keys.h"
#include "base/option.h"

enum {
    MAX_NAME_BYTES = 64,
    MAX_PLACE_BYTES = 256,
    LONG_NAME_BYTES = 8, /* from here on, a name is still plain with two slips in it */
};

/* In lower case, and without the marks that join words. False if the name is too long. */
static bool fold(const char *name, char *out)
{
    size_t size = 0;
    for (; *name && size < MAX_NAME_BYTES; name++)
        if (!strchr("_- \t", *name)) out[size++] = (char)tolower((uint8_t)*name);
    out[size] = '\0';
    return !*name;
}

/* The slips of typing between two names: a letter too many, too few or wrong, or two swapped. */
static size_t edit_distance(const char *first, const char *second)
{
    char a[MAX_NAME_BYTES + 1], b[MAX_NAME_BYTES + 1];
    if (!fold(first, a) || !fold(second, b)) return SIZE_MAX;
    size_t a_length = strlen(a), b_length = strlen(b);
    uint8_t cost[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)(i + j);
            if (i > 0 && j > 0)
                least = DC_MIN(cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                               DC_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = DC_MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    return cost[a_length][b_length];
}

/* Two slips leave the first letter alone, or timeFormat would be a miss of fileFormat. */
bool dc_is_near_miss(const char *given, const char *name)
{
    size_t distance = edit_distance(given, name);
    return distance <= 1 || (distance == 2 && strlen(name) >= LONG_NAME_BYTES &&
                             tolower((uint8_t)given[0]) == tolower((uint8_t)name[0]));
}

void dc_nearest_offer(dc_nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (distance > (strlen(nearest->wanted) + 2) / 3) return;
    if (nearest->best && distance >= nearest->distance) return;
    nearest->best = candidate;
    nearest->distance = distance;
}

/* Prefers an option that describes its members, since a key may stand in several tables. */
static const dc_option *find_option(const dc_option *const *tables, const char *key)
{
    const dc_option *found = NULL;
    for (; *tables; tables++)
        for (const dc_option *option = *tables; option->name; option++) {
            bool named =
                strcmp(option->name, key) == 0 || (option->alias && !strcmp(option->alias, key));
            if (named && (!found || option->members)) found = option;
        }
    return found;
}

static bool is_listed(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

/* An option does unless it is listed here, so that a new one is safe. Without one of the listed
 * ones a job is slower, says less, or cannot log in. */
static bool decides_rows(const dc_option *option)
{
    static const char *const harmless[] = {"core",
                                           "speed",
                                           "channel",
                                           "byte",
                                           "fetchSize",
                                           "batchSize",
                                           "commitSize",
                                           "batchByteSize",
                                           "splitPk",
                                           "splitFactor",
                                           "autoPk",
                                           "samplePercentage",
                                           "hint",
                                           "bloomColumns",
                                           "bloomFpp",
                                           "sleepTime",
                                           "recordNumBeforeSleep",
                                           "username",
                                           "password",
                                           "driver",
                                           "haveKerberos",
                                           "kerberosPrincipal",
                                           "kerberosKeytabFilePath",
                                           NULL};
    return !(option->flags & (DC_OPT_IGNORED | DC_OPT_SECRET)) &&
           !is_listed(harmless, option->name);
}

/* The option that an unknown key was surely meant to be, if that decides rows or values. */
static const char *missed_option(const dc_option *const *tables, const char *key)
{
    /* Keys of other DataX and Addax plugins that are near to ours by chance. */
    static const char *const foreign[] = {"collection", "context", "file", NULL};
    if (dc_json_key_is_remark(key) || is_listed(foreign, key)) return NULL;
    dc_nearest nearest = {.wanted = key};
    for (; *tables; tables++)
        for (const dc_option *option = *tables; option->name; option++) {
            if (!decides_rows(option)) continue;
            if (dc_is_near_miss(key, option->name)) dc_nearest_offer(&nearest, option->name);
            if (option->alias && dc_is_near_miss(key, option->alias))
                dc_nearest_offer(&nearest, option->alias);
        }
    return nearest.best;
}

/* An object of a job, and the keys that it may have. */
typedef struct level {
    const dc_option *const *tables;
    json_object *object;
    const struct level *outer; /* NULL at the top */
} level;

/* As templates leave the keys that a job does not use. */
static bool says_nothing(json_object *value)
{
    return dc_json_count(value) == 0;
}

static bool lacks_key(json_object *objects, const char *key)
{
    for (size_t i = 0; i < dc_json_count(objects); i++)
        if (dc_json_member(dc_json_item(objects, i), key)) return false;
    return true;
}

/* Whether an object directly in this one would take the key, and does not have it. Only its plugin
 * knows the keys of a "parameter". */
static bool belongs_further_in(const level *here, const char *key)
{
    for (const dc_option *const *table = here->tables; *table; table++)
        for (const dc_option *option = *table; option->name; option++) {
            bool takes_it =
                option->members
                    ? find_option((const dc_option *const[]){option->members, NULL}, key) != NULL
                    : strcmp(option->name, "parameter") == 0;
            if (takes_it && lacks_key(dc_option_value(option, here->object), key)) return true;
        }
    return false;
}

/* At the wrong level, a filter or a mask lets through what it should hold back, and a statement
 * that removes old rows leaves them to be doubled. */
static const char *right_place(const level *here, const char *key, json_object *value)
{
    static const char *const vital[] = {"where",   "querySql",   "preSql",
                                        "postSql", "skipHeader", NULL};
    if (dc_json_key_is_remark(key) || *json_object_get_string(value) == '\0') return NULL;
    if (dc_is_near_miss(key, "transformer")) return "\"transformer\" goes beside \"reader\"";
    if (strcmp(key, "minRows") == 0) return "it goes in the writer's \"parameter\"";
    if (strcmp(key, "timeZone") == 0) return "it goes in \"column\", in \"common\"";
    if (!is_listed(vital, key)) return NULL;
    const level *outer = here->outer;
    if (outer && find_option(outer->tables, key) && lacks_key(outer->object, key))
        return "it goes one level further out";
    return belongs_further_in(here, key) ? "it goes one level further in" : NULL;
}

static dc_status judge_unknown(const level *here, const char *key, json_object *value,
                               const char *where, dc_log *log, dc_error *err)
{
    const dc_option *const *tables = here->tables;
    const char *missed = missed_option(tables, key);
    const char *place = says_nothing(value) ? NULL : right_place(here, key, value);
    if (place || (missed && !says_nothing(value))) {
        dc_error_set(err, DC_ERR_CONFIG, "unknown option \"%s\" in %s", key, where);
        if (!missed) return dc_error_hint(err, "It would have no effect here: %s.", place);
        return dc_error_hint(err, "Did you mean \"%s\"? Correct the key, or remove it.", missed);
    }

    dc_nearest nearest = {.wanted = key};
    for (; *tables; tables++)
        for (const dc_option *option = *tables; option->name; option++)
            dc_nearest_offer(&nearest, option->name);
    if (nearest.best)
        dc_log_write(log, DC_LOG_WARN, "unknown option \"%s\" in %s; did you mean \"%s\"?", key,
                     where, nearest.best);
    else
        dc_log_write(log, DC_LOG_WARN, "unknown option \"%s\" in %s", key, where);
    return DC_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the tables.
static dc_status check_keys(const level *here, const char *where, dc_log *log, dc_error *err)
{
    json_object *object = here->object;
    if (!json_object_is_type(object, json_type_object)) return DC_OK;
    json_object_iter member;
    json_object_object_foreachC (object, member) {
        const dc_option *option = find_option(here->tables, member.key);
        if (!option) {
            DC_TRY(dc_log_hide_value(log, member.val, err));
            DC_TRY(judge_unknown(here, member.key, member.val, where, log, err));
        }
        if (!option || !option->members) continue;

        char inner[MAX_PLACE_BYTES];
        (void)snprintf(inner, sizeof inner, "%s.%s", where, option->name);
        const dc_option *const tables[] = {option->members, NULL};
        for (size_t i = 0; i < dc_json_count(member.val); i++)
            DC_TRY(
                check_keys(&(level){tables, dc_json_item(member.val, i), here}, inner, log, err));
    }
    return DC_OK;
}

dc_status dc_options_check_keys(const dc_option *const *tables, json_object *object,
                                const char *where, dc_log *log, dc_error *err)
{
    return check_keys(&(level){tables, object, NULL}, where, log, err);
}

dc_status dc_options_hide_secrets(const dc_option *const *tables, json_object *object, dc_log *log,
                                  dc_error *err)
{
    for (; *tables; tables++)
        for (const dc_option *option = *tables; option->name; option++) {
            json_object *value = dc_option_value(option, object);
            for (size_t i = 0; i < dc_json_count(value); i++) {
                json_object *item = dc_json_item(value, i);
                if (option->flags & DC_OPT_SECRET) {
                    DC_TRY(dc_log_add_secret(log, json_object_get_string(item), err));
                    DC_TRY(dc_log_hide_value(log, item, err));
                } else if (option->members) {
                    DC_TRY(dc_options_hide_secrets(
                        (const dc_option *const[]){option->members, NULL}, item, log, err));
                }
            }
        }
    return DC_OK;
}
