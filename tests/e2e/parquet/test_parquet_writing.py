"""pyarrow, DuckDB, Spark and Hive judge the files that we write."""

import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from e2e.orc.inspected import inspected
from e2e.orc.test_write_spark import settings
from e2e.parquet.files import (
    duck,
    parquet_reader,
    parquet_writer,
    read_parquet,
    write_job,
    write_rows,
)
from harness import data_files, job, orc_reader

ROWS = 25_000  # more than a page
FEE = pa.decimal128(20, 4)
LEG = pa.struct([("amount", pa.decimal128(9, 2)), ("days", pa.list_(pa.date32()))])
COLUMNS = {
    "flag": ("boolean", pa.bool_()),
    "tiny": ("tinyint", pa.int8()),
    "small": ("smallint", pa.int16()),
    "medium": ("int", pa.int32()),
    "big": ("bigint", pa.int64()),
    "single": ("float", pa.float32()),
    "wide": ("double", pa.float64()),
    "text": ("string", pa.string()),
    "kind": ("varchar(9)", pa.string()),
    "late": ("string", pa.string()),
    "absent": ("string", pa.string()),
    "blob": ("binary", pa.binary()),
    "day": ("date", pa.date32()),
    "moment": ("timestamp", pa.timestamp("us")),
    "fees": ("map<string,decimal(20,4)>", pa.map_(pa.string(), FEE)),
    "legs": ("array<struct<amount:decimal(9,2),days:array<date>>>", pa.list_(LEG)),
}
TYPES = {name: kind for name, (kind, _) in COLUMNS.items()}


def make_row(rng, index):
    def maybe(value):
        return None if rng.random() < 0.1 else value

    def day():
        return date(1900, 1, 1) + timedelta(rng.randrange(70_000))

    def leg():
        amount = Decimal(rng.randrange(-(10**9) + 1, 10**9)).scaleb(-2)
        return maybe({"amount": maybe(amount), "days": maybe([day(), None][: rng.randint(1, 2)])})

    row = {
        "flag": index // 50 % 2 == 0 or rng.random() < 0.5,
        "tiny": rng.randint(-128, 127),
        "small": index // 300,
        "medium": rng.randint(-(2**31), 2**31 - 1),
        "big": rng.randint(-(2**63), 2**63 - 1),
        "single": rng.randint(-999, 999) / 8,
        "wide": rng.uniform(-1e9, 1e9),
        "text": rng.choice(["", "z", "转账", "🙂"]) + "x" * rng.randrange(40) + str(index),
        "kind": rng.choice(["CNY", "USD", "", "东京"]),
        "late": "same" if index < 21_000 else f"{index:0600}",  # outgrows its dictionary
        "absent": None,
        "blob": rng.randbytes(rng.randrange(4)),
        "day": day(),
        "moment": datetime(1900, 1, 1) + timedelta(microseconds=rng.randrange(6 * 10**15)),
        "fees": [
            (key, maybe(Decimal(rng.getrandbits(64)).scaleb(-4))) for key in "ab"[: index % 2 + 1]
        ],
        "legs": [leg() for _ in range(index % 3 + 1)],
    }
    return {name: maybe(value) for name, value in row.items()}


@pytest.fixture(scope="module")
def table():
    rng = random.Random(2)
    schema = pa.schema([(name, kind) for name, (_, kind) in COLUMNS.items()])
    return pa.Table.from_pylist([make_row(rng, index) for index in range(ROWS)], schema)


