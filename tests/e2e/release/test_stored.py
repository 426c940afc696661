"""What users stored with release 0.1.0 opens whole. README.md says how the cases were made."""

import csv
import gzip
import json
import subprocess
from decimal import Decimal

import pyarrow.parquet
import pytest

from e2e.hive.tables import Metastore, fields, storage, ttypes
from e2e.release import cases
from e2e.release.cases import NEW, OLD, TYPED, TYPES, table_rows
from harness import (
    ROOT,
    data_files,
    job,
    orc_reader,
    orc_rows,
    orc_writer,
    plugin,
    text_lines,
    text_reader,
    text_writer,
)


@pytest.fixture
def here(tmp_path):
    return tmp_path / "case"


@pytest.fixture
def restore(decant, here):
    """restore(name) puts a case in `here`, and gives the program, run in that folder."""

    def prepare(name):
        cases.restore(name, here)
        env = {"DECANT_STATE_DIR": str(here / "state")}
        return lambda *arguments: decant(*arguments, cwd=here, env=env)

    return prepare


def file_rows(folder):
    assert not list(folder.glob(".decant-stage-*"))
    return sorted((int(id), Decimal(amount)) for id, amount in csv.reader(text_lines(folder)))


def receipt(here):
    return json.loads((here / "new-receipt").read_text())


def spoil_input_of_finished_tasks(here):
    """With sizes and times unchanged, so that a task that ran again would show in the rows."""
    for id in (0, 1):
        path = here / "in" / f"{id}.csv"
        path.write_text(path.read_text().replace(".01,", ".99,"))
        cases.backdate(path)


@pytest.mark.parametrize("command", [("recover", "out"), ("run", "job.json")], ids=lambda c: c[0])
@pytest.mark.parametrize(("mode", "rows"), [("append", NEW + OLD), ("truncate", NEW)])
def test_a_pending_commit_is_finished_and_doubles_nothing(restore, here, command, mode, rows):
    restore(f"pending-{mode}")(*command).ok()
    assert file_rows(here / "out") == rows


def test_a_pending_commit_keeps_readers_out(restore, target):
    reading = job(text_reader("out"), text_writer(target))
    restore("pending-append")("run", reading).failed("unfinished commit")


def test_a_pending_registration_is_made(restore, here, service):
    run = restore("pending-registration")
    hive = Metastore(service("metastore").url, here)
    name = (here / "table").read_text()
    described = storage("id bigint, amount decimal(20,2)", here / name)
    hive.client.create_table(
        ttypes.Table(
            tableName=name,
            dbName="default",
            tableType="EXTERNAL_TABLE",
            sd=described,
            partitionKeys=fields("dt string"),
            parameters={"EXTERNAL": "TRUE"},
        )
    )
    try:
        run("recover", here / name, "-o", f"metastoreUri={hive.uri}").ok()

        (partition,) = hive.client.get_partitions("default", name, -1)
        assert (partition.values, partition.sd.location) == (["a"], f"file:{here / name}/dt=a")
        assert file_rows(here / name / "dt=a") == NEW
    finally:
        hive.client.drop_table("default", name, False)
        hive.transport.close()


def rows_of(case, here):
    return table_rows(here) if case.endswith("table") else file_rows(here / "out")


@pytest.mark.parametrize("case", ["plan-files", "plan-table"])
def test_a_plan_is_carried_on_from_its_finished_task(restore, here, case):
    run = restore(case)
    spoil_input_of_finished_tasks(here)
    (here / "result.1").write_text(run("task", "job.json", "plan", 1).ok().stdout)

    run("commit", "job.json", "plan", "result.0", "result.1", "--receipt", "new-receipt").ok()

    assert rows_of(case, here) == NEW
    assert receipt(here)["rows"]["written"] == len(NEW)


def test_a_plan_is_given_up(restore, here):
    restore("plan-files")("commit", "job.json", "plan", "--abort").ok()
    assert file_rows(here / "out") == OLD


def test_a_packed_job_runs_its_plan(restore, here):
    run = restore("packed-job")
    for task in (0, 1):
        run("task", "packed", "plan", task).ok()
    run("commit", "packed", "plan").ok()
    assert file_rows(here / "out") == NEW


@pytest.mark.parametrize(("case", "rows"), [("resume-files", NEW + OLD), ("resume-table", NEW)])
def test_an_unfinished_run_is_resumed(restore, here, case, rows):
    run = restore(case)
    spoil_input_of_finished_tasks(here)

    run("run", "--resume", "job.json", "--receipt", "new-receipt").ok()

    assert rows_of(case, here) == rows
    assert receipt(here)["resumedTasks"] >= 2
    assert receipt(here)["rows"]["written"] == len(NEW)


def test_a_tables_receipt_still_tells_right_from_wrong(restore, here):
    run = restore("table-receipt")
    run("verify", "job.json", "--receipt", "receipt.json").ok()
    cases.run_sql(here, "UPDATE ledger SET amount = '12345678902.02' WHERE id = 2")
    run("verify", "job.json", "--receipt", "receipt.json").failed()


@pytest.mark.parametrize("form", ["csv", "text", "orc", "parquet"])
def test_a_receipt_of_files_still_holds(restore, form):
    run = restore("data-files")
    run("verify", "--receipt", f"{form}.receipt.json").ok()
    run("verify", f"{form}.json", "--receipt", f"{form}.receipt.json").ok()


def test_a_receipt_of_files_shows_a_changed_digit(restore, here):
    run = restore("data-files")
    (path,) = data_files(here / "text")
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"2.5", b"2.6")))
    run("verify", "--receipt", "text.receipt.json").failed()


@pytest.mark.parametrize("form", ["csv", "text", "orc", "parquet"])
def test_data_files_give_the_values_that_were_written(restore, here, target, form):
    reader = {
        "csv": text_reader("csv", nullFormat="\\N"),
        "text": orc_reader(here / "text", fileType="text", fieldDelimiter="\t", nullFormat="\\N"),
        "orc": orc_reader(here / "orc"),
        "parquet": orc_reader(here / "parquet", fileType="parquet"),
    }[form]
    restore("data-files")("run", job(reader, orc_writer(target, TYPES))).ok()
    assert orc_rows(target) == TYPED


def test_another_reader_finds_the_same_values_in_the_stored_files():
    folder = cases.STORED / "data-files"
    table = pyarrow.parquet.read_table(*data_files(folder / "parquet"))
    assert [tuple(row.values()) for row in table.to_pylist()] == orc_rows(folder / "orc") == TYPED


def test_plugins_built_against_the_released_header_load(decant, tmp_path, target):
    for name in ("seriesreader", "paymentwriter"):
        source = ROOT / "examples" / "plugin" / f"{name}.c"
        flags = ["-shared", "-fPIC", "-Werror", "-I", cases.STORED / "include"]
        subprocess.run(["cc", *flags, source, "-o", tmp_path / f"{name}.so"], check=True)
    columns = [{"name": "account", "type": "bigint"}, {"name": "amount", "type": "decimal(20,2)"}]
    reader = plugin("seriesreader", rows=3, stepCents=125)
    writer = plugin("paymentwriter", path=target / "out", column=columns)

    decant.run(job(reader, writer), env={"DECANT_PLUGIN_PATH": str(tmp_path)}).ok()

    assert text_lines(target) == [f"{id:010}C{id * 125:020}" for id in (1, 2, 3)]
