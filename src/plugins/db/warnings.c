#include "plugins/db/warnings.h"

#include "types/datetime.h"
#include "types/scan.h"

/* MySQL's number for a bad date. */
#define BAD_VALUE "1292"

static bool is_ignored(dc_strings ignored, const char *number)
{
    for (size_t i = 0; i < ignored.count; i++)
        if (strcmp(ignored.items[i], number) == 0) return true;
    return false;
}

dc_status dc_db_check_warnings(dc_db *db, dc_strings ignored, dc_arena *arena, dc_error *err)
{
    enum {
        LEVEL,
        NUMBER,
        MESSAGE,
        WIDTH
    };
    dc_db_rows warnings = {0};
    if (db->dialect->list_warnings) DC_TRY(db->dialect->list_warnings(db, arena, &warnings, err));
    for (size_t i = 0; i < warnings.count; i++) {
        const char *const *warning = warnings.cells + i * WIDTH;
        if (is_ignored(ignored, warning[NUMBER])) continue;
        dc_error_set(err, DC_ERR_CONFIG, "the server could not evaluate the query: %s (warning %s)",
                     db->ctx->hide_values || db->ctx->hide_input ? "its words are hidden"
                                                                 : warning[MESSAGE],
                     warning[NUMBER]);
        return dc_error_hint(
            err, "Correct the query, or add \"ignoreWarnings\": [\"%s\"] to the reader.",
            warning[NUMBER]);
    }
    return DC_OK;
}

/* A zero month or day is MySQL's way to leave it open. */
static bool is_impossible_date(const char *text)
{
    dc_cursor at = dc_cursor_over((dc_slice){text, strnlen(text, sizeof "2031-06-31")});
    dc_civil date;
    return dc_take_number(&at, 4, 4, &date.year) && dc_take_char(&at, '-') &&
           dc_take_number(&at, 2, 2, &date.month) && dc_take_char(&at, '-') &&
           dc_take_number(&at, 2, 2, &date.day) && at.left == 1 && strchr("' T", *at.at) &&
           date.year > 0 && date.month > 0 && date.month <= 12 && date.day > 0 && date.day <= 31 &&
           !dc_civil_valid(date);
}

dc_status dc_db_check_dates(const char *sql, dc_strings ignored, dc_error *err)
{
    if (is_ignored(ignored, BAD_VALUE)) return DC_OK;
    for (const char *quote = sql; (quote = strchr(quote, '\'')); quote++) {
        if (!is_impossible_date(quote + 1)) continue;
        dc_error_set(err, DC_ERR_CONFIG, "the query gave no rows, and %.10s is not a date",
                     quote + 1);
        return dc_error_hint(err, "Correct the query, or add \"ignoreWarnings\": [\"" BAD_VALUE
                                  "\"] to the reader.");
    }
    return DC_OK;
}
