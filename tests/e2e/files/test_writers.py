"""Where txtfilewriter and hdfswriter put their files, and what they do about those they find."""

import re
from datetime import date, datetime
from decimal import Decimal

import pyarrow.orc
import pytest

from e2e.files.loads import ids_in, leftovers, load, table_writer
from harness import (
    data_files,
    job,
    orc_rows,
    orc_writer,
    snapshot,
    stream_reader,
    text_lines,
    text_reader,
    text_writer,
)

UUID = "_".join(f"[0-9a-f]{{{digits}}}" for digits in (8, 4, 4, 4, 12))
OTHERS_OUTPUT = "ord__2031__0b1c2d3e_0000_4000_8000_000000000000"
WRITERS = pytest.mark.parametrize("writer", [text_writer, table_writer])


def one_row(writer, channel=1):
    return job(stream_reader([("long", 7)]), writer, channel=channel)


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("1\n")


def survivors(folder):
    return {name for name, content in snapshot(folder).items() if content == b"1\n"}


@pytest.mark.parametrize(
    ("writer", "options", "suffix"),
    [
        (text_writer, {}, ""),
        (text_writer, {"compress": "gzip"}, ""),
        (table_writer, {}, ""),
        (table_writer, {"compress": "gzip"}, r"\.gz"),
        (table_writer, {"compress": "bzip2"}, r"\.bz2"),
        (table_writer, {"fileType": "ORC", "compress": "SNAPPY"}, ""),
    ],
)
def test_each_task_writes_a_file_named_as_in_datax(decant, target, writer, options, suffix):
    result = decant.run(one_row(writer(target, fileName="ord", **options), channel=3)).ok()
    files = sorted(target.iterdir())
    assert [bool(re.fullmatch(f"ord__{UUID}{suffix}", path.name)) for path in files] == [True] * 3
    assert result.receipt["files"] == [
        {"path": str(path), "rows": 1, "bytes": path.stat().st_size} for path in files
    ]


@WRITERS
def test_truncate_replaces_only_the_output_of_its_file_name(decant, target, writer):
    kept = {"other__1", "order__1", "ord", "ord_1", "ord__dir/x", "_SUCCESS", OTHERS_OUTPUT}
    fill(target, "ord__1", "ord__2.gz", *kept)
    decant.run(one_row(writer(target, fileName="ord", writeMode="TRUNCATE"))).ok()
    assert survivors(target) == kept
    assert text_lines(target).count("7") == 1


@WRITERS
def test_append_keeps_everything(decant, target, writer):
    fill(target, "part__1")
    for _ in range(2):
        decant.run(one_row(writer(target, writeMode="append"))).ok()
    assert ids_in(target) == [1, 7, 7]


@pytest.mark.parametrize(
    ("writer", "found", "refused"),
    [
        (text_writer, "ord__1", True),
        (text_writer, "orders", True),
        (text_writer, "other", False),
        (table_writer, "ord__1", True),
        (table_writer, "orders", False),
    ],
)
def test_non_conflict_refuses_what_datax_refuses(decant, target, writer, found, refused):
    fill(target, found)
    result = decant.run(one_row(writer(target, fileName="ord", writeMode="nonConflict")))
    assert result.failed("nonConflict", found) if refused else result.ok()
    assert ids_in(target) == ([1] if refused else [1, 7])


@pytest.mark.parametrize("skip_trash", [True, False])
def test_overwrite_replaces_every_file_directly_in_the_folder(decant, target, skip_trash):
    fill(target, "000000_0", "_SUCCESS", "dt=1/000000_0")
    decant.run(one_row(table_writer(target, writeMode="overwrite", skipTrash=skip_trash))).ok()
    assert survivors(target) == {"dt=1/000000_0"}
    assert ids_in(target) == [1, 7]


def test_txtfilewriter_makes_its_folder_which_may_be_relative(decant, tmp_path):
    decant.run(one_row(text_writer("out/deep")), cwd=tmp_path).ok()
    assert ids_in(tmp_path / "out" / "deep") == [7]


