"""A log, a receipt, rejects or a packed job is private, and spoils no other file."""

import json
import sqlite3
import stat

import pytest

from harness import job, orc_writer, plugin, snapshot, text_lines, text_reader, text_writer

FLAGS = pytest.mark.parametrize("flag", ["--receipt", "--rejects"])
ALL_FLAGS = pytest.mark.parametrize("flag", ["--log", "--receipt", "--rejects", "--pack"])


@pytest.fixture
def job_file(tmp_path, target):
    (tmp_path / "in.csv").write_text("1\nx\n")
    (target / "part__old").write_text("5\n")
    reader = text_reader(tmp_path / "in.csv", ["long"])
    writer = text_writer(target)
    path = tmp_path / "copy.json"
    path.write_text(json.dumps(job(reader, writer, errorLimit={"record": 1}), default=str))
    return path


@FLAGS
@pytest.mark.parametrize("name", ["in.csv", "copy.json"])
def test_the_job_and_its_input_are_not_overwritten(decant, job_file, target, flag, name):
    named = job_file.with_name(name)
    before = named.read_bytes()
    decant("run", job_file, flag, named).failed(named, "not overwritten")
    assert named.read_bytes() == before
    assert text_lines(target) == ["5"]


def test_the_two_reports_cannot_share_a_file(decant, job_file, target):
    both = job_file.with_name("report")
    decant("run", job_file, "--receipt", both, "--rejects", both).failed("name the same file")
    assert text_lines(target) == ["5"]


@FLAGS
def test_an_empty_file_and_an_older_report_are_replaced(decant, job_file, flag):
    report = job_file.with_name("report")
    report.touch()
    for _ in range(2):
        decant("run", job_file, flag, report).ok()
        assert json.loads(report.read_text())


def call(decant, described, flag, path):
    return decant("plan" if flag == "--pack" else "run", described, flag, path)


@ALL_FLAGS
@pytest.mark.parametrize(
    ("read", "name"),
    [
        ("in/a.csv", "in/a.csv"),
        ("in/a.csv", "link"),
        ("in/a.csv", "hard"),
        ("in/empty.csv", "in/empty.csv"),
        ("in", "in/../in/new"),
        ("in/*.csv", "in/new.csv"),
    ],
)
def test_no_report_goes_into_the_input(decant, tmp_path, target, flag, read, name):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.csv").write_text("1\n")
    (folder / "empty.csv").touch()
    (tmp_path / "link").symlink_to(folder / "a.csv")
    (tmp_path / "hard").hardlink_to(folder / "a.csv")
    before = snapshot(folder)
    described = job(text_reader(tmp_path / read, ["long"]), text_writer(target), remark="warns")

    call(decant, described, flag, tmp_path / name).failed(tmp_path / name)

    assert snapshot(folder) == before
    assert not list(target.iterdir())


@ALL_FLAGS
def test_no_report_goes_into_the_target(decant, job_file, tmp_path, target, flag):
    reader = text_reader(tmp_path / "in.csv", ["string"])
    database = tmp_path / "bank.db"
    sqlite3.connect(database).execute("create table t (a text)").connection.close()
    connection = [{"jdbcUrl": f"jdbc:sqlite:{database}", "table": ["t"]}]
    before = snapshot(target), database.read_bytes()

    for writer, path in [
        (text_writer(target), target / "part.log"),
        (orc_writer(target, {"a": "string"}), target / "report"),
        (plugin("sqlitewriter", column=["a"], connection=connection), database),
    ]:
        call(decant, job(reader, writer), flag, path).failed(path)

    assert (snapshot(target), database.read_bytes()) == before


def test_a_log_may_lie_beside_files_that_the_job_leaves_alone(decant, job_file, target):
    decant("run", job_file, "--log", target / "copy.log").ok()

    assert "dirty row" in (target / "copy.log").read_text()


def test_the_log_is_not_the_job_or_another_report(decant, job_file):
    before, other = job_file.read_bytes(), job_file.with_name("other")

    decant("run", job_file, "--log", job_file).failed("which this command reads")
    decant("run", job_file, "--log", other, "--rejects", other).failed("name the same file")

    assert job_file.read_bytes() == before
    assert not other.exists()


def test_a_job_that_does_not_parse_still_reaches_the_log(decant, tmp_path):
    decant("run", decant.job_file("{"), "--log", tmp_path / "log").failed()

    assert "invalid JSON" in (tmp_path / "log").read_text()


@ALL_FLAGS
@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_reads_a_report(decant, job_file, flag, exists):
    report = job_file.with_name("report")
    if exists:
        report.touch()
        report.chmod(0o666)

    call(decant, job_file, flag, report).ok()

    assert stat.S_IMODE(report.stat().st_mode) == 0o600


def test_only_its_owner_reads_a_tasks_result(decant, job_file):
    plan, result = job_file.with_name("plan"), job_file.with_name("result")
    plan.write_text(decant("plan", job_file).ok().stdout)
    result.touch()
    result.chmod(0o644)

    with result.open("w") as output:
        decant("task", job_file, plan, "0", stdout=output).ok()

    assert "rejects" in result.read_text()
    assert stat.S_IMODE(result.stat().st_mode) == 0o600
