"""What a load leaves in its table when it fails, and what its preSql and postSql may do."""

import re
import signal
from itertools import takewhile
from urllib.parse import urlsplit

import pytest

from e2e.db.loads import EMPTY, KEYED, OLD, SERVERS, new_rows, own_tables, reload, start_endless
from e2e.db.relay import Relay, unchanged
from harness import job, stream_reader, wait_until

MYSQLS = ("mariadb", "mysql")


@pytest.mark.also("pgbouncer")
def test_a_reload_that_fails_leaves_the_old_rows(decant, db, csv):
    table = db.table(KEYED, OLD)
    lines = [f"{i},new" for i in range(100, 130)]

    for bad, why in (("x,bad", "not a number"), ("100,again", "refused the row")):
        result = decant.run(job(csv(*lines, bad), reload(db, table, batchSize=10)))
        result.failed(why, "the target is unchanged")
        assert [reject["position"] for reject in result.rejects] == [31]
        assert (db.rows(table), result.rows["written"]) == (OLD, 0)
    decant.run(job(csv(*lines), reload(db, table))).ok()

    assert db.rows(table) == new_rows(100, 130)
    assert own_tables(db) == []


@pytest.mark.needs("server")
@pytest.mark.enough("postgres", "mariadb", "odbc-mariadb")
def test_a_login_that_may_not_create_tables_loads_all_or_nothing(decant, db, csv, tmp_path):
    table = db.table(KEYED, OLD)
    login = dict(zip(("username", "password"), db.login_without_create(table), strict=True))
    state = {"DECANT_STATE_DIR": str(tmp_path / "state")}

    decant.run(job(csv("100,new", "x,bad"), reload(db, table, **login)), env=state).failed()
    assert db.rows(table) == OLD
    decant.run(job(csv("100,new"), reload(db, table, **login)), env=state).ok()
    for _ in range(2):
        append = job(csv("101,new"), db.writer(table, **login))
        decant.run(append, "--run-key", "night", env=state).ok()

    assert db.rows(table) == new_rows(100, 102)


@pytest.mark.enough("postgres", "mariadb", "sqlite")
@pytest.mark.parametrize("atomic", [None, False])
def test_no_rows_never_replace_some(decant, db, csv, atomic):
    table = db.table(KEYED, OLD)

    def load(pre_sql, **options):
        return decant.run(job(csv(), db.writer(table, preSql=[pre_sql], atomic=atomic, **options)))

    load(EMPTY[db.name == "sqlite"]).failed("minRows")
    load("DELETE FROM @table WHERE id = 1").failed("minRows")
    load("DELETE FROM @table WHERE id = 9", postSql=["UPDATE @table SET v = 'seen'"]).ok()
    assert db.rows(table) == [(1, "seen"), (2, "seen")]
    load(EMPTY[db.name == "sqlite"], minRows=0).ok()
    assert db.rows(table) == []


@pytest.mark.enough("postgres", "mariadb", "sqlite")
def test_a_failing_post_sql_takes_back_pre_sql_and_the_rows(decant, db, csv):
    table, log = db.table(KEYED, OLD), db.table("id {int}")
    before = [f"INSERT INTO {log} VALUES (1)", "TRUNCATE TABLE @table; COMMIT"]
    writer = db.writer(table, preSql=before, postSql=[f"INSERT INTO {log} VALUES (2)", "NO SQL"])

    decant.run(job(csv("100,new"), writer)).failed("postSql[1]", "the target is unchanged")

    assert (db.rows(table), db.rows(log)) == (OLD, [])


@pytest.mark.only("postgres", "mysql", "sqlite")
def test_readers_see_the_old_rows_and_reloads_take_turns(decant, db, csv):
    table = db.table("id {int}, v {text}", OLD)
    before = ["TRUNCATE TABLE @table" if db.name == "mysql" else "DELETE FROM @table"]
    first = start_endless(decant, db.writer(table, preSql=before))

    second = decant.start(job(csv("200,new"), db.writer(table, preSql=before)))
    wait_until(lambda: "waiting for another load" in second.output)
    assert db.rows(table) == OLD
    first.stop(signal.SIGKILL)

    second.wait().ok()
    assert (db.rows(table), own_tables(db)) == ([(200, "new")], [])


