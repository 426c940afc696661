"""A source that is being changed is read at one moment, however it is divided."""

import contextlib
import copy
import random
import sqlite3
import threading

import pymysql
import pytest

from harness import data_files, job, text_lines, text_writer, wait_until

MYSQL = ("mariadb", "mysql")
ACCOUNTS = 2000
TOGETHER = "2 connections read the source at one moment"


def second_session(db):
    other = copy.copy(db)
    if db.name == "sqlite":
        other.connection = sqlite3.connect(
            db.path, isolation_level=None, timeout=120, check_same_thread=False
        )
        other.execute("PRAGMA synchronous = OFF")
    elif "postgres" in db.name or db.name == "pgbouncer":
        other.connection = db.connect()
    else:
        other.connection = pymysql.connect(
            host=db.address.hostname,
            port=db.address.port,
            user=db.user,
            password=db.password,
            database=db.database,
            autocommit=True,
            **db.client_options,
        )
    return other


@contextlib.contextmanager
def transfers(db, tables):
    """Moves money between random accounts for as long as the block runs."""
    other, stop, done, failures = second_session(db), threading.Event(), [], []

    def move():
        dice = random.Random(1)
        try:
            while not stop.is_set():
                other.execute("BEGIN")
                for sign in "+-":
                    table, account = dice.choice(tables), dice.randrange(ACCOUNTS)
                    other.execute(f"UPDATE {table} SET v = v {sign} {len(done)} WHERE id={account}")
                other.execute("COMMIT")
                done.append(1)
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=move)
    thread.start()
    try:
        wait_until(lambda: len(done) > 1 or failures)
        yield
    finally:
        stop.set()
        thread.join()
        other.connection.close()
    assert not failures


def accounts(db, **options):
    return db.table(
        "id {int} primary key, v {bigint}", [(i, 100) for i in range(ACCOUNTS)], **options
    )


def assert_balanced(target, tables=1):
    amounts = [int(line.split(",")[1]) for line in text_lines(target)]
    assert (len(amounts), sum(amounts)) == (tables * ACCOUNTS, tables * ACCOUNTS * 100)


def login(db, *privileges):
    user = db.new_name()
    db.execute(f"CREATE USER {user} IDENTIFIED BY 'Zq7#kp'")
    db.undo_later(f"DROP USER {user}")
    db.execute(f"GRANT {', '.join(['SELECT', *privileges])} ON *.* TO {user}")
    return {"username": user, "password": "Zq7#kp"}


@pytest.mark.only(*MYSQL, "postgres", "pgbouncer", "sqlite")
@pytest.mark.parametrize(
    ("shape", "channels"),
    [("ranges", 2), ("tables", 1), ("tables", 2), ("queries", 2), ("entries", 2)],
)
def test_transfers_leave_the_total_as_it_is(decant, db, target, shape, channels):
    tables = [accounts(db) for _ in range(1 if shape == "ranges" else 2)]
    reader = db.reader(tables, splitPk="id")
    if shape == "queries":
        reader = db.reader(query=[f"SELECT id, v FROM {table}" for table in tables])
    if shape == "entries":
        urls = [db.url, db.url.replace("127.0.0.1", "localhost")]
        entries = zip(urls, tables, strict=True)
        reader["parameter"]["connection"] = [{"jdbcUrl": [u], "table": [t]} for u, t in entries]

    with transfers(db, tables):
        decant.run(job(reader, text_writer(target), channel=channels)).ok()

    assert_balanced(target, len(tables))


@pytest.mark.only(*MYSQL)
@pytest.mark.parametrize(
    "privileges", [(), ("LOCK TABLES",), ("RELOAD", "PROCESS"), ("REPLICATION CLIENT",)], ids=str
)
def test_each_privilege_gives_one_moment(decant, db, target, privileges):
    table = accounts(db)
    copying = job(
        db.reader(table, splitPk="id", **login(db, *privileges)), text_writer(target), channel=2
    )
    has_log = db.execute("SELECT @@log_bin") == [(1,)]
    together = privileges and (has_log or privileges != ("REPLICATION CLIENT",))

    log = decant.run(copying).ok().output
    with transfers(db, [table]):
        decant.run(copying).ok()

    assert_balanced(target)
    assert (TOGETHER in log) == bool(together)
    assert together or ("one connection reads" in log and "LOCK TABLES" in log)


