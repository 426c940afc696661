#include <stdlib.h>

#include "db/mysql/dialect.h"

/* MySQL 8.0.22 renamed the statement and its columns, and 8.4 dropped the old names. */
static const char *status_of(const dc_db_rows *status, size_t row, const char *name,
                             const char *newer_name)
{
    for (size_t i = 0; i < status->width; i++)
        if (!strcmp(status->columns[i].name, name) || !strcmp(status->columns[i].name, newer_name))
            return status->cells[row * status->width + i];
    return NULL;
}

static dc_status check_channel(const dc_db_rows *status, size_t row, long long seconds_today,
                               dc_error *err)
{
    const char *fetching = status_of(status, row, "Slave_IO_Running", "Replica_IO_Running");
    const char *applying = status_of(status, row, "Slave_SQL_Running", "Replica_SQL_Running");
    const char *lag = status_of(status, row, "Seconds_Behind_Master", "Seconds_Behind_Source");
    if (!fetching || !applying || !lag || strcmp(fetching, "Yes") != 0 ||
        strcmp(applying, "Yes") != 0)
        return dc_fail(err, DC_ERR_CONFIG, "the replica is not replicating");
    if (strtoll(lag, NULL, 10) <= seconds_today) return DC_OK;
    return dc_fail(err, DC_ERR_CONFIG, "the replica is %s seconds behind, before midnight", lag);
}

dc_status dc_mysql_check_replica(dc_db *db, dc_arena *arena, dc_error *err)
{
    dc_db_rows now, status;
    DC_TRY(dc_db_select_typed(db,
                              "SELECT TIMESTAMPDIFF(SECOND, CURDATE(), NOW()) FROM DUAL "
                              "WHERE CAST(@@read_only AS CHAR) NOT IN ('0', 'OFF')",
                              arena, &now, err));
    if (now.count == 0 || !now.cells[0]) return DC_OK;

    dc_code st = dc_db_select_typed(db, "SHOW REPLICA STATUS", arena, &status, err);
    if (st == DC_ERR_CONFIG) st = dc_db_select_typed(db, "SHOW SLAVE STATUS", arena, &status, err);
    DC_TRY(st);
    for (size_t row = 0; row < status.count; row++)
        DC_TRY(check_channel(&status, row, strtoll(now.cells[0], NULL, 10), err));
    return DC_OK;
}