@pytest.mark.only("postgres", "pgbouncer", "mariadb", "odbc-postgres", "sqlite")
def test_reloads_by_batch_take_turns_and_a_wait_can_be_stopped(decant, db, csv):
    table = db.table("id {int}, v {text}", OLD)
    writer = reload(db, table, atomic=False, batchSize=10)
    first = start_endless(decant, writer)

    stopped, second = (decant.start(job(csv("200,new"), writer)) for _ in range(2))
    wait_until(lambda: all("waiting for another" in r.output for r in (stopped, second)))
    stopped.stop().failed(code=143)
    first.stop().failed(code=143)

    second.wait().ok()
    assert db.rows(table) == [(200, "new")]


@pytest.mark.only(*SERVERS, "sqlite")
def test_channels_fail_together(decant, db):
    table = db.table("id {int} unique", [(0,)])
    decant.run(job(stream_reader([("long", "1")], 1), reload(db, table), channel=3)).failed()
    assert db.rows(table) == [(0,)]


@pytest.mark.only("postgres", "mariadb")
def test_a_failure_in_the_last_table_takes_back_the_first(decant, db):
    sources = [db.table(KEYED, [(100, "new")]), db.table("id {int}, v {text}", [(7, "a")] * 2)]
    targets = [db.table(KEYED, OLD) for _ in sources]
    copy = job(db.reader(sources, splitPk="id"), reload(db, targets), channel=4)

    decant.run(copy).failed("refused the row")
    assert [db.rows(table) for table in targets] == [OLD, OLD]
    db.execute(f"DELETE FROM {sources[1]}")
    db.insert(sources[1], new_rows(0, 50))
    decant.run(copy).ok()

    assert [db.rows(table) for table in targets] == [[(100, "new")], new_rows(0, 50)]


@pytest.mark.only("sqlite")
def test_a_load_into_two_databases_commits_in_both_or_neither(decant, db, tmp_path):
    other = type(db)(None, tmp_path)
    sources = [db.table(KEYED, [(100, "new")]), db.table(KEYED, [(1, "taken")])]
    here, there = db.table(KEYED, OLD), other.table(KEYED, OLD)
    places = [{"jdbcUrl": db.url, "table": [here]}, {"jdbcUrl": other.url, "table": [there]}]
    copy = job(db.reader(sources), db.writer(here, connection=places))

    decant.run(copy).failed("the target is unchanged")
    other.execute(f"DELETE FROM {there}")
    decant.run(copy).ok()

    assert (db.rows(here), other.rows(there)) == ([*OLD, (100, "new")], [(1, "taken")])
    other.close()


def definition(db, table):
    return re.sub(r" AUTO_INCREMENT=\d+", "", db.execute(f"SHOW CREATE TABLE {table}")[0][1])


@pytest.mark.only(*MYSQLS, "mysql57")
@pytest.mark.parametrize("engine", ["InnoDB", "MyISAM"])
def test_truncate_is_a_swap_that_keeps_the_definition_and_the_grants(decant, db, csv, engine):
    columns = "id int auto_increment primary key, v {text} comment 'c', key (v)"
    table = db.table(columns, OLD, suffix=f"ENGINE={engine}")
    user, password = db.login_without_create(table)
    before = definition(db, table)

    decant.run(job(csv("a", "b" * 999), reload(db, table, column=["v"]))).failed()
    assert db.rows(table) == OLD
    assert "new table" in decant.run(job(csv("a"), reload(db, table, column=["v"]))).ok().output

    assert (db.rows(table), definition(db, table), own_tables(db)) == ([(1, "a")], before, [])
    upsert = db.writer(table, username=user, password=password, writeMode="update")
    decant.run(job(csv("1,b"), upsert)).ok()


