"""Loads that are run in steps, through a staging table, and loads that are made once."""

import json

import pytest

from e2e.db.loads import KEYED, OLD, new_rows, own_tables, reload
from harness import job, text_reader

pytestmark = pytest.mark.only("postgres", "mariadb", "mysql", "sqlite", "odbc-postgres")


class Steps:
    """A planned job, with a task for each list of lines."""

    def __init__(self, decant, folder, writer, *tasks, **setting):
        self.decant, self.folder = decant, folder
        paths = [folder / f"part{number}" for number in range(len(tasks))]
        for path, lines in zip(paths, tasks, strict=True):
            # Blank lines make each file large enough to be a task.
            path.write_text("".join(f"{line}\n" for line in lines) + "\n" * 300_000)
        self.job = decant.job_file(job(text_reader(paths, ["long", "string"]), writer, **setting))
        self.plan = decant("plan", self.job, "--tasks", len(tasks)).ok().folder / "stdout"
        assert json.loads(self.plan.read_text().splitlines()[0])["tasks"] == len(tasks)

    def task(self, number):
        return self.decant("task", self.job, self.plan, number)

    def commit(self, *flags):
        return self.decant("commit", self.job, self.plan, *flags)


def test_each_task_is_published_once_and_only_by_the_commit(decant, db, tmp_path):
    table = db.table("id {int}, v {text}", OLD)
    steps = Steps(decant, tmp_path, reload(db, table), ["100,new"], ["101,new", "102,new"])

    twins = [decant.spawn("task", steps.job, steps.plan, 1) for _ in range(2)]
    assert len({twin.wait().ok().stdout for twin in twins}) == 1
    steps.commit().failed("no result")
    steps.task(0).ok()
    assert db.rows(table) == OLD
    steps.commit().ok()
    steps.commit().failed("committed or aborted")

    assert (db.rows(table), own_tables(db)) == (new_rows(100, 103), [])


def test_staged_rows_that_the_table_refuses_are_dirty(decant, db, tmp_path):
    parent = db.table("v {text} primary key", [("old",), ("new",)])
    table = db.table(f"{KEYED} not null, foreign key (v) references {parent} (v)", OLD)
    writer = db.writer(table, url=db.url + "?foreign_keys=on" * (db.name == "sqlite"))
    tasks = ["100,new", "1,new", "7,orphan"], ["100,new", "101,new"]
    steps = Steps(decant, tmp_path, writer, *tasks, errorLimit={"record": 3})

    steps.task(0).ok()
    steps.task(1).ok()
    steps.commit("--rejects", tmp_path / "rejects").ok()

    rejects = [json.loads(line)["row"] for line in (tmp_path / "rejects").read_text().splitlines()]
    assert rejects == ["1,new", "7,orphan", "100,new"]
    assert db.rows(table) == OLD + new_rows(100, 102)


def test_a_staged_upsert_follows_its_pre_sql(decant, db, tmp_path):
    table = db.table(KEYED, OLD)
    writer = db.writer(table, writeMode="update", preSql=["DELETE FROM @table WHERE id = 1"])
    steps = Steps(decant, tmp_path, writer, ["2,first", "2,new", "3,new"])
    steps.task(0).ok()
    steps.commit().ok()
    assert db.rows(table) == new_rows(2, 4)


def test_a_plan_that_is_given_up_or_outdated_leaves_nothing(decant, db, csv, tmp_path):
    table = db.table(KEYED, OLD)
    Steps(decant, tmp_path, db.writer(table), ["100,new"]).commit("--abort").ok()
    assert own_tables(db) == []

    outdated = Steps(decant, tmp_path, db.writer(table), ["100,new"])
    outdated.task(0).ok()
    decant.run(job(csv("200,new"), reload(db, table))).ok()

    outdated.commit().failed("is gone")
    assert (db.rows(table), own_tables(db)) == ([(200, "new")], [])


def test_a_reload_voids_the_record_of_an_unfinished_append(decant, db, csv):
    table, later = db.table("id {int}, v {text}"), db.new_name()
    db.undo_later(f"DROP TABLE {later}")
    upkeep = "ANALYZE TABLE @table" if db.name in ("mariadb", "mysql") else "VACUUM"
    append = job(csv("100,new"), db.writer(table, postSql=[upkeep, f"DELETE FROM {later}"]))
    decant.run(append).failed("the rows are committed")
    db.execute(f"CREATE TABLE {later} (n int)")

    decant.run(job(csv("1,old", "2,old"), reload(db, table))).ok()
    decant.run(append).ok()

    assert db.rows(table) == [*OLD, (100, "new")]


def test_each_table_takes_a_run_key_once(decant, db, csv):
    first, second = (db.table("id {int}, v {text}") for _ in range(2))
    reader = csv("1,it's 100% 东")

    for table, key in ((first, "a"), (first, "a"), (second, "a"), (second, "b")):
        result = decant.run(job(reader, db.writer(table)), "--run-key", key).ok()
        assert result.rows["written"] == 1

    assert (db.count(first), db.count(second), own_tables(db)) == (1, 2, [])


def test_a_source_that_pre_sql_fills_proves_no_retry(decant, db):
    feed, stage, table = (db.table("id {int}", rows) for rows in ([(1,)], [], []))
    later = db.new_name()
    db.undo_later(f"DROP TABLE {later}")
    upkeep = "ANALYZE TABLE @table" if db.name in ("mariadb", "mysql") else "VACUUM"
    fill = [f"DELETE FROM {stage}", f"INSERT INTO {stage} SELECT * FROM {feed}"]
    writer = db.writer(table, preSql=fill, postSql=[upkeep, f"DELETE FROM {later}"])
    append = job(db.reader(stage), writer)
    decant.run(append).failed("the rows are committed")
    db.execute(f"CREATE TABLE {later} (n int)")
    db.execute(f"UPDATE {feed} SET id = 2")

    decant.run(append).failed("--run-key")
    decant.run(append, "--run-key", "next night").ok()

    assert (db.rows(table), own_tables(db)) == ([(1,), (2,)], [])
