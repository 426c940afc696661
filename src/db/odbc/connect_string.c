#include "db/odbc/connect_string.h"

#include "db/sql.h"

static bool has_outer_space(const char *value)
{
    return *value == ' ' || (*value != '\0' && value[strlen(value) - 1] == ' ');
}

static dc_status add_literally(dc_buf *text, const char *key, const char *value, dc_error *err)
{
    if (!strchr(value, ';') && !has_outer_space(value))
        return dc_buf_printf(text, err, "%s=%s;", key, value);
    dc_error_set(err, DC_ERR_UNSUPPORTED,
                 "this ODBC driver cannot be given a %s with a semicolon, or a space at either end",
                 strcmp(key, "PWD") == 0 ? "password" : key);
    return dc_error_hint(err,
                         "No login was tried. Change the value, or keep the login in an Oracle "
                         "wallet.");
}

/* Not every driver knows braces, so a value gets them only if it needs them. Some drivers undo %XX
 * and + in a value that has none. */
dc_status dc_odbc_add_setting(dc_odbc_connect_string *out, const char *key, const char *value,
                              dc_error *err)
{
    if (!value) return DC_OK;
    if (out->has_no_braces) return add_literally(out->text, key, value, err);
    if (!strpbrk(value, ";{}%+") && !has_outer_space(value))
        return dc_buf_printf(out->text, err, "%s=%s;", key, value);
    DC_TRY(dc_buf_printf(out->text, err, "%s=", key));
    DC_TRY(dc_sql_quote('{', '}', value, out->text, err));
    return dc_buf_append_text(out->text, ";", err);
}

dc_status dc_odbc_add_driver(dc_odbc_connect_string *out, dc_strings installed,
                             const char *const *marks, const char *package, const char **driver,
                             dc_error *err)
{
    for (const char *const *mark = marks; !*driver && *mark; mark++)
        for (size_t i = 0; i < installed.count; i++)
            if (strcasestr(installed.items[i], *mark) &&
                (!*driver || strverscmp(installed.items[i], *driver) > 0))
                *driver = installed.items[i];
    if (*driver) return dc_odbc_add_setting(out, "Driver", *driver, err);
    dc_error_set(err, DC_ERR_NOT_FOUND, "odbcinst.ini lists no ODBC driver whose name has \"%s\"",
                 *marks);
    return dc_error_hint(err, "Install %s, or give its library's path in the URL's odbcDriver.",
                         package);
}
