"""SequenceFiles and RCFiles that Hadoop's and Hive's own classes write."""

import json
import subprocess
from pathlib import Path

import pytest

from harness import classpath, java, job, orc_reader, snapshot, text_lines, text_writer

CODECS = ["Default", "Gzip", "BZip2", "Snappy", "Lz4"]
SMALL = [
    "seq-NONE-none",
    *(f"seq-{unit}-{codec}" for unit in ("RECORD", "BLOCK") for codec in CODECS),
    *(f"rc-NEW-{codec}" for codec in ["none", *CODECS]),
    "rc-OLD-none",
    "rc-OLD-Default",
]
LARGE = ["seq-NONE-none", "seq-BLOCK-Snappy", "rc-NEW-none"]
LARGE_ROWS = 40_000
BAD_ROW = 39_000

COLUMNS = ["long", "decimal(38,18)", "string", "string"]
ROWS = [
    ["1", "87654321098765432.190000000000000007", "东京🙂", ""],
    ["2", "\\N", ' "kept" ', "up\ndown"],
    ["3", "", "", "x" * 300],
    *([str(n), "-0.5", "same", "\\N"] for n in range(4, 200)),
]
EXPECTED = [
    "1|87654321098765432.190000000000000007|东京🙂|",
    '2|null| "kept" |up',
    "down",
    "3|null||" + "x" * 300,
    *(f"{n}|-0.500000000000000000|same|null" for n in range(4, 200)),
]


def large_rows():
    for n in range(1, LARGE_ROWS + 1):
        yield ["bad" if n == BAD_ROW else str(n), f"{hash((n, n)):x}{hash((n, 1)):x}"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hadoop")
    tables = {
        "small": (ROWS, SMALL),
        "large": (large_rows(), LARGE),
        "ragged": ([["1", "a"], [" "], ["2"], ["3", "b", "c"], ["4", "\udcff"]], SMALL[:1]),
        "empty": ([], ["seq-BLOCK-Default", "rc-NEW-none", "seq-BYTES-none"]),
    }
    arguments = []
    for table, (rows, kinds) in tables.items():
        (folder / table).mkdir()
        text = "".join("\x01".join(row) + "\0" for row in rows)
        (folder / table / "_rows").write_text(text, "utf-8", "surrogateescape")
        arguments += [folder / table / kind for kind in kinds]
    jars = classpath(
        "org.apache.hive:hive-exec:4.0.1",
        "org.apache.hadoop:hadoop-client-api:3.4.1",
        "org.apache.hadoop:hadoop-client-runtime:3.4.1",
        "commons-logging:commons-logging:1.2",
        "org.slf4j:slf4j-api:1.7.36",
        "org.xerial.snappy:snappy-java:1.1.10.5",
        "org.lz4:lz4-java:1.8.0",
        exclude=("*:*",),
    )
    command = java("-cp", jars, Path(__file__).with_name("WriteFiles.java"), *arguments)
    reply = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert reply.returncode == 0, reply.stderr
    return folder


def copy(path, target, columns=("*",), reader=None, **setting):
    options = {"fileType": path.name.split("-")[0], "fieldDelimiter": "\x01"} | (reader or {})
    writer = text_writer(target, fieldDelimiter="|", onDelimiter="keep")
    return job(orc_reader(path, columns, **options), writer, **setting)


@pytest.mark.parametrize("kind", SMALL)
def test_every_layout_and_codec(decant, files, target, kind):
    decant.run(copy(files / "small" / kind, target, COLUMNS)).ok()
    assert text_lines(target) == EXPECTED


@pytest.mark.parametrize("kind", ["seq-BLOCK-Default", "rc-NEW-Gzip"])
def test_columns_come_in_any_order(decant, files, target, kind):
    columns = [{"index": index, "type": "string"} for index in (2, 0, 2)]
    decant.run(copy(files / "small" / kind, target, columns)).ok()
    assert text_lines(target) == [f"{row[2]}|{row[0]}|{row[2]}" for row in ROWS]


@pytest.mark.parametrize("kind", LARGE)
def test_channels_share_a_file_and_a_dirty_row_keeps_its_number(decant, files, target, kind):
    limit = {"record": 1}
    result = decant.run(copy(files / "large" / kind, target, ["long"], channel=3, errorLimit=limit))
    assert len(result.ok().receipt["files"]) > 1
    assert [reject["position"] for reject in result.rejects] == [BAD_ROW]
    numbers = sorted(map(int, text_lines(target)))
    assert numbers == [n for n in range(1, LARGE_ROWS + 1) if n != BAD_ROW]


def test_rows_of_another_shape_are_dirty_and_blank_ones_are_skipped(decant, files, target):
    path = files / "ragged" / "seq-NONE-none"
    result = decant.run(copy(path, target, errorLimit={"record": 3})).ok()
    assert text_lines(target) == ["1|a"]
    assert [(reject["position"], reject["reason"]) for reject in result.rejects] == [
        (3, "the row has 1 field, but 2 are needed"),
        (4, "the row has 3 fields, but the first row has 2"),
        (5, "not valid UTF-8"),
    ]


def test_a_column_past_the_last_is_dirty_or_null(decant, files, target):
    path, columns = files / "small" / "rc-NEW-none", ["long", {"index": 9, "type": "string"}]
    decant.run(copy(path, target, columns)).failed("10 are needed", "shortRows")
    decant.run(copy(path, target, columns, {"shortRows": "null"})).ok()
    assert text_lines(target) == [f"{row[0]}|null" for row in ROWS]


@pytest.mark.parametrize("kind", ["seq-BLOCK-Default", "rc-NEW-none"])
def test_a_file_of_no_rows(decant, files, target, kind):
    assert decant.run(copy(files / "empty" / kind, target)).ok().rows["read"] == 0


def test_a_wrong_job_is_told_what_to_change(decant, files, target):
    path = files / "small" / "seq-NONE-none"
    decant.run(copy(path, target, reader={"fieldDelimiter": None})).failed('"\\u0001"', path.name)
    decant.run(copy(path, target, [{"name": "id", "type": "long"}])).failed('no "index"')
    decant.run(copy(files / "empty" / "seq-BYTES-none", target)).failed("BytesWritable")


@pytest.mark.parametrize("kind", ["seq-NONE-none", "seq-BLOCK-Default", "rc-NEW-Default"])
def test_a_damaged_file_fails_and_leaves_the_old_output(decant, files, tmp_path, target, kind):
    data = (files / "small" / kind).read_bytes()
    (path := tmp_path / kind).write_bytes(data)
    decant.run(copy(path, target)).ok()
    before = snapshot(target)
    for damaged, words in [
        (data[:-1], "cut off"),
        (data[:20], "cut off"),
        (data[:-60] + b"\xff" * 60, "damaged"),
        (data[:3] + b"\x09" + data[4:], "version 9"),
        (b"1,2\n3,4\n", "not a SequenceFile or an RCFile"),
    ]:
        path.write_bytes(damaged)
        decant.run(copy(path, target)).failed(words, str(path))
        assert snapshot(target) == before


@pytest.mark.parametrize("kind", ["seq-RECORD-Snappy", "rc-NEW-Lz4", "rc-OLD-none"])
def test_inspect_knows_the_format_by_itself(decant, files, kind):
    lines = decant("inspect", "--json", files / "small" / kind).ok().stdout.splitlines()
    assert [list(json.loads(line).values()) for line in lines] == [
        [None if field == "\\N" else field for field in row] for row in ROWS
    ]
