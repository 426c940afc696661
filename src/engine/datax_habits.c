#include "engine/datax_habits.h"

#include <strings.h>

#include "types/zone.h"

typedef struct habits {
    bool shifts;
    bool cuts;
    const char *file_type;
} habits;

static const dc_option habit_options[] = {
    {"shiftTimestamps", .type = DC_OPT_BOOL, .offset = offsetof(habits, shifts)},
    {"cutFractions", .type = DC_OPT_BOOL, .offset = offsetof(habits, cuts)},
    {0},
};

static const dc_option writer_options[] = {
    {"fileType", .type = DC_OPT_STRING, .def = "", .offset = offsetof(habits, file_type)},
    {0},
};

dc_status dc_datax_assume_defaults(dc_cast_rules *rules, dc_arena *arena, dc_error *err)
{
    if (rules->epoch_unit == DC_EPOCH_UNKNOWN) rules->epoch_unit = DC_EPOCH_MILLIS;
    return dc_zone_load(DC_DATAX_ZONE, arena, &rules->fallback_zone, err);
}

static dc_status share_members(json_object *from, json_object *into, dc_error *err)
{
    if (!into) return dc_fail_memory(err);
    json_object_iter member;
    json_object_object_foreachC (from, member)
        if (member.val)
            DC_TRY(dc_json_set_take(into, member.key, json_object_get(member.val), err));
    return DC_OK;
}

static bool is_parquet(const habits *writer)
{
    return strcasecmp(writer->file_type, "parquet") == 0;
}

/* Sets `*changed` if a habit applies to the column. */
static dc_status add_column(json_object *entry, habits column, dc_arena *arena, json_object *list,
                            bool *changed, dc_error *err)
{
    if (!json_object_is_type(entry, json_type_object))
        return json_object_array_add(list, json_object_get(entry)) == 0 ? DC_OK
                                                                        : dc_fail_memory(err);
    json_object *plain;
    DC_TRY(dc_json_push_object(list, &plain, err));
    DC_TRY(share_members(entry, plain, err));
    DC_TRY(dc_options_read(habit_options, entry, arena, &column, err));
    *changed = *changed || column.shifts || column.cuts;
    if (column.shifts) DC_TRY(dc_json_set_bool(plain, "shiftTimestamps", true, err));
    return column.cuts && is_parquet(&column) ? dc_json_set_bool(plain, "cutToSeconds", true, err)
                                              : DC_OK;
}

static dc_status spell_out(json_object *parameters, habits writer, dc_arena *arena,
                           json_object *plain, bool *changed, dc_error *err)
{
    DC_TRY(share_members(parameters, plain, err));
    /* Parquet moves its timestamps itself, and names the zone in the file. */
    if (writer.shifts && is_parquet(&writer)) {
        const dc_option as_is = {"parquetUtcTimestamp", .type = DC_OPT_BOOL};
        if (!dc_option_value(&as_is, parameters))
            DC_TRY(dc_json_set_bool(plain, as_is.name, false, err));
        writer.shifts = false;
        *changed = true;
    }
    json_object *columns = dc_json_member(parameters, "column"), *list = json_object_new_array();
    DC_TRY(dc_json_set_take(plain, "column", list, err));
    for (size_t i = 0; i < dc_json_count(columns); i++)
        if (add_column(dc_json_item(columns, i), writer, arena, list, changed, err) != DC_OK)
            return dc_error_context(err, "column[%zu]", i);
    return DC_OK;
}

/* Connecting to a cluster turns a hadoopConfig that is written as text into an object, and a plan's
 * digest is of the job in that state. So the job itself must get the object, not only its copy. */
static dc_status share_hadoop_config(json_object *parameters, json_object *plain, dc_arena *arena,
                                     dc_error *err)
{
    static const dc_option options[] = {{"hadoopConfig", .type = DC_OPT_OBJECT}, {0}};
    const char *url = dc_json_text(parameters, "defaultFS");
    json_object *config = NULL;
    if (!url || strncasecmp(url, "file:", strlen("file:")) == 0) return DC_OK;
    DC_TRY(dc_options_read(options, parameters, arena, (void *)&config, err));
    return config ? dc_json_set_take(plain, options->name, json_object_get(config), err) : DC_OK;
}

dc_status dc_datax_spell_out_times(json_object *setting, json_object *parameters, dc_arena *arena,
                                   json_object **out, dc_error *err)
{
    *out = NULL;
    if (!dc_json_member(parameters, "column")) return DC_OK;
    habits writer = {0};
    DC_TRY(dc_options_read(habit_options, setting, arena, &writer, err));
    DC_TRY(dc_options_read(habit_options, parameters, arena, &writer, err));
    DC_TRY(dc_options_read(writer_options, parameters, arena, &writer, err));

    bool changed = false;
    json_object *plain = json_object_new_object();
    dc_code st = spell_out(parameters, writer, arena, plain, &changed, err);
    if (st == DC_OK && changed) st = share_hadoop_config(parameters, plain, arena, err);
    if (st == DC_OK && changed)
        *out = plain;
    else
        json_object_put(plain);
    return st;
}
