"""hivewriter, and hdfswriter with a metastore."""

import gzip
import itertools
import json
import random
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pyarrow.orc
import pyarrow.parquet
import pytest

from harness import (
    data_files,
    job,
    orc_rows,
    orc_writer,
    snapshot,
    stream_reader,
    text_lines,
    text_reader,
)

LEDGER = "id bigint, amount decimal(19,2)"
STATISTICS = {
    "COLUMN_STATS_ACCURATE": '{"BASIC_STATS":"true"}',
    "numRows": "1",
    "rawDataSize": "9",
    "numFiles": "1",
    "totalSize": "9",
    "spark.sql.statistics.numRows": "1",
}
TOLERANT = {"errorLimit": {"record": 100}}


def assert_no_row_count(parameters):
    assert parameters["owner.note"] == "kept"
    assert not {"numRows", "rawDataSize", "spark.sql.statistics.numRows"} & parameters.keys()
    assert "true" not in parameters.get("COLUMN_STATS_ACCURATE", "")


def test_a_named_partition_is_filled_as_the_table_says_and_registered(decant, each_hive):
    table = each_hive.create(
        LEDGER, "y int, zone string", {"orc.compress": "SNAPPY"}, stored_as="orc"
    )
    decant.run(table.load("1,87654321098765432.19\n", partition="zone='a/b',y=07")).ok()

    name = "y=7/zone=a%2Fb"
    assert table.partitions() == [name]
    assert table.partition(name).values == ["7", "a/b"]
    assert table.partition(name).sd.location == f"file:{table.folder}/{name}"
    assert orc_rows(table.folder / name) == [(1, Decimal("87654321098765432.19"))]
    assert pyarrow.orc.ORCFile(data_files(table.folder)[0]).compression == "SNAPPY"
    assert [path.name for path in table.folder.iterdir()] == ["y=7"]


@pytest.mark.parametrize("partition", [None, "dt=a"])
def test_no_stale_row_count_is_left(decant, each_hive, partition):
    noted = STATISTICS | {"owner.note": "kept", "DO_NOT_UPDATE_STATS": "true"}
    table = each_hive.create(LEDGER, "dt string" if partition else "", noted)
    if partition:
        table.add_partition(partition, "1,1\n", properties=noted)
        assert table.partition(partition).parameters["numRows"] == "1"
    assert table.describe().parameters["numRows"] == "1"
    decant.run(table.load("2,2\n", partition=partition, writeMode="append")).ok()
    assert_no_row_count(table.describe().parameters)
    if partition:
        assert_no_row_count(table.partition(partition).parameters)


def test_truncate_replaces_every_visible_file_of_the_partitions_written(decant, hive):
    table = hive.create("id int", "dt string")
    folder = table.add_partition("dt=a", "1\n")
    table.add_partition("dt=b", "2\n")
    (folder / "HIVE_UNION_SUBDIR_1").mkdir()
    (folder / "HIVE_UNION_SUBDIR_1" / "000000_0").write_text("3\n")
    (folder / "_SUCCESS").touch()

    before = snapshot(table.folder)
    decant.run(table.load("7,c\n8,a\n", writeMode="nonConflict")).failed("nonConflict")
    assert (snapshot(table.folder), table.partitions()) == (before, ["dt=a", "dt=b"])
    decant.run(table.load("7,c\n8,a\n")).ok()
    assert table.rows(decant) == ["8|a", "2|b", "7|c"]
    assert (folder / "_SUCCESS").exists()
    decant.run(table.load("", partition="dt=b")).failed("minRows")
    decant.run(table.load("", partition="dt=b", minRows=0)).ok()
    assert table.rows(decant) == ["8|a", "7|c"]


def test_columns_match_by_the_readers_names_or_by_a_list(decant, hive):
    table = hive.create("id int, note string, tags struct<a:int>", "dt date")

    def named(*names):
        return [{"index": i, "name": name, "type": "string"} for i, name in enumerate(names)]

    decant.run(table.load("2031-07-09,n,1\n", named("DT", "note", "id"))).failed('no column "tags"')
    decant.run(table.load("2031-07-09,n,1,NULL\n", named("DT", "note", "id", "tags"))).ok()
    decant.run(table.load("2,2031-07-10\n", named("a", "b"), column=["id", "dt"])).ok()
    assert table.rows(decant) == ["1|n|null|2031-07-09", "2|null|null|2031-07-10"]

    decant.run(table.load("1,2\n", named("id", "day"))).failed('no column "day"')
    decant.run(table.load("1\n", named("id"))).failed('partition key "dt"')
    decant.run(table.load("1,1\n", column=["id", "ID"])).failed("twice")


