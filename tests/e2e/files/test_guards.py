"""What stops a file job before it changes its target, and who may read its files."""

import os
import sqlite3
import stat
from pathlib import Path

import pytest

from e2e.files.loads import ids_in, leftovers, load, slow_load, table_writer
from harness import (
    data_files,
    job,
    orc_reader,
    plugin,
    snapshot,
    text_lines,
    text_reader,
    text_writer,
    wait_until,
)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.csv").write_text("1\n2\n")
    return folder


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    "options", [{}, {"writeMode": "overwrite"}, {"fileType": "orc"}, {"fileType": "parquet"}]
)
def test_no_rows_replace_none_but_may_follow_none(decant, tmp_path, target, options):
    def run(ids, **more):
        return decant.run(load(tmp_path / "in.csv", ids, target, **options | more))

    run([]).ok()
    run([]).ok()
    (written,) = run([1]).ok().receipt["files"]
    before = snapshot(target)
    run([]).failed("minRows")
    assert snapshot(target) == before
    replaced = run([], minRows=0).ok().receipt["replacedFiles"]
    assert [file["path"] for file in replaced] == [written["path"]]


def test_a_header_alone_replaces_no_rows(decant, source, target):
    copy = job(text_reader(source, skipHeader=True), text_writer(target, header=["id"]))
    (source / "a.csv").write_text("id\n1\n")
    decant.run(copy).ok()
    (source / "a.csv").write_text("id\n")
    decant.run(copy).failed("minRows")
    assert text_lines(target) == ["id", "1"]


@pytest.mark.parametrize(
    ("pattern", "folder", "refused"),
    [
        ("in", "in", True),
        ("in", "in/out/deep", True),
        ("in/*", "in/out", True),
        ("in/*.csv", "in", False),
        ("in/*.csv", "in/out", False),
        ("i*", "into", True),
        ("in", "into", False),
        ("in", "in/_out", False),
        ("in/a.csv", "in", False),
        ("in", "other/../in/out", True),
        ("link", "in/out", True),
        ("in", "link/out", True),
        ("other", "in/out", True),
    ],
)
def test_a_job_that_would_read_its_own_output_is_refused(
    decant, tmp_path, source, pattern, folder, refused
):
    (tmp_path / "link").symlink_to("in")
    if "other" in pattern + folder:
        (tmp_path / "other").mkdir()
        (tmp_path / "other" / "inner").symlink_to(source)
    copy = job(text_reader(tmp_path / pattern), text_writer(folder, writeMode="append"))
    before = snapshot(source)
    for _ in range(2):
        result = decant.run(copy, cwd=tmp_path)
        if refused:
            result.failed("its own output")
            assert snapshot(source) == before
        else:
            assert result.ok().rows["read"] == 2


def test_the_suffix_and_hadoops_patterns_count(decant, source):
    packed = table_writer(source, writeMode="append", compress="gzip")
    decant.run(job(text_reader([source / "*.csv", source / "*.gz"]), packed)).failed(
        "its own output"
    )
    reader = orc_reader(source / "{dt=1*,a.csv}", fileType="text")
    for day, code in [("dt=10", 1), ("dt=20", 0)]:
        assert decant.run(job(reader, table_writer(source / day, createPath=True))).code == code


def test_a_job_that_would_delete_its_input_is_refused(decant, tmp_path, source):
    (tmp_path / "latest.csv").symlink_to(source / "a.csv")
    with sqlite3.connect(source / "in.db") as database:
        database.executescript("create table t (id integer); insert into t values (1)")
    database.close()
    connection = [{"jdbcUrl": [f"jdbc:sqlite:{source}/in.db"], "table": ["t"]}]
    before = snapshot(source)
    for reader in [
        text_reader(source / "a.csv"),
        text_reader(source / "*.csv"),
        text_reader(tmp_path / "latest.csv"),
        plugin("sqlitereader", column=["id"], connection=connection),
    ]:
        copy = job(reader, table_writer(source, writeMode="overwrite"))
        decant.run(copy).failed("delete its own input")
    decant.run(job(text_reader(source / "a.csv"), table_writer(source, fileName="b"))).ok()
    (output,) = source.glob("b__*")
    decant.run(job(text_reader(output), table_writer(source, fileName="b"))).failed("own input")
    assert before.items() <= snapshot(source).items()


def test_a_file_with_several_names_is_read_once(decant, tmp_path, source, target):
    (source / "latest.csv").symlink_to("a.csv")
    (source / "hard.csv").hardlink_to(source / "a.csv")
    (source / "twin.csv").write_text("1\n2\n")
    (tmp_path / "link").symlink_to("in")
    paths = [source, tmp_path / "link", source / ".." / "in" / "a.csv"]
    decant.run(job(text_reader(paths, ["long"]), table_writer(target))).ok()
    assert ids_in(target) == [1, 1, 2, 2]


