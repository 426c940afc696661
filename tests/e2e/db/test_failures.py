"""Servers that go away, say no or make a job wait."""

import re

import pytest

from harness import data_files, job, stream_reader, text_writer, wait_until

ENDLESS = stream_reader([("long", "1")], 10**12)
PASSWORD = "Zq7#kp"


def rows_in_message(result):
    committed = re.search(r"(\d+) rows were committed", result.output)
    in_doubt = re.search(r"unknown for (\d+) more", result.output)
    return int(committed[1]), int(in_doubt[1]) if in_doubt else 0


@pytest.mark.needs("server")
def test_a_lost_connection_fails_the_job_and_says_what_was_committed(decant, db):
    table = db.table("id {int}")
    running = decant.start(
        job(ENDLESS, db.writer(table, atomic=False, batchSize=50), errorLimit={"record": 9})
    )
    wait_until(lambda: db.count(table) >= 200)

    db.cut_connections()

    result = running.wait().failed()
    committed, in_doubt = rows_in_message(result)
    assert db.count(table) in (committed, committed + in_doubt)
    assert result.receipt["committed"] == committed
    assert result.rows["dirty"] == 0


@pytest.mark.needs("server")
def test_a_lost_connection_leaves_the_target_unchanged(decant, db):
    table = db.table("id {int}", [(0,)])
    writer = db.writer(table, preSql=["DELETE FROM @table", "DELETE FROM @table"])
    running = decant.start(job(ENDLESS, writer))
    wait_until(lambda: running.output.count("preSql:") == 2)

    db.cut_connections()

    running.wait().failed("the target is unchanged")
    assert db.rows(table) == [(0,)]


def big_query(db, rows):
    """The cube of `rows` rows, which the server makes as it sends them."""
    table = db.table("d {int}", [(d,) for d in range(rows)])
    return f"SELECT a.d, b.d AS e, c.d AS f FROM {table} a, {table} b, {table} c"


@pytest.mark.needs("server", "streams")
def test_a_read_that_is_cut_short_publishes_nothing(decant, db, target):
    running = decant.start(job(db.reader(query=big_query(db, 1000)), text_writer(target)))
    wait_until(lambda: any(path.stat().st_size > 100_000 for path in target.rglob("*")))

    # The task is tried again, so each try is cut.
    wait_until(lambda: db.cut_connections() or running.process.poll() is not None)

    running.wait().failed("will run again")
    assert data_files(target) == []


@pytest.mark.enough("postgres", "mariadb", "sqlite", "odbc-postgres")
def test_a_stopped_job_says_what_was_committed(decant, db):
    table = db.table("id {int}")
    running = decant.start(
        job(ENDLESS, db.writer(table, atomic=False, batchSize=50), speed={"record": 1000})
    )
    wait_until(lambda: db.count(table) >= 100)

    result = running.stop().failed(code=143)

    assert rows_in_message(result) == (db.count(table), 0)


@pytest.mark.needs("server")
def test_a_missing_privilege_fails_the_job_and_is_not_dirty(decant, db, csv):
    table = db.table("id {int}")
    user, password = db.login_without_insert(table)
    writer = db.writer(table, username=user, password=password)

    result = decant.run(job(csv("1", "2"), writer, errorLimit={"record": 9})).failed("denied")

    assert result.rejects == []


@pytest.mark.needs("server")
@pytest.mark.only("postgres", "mariadb")
def test_a_deadlock_is_retried(decant, db, csv):
    table = db.table("id {int} primary key, v {text}", [(i, "old") for i in range(50)])
    writer = db.writer(table, writeMode="update")
    # MySQL gives up the smaller transaction, and PostgreSQL the one that looks for a cycle.
    db.execute("BEGIN")
    try:
        if db.name == "postgres":
            db.execute("SET LOCAL deadlock_timeout = '1h'")
        db.execute(f"UPDATE {table} SET v = 'rival' WHERE id >= 1")
        running = decant.start(job(csv("0,new", "1,new"), writer))
        wait_until(db.job_waits_for_lock)
        db.execute(f"UPDATE {table} SET v = 'rival' WHERE id = 0")
    finally:
        db.execute("COMMIT")

    result = running.wait().ok()

    assert "eadlock" in result.output
    assert db.rows(table)[:3] == [(0, "new"), (1, "new"), (2, "rival")]
    assert result.rows["dirty"] == 0


@pytest.mark.needs("login")
@pytest.mark.parametrize("place", ["job", "url", "variable"])
@pytest.mark.enough("postgres", "mariadb", "odbc-postgres")
def test_a_password_is_in_no_output(decant, db, target, place):
    table = db.table("id {int}", [(1,)])
    for password, code in ((db.password, 0), (PASSWORD, 1)):
        options, flags = {"password": password}, ["--log-level", "debug"]
        if place == "variable":
            options, flags = {"password": "${word}"}, [*flags, "-D", f"word={password}"]
        elif place == "url":
            options = {"password": None, "url": db.url_with_password(password)}

        result = decant.run(job(db.reader(table, **options), text_writer(target)), *flags)

        assert result.code == code, result
        assert password not in result.output + str(result.receipt)


@pytest.mark.optimised
@pytest.mark.needs("streams")
def test_memory_does_not_grow_with_the_rows_read(decant, db):
    def peak_kilobytes(side):
        reader = db.reader(query=big_query(db, side))
        # The first row stalls the writer, while the server has everything ready to send.
        writer = {"path": decant.scratch, "fileName": "out", "recordNumBeforeSleep": 1}
        writer = {"name": "streamwriter", "parameter": writer | {"sleepTime": int(side > 50)}}
        result = decant.run(job(reader, writer), prefix=["/usr/bin/time", "-f", "%M"]).ok()
        assert result.rows["written"] == side**3
        return int(result.stderr.split()[-1])

    assert peak_kilobytes(216) < peak_kilobytes(47) + 8 * 1024