@pytest.fixture(scope="module")
def source(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "rows.parquet"
    pq.write_table(table, path)
    return path


def copy(decant, source, folder, **options):
    decant.run(job(parquet_reader(source), parquet_writer(folder, TYPES, **options))).ok()
    [path] = data_files(folder)
    return path


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [("NONE", ""), ("snappy", ".snappy"), ("GZIP", ".gz"), ("ZSTD", ".zstd"), ("LZ4", ".lz4"),
     ("LZ4_RAW", ".lz4raw")],
)  # fmt: skip
def test_pyarrow_and_duckdb_read_every_type(decant, table, source, target, codec, suffix):
    path = copy(decant, source, target, compress=codec)
    assert "".join(path.suffixes) == suffix + ".parquet"
    assert read_parquet(target).cast(table.schema).equals(table)
    if codec != "LZ4":  # DuckDB lacks Hadoop's blocks.
        assert duck(f"select count(*) from (from '{source}' except all from '{path}')") == [(0,)]


def test_statistics_and_dictionaries(decant, table, source, target):
    group = pq.read_metadata(copy(decant, source, target)).row_group(0)
    chunks = {chunk.path_in_schema: chunk for chunk in map(group.column, range(group.num_columns))}
    for name in list(COLUMNS)[:13]:
        found, wanted = chunks[name].statistics, pc.min_max(table[name]).as_py()
        assert (found.min, found.max) == (wanted["min"], wanted["max"]), name
        assert found.null_count == table[name].null_count
    assert set(chunks["kind"].encodings) == {"PLAIN_DICTIONARY", "RLE"}
    assert set(chunks["late"].encodings) == {"PLAIN_DICTIONARY", "PLAIN", "RLE"}
    assert set(chunks["big"].encodings) == {"PLAIN", "RLE"}
    assert chunks["moment"].physical_type == "INT96"


@pytest.mark.parametrize(("reader", "codec"), [("spark", "LZ4"), ("hive", "SNAPPY")])
def test_spark_and_hive_read_every_type(decant, spark, source, target, reader, codec):
    copy(decant, source, target, compress=codec)
    definition = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())
    hashed = {name: name for name in TYPES} | {"fees": "array_sort(map_entries(fees))"}
    digest = [f"bit_xor(xxhash64(big, wide, {value})) as {name}" for name, value in hashed.items()]
    theirs = spark.read.parquet(str(source))
    wanted = theirs.withColumn("moment", theirs.moment.cast("timestamp")).selectExpr(digest).first()
    with settings(spark, {"spark.sql.hive.convertMetastoreParquet": str(reader == "spark")}):
        name = f"pq_types_{reader}"
        spark.sql(f"create table {name} ({definition}) stored as parquet location '{target}'")
        assert spark.table(name).selectExpr(digest).first().asDict() == wanted.asDict()


def test_nested_columns_from_json_text(decant, tmp_path):
    columns = {"Grid": "array<array<decimal(38,18)>>", "parts": "struct<A:int,m:map<int,string>>"}
    big = "12345678901234567890.123456789012345678"
    rows = [[f"[[{big},null],[],null]", '{"a":1,"m":{"7":null}}'], ["[]", '{"m":{}}'], [None, None]]
    path = write_rows(decant, tmp_path / "out", columns, rows)
    assert pq.read_table(path).to_pylist() == [
        {"grid": [[Decimal(big), None], [], None], "parts": {"a": 1, "m": [(7, None)]}},
        {"grid": [], "parts": {"a": None, "m": []}},
        {"grid": None, "parts": None},
    ]


def test_bounds_that_could_mislead_are_left_out(decant, tmp_path):
    columns = {"nan": "double", "zero": "float", "long": "string"}
    rows = [[1, "-0.0", "a"], ["NaN", "-0.0", "z" * 2000]]
    path = write_rows(decant, tmp_path / "out", columns, rows)
    nan, zero, long = (pq.read_metadata(path).row_group(0).column(i).statistics for i in range(3))
    assert (nan.has_min_max, long.has_min_max) == (False, False)
    assert (math.copysign(1, zero.min), math.copysign(1, zero.max)) == (-1, 1)
    assert duck(f"select count(*) from '{path}' where nan > 5 and long > 'y'") == [(1,)]


