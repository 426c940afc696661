"""What only PostgreSQL does: snapshots, COPY and its stand-in, TLS, and a crash of the server."""

import os
import shutil
import signal
from contextlib import suppress
from decimal import Decimal
from itertools import takewhile
from urllib.parse import urlsplit

import psycopg
import pytest

from e2e.db.relay import Relay, unchanged
from e2e.db.systems.postgres import Postgres
from harness import (
    data_files,
    job,
    orc_rows,
    orc_writer,
    stream_reader,
    text_lines,
    text_writer,
    wait_until,
)
from harness.services import Services

pytestmark = pytest.mark.only("postgres")
ENDLESS = stream_reader([("long", "1")], 10**12)


@pytest.mark.parametrize("key", [None, "id"])
def test_channels_read_one_moment_with_or_without_a_key(decant, db, target, key):
    table = db.table("id int, pad char(900)", suffix="WITH (fillfactor = 10)")
    db.execute(f"INSERT INTO {table} SELECT g, '' FROM generate_series(1, 600) g")
    # Each task waits at this lock as it connects. The planner does not: no transaction is open yet.
    gate = "SELECT pg_advisory_lock_shared(1) FROM pg_stat_activity WHERE state LIKE 'idle in%'"
    gate += " AND datname = current_database()"
    db.execute("SELECT pg_advisory_lock(1)")
    try:
        reader = db.reader(table, column=["id"], splitPk=key, splitFactor=1, session=[gate])
        running = decant.start(job(reader, text_writer(target), channel=2))
        wait_until(db.job_waits_for_lock)
        db.execute(f"UPDATE {table} SET id = -id; INSERT INTO {table} VALUES (0)")
    finally:
        db.execute("SELECT pg_advisory_unlock(1)")
    running.wait().ok()

    assert sorted(map(int, text_lines(target))) == list(range(1, 601))
    assert [path.read_text().count("\n") for path in data_files(target)][:2] == [300, 300]


def test_a_partitioned_table_is_split_without_a_key(decant, db, target):
    table = db.table("id int, pad char(900)", suffix="PARTITION BY RANGE (id)")
    for name, low, high in (("a", 0, 100), ("b", 100, 999)):
        db.execute(
            f"CREATE TABLE {table}{name} PARTITION OF {table}"
            f" FOR VALUES FROM ({low}) TO ({high}) WITH (fillfactor = 10)"
        )
    db.execute(f"INSERT INTO {table} SELECT g, '' FROM generate_series(0, 599) g")

    decant.run(job(db.reader(table, column=["id"]), text_writer(target), channel=2)).ok()

    assert sorted(map(int, text_lines(target))) == list(range(600))
    assert len(data_files(target)) == 2
    for both in ([table, f"{table}a"], [f"{table}b", table]):
        decant.run(job(db.reader(both), text_writer(target))).failed("would be read twice")


def test_a_sample_of_a_large_table_balances_its_ranges(decant, db, target):
    table = db.table("id int, pad char(900)", suffix="WITH (fillfactor = 10)")
    db.execute(f"INSERT INTO {table} SELECT g * g, '' FROM generate_series(1, 2000) g")
    reader = db.reader(table, column=["id"], splitPk="id", splitFactor=1)

    decant.run(job(reader, text_writer(target), channel=2)).ok()

    assert sorted(map(int, text_lines(target))) == [g * g for g in range(1, 2001)]
    assert max(path.read_text().count("\n") for path in data_files(target)) < 1200


def test_enums_domains_and_composites_travel_as_text(decant, db, target):
    name = db.new_name()
    db.execute(
        f"CREATE TYPE {name}e AS ENUM ('o''k', 'no'); CREATE DOMAIN {name}d AS numeric(5,2);"
        f"CREATE TYPE {name}c AS (a int, b text)"
    )
    db.undo_later(f"DROP TYPE {name}e, {name}d, {name}c")
    columns = f"e {name}e, d {name}d, c {name}c"
    source, copy = db.table(columns, [("o'k", "1.5", '(1,"x y")')]), db.table(columns)

    hive = {"e": "string", "d": "decimal(5,2)", "c": "string"}
    decant.run(job(db.reader(source), orc_writer(target, hive))).ok()
    decant.run(job(db.reader(source), db.writer(copy))).ok()

    assert orc_rows(target) == db.rows(copy) == [("o'k", Decimal("1.50"), '(1,"x y")')]