@pytest.mark.only(*MYSQLS)
def test_truncate_is_a_delete_where_a_new_table_would_differ(decant, db, csv):
    parent = db.table("id int primary key", [(1,), (2,)])
    triggered = db.table("id int, up int", [(1, 1)])
    db.execute(
        f"CREATE TRIGGER {triggered} BEFORE INSERT ON {triggered} FOR EACH ROW SET NEW.up = 2"
    )
    child = db.table(f"id int, up int, foreign key (up) references {parent} (id)", [(1, 1)])
    tree = db.new_name()
    db.table(f"id int primary key, up int, foreign key (up) references {tree} (id)", name=tree)
    db.insert(tree, [(1, None), (3, 1)])

    for table in (triggered, child, tree):
        before = definition(db, table)
        assert "as DELETE" in decant.run(job(csv("2,2"), reload(db, table))).ok().output
        assert (db.rows(table), definition(db, table)) == ([(2, 2)], before)
    assert own_tables(db) == []


@pytest.mark.only(*MYSQLS)
def test_truncate_never_cascades(decant, db, csv):
    parent = db.table("id int primary key", [(1,)])
    child = db.table(f"up int, foreign key (up) references {parent} (id) on delete cascade", [(1,)])
    decant.run(job(csv("2"), reload(db, parent))).failed("TRUNCATE is refused", child)

    unchecked = ["SET foreign_key_checks = 0", "TRUNCATE @table", "SET foreign_key_checks = 1"]
    decant.run(job(csv("1", "2"), db.writer(parent, preSql=unchecked))).ok()

    assert (db.rows(parent), db.rows(child)) == ([(1,), (2,)], [(1,)])


@pytest.mark.only("mariadb")
def test_a_truncated_partition_comes_back(decant, db, csv):
    parts = "PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))"
    table = db.table("id int, v {text}", OLD, suffix=parts)
    writer = db.writer(table, preSql=["ALTER TABLE @table TRUNCATE PARTITION b"])
    decant.run(job(csv("2,new", "3,nowhere"), writer)).failed()
    assert db.rows(table) == OLD
    decant.run(job(csv("2,new"), writer)).ok()
    assert db.rows(table) == [OLD[0], (2, "new")]


@pytest.mark.only("mariadb")
def test_a_table_that_is_altered_meanwhile_is_not_swapped_away(decant, db):
    table = db.table(KEYED, OLD)
    db.execute(f"DO GET_LOCK('{table}', 0)")
    reader = db.reader(query=f"SELECT GET_LOCK('{table}', 999), 'new'")
    running = decant.start(job(reader, reload(db, table)))
    wait_until(lambda: db.job_sessions("state = 'User lock'"))

    db.execute(f"CREATE INDEX added ON {table} (v)")
    db.execute(f"DO RELEASE_LOCK('{table}')")

    running.wait().failed("altered during the load")
    assert (db.rows(table), own_tables(db)) == (OLD, [])


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_a_table_that_pre_sql_drops_and_creates_comes_back(decant, db, csv):
    table = db.table("id int, v varchar(9)", OLD)
    before = ["DROP TABLE IF EXISTS @table", "CREATE TABLE @table (id int unique, v varchar(9))"]
    writer = db.writer(table, preSql=before)

    decant.run(job(csv("7,new", "7,again"), writer)).failed("refused the row")
    decant.run(job(csv(), writer)).failed("minRows")
    assert db.rows(table) == OLD
    decant.run(job(csv("7,new"), writer)).ok()

    assert (db.rows(table), own_tables(db)) == ([(7, "new")], [])


