"""Every type crosses the plugin interface as Arrow's own library means it."""

import subprocess
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from harness import ROOT, job, plugin, stream_reader, stream_writer, writer_columns

MOMENT = datetime(1965, 3, 4, 5, 6, 7)
LAST = datetime(9999, 12, 31, 23, 59, 59, 999999)
# What a reader gives, the writer's column, what that writer gets, and values.
KINDS = [
    (pa.bool_(), "boolean", pa.bool_(), [True, False]),
    (pa.int8(), "tinyint", pa.int8(), [-128, 127]),
    (pa.int16(), "smallint", pa.int16(), [-(2**15), 2**15 - 1]),
    (pa.int32(), "int", pa.int32(), [-(2**31), 2**31 - 1]),
    (pa.int64(), "bigint", pa.int64(), [-(2**63), 2**63 - 1]),
    (pa.uint8(), "smallint", pa.int16(), [0, 255]),
    (pa.uint16(), "int", pa.int32(), [0, 2**16 - 1]),
    (pa.uint32(), "bigint", pa.int64(), [0, 2**32 - 1]),
    (pa.uint64(), "decimal(20,0)", pa.decimal128(20, 0), [0, 2**64 - 1]),
    (pa.float32(), "float", pa.float32(), [1234567.875, float("-inf")]),
    (pa.float64(), "double", pa.float64(), [5e-324, 0.1]),
    (pa.decimal32(9, 2), "decimal(9,2)", pa.decimal128(9, 2), [Decimal("-9999999.99")]),
    (pa.decimal64(18, 2), "decimal(18,2)", pa.decimal128(18, 2), [Decimal("-0.01")]),
    (pa.decimal128(38, 18), "decimal(38,18)", None, [Decimal(f"-{'9' * 38}e-18"), Decimal(0)]),
    (pa.string(), "string", None, ["", "转账🙂"]),
    (pa.large_string(), "varchar(3)", pa.string(), ["abc"]),
    (pa.binary(), "binary", None, [b"", b"\0\xff"]),
    (pa.large_binary(), "binary", pa.binary(), [b"\x80"]),
    (pa.date32(), "date", None, [date(1, 1, 1), date(9999, 12, 31)]),
    *[(pa.time32(unit), "time", pa.time64("ns"), [time(23, 59, 59)]) for unit in ("s", "ms")],
    *[(pa.time64(unit), "time", pa.time64("ns"), [time(0, 0, 0, 1)]) for unit in ("us", "ns")],
    *[(pa.timestamp(u), "timestamp", pa.timestamp("us"), [MOMENT]) for u in ("s", "ms", "ns")],
    (pa.timestamp("us"), "timestamp", None, [datetime(1, 1, 1), LAST]),
    (
        pa.timestamp("ms", "+08:00"),
        "timestamp with local time zone",
        pa.timestamp("us", "UTC"),
        [MOMENT.replace(tzinfo=timezone.utc)],
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (library,) = Path(pa.__file__).parent.glob("libarrow.so.*")
    source = Path(__file__).with_name("arrow_file.cpp")
    flags = ["-std=c++20", "-fPIC", f"-I{ROOT}/include", f"-I{pa.get_include()}"]
    subprocess.run(["c++", *flags, "-c", source], cwd=folder, check=True)
    for name in ("arrowreader", "arrowwriter"):
        linking = f"-Wl,--defsym=decant_plugin_descriptor={name},-rpath,{library.parent}"
        command = ["c++", "-shared", "arrow_file.o", library, linking, "-o", f"{name}.so"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def copy(decant, folder, tmp_path, monkeypatch):
    """Copies batches, less the first row of each, and gives the result and the table."""
    monkeypatch.setenv("DECANT_PLUGIN_PATH", str(folder))

    def run(batches, types, **setting):
        with pa.ipc.new_file(tmp_path / "in", batches[0].schema) as file:
            for batch in batches:
                file.write(batch)
        columns = writer_columns({f"c{index}": kind for index, kind in enumerate(types)})
        writer = plugin("arrowwriter", path=tmp_path / "out", column=columns)
        result = decant.run(job(plugin("arrowreader", path=tmp_path / "in"), writer, **setting))
        return result, None if result.code else pa.ipc.open_file(tmp_path / "out").read_all()

    return run


def test_every_type_crosses_both_ways(copy):
    def values(kind, rows):
        return [[*kind[3], None][row % (len(kind[3]) + 1)] for row in range(rows)]

    sizes = [2500, 1, 10]
    names = [f"c{index}" for index in range(len(KINDS))]
    batches = [pa.record_batch([pa.array(values(k, n), k[0]) for k in KINDS], names) for n in sizes]

    result, table = copy(batches, [kind[1] for kind in KINDS])

    assert all(column["changed"] == 0 for column in result.ok().receipt["columns"])
    for kind, column in zip(KINDS, table.columns, strict=True):
        assert column.type == (kind[2] or kind[0])
        assert column.to_pylist() == [value for n in sizes for value in values(kind, n)[1:]]


def test_nanoseconds_that_a_writer_cannot_get_are_counted(copy):
    batch = pa.record_batch([pa.array([0, 1000, 1999, -1], pa.timestamp("ns"))], ["at"])

    result, table = copy([batch], ["timestamp"])

    assert result.ok().column("c0")["changed"] == 2
    assert table["c0"].cast(pa.int64()).to_pylist() == [1, 1, -1]


@pytest.mark.parametrize(
    ("stored", "kind", "column", "reason"),
    [
        (pa.array([b"", b"a", b"\xff"]), pa.string(), "string", "not UTF-8"),
        (pa.array([0, 1, 1000], pa.int64()), pa.decimal64(3, 0), "bigint", "more digits"),
        (pa.array([0, 1, 2**31 - 1], pa.int32()), pa.date32(), "date", "years 1 to 9999"),
        (pa.array([0, 1, 86400], pa.int32()), pa.time32("s"), "time", "not a time of day"),
        (pa.array([0, 1, -(2**63)]), pa.timestamp("s"), "timestamp", "years 1 to 9999"),
    ],
)
def test_a_value_that_breaks_its_type_is_dirty(copy, stored, kind, column, reason):
    batch = pa.record_batch([stored.view(kind)], ["v"])

    result, table = copy([batch], [column], errorLimit={"record": 1})

    (reject,) = result.ok().rejects
    assert reject["position"] == 2 and reason in reject["reason"] and len(table) == 1


def test_a_readers_reject_finds_its_row_in_a_long_batch(copy):
    batch = pa.record_batch([pa.array(range(3001))], ["id"])

    result, table = copy(
        [batch.replace_schema_metadata({"bad": "2500"})], ["bigint"], errorLimit={"record": 1}
    )

    assert [reject["position"] for reject in result.ok().rejects] == [2501]
    assert table["c0"].to_pylist() == [id for id in range(1, 3001) if id != 2501]
    outside = batch.replace_schema_metadata({"bad": "3000"})
    copy([outside], ["bigint"])[0].failed("rejected a row or column that its batch lacks")


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (pa.array([[1]]), 'format "+l" is not supported'),
        (pa.array(["a"]).dictionary_encode(), "dictionaries are not supported"),
        (pa.array([1], pa.decimal256(50, 0)), "d:50,0,256"),
    ],
)
def test_other_types_are_refused_by_name(copy, array, words):
    copy([pa.record_batch([array], ["odd"])], ["string"])[0].failed(words, "odd")


def test_a_plugins_failure_and_warnings_are_masked(decant, copy):
    reader = plugin("arrowreader", path="/absent/open-sesame!", login="open-sesame!")

    result = decant.run(job(reader, stream_writer())).failed("/absent/******", "in as ******")

    assert "open-sesame" not in result.output + str(result.receipt)


def test_a_writer_without_a_commit_cannot_be_spread(decant, copy, tmp_path):
    writer = plugin("arrowwriter", path=tmp_path / "out", column=writer_columns({"a": "bigint"}))

    decant("plan", job(stream_reader([("long", 1)]), writer)).failed("cannot be resumed or spread")
