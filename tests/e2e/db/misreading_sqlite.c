/* Takes the place of SQLite's library, and passes every call on but for one fault, which MISREAD
 * names: "row" skips the row with the id 2, and "amount" adds a cent to 4321.25. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

static int misreads(const char *what)
{
    return strcmp(getenv("MISREAD"), what) == 0;
}

int sqlite3_step(sqlite3_stmt *statement)
{
    int (*step)(sqlite3_stmt *) = dlsym(RTLD_NEXT, "sqlite3_step");
    int outcome = step(statement);
    if (outcome != SQLITE_ROW || !misreads("row")) return outcome;
    int skips = strcmp(sqlite3_column_name(statement, 0), "id") == 0 &&
                sqlite3_column_int(statement, 0) == 2;
    return skips ? step(statement) : outcome;
}

double sqlite3_value_double(sqlite3_value *value)
{
    double (*read)(sqlite3_value *) = dlsym(RTLD_NEXT, "sqlite3_value_double");
    double number = read(value);
    /* SQLite's own functions call this one too, and they are not to be misled. */
    Dl_info caller;
    int is_inside =
        dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "Real");
    return misreads("amount") && !is_inside && number == 4321.25 ? 4321.26 : number;
}
