/* From a zone's name, as Java spells it, to its offset or its file. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "types/scan.h"
#include "types/zone.h"

enum {
    MAX_FILE_BYTES = 64 << 10
};

/* Java's three-letter names, then old names that some systems no longer install. */
static const char *const aliases[][2] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
    {"Asia/Calcutta", "Asia/Kolkata"},
    {"Asia/Chongqing", "Asia/Shanghai"},
    {"Asia/Harbin", "Asia/Shanghai"},
    {"Etc/GMT", "UTC"},
    {"Etc/UTC", "UTC"},
    {"Hongkong", "Asia/Hong_Kong"},
    {"Japan", "Asia/Tokyo"},
    {"PRC", "Asia/Shanghai"},
    {"US/Central", "America/Chicago"},
    {"US/Eastern", "America/New_York"},
    {"US/Mountain", "America/Denver"},
    {"US/Pacific", "America/Los_Angeles"},
};

const char *dc_zone_canonical_name(const char *name)
{
    for (size_t i = 0; i < DC_COUNT(aliases); i++)
        if (strcmp(aliases[i][0], name) == 0) return aliases[i][1];
    return name;
}

static bool parse_fixed(const char *name, int32_t *offset)
{
    bool prefixed = strncmp(name, "GMT", 3) == 0 || strncmp(name, "UTC", 3) == 0;
    dc_cursor text = dc_cursor_over(dc_slice_of(prefixed ? name + 3 : name));
    *offset = 0;
    if (prefixed && text.left == 0) return true;
    return dc_take_offset(&text, offset) && text.left == 0;
}

/* A name may come from a data file, and must stay inside the folder. "localtime" is the host's. */
static bool is_file_name(const char *name)
{
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_+-";
    return name[0] >= 'A' && name[0] <= 'Z' && !name[strspn(name, allowed)];
}

static dc_status fail_unknown(const char *name, const char *folder, dc_error *err)
{
    dc_error_set(err, DC_ERR_CONFIG, "unknown time zone \"%.100s\"", name);
    return dc_error_hint(
        err, "Write an offset such as GMT+8, or a name from %s such as Asia/Shanghai.", folder);
}

const char *dc_zone_folder(void)
{
    const char *folder = getenv("TZDIR");
    return folder && *folder ? folder : "/usr/share/zoneinfo";
}

static dc_status read_zone_file(const char *name, dc_buf *out, dc_error *err)
{
    const char *folder = dc_zone_folder();
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, dc_zone_canonical_name(name));
    if (!is_file_name(name) || length >= PATH_MAX) return fail_unknown(name, folder, err);

    DC_TRY(dc_buf_reserve(out, MAX_FILE_BYTES, err));
    FILE *file = fopen(path, "rbe");
    int problem = file ? 0 : errno;
    if (file) {
        out->size = fread(out->data, 1, MAX_FILE_BYTES, file);
        if (ferror(file)) problem = errno;
        (void)fclose(file);
    }
    if (problem == ENOENT || problem == ENOTDIR || problem == EISDIR || problem == ENAMETOOLONG)
        return fail_unknown(name, folder, err);
    return problem ? dc_fail_errno(err, problem, "could not read \"%s\"", path) : DC_OK;
}

dc_status dc_zone_load(const char *name, dc_arena *arena, const dc_zone **out, dc_error *err)
{
    int32_t offset;
    if (parse_fixed(dc_zone_canonical_name(name), &offset))
        return dc_zone_fixed(name, offset, arena, out, err);

    dc_buf bytes = {0};
    dc_code st = read_zone_file(name, &bytes, err);
    if (st == DC_OK) st = dc_zone_from_tzif(name, dc_buf_slice(&bytes), arena, out, err);
    dc_buf_release(&bytes);
    return st;
}
