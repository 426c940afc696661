"""A load that is run again adds its rows once, whatever came between the two runs."""

import itertools

import pytest

from e2e.files.loads import ids_in, injecting, leftovers, load

OLD = [1, 2]
NEW = [7, 8, 9]


@pytest.fixture
def table(decant, tmp_path, target):
    decant.run(load(tmp_path / "old.csv", OLD, target)).ok()
    return target


@pytest.fixture
def append(tmp_path, table):
    return load(tmp_path / "new.csv", NEW, table, writeMode="append")


def kill_after_commit_point(decant, copy, table):
    for when in itertools.count(1):
        assert decant("run", copy, **injecting("renameat2", "signal=KILL", when)).code != 0
        if (table / ".decant-journal").exists():
            return


def test_the_record_outlasts_recover_and_other_jobs_and_goes_with_exit_0(
    decant, tmp_path, table, append
):
    kill_after_commit_point(decant, append, table)
    decant("recover", table).ok()
    decant.run(load(tmp_path / "other.csv", [20], table, writeMode="append")).ok()
    result = decant.run(append).ok()
    assert result.receipt["recovered"]
    assert [file["rows"] for file in result.receipt["files"]] == [3]
    assert ids_in(table) == [*OLD, *NEW, 20]
    assert not leftovers(table)
    assert "recovered" not in decant.run(append).ok().receipt
    assert ids_in(table) == sorted([*OLD, *NEW, *NEW, 20])


def test_an_append_whose_files_were_replaced_loads_again(decant, tmp_path, table, append):
    kill_after_commit_point(decant, append, table)
    decant.run(load(tmp_path / "other.csv", [20], table)).ok()
    decant.run(append).ok()
    assert ids_in(table) == [*NEW, 20]


def test_a_key_is_taken_for_ever_and_only_a_folder_shows(decant, tmp_path, table, append):
    decant.run(append, "--run-key", "monday").ok()
    decant.run(load(tmp_path / "other.csv", [20], table), "--run-key", "tuesday").ok()
    decant("recover", table).ok()
    assert decant.run(append, "--run-key", "monday").ok().receipt["recovered"]
    assert ids_in(table) == [20]
    assert leftovers(table) == [".decant-keys"]


def test_a_stuck_commit_can_be_given_up(decant, tmp_path, table):
    copy = load(tmp_path / "new.csv", NEW, table)
    kill_after_commit_point(decant, copy, table)
    next(table.glob(".decant-stage-*/*.part")).unlink()
    decant("recover", table).failed("is missing", "--give-up")
    decant.run(copy).failed("--give-up")
    assert "taken back" in decant("recover", "--give-up", table).ok().output
    assert (ids_in(table), leftovers(table)) == (OLD, [])

    (table / ".decant-journal").write_text("{")
    decant("recover", table).failed("damaged", "--give-up")
    assert "gave up 1" in decant("recover", "--give-up", table).ok().stdout
    decant.run(copy).ok()
    assert ids_in(table) == NEW