@pytest.mark.only(*MYSQL)
def test_no_writer_is_rolled_back_for_the_sake_of_a_lock(decant, db, target):
    tables = sorted(accounts(db) for _ in range(2))
    reader = db.reader(tables, **login(db, "LOCK TABLES"))
    db.execute("BEGIN")
    try:
        db.execute(f"UPDATE {tables[1]} SET v = 0 WHERE id = 0")
        running = decant.start(job(reader, text_writer(target), channel=2))
        wait_until(
            lambda: running.process.poll() is not None or db.job_sessions("info LIKE 'LOCK%'")
        )
        db.execute(f"UPDATE {tables[0]} SET v = 200 WHERE id = 0")
        db.execute("COMMIT")
    finally:
        db.execute("ROLLBACK")

    running.wait().ok()
    assert_balanced(target, 2)


@pytest.mark.only(*MYSQL)
def test_databases_of_one_server_share_a_moment(decant, db, target):
    other, name = db.new_name(), db.new_name()
    db.execute(f"CREATE DATABASE {other}")
    db.undo_later(f"DROP DATABASE {other}")
    tables = [accounts(db, name=name), accounts(db, name=f"{other}.{name}")]
    reader = db.reader(name)
    entry = {"jdbcUrl": [db.url.replace(db.database, other)], "table": [name]}
    reader["parameter"]["connection"].append(entry)

    with transfers(db, tables):
        decant.run(job(reader, text_writer(target), channel=2)).ok()

    assert_balanced(target, 2)


@pytest.mark.only(*MYSQL)
def test_a_lock_that_would_stall_writers_is_given_up(decant, db, target):
    table = accounts(db)
    reader = db.reader(table, splitPk="id", **login(db, "LOCK TABLES"))
    db.execute("BEGIN")
    try:
        db.execute(f"UPDATE {table} SET v = 0 WHERE id = 0")
        result = decant.run(job(reader, text_writer(target), channel=2)).ok()
    finally:
        db.execute("ROLLBACK")

    assert "too busy" in result.output
    assert_balanced(target)


@pytest.mark.only("mariadb")
def test_a_snapshot_may_be_demanded_or_waived(decant, db, target):
    table, plain = accounts(db), login(db)

    def run(snapshot):
        reader = db.reader(table, splitPk="id", snapshot=snapshot, **plain)
        return decant.run(job(reader, text_writer(target), channel=2))

    run(True).failed("cannot share a snapshot", "LOCK TABLES")
    assert "one moment" not in run(False).ok().output
    assert_balanced(target)


@pytest.mark.only("mariadb")
def test_tables_without_transactions_are_locked_or_read_by_one_statement(decant, db, target):
    tables, plain = [accounts(db, suffix="ENGINE = MyISAM") for _ in range(2)], login(db)

    def run(tables, **options):
        return decant.run(
            job(db.reader(tables, splitPk="id", **options), text_writer(target), channel=2)
        )

    assert "has no snapshots" in run(tables).ok().output
    assert_balanced(target, 2)
    run(tables, **plain).failed("cannot be read at one moment", "LOCK TABLES")
    assert "one task reads the whole table" in run(tables[0], **plain).ok().output
    assert len(data_files(target)) == 1

    view = db.new_name()
    db.execute(f"CREATE VIEW {view} AS SELECT * FROM {tables[0]}")
    db.undo_later(f"DROP VIEW {view}")
    assert "one task reads the whole table" in run(view).ok().output
    queries = db.reader(query=[f"SELECT v FROM {table}" for table in tables])
    decant.run(job(queries, text_writer(target))).failed("has no snapshots")


