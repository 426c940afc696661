"""preSql and postSql whose effect on the target or the source is not plain from one statement."""

from pathlib import Path

import pytest

from e2e.db.loads import KEYED, OLD, own_tables
from harness import job

NEW = [(100, "new")]


def procedure(db, body, parameter=""):
    name = db.new_name()
    if db.name == "postgres":
        db.execute(f"CREATE PROCEDURE {name}({parameter}) LANGUAGE plpgsql AS $$BEGIN {body} END$$")
    else:
        db.execute(f"CREATE PROCEDURE {name}({parameter}) BEGIN {body} END")
    db.undo_later(f"DROP PROCEDURE {name}")
    return name


@pytest.mark.only("postgres", "mariadb", "mysql")
def test_a_procedure_that_deletes_the_old_rows_is_part_of_the_load(decant, db):
    table, source = db.table(KEYED, OLD), db.table(KEYED, NEW)
    delete = procedure(db, f"DELETE FROM {table} WHERE id NOT IN (SELECT id FROM {source});")
    writer = db.writer(table, preSql=[f"CALL {delete}()"])

    decant.run(job(db.reader(query=f"SELECT 'x', v FROM {source}"), writer)).failed("unchanged")
    decant.run(job(db.reader(source, where="id < 0"), writer)).failed("no rows to write")
    assert db.rows(table) == OLD
    decant.run(job(db.reader(source), writer)).ok()
    assert db.rows(table) == NEW


@pytest.mark.only("postgres", "mariadb", "mysql")
def test_a_procedure_that_would_remove_the_old_rows_for_good_is_refused(decant, db, csv):
    table = db.table(KEYED, OLD)
    inner = procedure(db, f"TRUNCATE TABLE {table}; COMMIT;")
    if db.name == "postgres":
        dynamic = "EXECUTE 'TRUNCATE ' || name; COMMIT;"
    else:
        dynamic = "SET @s = CONCAT('TRUNCATE ', name); PREPARE s FROM @s; EXECUTE s;"
    scripts = [
        f"CALL {procedure(db, f'CALL {inner}();')}()",
        f"CALL {procedure(db, dynamic, 'name text')}('@table')",
    ]
    if db.name != "postgres":
        scripts.append("SET @s = 'TRUNCATE @table'; PREPARE s FROM @s; EXECUTE s")

    for script in scripts:
        decant.run(job(csv("100,new"), db.writer(table, preSql=[script]))).failed("old rows")
        assert db.rows(table) == OLD
    decant.run(job(csv("100,new"), db.writer(table, preSql=scripts[:1], atomic=False))).ok()
    assert db.rows(table) == NEW


@pytest.mark.only("postgres", "mariadb")
def test_a_procedure_that_fills_the_source_from_the_target_runs_first(decant, db):
    table, stage = db.table(KEYED, OLD), db.table(KEYED, [(9, "stale")])
    body = f"TRUNCATE {stage}; INSERT INTO {stage} SELECT max(id) + 98, 'new' FROM {table};"
    fill = f"CALL {procedure(db, body, 'name text')}('@table')"

    decant.run(job(db.reader(stage), db.writer(table, preSql=[fill]))).ok()

    assert db.rows(table) == OLD + NEW


@pytest.mark.only("mariadb")
def test_no_rows_fail_after_a_hidden_procedure_has_emptied_the_table(decant, db, csv):
    table = db.table(KEYED, OLD)
    clear = procedure(db, f"TRUNCATE {table};")
    user, password = db.login_without_create(table)
    db.execute(f"GRANT EXECUTE ON PROCEDURE {clear} TO {user}")
    writer = db.writer(table, preSql=[f"CALL {clear}()"], username=user, password=password)

    decant.run(job(csv(), writer)).failed("has already emptied")


@pytest.mark.only("postgres")
@pytest.mark.parametrize(
    "removal",
    [
        "/* a /* b */ c */ TRUNCATE @table",
        "MERGE INTO @table USING (SELECT 1) s ON true WHEN MATCHED THEN DELETE",
    ],
)
def test_no_rows_replace_none_however_they_are_removed(decant, db, csv, removal):
    table = db.table(KEYED, OLD)

    decant.run(job(csv(), db.writer(table, preSql=[removal]))).failed("no rows to write")

    assert db.rows(table) == OLD