@pytest.mark.only("mariadb")
def test_what_would_lose_the_old_rows_at_once_is_refused(decant, db, csv):
    table, other = db.table(KEYED, OLD), db.table(KEYED, OLD)
    myisam = db.table(KEYED, OLD, suffix="ENGINE=MyISAM")

    def refused(table, *before):
        decant.run(job(csv("7,new"), db.writer(table, preSql=before))).failed('"atomic": false')

    refused(table, "RENAME TABLE @table TO gone", "CREATE TABLE @table LIKE gone")
    refused(table, f"INSERT INTO @table SELECT id + 5, v FROM {other}", f"TRUNCATE {other}")
    refused(myisam)
    assert [db.rows(name) for name in (table, other, myisam)] == [OLD] * 3


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_statements_that_commit_by_themselves_run_first_and_last(decant, db, csv):
    table, made = db.table("id {int}, v {text}", OLD), db.new_name()
    db.undo_later(f"DROP TABLE {made}")
    upkeep = "ANALYZE TABLE @table" if db.name == "mariadb" else "VACUUM"
    before = ["DELETE FROM @table WHERE id = 1", upkeep]
    after = [upkeep, f"INSERT INTO {made} SELECT count(*) FROM @table"]
    writer = db.writer(table, preSql=before, postSql=after)
    decant.run(job(csv("x,bad"), writer)).failed("1 of preSql")
    assert db.rows(table) == OLD

    copy = job(csv("100,new"), writer)
    failed = decant.run(copy).failed("postSql[1]", "the rows are committed")
    db.execute(f"CREATE TABLE {made} (n int)")
    decant.run(copy).ok()

    assert failed.receipt["status"] == "commit_pending"
    assert (db.rows(table), db.rows(made)) == ([OLD[1], (100, "new")], [(2,)])
    assert own_tables(db) == []


@pytest.mark.only("postgres")
def test_a_procedure_that_commits_is_found_out(decant, db, csv):
    table, log = db.table(KEYED, OLD), db.table("id int")
    body = f"BEGIN INSERT INTO {log} VALUES (n); COMMIT; END"
    db.execute(f"CREATE PROCEDURE p{log}(n int) LANGUAGE plpgsql AS $$ {body} $$")
    before = ["TRUNCATE @table", f"CALL p{log}(1)"]
    writer = db.writer(table, preSql=before, postSql=[f"CALL p{log}(2)"])

    decant.run(job(csv("x,bad"), writer)).failed()
    assert db.rows(table) == OLD
    decant.run(job(csv("100,new"), writer)).ok()

    assert (db.rows(table), db.rows(log)) == ([(100, "new")], [(1,), (1,), (2,)])


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_pre_sql_that_fills_the_source_runs_first(decant, db):
    stage, table = db.table(KEYED, [(9, "stale")]), db.table(KEYED + " not null", OLD)

    def load(value):
        fill = [f"DELETE FROM {stage}", f"INSERT INTO {stage} VALUES (100, {value})"]
        writer = db.writer(table, preSql=["DELETE FROM @table", *fill])
        return decant.run(job(db.reader(query=f"SELECT s.* FROM {stage} s"), writer))

    load("NULL").failed("2 of preSql")
    assert db.rows(table) == OLD
    load("'new'").ok()
    assert db.rows(table) == [(100, "new")]


@pytest.mark.only("postgres", "odbc-postgres", "sqlite")
def test_a_deferred_constraint_names_its_row(decant, db, csv):
    parent = db.table("id int primary key", [(1,)])
    deferred = "deferrable initially deferred"
    child = db.table(f"id int, up int references {parent} {deferred}")
    tree = db.new_name()
    db.table(f"id int primary key, up int references {tree} {deferred}", name=tree)
    url = db.url + "?foreign_keys=on" * (db.name == "sqlite")

    copy = job(csv("1,1", "2,9", "3,1"), db.writer(child, url=url), errorLimit={"record": 1})
    assert [reject["position"] for reject in decant.run(copy).ok().rejects] == [2]
    decant.run(job(csv("1,2", "2,1"), db.writer(tree, url=url, batchSize=1))).ok()

    assert (db.rows(child), db.count(tree)) == ([(1, 1), (3, 1)], 2)


