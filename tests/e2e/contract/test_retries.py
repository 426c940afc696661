"""Telling a retry from a new load, after a run that committed and was killed before it could exit."""

import itertools
import sqlite3

import pytest

from e2e.contract.folders import Folder
from e2e.contract.suite import fault_at
from harness import job, plugin, text_reader

pytestmark = pytest.mark.optimised


class TextFile:
    def __init__(self, folder):
        self.path = folder / "in.csv"
        self.reader = text_reader(self.path, ["long"])

    def fill(self, rows):
        self.path.write_text("".join(f"{row}\n" for row in rows))


class Table:
    def __init__(self, folder):
        self.path = folder / "in.db"
        connection = [{"jdbcUrl": [f"jdbc:sqlite:{self.path}"], "table": ["t"]}]
        self.reader = plugin("sqlitereader", column=["id"], connection=connection)

    def fill(self, rows):
        database = sqlite3.connect(self.path, isolation_level=None)
        database.executescript("DROP TABLE IF EXISTS t; CREATE TABLE t (id bigint)")
        database.executemany("INSERT INTO t VALUES (?)", [(row,) for row in rows])
        database.close()


@pytest.fixture(params=[TextFile, Table])
def source(request, tmp_path):
    made = request.param(tmp_path)
    made.fill([7, 8])
    return made


@pytest.fixture
def folder(target):
    return Folder(target)


@pytest.fixture
def append(source, folder):
    return job(source.reader, folder.writer(reload=False))


@pytest.fixture
def cut_off(decant, tmp_path, folder, append):
    """Runs the job, killed at the first step at which its rows are there."""

    def run(*flags):
        for step in itertools.count(1):
            folder.reset([1])
            fault = fault_at(step, "kill", tmp_path / "faulted")
            assert decant("run", append, *flags, env=fault).code != 0
            if folder.rows() != [1]:
                return

    return run


def test_the_same_input_is_a_retry_once_and_then_a_new_load(decant, folder, append, cut_off):
    cut_off()
    retry = decant.run(append).ok()
    assert (retry.receipt["recovered"], retry.rows["written"]) == (True, 2)
    assert folder.rows() == [1, 7, 8]

    assert "recovered" not in decant.run(append).ok().receipt
    assert folder.rows() == [1, 7, 7, 8, 8]


def test_recover_leaves_what_tells_a_retry(decant, folder, append, cut_off):
    cut_off()
    decant("recover", folder.path).ok()
    decant.run(append).ok()
    assert folder.rows() == [1, 7, 8]


def test_other_input_stops_the_job_until_a_key_says_that_it_is_new(
    decant, source, folder, append, cut_off
):
    cut_off()
    source.fill([9, 10, 11])
    for _ in range(2):
        decant.run(append).failed("committed 2 rows", "--run-key")
        assert folder.rows() == [1, 7, 8]

    decant.run(append, "--run-key", "night 2").ok()
    assert folder.rows() == [1, 7, 8, 9, 10, 11]
    source.fill([12])
    decant.run(append).ok()
    assert folder.rows() == [1, 7, 8, 9, 10, 11, 12]


def test_a_key_is_taken_once_whatever_the_input(decant, source, folder, append):
    folder.reset([1])
    decant.run(append, "--run-key", "night 1").ok()
    source.fill([9])
    again = decant.run(append, "--run-key", "night 1").ok()
    assert (again.receipt["recovered"], again.rows["written"]) == (True, 2)
    assert folder.rows() == [1, 7, 8]

    decant.run(append, "--run-key", "night 2").ok()
    assert folder.rows() == [1, 7, 8, 9]


def test_a_key_that_comes_only_with_the_retry_is_taken_too(decant, folder, append, cut_off):
    cut_off()
    for _ in range(2):
        decant.run(append, "--run-key", "night 1").ok()
    assert folder.rows() == [1, 7, 8]


def test_a_retry_that_lacks_the_key_adds_nothing(decant, folder, append, cut_off):
    cut_off("--run-key", "night 1")
    decant.run(append).ok()
    assert folder.rows() == [1, 7, 8]


def test_a_retry_copies_again_if_a_reload_has_removed_its_rows(
    decant, tmp_path, folder, append, cut_off
):
    cut_off()
    (tmp_path / "other.csv").write_text("3\n")
    decant.run(job(text_reader(tmp_path / "other.csv"), folder.writer(reload=True))).ok()
    decant.run(append).ok()
    assert folder.rows() == [3, 7, 8]


def test_a_retry_stops_if_another_program_has_taken_its_files(decant, folder, append, cut_off):
    cut_off()
    decant("recover", folder.path).ok()
    for path in folder.path.glob("part__*"):
        path.unlink()
    decant.run(append).failed("moved or deleted", "--run-key")


def test_a_plan_carries_its_key_to_the_commit(decant, tmp_path, folder):
    TextFile(tmp_path).fill([7, 8])
    append = decant.job_file(job(TextFile(tmp_path).reader, folder.writer(reload=False)))
    folder.reset([1])
    plans = [tmp_path / name for name in ("first.plan", "second.plan")]
    for plan in plans:
        plan.write_text(decant("plan", append, "--run-key", "night 1").ok().stdout)
        decant("task", append, plan, 0).ok()
    for plan in plans:
        decant("commit", append, plan).ok()

    assert decant("plan", append, "--run-key", "night 1").ok().stdout == ""
    assert folder.rows() == [1, 7, 8]
    assert not folder.leftovers()