def test_one_file_in_two_partitions_gives_rows_to_both(decant, tmp_path, source, target):
    for day in ("dt=1", "dt=2"):
        (tmp_path / "t" / day).mkdir(parents=True)
        (tmp_path / "t" / day / "f").hardlink_to(source / "a.csv")
    (tmp_path / "t" / "latest").symlink_to("dt=2")
    decant.run(job(text_reader(tmp_path / "t", ["long"]), table_writer(target))).ok()
    assert ids_in(target) == [1, 1, 2, 2]


def test_files_that_are_still_being_copied_are_read_only_by_name(decant, source, target):
    for suffix in ("._COPYING_", ".tmp", ".csv.filepart", ".PART"):
        (source / f"b{suffix}").write_text("3\n")
    result = decant.run(job(text_reader(source, ["long"]), table_writer(target))).ok()
    assert "skipping 4 files" in result.output
    assert ids_in(target) == [1, 2]
    decant.run(job(text_reader(source / "*.tmp", ["long"]), table_writer(target))).ok()
    assert ids_in(target) == [3]
    (source / "latest").symlink_to("a.csv")
    decant.run(job(text_reader(source, ["long"], everyFile=True), table_writer(target))).ok()
    assert ids_in(target) == [1, 1, 2, 2, 3, 3, 3, 3]


def go_on(path):
    with path.open("a") as file:
        file.write("34\n")


def rewrite_in_place(path):
    before = path.stat()
    with path.open("r+") as file:
        file.write("8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [go_on, rewrite_in_place, Path.unlink])
def test_a_file_that_changes_while_it_is_read_fails_the_job(decant, source, target, change):
    path = source / "a.csv"
    path.write_text("7\n" * 200 + "12")
    speed = {"channel": 1, "record": 100}
    running = decant.start(job(text_reader(path, ["long"]), table_writer(target), speed=speed))
    wait_until(lambda: any(target.glob(".decant-stage-*/*.part")))
    change(path)
    running.wait().failed(path, "has changed")
    assert not snapshot(target)


def test_the_pieces_of_a_file_are_read_from_one_version(decant, tmp_path, source, target):
    path = source / "a.csv"
    path.write_text("7777777\n" * 100_000)
    copy = decant.job_file(job(text_reader(path, ["long"]), table_writer(target), channel=2))
    plan = tmp_path / "plan"
    plan.write_text(decant("plan", copy).ok().stdout)
    decant("task", copy, plan, "0").ok()
    rewrite_in_place(path)
    decant("task", copy, plan, "1").failed("has changed")


def test_a_mount_with_no_exclusive_rename_is_refused_but_links_will_do(decant, tmp_path, target):
    def run(*faults):
        injections = [word for fault in faults for word in ("-e", f"inject={fault}")]
        return decant.run(
            load(tmp_path / "in.csv", [len(faults)], target),
            prefix=["strace", "-f", "-qq", "-o", os.devnull, *injections],
            env={"ASAN_OPTIONS": "detect_leaks=0:exitcode=97"},
        )

    run("renameat2:error=EINVAL").ok()
    run("renameat2:error=EINVAL", "/^link(at)?$:error=EPERM").failed("neither hard links")
    assert (ids_in(target), leftovers(target)) == ([1], [])


@pytest.mark.parametrize("write_mode", ["truncate", "overwrite"])
def test_new_files_are_no_more_open_than_those_they_replace(decant, tmp_path, target, write_mode):
    copy = load(tmp_path / "in.csv", [1], target, writeMode=write_mode)
    for old, new in [(None, 0o644), (0o640, 0o640), (0o600, 0o600), (0o666, 0o644)]:
        for path in data_files(target):
            path.chmod(old)
        decant.run(copy, umask=0o022).ok()
        assert [mode_of(path) for path in data_files(target)] == [new]


def test_another_group_gets_no_rights_that_the_old_file_gave_its_own(decant, tmp_path, target):
    groups = [os.getgid() + 1] if os.getuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("this user has only one group")
    old = target / "part__old"
    old.write_text("1\n")
    os.chown(old, -1, min(groups))
    old.chmod(0o640)
    decant.run(load(tmp_path / "in.csv", [2], target), umask=0o022).ok()
    assert [mode_of(path) for path in data_files(target)] == [0o600]


@pytest.mark.parametrize(
    ("umask", "old", "staging"),
    [(0o022, 0o644, 0o700), (0o002, 0o664, 0o770), (0o002, 0o600, 0o700)],
)
def test_a_staging_is_open_only_to_those_who_may_write_there(decant, target, umask, old, staging):
    (target / "part__old").touch()
    (target / "part__old").chmod(old)
    running = decant.start(slow_load(7, 600, target), umask=umask)
    wait_until(lambda: any(target.glob(".decant-stage-*/*.part")))
    assert [mode_of(path) for path in target.glob(".decant-stage-*")] == [staging]
    running.stop()


def test_a_manifest_is_private(decant, tmp_path, target):
    copy = decant.job_file(load(tmp_path / "in.csv", [1], target))
    plan = tmp_path / "plan"
    plan.write_text(decant("plan", copy, umask=0o022).ok().stdout)
    decant("task", copy, plan, "0", umask=0o022).ok()
    assert [mode_of(path) for path in target.glob(".decant-stage-*/.task-*")] == [0o600]