def test_routed_values_are_escaped_and_what_cannot_be_a_folder_is_reported(decant, hive):
    table = hive.create("id int", "k string")
    values = ["a b", "a/b:c=d%", "..", "東京", "", "NULL", "x" * 300]
    text = "".join(f"{number},{value}\n" for number, value in enumerate(values))
    result = decant.run(table.load(text, setting=TOLERANT)).ok()

    names = ["k=..", "k=__HIVE_DEFAULT_PARTITION__", "k=a b", "k=a%2Fb%3Ac%3Dd%25", "k=東京"]
    assert table.partitions() == sorted(path.name for path in table.folder.iterdir()) == names
    assert sorted(table.rows(decant)) == [
        "0|a b",
        "1|a/b:c=d%",
        "2|..",
        "3|東京",
        "4|null",
        "5|null",
    ]
    assert (result.column("k")["changed"], result.column("k")["nulls"]) == (1, 2)
    assert [(row["position"], row["column"]) for row in result.rejects] == [(7, "k")]


def test_a_row_of_another_partition_than_the_named_one_is_dirty(decant, hive):
    table = hive.create("id int", "y int, m int")
    copy = table.load(
        "1,2031,7\n2,2030,7\n", setting=TOLERANT, partition="y=2031", column=["id", "y", "m"]
    )
    assert [row["position"] for row in decant.run(copy).ok().rejects] == [2]
    assert table.partitions() == ["y=2031/m=7"]


def test_rows_that_the_format_refuses_are_reported_from_any_partition(decant, hive):
    table = hive.create("note string, id int", "k int")
    text = "".join(f'{k},{k},good\n{k},0,"a,b"\n' for k in range(8)) + '8,0,"a,b"\n'
    result = decant.run(table.load(text, setting=TOLERANT, column=["k", "id", "note"])).ok()
    assert table.rows(decant) == [f"good|{k}|{k}" for k in range(8)]
    assert [row["position"] for row in result.rejects] == [*range(2, 17, 2), 17]
    assert {row["column"] for row in result.rejects} == {"note"}


@pytest.mark.parametrize("stored_as", ["orc", "parquet"])
def test_nested_values_survive_waiting_for_their_partition(decant, hive, stored_as):
    kind = "array<struct<m:map<string,decimal(38,2)>,s:string>>"
    table = hive.create(f"id int, v {kind}", "k int", stored_as=stored_as)
    values = [None, [], [None, {"m": None, "s": ""}], [{"m": {"a": 10**30, "b": None}, "s": "x"}]]
    quoted = [
        json.dumps(value).replace('"', '""') if value is not None else "NULL" for value in values
    ]
    decant.run(table.load("".join(f'{n},"{quoted[n % 4]}",{n % 7}\n' for n in range(56)))).ok()

    read = pyarrow.orc.read_table if stored_as == "orc" else pyarrow.parquet.read_table
    for k in range(7):
        (path,) = data_files(table.folder / f"k={k}")
        rows = read(path, columns=["id", "v"]).to_pylist(maps_as_pydicts="strict")
        assert rows == [{"id": n, "v": values[n % 4]} for n in range(k, 56, 7)]


@pytest.mark.parametrize(("calendar", "proleptic"), [(None, b"false"), ("proleptic", b"true")])
def test_parquet_is_in_hives_calendar_unless_the_job_says(decant, hive, calendar, proleptic):
    table = hive.create("t timestamp", stored_as="parquet")
    decant.run(table.load("0001-01-01 00:00:00\n", parquetCalendar=calendar)).ok()
    (path,) = data_files(table.folder)
    assert pyarrow.parquet.read_metadata(path).metadata[b"writer.date.proleptic"] == proleptic
    assert table.rows(decant) == ["0001-01-01 00:00:00"]


