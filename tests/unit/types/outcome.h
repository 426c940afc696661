/* Runs a cast with and without its fast paths, and spells out all that each gave. */
#ifndef DC_TESTS_TYPES_OUTCOME_H
#define DC_TESTS_TYPES_OUTCOME_H

#include "types/cast/internal.h"

/* Jobs' settings that choose different kernels, or none. */
static const char *const settings[] = {
    "{}",
    "{\"roundingMode\": \"UNNECESSARY\", \"onOverflow\": \"null\"}",
    "{\"decimalSeparator\": \",\", \"thousandsSeparator\": \".\"}",
    "{\"thousandsSeparator\": \",\", \"dateFormat\": \"yyyy-MM-dd\"}",
    "{\"dateFormat\": \"yyyy-MM-dd HH:mm:ss\", \"decimalFormat\": \"#,##0.0#\"}",
    "{\"dateFormat\": \"yyyy-MM-dd HH:mm:ss.SSS\"}",
    "{\"dateFormat\": \"yyyy-MM-dd HH:mm:ss.SSSSSSSSS\"}",
    "{\"cutFractions\": true}",
};

static inline dc_status rules_from(const char *setting, dc_arena *arena, dc_cast_rules *out,
                                   dc_error *err)
{
    json_object *object = json_tokener_parse(setting);
    dc_code st = dc_cast_rules_init(NULL, object, arena, out, err);
    json_object_put(object);
    return st;
}

static inline void remove_kernels(dc_cast *cast)
{
    cast->kernel.run = NULL;
    for (size_t i = 0; i < cast->part_count; i++) remove_kernels(cast->parts[i]);
}

static inline dc_status describe_row(const dc_column *column, size_t row, const dc_notes *notes,
                                     dc_buf *out, dc_error *err)
{
    DC_TRY(dc_value_print_json(column, row, false, out, err));
    for (size_t i = 0; i < dc_notes_count(notes); i++) {
        const dc_note *note = &DC_BUF_ITEMS(&notes->items, dc_note)[i];
        if (note->row != row) continue;
        DC_TRY(dc_buf_printf(out, err, " [%d %s]", note->kind, note->reason ? note->reason : ""));
    }
    return dc_buf_append(out, "\n", 1, err);
}

/* A line for each row: its value, then its notes. */
static inline dc_status describe_cast(dc_cast *cast, const dc_column *in, dc_buf *out,
                                      dc_error *err)
{
    dc_notes notes = {0};
    const dc_column *result;
    dc_code st = dc_cast_run(cast, in, 0, &notes, &result, err);
    if (st == DC_OK && notes.lost) st = dc_fail_memory(err);
    for (size_t row = 0; st == DC_OK && row < in->rows; row++)
        st = describe_row(result, row, &notes, out, err);
    dc_notes_release(&notes);
    return st;
}

/* `via` may be NULL. */
static inline dc_status describe_both_ways(const dc_column *in, const dc_type *via,
                                           const dc_type *to, const dc_cast_rules *rules,
                                           dc_buf *fast, dc_buf *plain, dc_error *err)
{
    dc_cast *cast;
    DC_TRY(via ? dc_cast_new_via(in->type, via, rules, to, rules, &cast, err)
               : dc_cast_new(in->type, to, rules, &cast, err));
    dc_code st = describe_cast(cast, in, fast, err);
    remove_kernels(cast);
    if (st == DC_OK) st = describe_cast(cast, in, plain, err);
    dc_cast_free(cast);
    return st;
}

#endif