def test_values_that_hive_cannot_hold_are_dirty(decant, db, target):
    rows = [("NaN", None), (None, "infinity"), ("1", "2031-07-09")]
    reader = db.reader(db.table("n numeric(5,2), d date", rows))
    writer = orc_writer(target, {"n": "decimal(5,2)", "d": "date"})

    result = decant.run(job(reader, writer, errorLimit={"record": 2})).ok()

    assert [reject["column"] for reject in result.rejects] == ["n", "d"]
    assert len(orc_rows(target)) == 1


def test_limits_beyond_a_decimal_are_applied_and_counted(decant, db, csv):
    table = db.table("wide numeric(50,2), tens numeric(3,-1), at timestamp(0)")
    big = "1" + "0" * 45
    reader = csv(f"{big}.005,15,2031-12-31 23:59:59.9", f"{big}000,1,\\N", "1,9995,\\N")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 2})).ok()

    assert db.rows(table, "wide::text, tens, at::text") == [
        (f"{big}.01", 20, "2031-12-31 23:59:59")
    ]
    assert [result.column(name)["sum"] for name in ("wide", "tens")] == [f"{big}.01", "20"]
    assert (result.column("wide")["rounded"], result.column("at")["changed"]) == (1, 1)


def test_decimals_of_every_length_arrive_at_every_scale(decant, db, csv):
    scales = range(39)
    table = db.table(", ".join(["id int", *(f"s{scale} numeric(38,{scale})" for scale in scales)]))
    numbers = [0, *(n for k in range(38) for n in (10**k, 1 - 10 ** (k + 1), 10 ** (k + 1) // 7))]
    rows = [(i, *(Decimal(f"{n}e-{scale}") for scale in scales)) for i, n in enumerate(numbers)]
    decant.run(job(csv(*(",".join(map(str, row)) for row in rows)), db.writer(table))).ok()
    assert db.rows(table) == rows


def test_short_texts_arrive_after_long_ones(decant, db, csv):
    table = db.table(", ".join(["id int", *(f"t{n} text" for n in range(200))]))
    rows = [(i, "x" * 40_000 * i, "y" * 33, "", *["z" * 32] * 197) for i in range(4)]
    decant.run(job(csv(*(",".join(map(str, row)) for row in rows)), db.writer(table))).ok()
    assert db.rows(table) == rows


def test_an_instant_meets_a_wall_clock_in_the_jobs_zone(decant, db, target):
    table = db.table("at timestamptz", [("2031-07-09 00:00+00",), ("2031-07-08 15:00+00",)])
    reader = db.reader(table, where="at >= '2031-07-09'")
    copying = job(reader, text_writer(target), common={"column": {"timeZone": "GMT+8"}})
    decant.run(copying, env={"TZ": "America/Chicago"}).ok()
    assert text_lines(target) == ["2031-07-09 08:00:00"]


def test_rules_apply_as_they_do_to_an_insert(decant, db, csv):
    front, back = db.table("id int"), db.table("id int")
    db.execute(f"CREATE RULE r AS ON INSERT TO {front} DO INSTEAD INSERT INTO {back} SELECT new.id")
    db.undo_later(f"DROP RULE r ON {front}")
    decant.run(job(csv("1", "2"), db.writer(front))).ok()
    assert (db.rows(front), db.rows(back)) == ([], [(1,), (2,)])


def test_a_row_refused_at_commit_is_found(decant, db, csv):
    parent = db.table("id int primary key", [(1,), (3,)])
    table = db.table(f"id int REFERENCES {parent} DEFERRABLE INITIALLY DEFERRED")
    result = decant.run(job(csv("1", "2", "3"), db.writer(table), errorLimit={"record": 1})).ok()
    assert (db.rows(table), result.rejects[0]["position"]) == ([(1,), (3,)], 2)


def test_keys_that_only_the_server_holds_equal_still_let_the_last_win(decant, db, csv):
    table = db.table("id numeric primary key, v text")
    decant.run(job(csv("1.0,x", "1.00,y"), db.writer(table, writeMode="update"))).ok()
    assert db.rows(table) == [(1, "y")]


@pytest.mark.parametrize(
    ("options", "rows", "transactions"),
    [
        ({}, 4097, 1),
        ({"writeMode": "update (id)"}, 4097, 3),
        ({"batchSize": 1000}, 4097, 5),
        ({"batchByteSize": 1}, 5, 5),
    ],
)
def test_a_batch_is_a_transaction(decant, db, csv, options, rows, transactions):
    table = db.table("id int unique")
    reader = csv(*range(rows))
    decant.run(job(reader, db.writer(table, **options))).ok()
    assert db.rows(table, "count(DISTINCT xmin::text)") == [(transactions,)]


def test_a_missing_key_or_privilege_stops_the_job_before_pre_sql(decant, db, csv):
    table, secret = db.table("id int", [(0,)]), db.table("id int")
    user, password = db.login_without_insert(table)

    def run(reader, **options):
        return decant.run(job(reader, db.writer(table, preSql=["DELETE FROM @table"], **options)))

    run(csv("1"), writeMode="update").failed("needs a key")
    run(csv("1"), writeMode="update (id)").failed("no unique or exclusion constraint")
    run(db.reader(secret, username=user, password=password)).failed("permission denied")
    assert db.rows(table) == [(0,)]


def test_the_first_url_that_works_is_used_with_its_properties(decant, db, target):
    schema = db.new_name()
    db.execute(f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.here AS SELECT 1")
    db.undo_later(f"DROP SCHEMA {schema} CASCADE")
    properties = f"?currentSchema={schema}&ApplicationName=a%20b&reWriteBatchedInserts=true"
    reader = db.reader(
        query="SELECT *, current_setting('application_name') FROM here",
        url=[db.url + "_missing", db.url + properties],
    )
    decant.run(job(reader, text_writer(target))).ok()
    assert text_lines(target) == ["1,a b"]


@pytest.fixture
def encryption(decant, db, target):
    def run(url):
        query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        return decant.run(job(db.reader(query=query, url=url), text_writer(target)))

    return run


def test_tls_follows_the_url(db, encryption, target):
    for properties, expected in (
        ("sslmode=disable", "false"),
        ("sslmode=require", "true"),
        (f"ssl=true&sslrootcert={db.server.ca}", "true"),
    ):
        encryption(f"{db.url}?{properties}").ok()
        assert text_lines(target) == [expected]
    encryption(f"{db.url}?ssl=true&sslrootcert={target}/none").failed("certificate")
    encryption(f"{db.url}?sslhostnameverifier=a.B").failed("sslhostnameverifier is not supported")


def relay_to(db, **directions):
    return Relay(urlsplit(db.url.removeprefix("jdbc:")).port, **directions)


def url_through(relay, db):
    return f"jdbc:postgresql://127.0.0.1:{relay.port}/{db.database}?gssEncMode=disable"


def test_a_url_that_asks_for_tls_never_falls_back(db, encryption):
    def drop_tls_request(stream):
        stream.read(8)
        yield from unchanged(stream)

    def decline_tls(stream):
        yield b"N"
        yield from unchanged(stream)

    with relay_to(db, requests=drop_tls_request, replies=decline_tls) as relay:
        url = url_through(relay, db)
        encryption(f"{url}&ssl=true&sslmode=prefer").failed("does not support SSL")
        assert db.user.encode() not in relay.sent
        encryption(url).ok()


@pytest.mark.parametrize(
    ("atomic", "message"), [(True, "either the whole load or none"), (False, "unknown for 2 more")]
)
def test_a_commit_with_no_answer_is_an_unknown_outcome(decant, db, csv, atomic, message):
    table = db.table("id int")

    def until_commit(stream):
        return takewhile(lambda data: b"COMMIT" not in data, unchanged(stream))

    with relay_to(db, replies=until_commit) as relay:
        url = url_through(relay, db) + "&sslmode=disable"
        result = decant.run(job(csv("1", "2"), db.writer(table, url=url, atomic=atomic)))
    result.failed(message)
    assert result.receipt["status"] == ("unknown" if atomic else "failed")
    assert db.count(table) == 2


def test_a_stop_ends_a_statement_that_waits(decant, db, csv):
    table = db.table("id int", [(0,)])
    writer = db.writer(table, atomic=True, preSql=["DELETE FROM @table", "SELECT pg_sleep(999)"])
    running = decant.start(job(csv("1"), writer))
    wait_until(lambda: db.job_sessions("pid", "wait_event = 'PgSleep'"))

    running.stop().failed("the target is unchanged", code=143)

    wait_until(lambda: not db.job_sessions("pid"))
    assert db.rows(table) == [(0,)]


def test_a_silent_server_fails_the_job_after_the_socket_timeout(decant, db, target):
    reader = db.reader(query="SELECT pg_sleep(999)::text", url=f"{db.url}?socketTimeout=2")
    decant.run(job(reader, text_writer(target))).failed("within the socketTimeout")


@pytest.fixture
def doomed(tmp_path, monkeypatch):
    """A server of the test's own, since a crash ends everybody's sessions."""
    monkeypatch.delenv("DECANT_TEST_POSTGRES", raising=False)
    monkeypatch.setenv("DECANT_SERVICES_DIR", f"/tmp/decant-doomed-{os.getpid()}")
    (tmp_path / "started").mkdir()
    services = Services(tmp_path / "started")
    try:
        yield Postgres(services.get, tmp_path)
    finally:
        services.stop_started()
        shutil.rmtree(os.environ["DECANT_SERVICES_DIR"])


def test_a_killed_server_keeps_exactly_what_the_error_says(decant, doomed):
    db = doomed
    db.execute("SET synchronous_commit = on")
    batched, atomic = db.table("id int"), db.table("id int", [(0,)])
    jobs = [
        decant.start(job(ENDLESS, db.writer(batched, batchSize=50, atomic=False))),
        decant.start(job(ENDLESS, db.writer(atomic, atomic=True, preSql=["DELETE FROM @table"]))),
    ]
    wait_until(
        lambda: db.count(batched) > 0 and db.rows(f"pg_relation_size('{atomic}')")[0][0] > 1e5
    )

    # The server answers this by ending all its processes and recovering from its log.
    os.kill(db.execute("SELECT pg_backend_pid()")[0][0], signal.SIGKILL)

    receipt = jobs[0].wait().failed("rows were committed").receipt
    jobs[1].wait().failed("the target is unchanged")

    def reconnect():
        with suppress(psycopg.OperationalError):
            return db.connect()

    db.connection = wait_until(reconnect)
    assert db.count(batched) - receipt["committed"] in (0, receipt.get("in_doubt"))
    assert db.rows(atomic) == [(0,)]


def test_the_writers_session_holds_for_its_rows_and_its_statements(decant, db, csv):
    table = db.table("id int, word text DEFAULT current_setting('decant.word')")
    writer = db.writer(
        table,
        column=["id"],
        session=[db.session_probe[0]],
        postSql=["INSERT INTO @table VALUES (2)"],
    )
    decant.run(job(csv("1"), writer)).ok()
    assert db.rows(table) == [(1, "hello"), (2, "hello")]


@pytest.mark.parametrize("key", [None, "id"])
def test_the_snapshot_follows_a_pre_sql_that_refills_the_source(decant, db, key):
    stage = db.table("id int, pad char(900)", suffix="WITH (fillfactor = 10)")
    fill = f"INSERT INTO {stage} SELECT g, '' FROM generate_series(1, %d) g"
    db.execute(fill % 300)
    table = db.table("id int")
    reader = db.reader(stage, column=["id"], splitPk=key, splitFactor=1)
    writer = db.writer(table, preSql=[f"TRUNCATE {stage}", fill % 500])

    decant.run(job(reader, writer, channel=2)).ok()

    assert db.rows(table) == [(i,) for i in range(1, 501)]


def test_what_a_type_that_travels_as_text_would_round_is_dirty(decant, db, csv):
    table = db.table("id int, a numeric(5,2)[], b interval(0), c timestamp(0)[]")
    lines = [
        "1,{1.5},1 s,{2031-07-09}",
        "2,{1.005},1 s,{}",
        "3,{},1.5 s,{}",
        "4,{},1 s,{2031-07-09 01:02:03.5}",
        r"5,\N,\N,\N",
    ]

    result = decant.run(job(csv(*lines), db.writer(table), errorLimit={"record": 3})).ok()

    assert db.rows(table, "id, a") == [(1, [Decimal("1.50")]), (5, None)]
    for column, reject in zip("abc", result.rejects, strict=True):
        assert reject["column"] == column and "would round or cut" in reject["reason"]


def test_a_reader_does_not_wait_for_ever_behind_an_atomic_pre_sql(decant, db):
    source, table = db.table("v text", [("a",)]), db.table("v text")
    reader = db.reader(source, column=["current_setting('lock_timeout')"])
    decant.run(job(reader, db.writer(table, atomic=True, preSql=["DELETE FROM @table"]))).ok()
    assert db.rows(table) == [("2min",)]

    reader = db.reader(source, session=["SET lock_timeout = '1s'"])
    db.execute(
        f"CREATE FUNCTION {table}() RETURNS trigger LANGUAGE plpgsql"
        f" AS 'BEGIN LOCK {source}; RETURN NULL; END';"
        f"CREATE TRIGGER locks AFTER DELETE ON {table} EXECUTE FUNCTION {table}()"
    )
    db.undo_later(f"DROP FUNCTION {table} CASCADE")
    writer = db.writer(table, atomic=True, preSql=["DELETE FROM @table"])
    decant.run(job(reader, writer)).failed(source, "which is the job's source")
    assert db.rows(source) == [("a",)]