@pytest.mark.only("postgres")
def test_a_foreign_table_is_read_by_one_connection(decant, db, target):
    table, port = accounts(db), db.execute("SHOW port")[0][0]
    db.execute(
        "CREATE EXTENSION postgres_fdw; CREATE SERVER own FOREIGN DATA WRAPPER postgres_fdw"
        f" OPTIONS (host '127.0.0.1', port '{port}', dbname '{db.database}');"
        "CREATE USER MAPPING FOR CURRENT_USER SERVER own"
        f" OPTIONS (user '{db.user}', password '{db.password}');"
        f"CREATE FOREIGN TABLE far (id int, v bigint) SERVER own OPTIONS (table_name '{table}')"
    )
    db.undo_later("DROP EXTENSION postgres_fdw CASCADE")

    with transfers(db, [table]):
        result = decant.run(job(db.reader("far", splitPk="id"), text_writer(target), channel=2))

    assert "one connection reads" in result.ok().output
    assert_balanced(target)


@pytest.mark.only("mariadb", "postgres")
@pytest.mark.parametrize("count", [1, 2])
def test_a_job_that_can_be_resumed_reads_one_moment_too(decant, db, target, tmp_path, count):
    tables = [accounts(db) for _ in range(count)]
    copying = job(db.reader(tables, splitPk="id"), text_writer(target), channel=2)

    with transfers(db, tables):
        result = decant.run(copying, "--resume", env={"DECANT_STATE_DIR": tmp_path}).ok()

    assert_balanced(target, count)
    assert '"snapshot" to false' in result.output
    assert "readAtDifferentTimes" not in result.receipt


@pytest.fixture
def gate(db):
    """A column whose reading waits at a lock, which the test holds."""
    if db.name == "postgres":
        db.execute("SELECT pg_advisory_lock(7)")
        db.undo_later("SELECT pg_advisory_unlock_all()")
        return Gate(
            db,
            "pg_advisory_lock_shared(7)::text",
            lambda: db.job_sessions("pid", "wait_event = 'advisory'"),
            "SELECT pg_terminate_backend(%s)",
            "SELECT pg_advisory_unlock(7)",
        )
    name = db.new_name()
    db.execute(f"SELECT GET_LOCK('{name}', 0)")
    db.undo_later(f"SELECT RELEASE_LOCK('{name}')")
    return Gate(
        db,
        f"IF(id % 500 = 1, GET_LOCK('{name}', 999) + RELEASE_LOCK('{name}'), 0)",
        lambda: db.job_sessions("state = 'User lock'"),
        "KILL %s",
        f"SELECT RELEASE_LOCK('{name}')",
    )


class Gate:
    def __init__(self, db, column, waiting, kill, opening):
        self.column, self.waiting = column, waiting
        self.cut = lambda: db.execute(kill, wait_until(waiting)[0][0])
        self.open = lambda: db.execute(opening)


@pytest.mark.only("mariadb", "postgres")
@pytest.mark.parametrize("channels", [1, 2])
def test_a_task_whose_connection_drops_is_tried_again(decant, db, target, gate, channels):
    table = accounts(db)
    reader = db.reader(table, column=["id", "v", gate.column], splitPk="id")
    running = decant.start(job(reader, text_writer(target), channel=channels))
    wait_until(lambda: len(gate.waiting()) == channels)
    db.execute(f"UPDATE {table} SET v = CASE id WHEN 0 THEN 0 ELSE 200 END WHERE id IN (0, 1999)")

    gate.cut()
    gate.open()

    running.wait().ok()
    assert_balanced(target)
    assert any(line.startswith("0,100") for line in text_lines(target)) == (channels > 1)


@pytest.mark.only("mariadb", "postgres")
def test_a_job_whose_snapshot_is_lost_fails(decant, db, target, gate):
    table = accounts(db)
    queries = [f"SELECT id, '' FROM {table}", f"SELECT id, {gate.column} FROM {table}"]
    running = decant.start(job(db.reader(query=queries), text_writer(target)))
    wait_until(gate.waiting)

    db.cut_connections()
    gate.open()

    running.wait().failed("snapshot")
    assert not data_files(target)
