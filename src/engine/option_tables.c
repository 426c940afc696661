#include "engine/option_tables.h"

#include <assert.h>

void dc_option_tables_add(dc_option_tables *tables, const dc_option *table)
{
    assert(tables->count < DC_MAX_OPTION_TABLES);
    tables->items[tables->count++] = table;
}

dc_option_tables dc_plugin_option_tables(const dc_plugin *plugin)
{
    dc_option_tables tables = {0};
    const dc_option *table;
    for (size_t i = 0; (table = plugin->options[i]); i++) dc_option_tables_add(&tables, table);
    for (size_t i = 0; plugin->more_options && (table = plugin->more_options(i)); i++)
        dc_option_tables_add(&tables, table);
    return tables;
}
