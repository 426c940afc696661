"""A session's settings: behind a pooler, under a server's time limits, and when it falls silent."""

import contextlib
import re
import threading
from urllib.parse import urlsplit

import psycopg
import pytest

from e2e.db.relay import Relay, unchanged
from harness import data_files, job, stream_reader, text_lines, text_writer, wait_until


def pooled_session(db):
    address = db.url.removeprefix("jdbc:")
    return psycopg.connect(
        address, user=db.user, password=db.password, autocommit=True, prepare_threshold=None
    )


@pytest.fixture
def stage(db):
    """The table t in public and in another schema, behind a pooler with several idle sessions."""
    schema = db.new_name()
    db.execute(f"CREATE SCHEMA {schema}")
    db.undo_later(f"DROP SCHEMA {schema} CASCADE")
    columns = "id int primary key, word text DEFAULT current_setting('decant.word', true)"
    db.table(columns, [(-1, "public")], name="t")
    db.table(columns, name=f"{schema}.t")
    with contextlib.ExitStack() as held:
        for _ in range(4):
            client = held.enter_context(pooled_session(db))
            client.execute("BEGIN")
            client.execute("SELECT 1")
    return schema


@pytest.mark.only("pgbouncer")
@pytest.mark.parametrize("atomic", [True, False])
def test_a_writer_keeps_its_settings_behind_a_pooler(decant, db, csv, stage, atomic):
    writer = db.writer(
        "t",
        url=f"{db.url}?currentSchema={stage}",
        column=["id"],
        session=[db.session_probe[0]],
        preSql=["DELETE FROM t"],
        postSql=["INSERT INTO t VALUES (9)"],
        batchSize=1,
        atomic=atomic,
    )
    decant.run(job(csv(*range(9)), writer)).ok()

    assert db.rows(f"{stage}.t") == [(i, "hello") for i in range(10)]
    assert db.rows("public.t") == [(-1, "public")]


@pytest.mark.only("pgbouncer")
@pytest.mark.parametrize("snapshot", ["auto", "false"])
def test_a_reader_keeps_its_settings_and_leaves_none(decant, db, target, stage, snapshot):
    db.insert(f"{stage}.t", [(i, "") for i in range(20)])
    settings = ["decant.word", "TimeZone", "IntervalStyle"]
    reader = db.reader(
        "t",
        url=f"{db.url}?currentSchema={stage}",
        column=["id", *(f"current_setting('{name}')" for name in settings)],
        session=[db.session_probe[0]],
        splitPk="id",
        snapshot=snapshot,
    )
    common = {"column": {"timeZone": "Europe/Berlin"}}

    decant.run(job(reader, text_writer(target), channel=2, common=common)).ok()

    expected = [f"{i},hello,Europe/Berlin,postgres" for i in range(20)]
    assert sorted(text_lines(target)) == sorted(expected)
    with pooled_session(db) as client:
        for _ in range(8):
            left = "SELECT word, coalesce(current_setting('decant.word', true), '') FROM t"
            assert client.execute(left).fetchall() == [("public", "")]


@pytest.mark.only("pgbouncer")
def test_a_statement_that_no_transaction_may_hold_never_guesses_its_schema(decant, db, csv, stage):
    def run(url):
        writer = db.writer("t", url=url, column=["id"], postSql=["VACUUM t"], atomic=False)
        return decant.run(job(csv("1"), writer))

    run(db.url).ok()
    run(f"{db.url}?currentSchema={stage}").failed("Behind a pooler")


@pytest.mark.only("postgres", "pgbouncer")
def test_a_roles_time_limits_do_not_end_a_copy(decant, db, target):
    table = db.table("id int", [(1,), (2,)])
    user, password = db.login_without_insert(table)
    for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
        db.execute(f"ALTER ROLE {user} SET {limit} = '1s'")

    def run(**options):
        column = ["id", "pg_sleep(0.6)::text"]
        reader = db.reader(table, column=column, username=user, password=password, **options)
        return decant.run(job(reader, text_writer(target), channel=2))

    run().ok()
    assert text_lines(target) == ["1,", "2,"]
    run(session=["SET statement_timeout = '1s'"]).failed("statement timeout")


@pytest.mark.only("mariadb", "mysql")
def test_a_servers_time_limit_does_not_end_a_copy(decant, db, target):
    table = db.table("id int", [(1,), (2,)])
    limit = {"mariadb": "max_statement_time", "mysql": "max_execution_time"}[db.name]
    db.execute(f"SET GLOBAL {limit} = {1 if db.name == 'mariadb' else 1000}")
    db.undo_later(f"SET GLOBAL {limit} = 0")

    decant.run(job(db.reader(table, column=["id", "SLEEP(0.6)"]), text_writer(target))).ok()

    assert text_lines(target) == ["1,0", "2,0"]


@contextlib.contextmanager
def falling_silent(db, word):
    """A URL of a server that answers nothing once it has been sent `word`, and an event for that."""
    silent, over = threading.Event(), threading.Event()

    def requests(stream):
        for data in unchanged(stream):
            if word in data:
                silent.set()
            if silent.is_set():
                over.wait()
            yield data

    port = urlsplit(db.server.url.removeprefix("jdbc:")).port
    with Relay(port, requests=requests) as relay:
        plain = {
            "postgres": "?sslmode=disable&gssEncMode=disable",
            "odbc-postgres": ";SSLmode=disable",
        }.get(db.name, "")
        try:
            yield db.url.replace(str(port), str(relay.port)) + plain, silent
        finally:
            over.set()


@pytest.mark.only("postgres", "mariadb")
@pytest.mark.parametrize("moment", ["login", "read", "commit"])
def test_a_stop_does_not_wait_for_a_silent_server(decant, db, target, moment):
    table = db.table("id int", [(1,)])
    word = {"login": db.user, "read": "AS marked", "commit": "DO_LAST"}[moment]
    if (db.name, moment) == ("postgres", "read"):
        word = "COPY ("
    with falling_silent(db, word.encode()) as (url, silent):
        if moment == "commit":
            writer = db.writer(table, url=url, postSql=["SELECT 'DO_LAST'"])
            copying = job(stream_reader([("long", "2")], 1), writer)
        else:
            copying = job(db.reader(table, url=url, column=["id AS marked"]), text_writer(target))
        running = decant.start(copying)
        wait_until(silent.is_set)

        result = running.stop()

    assert result.code == 143
    assert moment == "login" or result.receipt["status"] != "running"
    assert not data_files(target)


@pytest.mark.only("odbc-postgres")
def test_a_stop_does_not_wait_for_a_driver_that_stays_blocked(decant, db, target):
    with falling_silent(db, b"marked") as (url, silent):
        reader = db.reader(query="SELECT 1 AS marked", url=url)
        running = decant.start(job(reader, text_writer(target)))
        wait_until(silent.is_set)
        assert running.stop().code == 143


@pytest.mark.only("postgres", "mariadb")
def test_a_connection_is_kept_alive(decant, db, target):
    with falling_silent(db, b"marked") as (url, silent):
        decant.start(job(db.reader(query="SELECT 1 AS marked", url=url), text_writer(target)))
        wait_until(silent.is_set)
        port = urlsplit(url.removeprefix("jdbc:")).port

        def seconds_to_probe():
            # The kernel's timer 2 is the keep-alive, and it counts in hundredths of a second.
            with open("/proc/net/tcp") as sockets:
                timer = re.search(rf":\w+ \w+:{port:04X} 01 \S+ 02:(\w+)", sockets.read())
            return timer and int(timer[1], 16) / 100

        assert wait_until(seconds_to_probe) <= 60
