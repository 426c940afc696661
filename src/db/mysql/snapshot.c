/* MySQL cannot hand a snapshot to another connection. But snapshots are equal if nothing that they
 * cover was committed between the first and the last. There are three ways to be sure of that:
 *   1. a read lock on the tables, which needs LOCK TABLES;
 *   2. the global read lock, which needs RELOAD;
 *   3. a position in the binary log that has not moved, which needs REPLICATION CLIENT.
 * Writers queue behind a lock even while it is waited for, so each wait ends after one second. */
#include "db/mysql/snapshot.h"

#include "db/mysql/client.h"

enum {
    LOG_ROUNDS = 20,
    QUIET_ROUNDS = 20,
    LOCK_ROUNDS = 50,
    PAUSE_MS = 10,
};

typedef struct opening {
    dc_db *guard;
    dc_db *const *connections;
    size_t count;
    dc_strings tables;
    dc_arena arena;
    const char *version;
    bool can_lock_tables; /* given the privilege */
} opening;

static const char repeatable_read[] = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ";
static const char start[] = "START TRANSACTION WITH CONSISTENT SNAPSHOT";

static dc_status run_on_all(const opening *o, const char *sql, dc_error *err)
{
    for (size_t i = 0; i < o->count; i++) DC_TRY(dc_mysql_execute(o->connections[i], sql, err));
    return DC_OK;
}

/* All cells of the answer in one text, each followed by a comma. */
static dc_status ask_all(dc_db *db, const char *sql, dc_arena *arena, const char **out,
                         dc_error *err)
{
    dc_db_rows rows;
    DC_TRY(dc_mysql_select(db, sql, arena, &rows, err));
    *out = "";
    for (size_t i = 0; *out && i < rows.count * rows.width; i++)
        *out = dc_arena_printf(arena, "%s%s,", *out, rows.cells[i] ? rows.cells[i] : "");
    return *out ? DC_OK : dc_fail_memory(err);
}

static dc_status lock_tables(dc_db *db, dc_strings tables, const char *option, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = DC_OK;
    for (size_t i = 0; i < tables.count && st == DC_OK; i++)
        st = dc_buf_printf(&sql, err, "%s %s READ", i ? "," : "LOCK TABLES", tables.items[i]);
    if (st == DC_OK) st = dc_buf_append_text(&sql, option, err);
    /* Only outside autocommit does InnoDB wait for the transactions that have changed a table. */
    if (st == DC_OK) st = dc_mysql_execute(db, "SET autocommit = 0, innodb_table_locks = 1", err);
    if (st == DC_OK) st = dc_mysql_execute(db, dc_buf_text(&sql), err);
    dc_buf_release(&sql);
    return st;
}

/* That the unlocking is answered shows that the guard held its lock throughout. */
static dc_status start_and_unlock(const opening *o, dc_error *err)
{
    DC_TRY(run_on_all(o, start, err));
    return dc_mysql_execute(o->guard, "UNLOCK TABLES", err);
}

static dc_status lock_without_waiting(const opening *o, dc_error *err)
{
    dc_code st = lock_tables(o->guard, o->tables, " NOWAIT", err);
    for (int round = 1; st == DC_ERR_TRANSIENT && round < LOCK_ROUNDS; round++) {
        DC_TRY(dc_mysql_execute(o->guard, "ROLLBACK", err)); /* frees the tables that it got */
        DC_TRY(dc_context_sleep(o->guard->ctx, PAUSE_MS, err));
        st = lock_tables(o->guard, o->tables, " NOWAIT", err);
    }
    return st;
}

/* Waiting for one table while holding another can deadlock with a writer, and the server then rolls
 * the writer back. So several tables, as a view may have, need NOWAIT, which only MariaDB has. */
static dc_status under_table_locks(opening *o, dc_error *err)
{
    const char *cluster;
    DC_TRY(ask_all(o->guard, "SHOW VARIABLES LIKE 'wsrep_on'", &o->arena, &cluster, err));
    dc_db_table first = {0};
    if (o->tables.count == 1)
        DC_TRY(dc_mysql_describe_table(o->guard, o->tables.items[0], &o->arena, &first, err));
    bool is_one = first.transactional;
    o->can_lock_tables = (is_one || (o->tables.count > 0 && strstr(o->version, "MariaDB"))) &&
                         !strstr(cluster, ",ON,"); /* Galera's writes ignore such locks */
    if (!o->can_lock_tables)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "the tables that are read cannot all be locked");
    DC_TRY(is_one ? lock_tables(o->guard, o->tables, "", err) : lock_without_waiting(o, err));
    return start_and_unlock(o, err);
}

/* Except in MariaDB from 10.4, a flush keeps writers from a table until the queries that are
 * reading it have ended, even if the flush gives up. Seeing those queries needs PROCESS, for lack
 * of which the first statement fails. */
