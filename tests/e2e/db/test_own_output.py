"""Jobs whose source and target are one table, or one file."""

import sqlite3
from contextlib import closing

import pytest

from e2e.db.loads import KEYED, OLD, reload
from harness import job


@pytest.mark.enough("postgres", "mariadb", "sqlite", "odbc-postgres")
@pytest.mark.parametrize("atomic", [None, False])
def test_a_job_may_not_empty_its_source(decant, db, atomic):
    table, view = db.table(KEYED, OLD), db.new_name()
    db.execute(f"CREATE VIEW {view} AS SELECT * FROM {table}")
    db.undo_later(f"DROP VIEW {view}")
    other_url = db.url.replace("127.0.0.1", "localhost").replace("/test.db", "/./test.db")
    query = f"SELECT a.id, a.v FROM (SELECT 1 AS n) one, /* it is */ {db.quote(table)} a"

    for reader in (db.reader(table, url=other_url), db.reader(view), db.reader(query=query)):
        decant.run(job(reader, reload(db, table, atomic=atomic))).failed("also the job's source")

    assert db.rows(table) == OLD


@pytest.mark.only("postgres")
def test_a_partition_is_part_of_its_table(decant, db):
    table = db.table("id int, v text", suffix="PARTITION BY RANGE (id)")
    db.execute(f"CREATE TABLE {table}_1 PARTITION OF {table} DEFAULT")
    db.insert(table, OLD)
    decant.run(job(db.reader(f"{table}_1"), reload(db, table))).failed("also the job's source")
    decant.run(job(db.reader(table), reload(db, f"{table}_1"))).failed("also the job's source")
    assert db.rows(table) == OLD


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_a_job_may_read_its_target_only_to_update_it_or_to_skip_rows(decant, db):
    table, source = db.table(KEYED, OLD), db.table(KEYED, [(2, "same"), (3, "new")])
    missing = db.reader(source, where=f"id NOT IN (SELECT id FROM {table})")
    thinning = db.writer(table, preSql=["DELETE FROM @table WHERE id = 2"])

    decant.run(job(db.reader(table), db.writer(table))).failed("the rows of the last")
    decant.run(job(missing, thinning)).failed("would delete rows", '"atomic": false')
    decant.run(job(missing, db.writer(table))).ok()
    upper = db.reader(query=f"SELECT id, upper(v) FROM {table}")
    decant.run(job(upper, db.writer(table, writeMode="update"))).ok()

    assert db.rows(table) == [(1, "OLD"), (2, "OLD"), (3, "NEW")]


@pytest.mark.only("sqlite")
@pytest.mark.parametrize(
    ("mode", "flags"), [("insert", ()), ("update", ()), ("insert", ["--resume"])]
)
def test_one_sqlite_file_is_source_and_target(decant, db, tmp_path, mode, flags):
    path = tmp_path / "plain.db"
    with closing(sqlite3.connect(path)) as file:
        file.executescript(
            "CREATE TABLE a (id integer primary key, v text);"
            "CREATE TABLE b (id integer primary key, v text);"
            "WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000)"
            " INSERT INTO a SELECT i, hex(zeroblob(99)) FROM n"
        )
        url = f"jdbc:sqlite:{path}?cache_size=10"
        copy = job(db.reader("a", url=url), db.writer("b", url=url, writeMode=mode), channel=2)

        decant.run(copy, *flags, env={"DECANT_STATE_DIR": str(tmp_path)}).ok()

        assert file.execute("SELECT count(*) FROM b NATURAL JOIN a").fetchall() == [(5000,)]