def test_hdfswriter_makes_its_folder_only_when_told(decant, target):
    partition = target / "dt=20310709"
    decant.run(one_row(table_writer(partition))).failed(partition, "does not exist", "createPath")
    assert not partition.exists()
    decant.run(one_row(table_writer(partition, createPath=True))).ok()
    assert ids_in(partition) == [7]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({key: None}, f'"{key}"')
            for key in ("defaultFS", "path", "fileType", "fileName", "writeMode", "column")
        ),
        ({"path": "relative"}, "not absolute"),
        ({"path": "/w/t*"}, "wildcard"),
        ({"path": "hdfs://other/w/t"}, "is not on file:///"),
        ({"fileType": "avro"}, '"avro" is not supported'),
        ({"fileName": "../up"}, "cannot start a file's name"),
        ({"fileName": "n" * 200}, "longer than"),
        ({"writeMode": "replace"}, "nonConflict"),
        ({"column": []}, '"column"'),
        ({"column": [{"name": "id"}]}, "needs a name and a type"),
        ({"column": [{"name": "id", "type": "money"}]}, "money"),
        ({"column": [{"name": n, "type": "int"} for n in "ab"]}, "takes 2"),
        ({"preShell": ["true"]}, "preShell"),
        ({"postShell": ["true"]}, "postShell"),
    ],
)
def test_a_wrong_hdfswriter_is_refused_with_its_cause(decant, target, options, message):
    fill(target, "part__1")
    writer = table_writer(target)
    merged = writer["parameter"] | options
    writer["parameter"] = {key: value for key, value in merged.items() if value is not None}
    decant.run(one_row(writer)).failed(message)
    assert snapshot(target) == {"part__1": b"1\n"}


@pytest.mark.parametrize("key", ["path", "fileName", "writeMode"])
def test_txtfilewriter_needs_its_three_keys(decant, target, key):
    writer = text_writer(target)
    del writer["parameter"][key]
    decant.run(one_row(writer)).failed(f'"{key}"')


@WRITERS
def test_a_file_is_no_folder_to_write_to(decant, target, writer):
    fill(target, "file")
    decant.run(one_row(writer(target / "file"))).failed("is a file")


@pytest.mark.parametrize("path", ["", "dt=2", "dt=1/base_0000004"])
def test_a_transactional_table_is_not_written_to(decant, target, path):
    fill(target, "dt=1/base_0000004/bucket_00000")
    decant.run(one_row(table_writer(target / path, createPath=True))).failed("transactional")
    assert list(snapshot(target)) == ["dt=1/base_0000004/bucket_00000"]


def test_no_rows_leave_no_empty_text_file_but_an_orc_file_with_the_schema(decant, tmp_path, target):
    fill(target, "part__1")
    decant.run(load(tmp_path / "in.csv", [], target, minRows=0)).ok()
    assert not snapshot(target)
    decant.run(load(tmp_path / "in.csv", [], target, minRows=0, fileType="orc")).ok()
    (path,) = data_files(target)
    assert pyarrow.orc.ORCFile(path).schema.names == ["id"]


def test_files_can_wait_under_a_staging_path(decant, tmp_path, target):
    staging = tmp_path / "staging"
    decant.run(load(tmp_path / "in.csv", [7], target, stagingPath=staging)).ok()
    decant.run(load(tmp_path / "in.csv", ["x"], target, stagingPath=staging)).failed()
    assert ids_in(target) == [7]
    assert not leftovers(target)
    assert not list(staging.iterdir())


def test_a_staging_path_that_hive_would_see_is_refused(decant, tmp_path, target):
    decant.run(load(tmp_path / "in.csv", [7], target, stagingPath=target / "tmp")).failed("visible")
    assert not list(target.iterdir())
    decant.run(load(tmp_path / "in.csv", [7], target, stagingPath=target / "_tmp")).ok()


def test_file_names_sort_as_the_rows_came(decant, tmp_path, target):
    lines = [str(number) for number in range(200_000)]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    decant.run(job(text_reader(tmp_path / "in.csv"), text_writer(target), channel=4)).ok()
    assert len(data_files(target)) == 4
    assert text_lines(target) == lines


def test_hdfswriter_takes_the_types_of_datax_and_addax(decant, tmp_path, target):
    cases = [
        ("TINYINT", "-128", -128),
        ("smallint", "300", 300),
        ("int", "70000", 70000),
        ("bigint", "9007199254740993", 9007199254740993),
        ("float", "0.5", 0.5),
        ("double", "1.0E7", 1e7),
        ("string", "s", "s"),
        ("varchar", "v", "v"),
        ("char", "c", "c"),
        ("boolean", "true", True),
        ("date", "2031-07-09", date(2031, 7, 9)),
        ("timestamp", "2031-07-09 01:02:03", datetime(2031, 7, 9, 1, 2, 3)),
        ("decimal(19,2)", "87654321098765432.19", Decimal("87654321098765432.19")),
        ("decimal(4)", "12", Decimal(12)),
        ("binary", "b", b"b"),
        ("array<int>", "[1,2]", [1, 2]),
        ("map<string,int>", '{"k":1}', [("k", 1)]),
    ]
    (tmp_path / "in.csv").write_text("|".join(text for _, text, _ in cases))
    columns = {f"c{index}": case[0] for index, case in enumerate(cases)}
    reader = text_reader(tmp_path / "in.csv", fieldDelimiter="|")
    decant.run(job(reader, orc_writer(target, columns))).ok()
    assert orc_rows(target) == [tuple(value for _, _, value in cases)]