def test_int64_timestamps_count_what_they_lose(decant, tmp_path):
    rows = [["2031-07-09 01:02:03.123456789"], ["0001-01-01 00:00:00"], ["1969-12-31 23:59:59.999"]]
    wanted = {
        "millis": ([1941325323123, -62135596800000, -1], 1),
        "micros": ([1941325323123456, -62135596800000000, -1000], 1),
        "nanos": ([1941325323123456789, -1000000], 0),
    }
    for unit, (counts, changed) in wanted.items():
        setting = {"errorLimit": {"record": 1}}
        write = write_job(tmp_path / unit, {"t": "timestamp"}, rows, setting, parquetTimestamp=unit)
        result = decant.run(write).ok()
        assert read_parquet(tmp_path / unit)["t"].cast(pa.int64()).to_pylist() == counts
        assert (result.column("t")["changed"], result.rows["dirty"]) == (changed, 3 - len(counts))


def test_rows_keep_their_order_around_a_refused_one(decant, tmp_path):
    rows = [[n, "0001-01-01" if n == 1500 else "2031-07-09"] for n in range(3000)]
    folder, columns = tmp_path / "out", {"n": "int", "t": "timestamp"}
    setting = {"errorLimit": {"record": 1}}
    decant.run(write_job(folder, columns, rows, setting, parquetTimestamp="nanos")).ok()
    assert read_parquet(folder)["n"].to_pylist() == [n for n in range(3000) if n != 1500]


def test_an_instant_stays_one(decant, tmp_path):
    columns = {"t": "timestamp with local time zone"}
    path = write_rows(decant, tmp_path / "out", columns, [["2031-07-09 08:00:00.000001+08:00"]])
    assert pq.read_table(path).schema.types == [pa.timestamp("us", "UTC")]
    assert inspected(decant, path) == [{"t": "2031-07-09 00:00:00.000001Z"}]


def test_a_parquet_schema_chooses_forms_and_must_agree(decant, tmp_path):
    columns = {"id": "long", "amount": "decimal(9,2)", "at": "timestamp", "tags": "array<int>"}
    message = """message m { required int64 id; optional INT32 amount (DECIMAL(9,2));
        optional int64 at (TIMESTAMP_MILLIS); optional group tags (LIST) { repeated int32 e; } }"""
    rows = [[1, "2.5", "2031-07-09 00:00:00", "[3]"]]
    path = write_rows(decant, tmp_path / "out", columns, rows, parquetSchema=message)
    stored = [column.physical_type for column in pq.ParquetFile(path).schema]
    assert stored == ["INT64", "INT32", "INT64", "INT32"]

    for old, new, words in [
        ("(9,2)", "(9,3)", 'has "int32 amount decimal(9,3)" where'),
        ("required int64 id;", "", "has 3 fields"),
        ("id;", "id", "should have a semicolon"),
    ]:
        wrong = write_job(tmp_path / "out", columns, rows, parquetSchema=message.replace(old, new))
        decant.run(wrong).failed(words)


def test_verify_allows_for_counted_changes_and_catches_a_changed_cent(decant, tmp_path):
    columns = {"amount": "decimal(9,2)", "at": "timestamp", "fees": "array<decimal(4,2)>"}
    rows = [["2.505", "2031-07-09 01:02:03.123456", "[0.5]"], ["7", None, None]]
    write = write_job(tmp_path / "out", columns, rows, parquetTimestamp="millis", compress="ZSTD")
    decant.run(write).ok()
    decant("verify", write).ok()

    [path] = data_files(tmp_path / "out")
    table = pq.read_table(path)
    amounts = pa.array([Decimal("2.51"), Decimal("7.01")], pa.decimal128(9, 2))
    pq.write_table(table.set_column(0, "amount", amounts), path)
    decant("verify", write).failed("7.01")


def test_the_orc_reader_points_to_parquet(decant, source, target):
    decant.run(job(orc_reader(source), parquet_writer(target, TYPES))).failed('to "parquet"')