@pytest.mark.only("postgres")
def test_a_load_never_locks_its_reader_out(decant, db):
    table, source = db.table(KEYED, OLD), db.table(KEYED, NEW)
    db.execute(
        f"ALTER TABLE {source} ADD CONSTRAINT up FOREIGN KEY (id) REFERENCES {table} NOT VALID"
    )
    cascade = db.writer(table, preSql=["TRUNCATE @table CASCADE"])

    decant.run(job(db.reader(source), cascade)).failed("the job's source")
    assert (db.rows(table), db.rows(source)) == (OLD, NEW)

    db.execute(f"ALTER TABLE {source} DROP CONSTRAINT up")
    db.execute(
        f"ALTER TABLE {table} ADD CONSTRAINT up FOREIGN KEY (id) REFERENCES {source} NOT VALID"
    )
    before = ["ALTER TABLE @table DROP CONSTRAINT up", "TRUNCATE @table"]
    decant.run(job(db.reader(source), db.writer(table, preSql=before))).ok()
    assert db.rows(table) == NEW


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_a_failed_upsert_takes_back_what_pre_sql_made_of_the_table(decant, db, csv):
    table, history = db.table(KEYED, OLD), db.table("id {int}, v {text}")
    before = [f"INSERT INTO {history} SELECT * FROM @table"]
    writer = db.writer(table, preSql=before, writeMode="update", batchSize=1)

    decant.run(job(csv("1,new", "x,bad"), writer)).failed("unchanged")
    decant.run(job(csv("1,new"), writer)).ok()

    assert (db.rows(table), db.rows(history)) == ([(1, "new"), OLD[1]], OLD)


@pytest.mark.only("postgres")
def test_a_subquery_may_have_the_name_of_the_target(decant, db):
    table, source = db.table(KEYED, OLD), db.table(KEYED, NEW)
    writer = db.writer(table, preSql=["TRUNCATE @table"])

    def load(origin):
        query = f"WITH {table} AS (SELECT * FROM {origin}) SELECT * FROM {table}"
        return decant.run(job(db.reader(query=query), writer))

    load(table).failed("the job's source")
    load(source).ok()
    assert db.rows(table) == NEW


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_no_rows_never_replace_some_by_way_of_post_sql(decant, db, csv):
    table, stage, aside = db.table(KEYED, OLD), db.table("id {int}, v {text}"), db.new_name()
    empty = "DELETE FROM" if db.name == "sqlite" else "TRUNCATE TABLE"
    publish = f"INSERT INTO {table} SELECT * FROM @table"
    renames = [(table, aside), (stage, table), (aside, stage)]

    def load(after, *lines, **options):
        writer = db.writer(stage, preSql=[f"{empty} @table"], postSql=after, **options)
        return decant.run(job(csv(*lines), writer))

    for after in (
        [f"{empty} {table}", publish],
        [f"DELETE FROM {table} WHERE v = 'old'", publish],
        [f"ALTER TABLE {old} RENAME TO {new}" for old, new in renames],
    ):
        load(after).failed("no rows to write", table)
    load([f"DELETE FROM {table} WHERE id IN (SELECT id FROM @table)", publish]).ok()
    load([f"{empty} {table}", publish], "7,a", "7,b").failed("unchanged")
    assert db.rows(table) == OLD

    load([f"{empty} {table}", publish], minRows=0).ok()
    assert db.rows(table) == []


@pytest.mark.only("postgres", "mariadb")
def test_pre_sql_may_set_the_isolation_level_and_hold_a_block(decant, db, csv):
    table = db.table(KEYED, OLD)
    block = "DO $$BEGIN {} END$$" if db.name == "postgres" else "BEGIN NOT ATOMIC {} END"
    before = ["SET TRANSACTION ISOLATION LEVEL READ COMMITTED", block.format("DELETE FROM @table;")]

    decant.run(job(csv("x,bad"), db.writer(table, preSql=before))).failed()
    assert db.rows(table) == OLD
    decant.run(job(csv("100,new"), db.writer(table, preSql=before))).ok()
    assert db.rows(table) == NEW


@pytest.mark.only("postgres", "mariadb", "sqlite")
@pytest.mark.parametrize("reloads", [False, True])
def test_post_sql_after_the_commit_goes_on_where_it_failed(decant, db, csv, reloads):
    table, history, made = db.table(KEYED), db.table("id {int}"), db.new_name()
    upkeep = "ANALYZE TABLE @table" if db.name == "mariadb" else "VACUUM"
    after = [upkeep, *(f"INSERT INTO {one} SELECT id FROM @table" for one in (history, made))]
    before = ["DELETE FROM @table"] * reloads
    copy = job(csv("100,new"), db.writer(table, preSql=before, postSql=after))

    decant.run(copy).failed("postSql[2]")
    decant.run(copy).failed("postSql[2]")
    db.table("id {int}", name=made)
    decant.run(copy).ok()

    assert (db.rows(table), db.rows(history), db.rows(made)) == (NEW, [(100,)], [(100,)])
    assert own_tables(db) == []


@pytest.mark.only("postgres")
def test_a_procedure_that_failed_after_the_commit_runs_for_each_load(decant, db, csv):
    table, log = db.table(KEYED), db.new_name()
    note = procedure(db, f"COMMIT; INSERT INTO {log} SELECT count(*) FROM {table};")
    reader = csv("100,new")
    copy = job(reader, db.writer(table, postSql=[f"CALL {note}()"]))

    decant.run(copy).failed("the rows are committed")
    db.table("n {int}", name=log)
    Path(reader["parameter"]["path"]).write_text("2000,next\n")
    decant.run(copy, "--run-key", "next").ok()

    assert db.rows(log) == [(1,), (2,)]