@pytest.mark.only("mysql")
def test_a_transaction_that_is_too_large_names_the_way_out(decant, db):
    table = db.table("v {text}")
    ((limit,),) = db.execute("SELECT @@max_binlog_cache_size")
    db.undo_later(f"SET GLOBAL max_binlog_cache_size = {limit}")
    db.execute("SET GLOBAL max_binlog_cache_size = 131072")
    reader = stream_reader([("string", "x" * 100)], 5000)

    decant.run(job(reader, db.writer(table, batchSize=100))).failed('"atomic": false')
    decant.run(job(reader, db.writer(table, batchSize=100, atomic=False))).ok()

    assert db.count(table) == 5000


@pytest.mark.only("postgres")
def test_a_setting_in_pre_sql_cannot_send_the_rows_elsewhere(decant, db, csv):
    table, schema = db.table(KEYED), db.new_name()
    db.execute(f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.{table} (LIKE {table})")
    db.undo_later(f"DROP SCHEMA {schema} CASCADE")
    writer = db.writer(table, preSql=[f"SET search_path = {schema}"])
    decant.run(job(csv("1,a"), writer)).failed(f"names a table in {schema}")
    assert db.rows(f"{schema}.{table}") == []


@pytest.mark.only("mariadb")
def test_a_server_that_runs_out_of_connections_keeps_the_old_rows(decant, db, csv):
    table = db.table(KEYED, OLD)
    user, password = db.login_without_create(table)
    db.execute(f"GRANT ALL ON {db.database}.* TO {user} WITH MAX_USER_CONNECTIONS 1")
    decant.run(job(csv("100,new"), reload(db, table, username=user, password=password))).failed()
    assert (db.rows(table), own_tables(db)) == (OLD, [])


@pytest.mark.only("mariadb")
@pytest.mark.parametrize(("product", "uploads"), [(b"MariaDB", True), (b"TiDB-v7", False)])
def test_load_data_is_only_for_servers_known_to_undo_it(decant, db, csv, product, uploads):
    table = db.table(KEYED)

    def renamed(stream):
        return (data.replace(b"MariaDB", product) for data in unchanged(stream))

    with Relay(db.address.port, replies=renamed) as relay:
        url = f"jdbc:mysql://127.0.0.1:{relay.port}/{db.database}?useSSL=false"
        decant.run(job(csv(*(f"{i},new" for i in range(99))), db.writer(table, url=url))).ok()

    assert (b"LOAD DATA" in relay.sent, db.count(table)) == (uploads, 99)


@pytest.mark.only("mariadb")
def test_a_commit_that_mysql_cannot_confirm_stops_the_retry(decant, db, csv, tmp_path):
    table = db.table("id {int}")
    login = dict(zip(("username", "password"), db.login_without_create(table), strict=True))
    state = {"DECANT_STATE_DIR": str(tmp_path / "state")}
    commits = []

    def without_first_commit(stream):
        for data in unchanged(stream):
            if data.endswith(b"COMMIT") and not commits:
                return commits.append(data)
            yield data

    with Relay(db.address.port, requests=without_first_commit) as relay:
        url = f"jdbc:mysql://127.0.0.1:{relay.port}/{db.database}?useSSL=false"
        append = job(csv(1, 2), db.writer(table, url=url, **login))
        decant.run(append, env=state).failed("the outcome is unknown")
        (record,) = (tmp_path / "state").iterdir()
        decant.run(append, env=state).failed("cannot say whether it has them", record)
        record.unlink()
        decant.run(append, env=state).ok()

    assert db.rows(table) == [(1,), (2,)]


def described(db, table):
    """A PostgreSQL table's identity, and what a swap must keep."""
    return db.execute(
        "SELECT oid, relacl::text, obj_description(oid), reloptions,"
        " ARRAY(SELECT indexdef FROM pg_indexes WHERE tablename = relname ORDER BY 1),"
        " ARRAY(SELECT conname || pg_get_constraintdef(k.oid) FROM pg_constraint k"
        "  WHERE conrelid = c.oid ORDER BY 1)"
        f" FROM pg_class c WHERE oid = '{table}'::regclass"
    )[0]


@pytest.mark.only("postgres")
def test_channels_fill_a_new_postgres_table_if_it_can_be_the_old_ones_equal(decant, db):
    source = db.table(KEYED, new_rows(0, 50))
    table = db.table(
        f"id int, v text default 'x' check (v <> ''), constraint k{source} unique (id)"
    )
    db.insert(table, OLD)
    db.execute(f"CREATE INDEX i{table} ON {table} (lower(v)); COMMENT ON TABLE {table} IS 'it''s'")
    db.login_without_create(table)

    def load(*after):
        writer = reload(db, table, postSql=after)
        return decant.run(job(db.reader(source, splitPk="id"), writer, channel=2))

    before = described(db, table)
    load("NO SQL").failed("the target is unchanged")
    assert (described(db, table), db.rows(table), own_tables(db)) == (before, OLD, [])
    load().ok()
    swapped = described(db, table)
    assert swapped[0] != before[0]
    assert (swapped[1:], db.rows(table), own_tables(db)) == (before[1:], new_rows(0, 50), [])

    for change, undo in (
        (f"CREATE VIEW v{table} AS TABLE {table}", f"DROP VIEW v{table}"),
        (f"ALTER TABLE {table} SET (fillfactor = 50)", f"ALTER TABLE {table} RESET (fillfactor)"),
    ):
        db.execute(change)
        load().ok()
        db.execute(undo)
        assert (described(db, table), db.count(table), own_tables(db)) == (swapped, 50, [])


@pytest.mark.only("mariadb")
def test_post_sql_has_the_sessions_own_sql_mode(decant, db, csv):
    table = db.table("id int auto_increment primary key")
    decant.run(job(csv(0, 5), db.writer(table, postSql=["INSERT INTO @table VALUES (0)"]))).ok()
    first, second, generated = db.rows(table)
    assert (first, second) == ((0,), (5,)) and generated > second


@pytest.mark.only("postgres")
def test_a_reload_under_repeatable_read_does_not_wait_for_itself(decant, db, csv):
    table = db.table(KEYED, OLD)
    session = ["SET default_transaction_isolation = 'repeatable read'"]
    writer = reload(db, table, session=session, postSql=["CREATE INDEX CONCURRENTLY ON @table (v)"])
    decant.run(job(csv("100,new"), writer)).ok()
    assert db.rows(table) == [(100, "new")]


@pytest.mark.only("postgres")
def test_an_insert_that_commits_in_one_of_two_databases_is_not_doubled(decant, db):
    sources = [db.table("id int", [(1,)]), db.table("id int", [(1,), (1,)])]
    first, second = db.table("id int"), db.table("id int unique deferrable initially deferred")

    def until_commit(stream):
        return takewhile(lambda data: b"COMMIT" not in data, unchanged(stream))

    with Relay(urlsplit(db.url.removeprefix("jdbc:")).port, requests=until_commit) as relay:
        relayed = f"jdbc:postgresql://127.0.0.1:{relay.port}/{db.database}?sslmode=disable"
        places = [{"jdbcUrl": db.url, "table": [first]}, {"jdbcUrl": relayed, "table": [second]}]
        writer = db.writer(first, connection=places, preSql=["SET CONSTRAINTS ALL DEFERRED"])
        copy = job(db.reader(sources), writer)
        decant.run(copy).failed("duplicate key", "the target is unchanged")
        db.execute(f"UPDATE {sources[1]} SET id = 2 WHERE ctid = '(0,1)'")

        decant.run(copy).failed("committed in the first 1 of its 2 databases")
        (record,) = own_tables(db)
        db.undo_later(f"DROP TABLE {record}")
        decant.run(copy).failed("and not in the others", record)

    assert (db.count(first), db.count(second)) == (1, 0)
