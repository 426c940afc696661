"""What is particular to SQLite."""

import sqlite3
from contextlib import closing

import pytest

from harness import job, text_lines, text_writer

pytestmark = pytest.mark.only("sqlite")


def test_a_number_that_sqlite_would_round_is_dirty(decant, db, csv):
    table = db.table("n decimal(38,10), t text")
    exact = "1234567890123456789012345678.0123456789"
    reader = csv(f"0.1,{exact}", f"{exact},x", "9007199254740993,y")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 1})).ok()

    assert db.rows(table) == [(0.1, exact), (9007199254740993, "y")]
    assert [r["reason"] for r in result.rejects] == ["more digits than SQLite keeps in a number"]


def test_the_declared_scale_rounds_what_is_written(decant, db, csv):
    table = db.table("v decimal(5,2)")
    result = decant.run(job(csv("1.005"), db.writer(table))).ok()
    assert (db.rows(table), result.column("v")["rounded"]) == ([(1.01,)], 1)


def test_text_that_sqlite_respells_is_counted_and_nan_is_dirty(decant, db, csv):
    table = db.table("v string, r real")
    reader = csv("007,1", "7,1", "x,NaN")
    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 1})).ok()
    assert db.rows(table) == [(7, 1.0), (7, 1.0)]
    assert (result.column("v")["changed"], result.rows["dirty"]) == (1, 1)


def test_a_value_of_another_type_than_its_column_is_dirty(decant, db, target):
    rows = [(1, "2031-07-09"), ("seven", None), (1.5, None), (2, 1941325323)]
    table = db.table("n integer, d date", rows)
    result = decant.run(job(db.reader(table), text_writer(target), errorLimit={"record": 3})).ok()
    assert text_lines(target) == ["1,2031-07-09"]
    assert [reject["column"] for reject in result.rejects] == ["n", "n", "d"]


def test_a_key_of_mixed_types_gives_each_row_once(decant, db, target):
    keys = [1, 2.5, "3", "x", b"\xff", None, -7, "", 10**18] * 5
    table = db.table("id integer, k", enumerate(keys))
    reader = db.reader(table, column=["id"], splitPk="k")
    decant.run(job(reader, text_writer(target), channel=3)).ok()
    assert sorted(map(int, text_lines(target))) == list(range(len(keys)))


def test_a_reader_makes_no_file_and_names_one_that_is_no_database(decant, db, target, tmp_path):
    path = tmp_path / "other.db"
    reading = job(db.reader("t", url=f"jdbc:sqlite:{path}"), text_writer(target))
    decant.run(reading).failed("unable to open", path)
    assert not path.exists()
    path.write_text("id,name\n" * 100)
    decant.run(reading).failed("not a database")


def test_a_query_cannot_hide_a_second_statement(decant, db, target):
    table = db.table("id integer", [(1,)])
    reader = db.reader(query=f"SELECT id FROM {table}; DELETE FROM {table}")
    decant.run(job(reader, text_writer(target))).failed("one statement")
    assert db.count(table) == 1


def test_one_file_can_be_source_and_target_by_batch_in_wal_mode(decant, db, tmp_path):
    path = tmp_path / "both.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as judge:
        judge.executescript("CREATE TABLE a (id integer); CREATE TABLE b (id integer)")
        judge.execute(f"INSERT INTO a VALUES {', '.join(f'({i})' for i in range(50))}")

        def copy(properties):
            url = f"jdbc:sqlite:{path}?{properties}"
            writer = db.writer("b", url=url, batchSize=9, atomic=False)
            return decant.run(job(db.reader("a", url=url), writer))

        copy("busy_timeout=10").failed("journal_mode=WAL")
        copy("journal_mode=WAL").ok()
        assert judge.execute("SELECT count(*) FROM b").fetchone() == (50,)
