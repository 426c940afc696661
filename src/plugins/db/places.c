#include "plugins/db/places.h"

dc_status dc_db_list_places(void *reader, json_object *places, dc_error *err)
{
    return DC_OK;
}

dc_status dc_db_check_places(void *writer, json_object *places, dc_error *err)
{
    return DC_OK;
}
