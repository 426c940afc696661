"""Databases at either end of a job that is resumed, or run in steps."""

import json
import signal
import subprocess

import pytest

from harness import job, text_lines, text_writer, wait_until

KEYED = "id {int} primary key, v {int}"
ROWS = [(i, i) for i in range(200)]


@pytest.mark.enough("postgres", "mariadb", "sqlite")
def test_a_resumed_upsert_keeps_its_bounds_and_runs_pre_sql_once(decant, db, tmp_path):
    source, table = db.table(KEYED, ROWS), db.table(KEYED + " check (v >= 0)")
    db.execute(f"UPDATE {source} SET v = -1 WHERE id = 150")
    writer = db.writer(table, writeMode="update", preSql=["DELETE FROM @table"])
    copy = job(db.reader(source, splitPk="id", splitFactor=1, snapshot=False), writer)
    env = {"DECANT_STATE_DIR": str(tmp_path)}

    decant.run(copy, "--resume", env=env).failed("refused the row")
    db.execute(f"UPDATE {source} SET v = 150 WHERE id IN (0, 150)")
    result = decant.run(copy, "--resume", env=env).ok()

    assert db.rows(table) == ROWS
    assert result.rows["written"] == len(ROWS)
    assert result.receipt["readAtDifferentTimes"]


@pytest.mark.only("sqlite")
def test_kept_tasks_are_not_trusted_after_a_plain_run_has_emptied_the_table(
    decant, db, csv, tmp_path
):
    source, table = db.table(KEYED, ROWS), db.table(KEYED + " check (v >= 0)")
    db.execute(f"UPDATE {source} SET v = -1 WHERE id = 150")
    writer = db.writer(table, writeMode="update", preSql=["DELETE FROM @table"])
    copy = job(db.reader(source, splitPk="id", splitFactor=1, snapshot=False), writer)
    env = {"DECANT_STATE_DIR": str(tmp_path)}
    decant.run(copy, "--resume", env=env).failed("refused the row")

    between = decant.run(job(csv("1000,1"), writer), env=env).ok()
    db.execute(f"UPDATE {source} SET v = 150 WHERE id = 150")
    decant.run(copy, "--resume", env=env).ok()

    assert db.rows(table) == ROWS
    assert "is given up" in between.stderr


@pytest.mark.only("postgres")
def test_a_killed_copy_resumes_with_each_row_once(decant, db, tmp_path):
    source, table = db.table(KEYED, ROWS), db.table(KEYED)
    writer = db.writer(table, writeMode="update", batchSize=10)
    copy = job(db.reader(source, splitPk="id", splitFactor=1, snapshot=False), writer)
    env = {"DECANT_STATE_DIR": str(tmp_path)}

    # An open insert of the same key holds the job in the middle of a task.
    with db.connection.transaction(force_rollback=True):
        db.insert(table, [(140, 0)])
        running = decant.start(copy, "--resume", env=env)
        wait_until(db.job_waits_for_lock)
        running.stop(signal.SIGKILL)
    assert 125 < db.count(table) <= 145
    result = decant.run(copy, "--resume", env=env).ok()

    assert db.rows(table) == ROWS
    assert result.rows["written"] == len(ROWS)
    decant("verify", copy).ok()


@pytest.mark.only("postgres")
def test_what_a_repeated_task_could_double_is_refused(decant, db, tmp_path):
    source = db.table("id int, a int, b int", [(1, 1, 1)])
    table = db.table("id int primary key, a int unique, b int not null unique")
    keyed = db.reader(source, splitPk="id")

    def resume(reader, **options):
        env = {"DECANT_STATE_DIR": str(tmp_path)}
        return decant.run(job(reader, db.writer(table, **options)), "--resume", env=env)

    resume(keyed, atomic=False).failed("upsert")
    resume(keyed, writeMode="update (a)", atomic=False).failed("upsert")
    assert db.rows(table) == []
    resume(keyed, writeMode="update (b)", atomic=False).ok()


@pytest.mark.only("postgres")
def test_tasks_read_the_snapshot_that_a_held_plan_keeps(decant, db, target):
    table = db.table("id int, pad char(900)", suffix="WITH (fillfactor = 10)")
    db.execute(f"INSERT INTO {table} SELECT g, '' FROM generate_series(1, 300) g")
    copy = decant.job_file(job(db.reader(table, column=["id"]), text_writer(target), channel=2))
    plan = decant("plan", copy, "--hold", "--tasks", "2").ok().folder / "stdout"
    decant("task", copy, plan, "0").failed("snapshot lasts only as long")
    decant("commit", copy, plan, "--abort").ok()

    command = [decant.program, "plan", copy, "--hold", "--tasks", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as planner:
        plan.write_bytes(planner.stdout.read())
        assert json.loads(plan.read_text().splitlines()[0])["tasks"] == 2
        db.execute(f"UPDATE {table} SET id = -id")
        for task in "01":
            decant("task", copy, plan, task).ok()
    decant("commit", copy, plan).ok()

    assert db.password not in plan.read_text()
    assert sorted(map(int, text_lines(target))) == list(range(1, 301))