def test_rows_past_the_memory_budget_wait_in_a_temporary_file(decant, hive, tmp_path):
    table = hive.create("id int, pad string", "k int")
    pad = "p" * 1000
    source = tmp_path / "in.gz"  # Cannot be split, so one of the channels gets all the rows.
    source.write_bytes(
        gzip.compress("".join(f"{n},{pad},{n % 12}\n" for n in range(12_000)).encode())
    )
    copy = job(text_reader(source, compress="gzip"), table.writer(), channel=16)
    decant.run(copy, env={"TMPDIR": str(tmp_path / "absent")}).failed("TMPDIR", "absent")
    assert table.partitions() == []
    decant.run(copy, env={"TMPDIR": str(tmp_path)}).ok()
    for k in range(12):
        assert text_lines(table.folder / f"k={k}") == [f"{n},{pad}" for n in range(k, 12_000, 12)]
    assert not list(tmp_path.glob("decant-*"))


@pytest.fixture
def in_memory(hive):
    """On a disk, syncing thousands of files and deleting them takes longer than the test."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        hive.folder = Path(folder)
        yield


@pytest.mark.optimised
@pytest.mark.usefixtures("in_memory")
def test_five_thousand_partitions_fit_in_512_mb(decant, hive, proxy, tmp_path):
    """Registration goes batch by batch, and is cut short: Derby would spend 20 s on the rest."""
    batches = itertools.count()
    proxy.tamper = lambda call: None if b"add_partitions" in call and next(batches) > 1 else call
    table = hive.create(LEDGER, "k int", stored_as="orc")
    keys = list(range(5000)) * 40
    random.Random(1).shuffle(keys)
    copy = table.load(
        "".join(f"{n},{n}.25,{k}\n" for n, k in enumerate(keys)),
        metastoreUri=proxy.uri,
    )
    peak = tmp_path / "peak"
    result = decant.run(copy, prefix=["time", "-q", "-f", "%M", "-o", peak], timeout=580)
    result.failed("metastore has not been told")

    assert int(peak.read_text()) < 512 * 1000
    assert len(table.partitions()) == 200
    files = data_files(table.folder)
    assert len(files) == 5000
    found = Counter()
    for path in files:
        ids = pyarrow.orc.read_table(path, columns=["id"])["id"].to_pylist()
        assert {f"k={keys[n]}" for n in ids} == {path.parent.name}
        found.update(ids)
    assert found == Counter(range(len(keys)))


def test_partitions_past_one_batch_are_registered(decant, hive):
    table = hive.create("id int", "k int")
    decant.run(table.load("".join(f"{k},{k}\n" for k in range(101)))).ok()
    assert table.partitions() == sorted(f"k={k}" for k in range(101))


def test_too_many_partitions_fail_the_job(decant, hive):
    table = hive.create("id int", "k int")
    decant.run(table.load("1,1\n2,2\n3,3\n", maxPartitions=2)).failed("maxPartitions")
    assert not snapshot(table.folder)


def test_a_partition_in_another_place_is_written_there_or_refused(decant, hive, tmp_path):
    table = hive.create("id int", "m int")
    far = table.add_partition("m=1", "1\n", folder=tmp_path / "far")
    padded = table.add_partition("m=07", "1\n")
    for month, folder in [(1, far), (7, padded)]:
        decant.run(table.load(f"2,{month}\n")).failed(folder, "cannot be routed")
        decant.run(table.load("3\n", partition=f"m={month}")).ok()
        assert text_lines(folder) == ["3"]
    assert table.partitions() == ["m=07", "m=1"]


def test_a_partition_in_an_old_format_is_replaced_but_not_added_to(decant, each_hive):
    table = each_hive.create(LEDGER, "dt string", stored_as="orc")
    folder = table.add_partition("dt=a", "1,1.5\n", "id bigint, amount decimal(9,1)")
    decant.run(table.load("2,2.25\n", partition="dt=a", writeMode="append")).failed("differ")
    decant.run(table.load("2,2.25,a\n", writeMode="append")).failed("differ", "dt=a")
    assert text_lines(folder) == ["1,1.5"]
    decant.run(table.load("2,2.25\n", partition="dt=a")).ok()
    described = table.partition("dt=a").sd
    assert (described.inputFormat, described.cols) == (
        table.describe().sd.inputFormat,
        table.describe().sd.cols,
    )
    assert orc_rows(folder) == [(2, Decimal("2.25"))]


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        ("m=300", "does not fit"),
        ("m=x", "not an integer"),
        ("m=", "has no value"),
        ("m>1", "one value"),
        ("m=1*", "one value"),
        ("m=1,m=2", "one value"),
        ("m=1,d=20310709", "a date such as"),
        ("m=1,d=2031-02-30", "does not fit"),
        ("m=1,d=2031-07-09", 'not by "r"'),
    ],
)
def test_a_wrong_partition_is_refused(decant, hive, partition, message):
    table = hive.create("id int", "m tinyint, d date, r double")
    decant.run(table.load("1\n", partition=partition)).failed(message)


def test_tasks_in_other_processes_copy_one_table_to_another(decant, hive, tmp_path):
    source, table = (hive.create("id int", "k int", stored_as=kind) for kind in ("text", "orc"))
    for k in range(3):
        source.add_partition(f"k={k}", f"{k}\n" * 150_000)
    copy = decant.job_file(job(source.reader(), table.writer()))
    plan = tmp_path / "plan"
    plan.write_text(decant("plan", copy, "--tasks", 3).ok().stdout)
    for task in (0, 1, 1, 2):
        decant("task", copy, plan, task).ok()
    assert table.partitions() == []
    decant("commit", copy, plan).ok()
    assert table.partitions() == source.partitions()
    for k in range(3):
        assert orc_rows(table.folder / f"k={k}") == [(k,)] * 150_000


def test_verify_reads_the_table_back(decant, hive):
    table = hive.create("id int, note string", "k string")
    text = "".join(f'{n},"a,{n}",{n % 7 or ""}\n' for n in range(30))
    copy = table.load(text, onDelimiter="replace")
    first = decant.run(copy).ok()
    decant("verify", copy).ok()
    decant.run(table.load("1,b,1\n", writeMode="append")).ok()
    decant("verify", copy).failed()
    decant("verify", copy, "--receipt", first.folder / "receipt.json").ok()


def linked(table, path, columns=None, **options):
    columns = columns or {"id": "bigint", "amount": "decimal(19,2)"}
    writer = orc_writer(
        path, columns, metastoreUri=table.uri, table=f"default.{table.name}", **options
    )
    return job(stream_reader([("long", 1), ("string", "2.50")][: len(columns)]), writer)


def test_hdfswriter_registers_its_partition_and_keeps_its_own_write_mode(decant, each_hive):
    table = each_hive.create(LEDGER, "dt string", stored_as="orc")
    decant.run(linked(table, table.folder / "dt=a")).ok()
    decant.run(linked(table, table.folder / "dt=a", fileName="other")).ok()
    assert table.partitions() == ["dt=a"]
    assert table.rows(decant) == ["1|2.50|a"] * 2


def test_hdfswriter_is_checked_against_the_table(decant, hive, tmp_path):
    table = hive.create(LEDGER, "dt string", stored_as="orc")
    text = hive.create(LEDGER)
    folder = table.folder / "dt=a"
    for copy, message in [
        (linked(table, folder, {"id": "bigint", "amount": "decimal(19,4)"}), "but decimal(19,2)"),
        (linked(table, folder, {"id": "bigint", "amt": "decimal(19,2)"}), 'it is "amount"'),
        (linked(table, folder, {"id": "bigint"}), "has 2"),
        (linked(table, folder, fileType="text"), '"fileType": "orc"'),
        (linked(table, table.folder), "dt="),
        (linked(table, tmp_path / "far" / "dt=a"), "not inside"),
        (linked(text, text.folder, fileType="text"), '"fieldDelimiter": ","'),
        (
            linked(text, text.folder, fileType="text", fieldDelimiter=",", nullFormat=""),
            "nullFormat",
        ),
        (linked(text, tmp_path, fileType="text", fieldDelimiter=","), "looks in"),
    ]:
        decant.run(copy).failed(message)
    assert not snapshot(table.folder) and not snapshot(text.folder)
    decant.run(linked(text, text.folder, fileType="text", fieldDelimiter=",")).ok()
    assert text_lines(text.folder) == ["1,2.50"]
