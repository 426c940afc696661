/* All of a plugin's own option tables. */
#ifndef DC_ENGINE_OPTION_TABLES_H
#define DC_ENGINE_OPTION_TABLES_H

#include "engine/plugin.h"

enum {
    DC_MAX_OPTION_TABLES = 64
};

typedef struct dc_option_tables {
    const dc_option *items[DC_MAX_OPTION_TABLES + 1]; /* ends with NULL */
    size_t count;
} dc_option_tables;

/* Its `options`, and then its `more_options`. */
dc_option_tables dc_plugin_option_tables(const dc_plugin *plugin);
void dc_option_tables_add(dc_option_tables *tables, const dc_option *table);

#endif
