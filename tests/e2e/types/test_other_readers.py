"""Which programs read which form of our dates and timestamps unchanged, when they run in Berlin.

No form suits all. The defaults are those that every Hive reads, and then as many others as can.
docs/types.md has the same table.
"""

import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pytest

from e2e.orc.tables import write_orc
from e2e.orc.test_read_hive import java_zone
from e2e.orc.test_write_hive_versions import JARS, LOGGING
from e2e.orc.test_write_spark import settings
from e2e.parquet.files import duck, read_parquet, write_rows
from harness import classpath, java

ZONE = "Europe/Berlin"
COLUMNS = {"key": "string", "noon": "timestamp", "old_day": "date", "old_time": "timestamp"}
ROW = ("k", "2031-07-09 12:00:00", "0001-01-01", "0001-01-01 12:00:00")
FORMS = {
    "orc": {},
    "orc_proleptic": {"orcCalendar": "proleptic"},
    "parquet": {},
    "parquet_proleptic": {"parquetCalendar": "proleptic"},
    "parquet_micros": {"parquetTimestamp": "micros"},
}
ALL, NOON, NONE = {"noon", "old_day", "old_time"}, {"noon"}, set()
# For each reader, the columns that it reads unchanged from each form, in the order above.
UNCHANGED = {
    "Hive 1.2": [ALL, NOON, None, None, None],
    "Hive 2.3": [ALL, ALL, ALL, NOON, NONE],  # Inside Spark, it has Spark's newer ORC library.
    "Hive 4": [ALL, ALL, ALL, {"noon", "old_day"}, ALL],
    "Spark": [ALL, ALL, {"old_day"}, {"old_day"}, ALL],
    "pyarrow": [NOON, {"noon", "old_day"}, NOON, ALL, ALL],
    "DuckDB": [None, None, NOON, ALL, ALL],
}


@pytest.fixture(scope="module")
def files(module_decant, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    return {
        form: write_orc(module_decant, folder / form, COLUMNS, [ROW], **options)[0]
        if form.startswith("orc")
        else write_rows(module_decant, folder / form, COLUMNS, [ROW], **options)
        for form, options in FORMS.items()
    }


def check(reader, files, read):
    """`read` gives the row of a file as text."""
    found = []
    for (form, path), expected in zip(files.items(), UNCHANGED[reader], strict=True):
        if expected is None:
            found.append(None)
            continue
        row = [
            text and text.removesuffix(".000000").removesuffix(".0") for text in read(form, path)
        ]
        print(reader, form, row)
        found.append(
            {name for name, a, b in zip(COLUMNS, row, ROW, strict=True) if a == b} - {"key"}
        )
    assert found == UNCHANGED[reader]


def test_pyarrow(files):
    def read(form, path):
        if form.startswith("parquet"):
            table = read_parquet(path.parent)
        else:  # Its nanoseconds do not reach back to the year 1, in either calendar.
            table = pyarrow.orc.read_table(path, columns=list(COLUMNS)[:3])
        texts = [column.cast(pa.string())[0].as_py()[:19] for column in table.columns]
        return (*texts, None)[: len(ROW)]

    check("pyarrow", files, read)


def test_duckdb(files):
    check("DuckDB", files, lambda _, path: duck(f"select columns(*)::text from '{path}'")[0])


@pytest.mark.parametrize("version", ["1.2", "4"])
def test_hive(files, version):
    jars = classpath(*JARS[version], *LOGGING, exclude=("*:*",))
    flags = f"-Duser.timezone={ZONE}", "--add-opens=java.base/java.net=ALL-UNNAMED", "-cp", jars

    def rows_of(kind, program, *arguments):
        chosen = {form: path for form, path in files.items() if form.startswith(kind)}
        command = java(
            *flags, Path(__file__).parents[1] / kind / program, *arguments, *chosen.values()
        )
        reply = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        assert reply.returncode == 0, reply.stderr
        lines = reply.stdout.splitlines()
        return dict(zip(chosen, lines[:: len(lines) // len(chosen)], strict=True))

    rows = rows_of("orc", "HiveRows.java", "k")
    if version == "4":
        table = ",".join(COLUMNS), ",".join(COLUMNS.values())
        rows |= rows_of("parquet", "HiveParquetRows.java", *table)
    check(f"Hive {version}", files, lambda form, _: rows[form].split("\t"))


def shown(frame):
    return frame.selectExpr(*(f"string({name})" for name in COLUMNS)).first()


def test_spark(spark, files):
    def read(form, path):
        return shown(spark.read.format(form.split("_")[0]).load(str(path)))

    with java_zone(spark, ZONE):
        check("Spark", files, read)


def test_hive_2_inside_spark(spark, files):
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    serde = {f"spark.sql.hive.convertMetastore{kind}": "false" for kind in ("Orc", "Parquet")}

    def read(form, path):
        kind = form.split("_")[0]
        spark.sql(f"create table form_{form} ({columns}) stored as {kind} location '{path.parent}'")
        if form != "parquet_micros":
            return shown(spark.table(f"form_{form}"))
        with pytest.raises(Exception, match="cannot be cast|Unsupported"):
            shown(spark.table(f"form_{form}"))
        return [None] * len(ROW)

    with java_zone(spark, ZONE), settings(spark, serde):
        check("Hive 2.3", files, read)