static dc_status await_quiet(opening *o, dc_error *err)
{
    if (strstr(o->version, "MariaDB") && strverscmp(o->version, "10.4") >= 0) return DC_OK;
    DC_TRY(dc_mysql_execute(o->guard, "SELECT COUNT(*) FROM information_schema.innodb_trx", err));
    for (int round = 0; round < QUIET_ROUNDS; round++) {
        const char *running;
        DC_TRY(ask_all(o->guard,
                       "SELECT COUNT(*) FROM information_schema.processlist "
                       "WHERE info IS NOT NULL AND id <> CONNECTION_ID()",
                       &o->arena, &running, err));
        if (strcmp(running, "0,") == 0) return DC_OK;
        DC_TRY(dc_context_sleep(o->guard->ctx, PAUSE_MS, err));
    }
    return dc_fail(err, DC_ERR_TRANSIENT, "other statements are running");
}

static dc_status under_global_lock(opening *o, dc_error *err)
{
    DC_TRY(await_quiet(o, err));
    DC_TRY(dc_mysql_execute(o->guard, "FLUSH TABLES WITH READ LOCK", err));
    return start_and_unlock(o, err);
}

/* Fails unless the log has every database's changes. MySQL 8.4 renamed the statement. */
static dc_status ask_log_position(opening *o, const char **out, dc_error *err)
{
    enum {
        NAME,
        POSITION,
        ONLY_DATABASES,
        OMITTED_DATABASES,
        WIDTH
    };
    dc_db_rows log;
    dc_code st = dc_mysql_select(o->guard, "SHOW MASTER STATUS", &o->arena, &log, err);
    if (st == DC_ERR_CONFIG)
        st = dc_mysql_select(o->guard, "SHOW BINARY LOG STATUS", &o->arena, &log, err);
    DC_TRY(st);
    bool whole = log.count == 1 && log.width >= WIDTH;
    for (size_t i = 0; whole && i < WIDTH; i++)
        whole = log.cells[i] && (*log.cells[i] == '\0') == (i >= ONLY_DATABASES);
    if (!whole) return dc_fail(err, DC_ERR_UNSUPPORTED, "no binary log has all changes");
    *out = dc_arena_printf(&o->arena, "%s %s", log.cells[NAME], log.cells[POSITION]);
    return *out ? DC_OK : dc_fail_memory(err);
}

/* MariaDB tells the position that each snapshot stands for. */
static dc_status compare_positions(opening *o, bool *equal, dc_error *err)
{
    const char *first = NULL, *position;
    DC_TRY(run_on_all(o, start, err));
    *equal = true;
    for (size_t i = 0; i < o->count && *equal; i++) {
        DC_TRY(ask_all(o->connections[i], "SHOW STATUS LIKE 'binlog_snapshot_%'", &o->arena,
                       &position, err));
        if (!first) first = position;
        *equal = *position && strcmp(first, position) == 0;
    }
    return DC_OK;
}

/* MySQL logs a transaction before it shows its rows. In between, the transaction owns a GTID or is
 * counted as anonymous, so none may be at that stage once `before` has been read. */
static dc_status watch_position(opening *o, const char *before, bool *equal, dc_error *err)
{
    const char *owned, *anonymous, *after;
    DC_TRY(ask_all(o->guard, "SELECT @@global.gtid_owned", &o->arena, &owned, err));
    DC_TRY(ask_all(o->guard, "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
                   &o->arena, &anonymous, err));
    DC_TRY(run_on_all(o, start, err));
    DC_TRY(ask_log_position(o, &after, err));
    *equal = strcmp(owned, ",") == 0 && strstr(anonymous, ",0,") && strcmp(before, after) == 0;
    return DC_OK;
}

static dc_status under_unchanged_log(opening *o, dc_error *err)
{
    bool mariadb = strstr(o->version, "MariaDB"), equal = false;
    const char *complete, *before;
    DC_TRY(ask_all(o->guard,
                   mariadb ? "SELECT @@log_slave_updates OR @@gtid_slave_pos = ''"
                           : "SELECT @@log_slave_updates",
                   &o->arena, &complete, err));
    if (strcmp(complete, "1,") != 0)
        return dc_fail(err, DC_ERR_UNSUPPORTED, "the binary log may lack replicated changes");
    for (int round = 0; round < LOG_ROUNDS; round++) {
        DC_TRY(ask_log_position(o, &before, err));
        DC_TRY(mariadb ? compare_positions(o, &equal, err)
                       : watch_position(o, before, &equal, err));
        if (equal) return DC_OK;
        DC_TRY(dc_context_sleep(o->guard->ctx, PAUSE_MS, err));
    }
    return dc_fail(err, DC_ERR_TRANSIENT, "the binary log keeps moving");
}

/* A load balancer may lead to several replicas, and some systems only pretend to lock. */
static dc_status check_server(opening *o, dc_error *err)
{
    const char *own, *other;
    DC_TRY(ask_all(o->guard, "SELECT VERSION()", &o->arena, &o->version, err));
    if (strstr(o->version, "TiDB") || strstr(o->version, "OceanBase") ||
        strstr(o->version, "Vitess"))
        return dc_fail(err, DC_ERR_UNSUPPORTED, "this server has no lock that stops all commits");
    DC_TRY(dc_mysql_identify_server(o->guard, &o->arena, &own, err));
    for (size_t i = 0; i < o->count; i++) {
        DC_TRY(dc_mysql_identify_server(o->connections[i], &o->arena, &other, err));
        if (strcmp(own, other) != 0)
            return dc_fail(err, DC_ERR_UNSUPPORTED, "the URL leads to more than one server");
    }
    return DC_OK;
}

static dc_status start_together(opening *o, dc_error *err)
{
    static dc_code (*const ways[])(opening *, dc_error *) = {under_table_locks, under_global_lock,
                                                             under_unchanged_log};
    DC_TRY(check_server(o, err));
    DC_TRY(run_on_all(o, repeatable_read, err));
    /* The last limit frees the lock if this process is paused or cut off while it holds it. */
    DC_TRY(dc_mysql_execute(
        o->guard, "SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, wait_timeout = 5",
        err));
    bool busy = false;
    for (size_t i = 0; i < DC_COUNT(ways); i++) {
        dc_code st = ways[i](o, err);
        if (st != DC_ERR_TRANSIENT && !dc_db_is_refusal(st)) return st;
        dc_debug(o->guard->ctx, "opening snapshots together: %s", err->message);
        busy |= st == DC_ERR_TRANSIENT;
        DC_TRY(dc_mysql_execute(o->guard, "UNLOCK TABLES", err));
        DC_TRY(dc_mysql_execute(o->guard, "ROLLBACK", err));
    }
    dc_error_set(err, busy ? DC_ERR_TRANSIENT : DC_ERR_DENIED, "%s",
                 busy ? "the server was too busy to open several snapshots together"
                      : "the login cannot open several snapshots together");
    return dc_error_hint(err, "More connections need the privilege %s.",
                         o->can_lock_tables ? "LOCK TABLES, or RELOAD and PROCESS"
                                            : "RELOAD and PROCESS");
}

/* No snapshot survives a TRUNCATE or a RENAME, but reading a table holds those off. Such a
 * statement then waits for one of our connections while another may wait for it: hence the limit.
 */
static dc_status hold_tables(dc_db *db, dc_strings tables, dc_error *err)
{
    dc_buf sql = {0};
    dc_code st = dc_mysql_execute(
        db, "SET lock_wait_timeout = CAST(LEAST(@@lock_wait_timeout, 120) AS SIGNED)", err);
    for (size_t i = 0; i < tables.count && st == DC_OK; i++) {
        sql.size = 0;
        st = dc_buf_printf(&sql, err, "SELECT 1 FROM %s LIMIT 0", tables.items[i]);
        if (st == DC_OK) st = dc_mysql_execute(db, dc_buf_text(&sql), err);
    }
    dc_buf_release(&sql);
    return st;
}

static dc_status check_engines(dc_db *db, dc_strings tables, dc_error *err)
{
    for (size_t i = 0; i < tables.count; i++) {
        bool lacks;
        DC_TRY(dc_mysql_lacks_snapshots(db, tables.items[i], &lacks, err));
        if (lacks)
            return dc_fail(err, DC_ERR_UNSUPPORTED, "the engine of table %s has no snapshots",
                           tables.items[i]);
    }
    return DC_OK;
}

dc_status dc_mysql_begin_snapshots(dc_db *guard, dc_db *const *connections, size_t count,
                                   dc_strings tables, dc_error *err)
{
    opening o = {guard, connections, count, tables};
    dc_code st = start_together(&o, err);
    for (size_t i = 0; i < count && st == DC_OK; i++) st = hold_tables(connections[i], tables, err);
    dc_arena_release(&o.arena);
    return st;
}

/* Reading a table such as MyISAM's stops its writers in any case, so there a lock costs little. */
dc_status dc_mysql_begin_snapshot(dc_db *db, dc_strings tables, dc_error *err)
{
    dc_code st = check_engines(db, tables, err);
    if (st == DC_ERR_UNSUPPORTED) {
        st = lock_tables(db, tables, "", err);
        if (st != DC_ERR_DENIED) return st;
        return dc_error_hint(err, "A table without transactions needs the privilege LOCK TABLES.");
    }
    DC_TRY(st);
    DC_TRY(dc_mysql_execute(db, repeatable_read, err));
    DC_TRY(dc_mysql_execute(db, start, err));
    return hold_tables(db, tables, err);
}
