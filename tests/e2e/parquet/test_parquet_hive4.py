"""Hive 4's reader, which knows forms that the Hive 2 inside Spark does not."""

import subprocess
from decimal import Decimal
from pathlib import Path

from e2e.orc.test_write_hive_versions import JARS, LOGGING
from e2e.parquet import test_parquet_decimals as decimals
from e2e.parquet import test_parquet_times as times
from e2e.parquet.files import write_rows
from harness import classpath, java

COLUMNS = decimals.COLUMNS | times.COLUMNS
ROWS = [(*row, *times.ROWS[at % len(times.ROWS)]) for at, row in enumerate(decimals.TEXTS)]
CHOICES = [
    {"parquetCalendar": "proleptic"},
    {"parquetDecimal": "integer", "parquetTimestamp": "micros"},
    {"parquetDecimal": "binary", "parquetTimeZone": "Asia/Shanghai", "parquetCalendar": "hybrid"},
    {},
]


def comparable(fields):
    *numbers, day, moment = fields
    return *(None if text in (None, "null") else Decimal(text) for text in numbers), day, moment


def test_it_reads_each_form_of_decimal_and_timestamp_in_another_zone(decant, tmp_path):
    paths = [
        write_rows(decant, tmp_path / str(number), COLUMNS, ROWS, **options)
        for number, options in enumerate(CHOICES)
    ]
    jars = classpath(*JARS["4"], *LOGGING, exclude=("*:*",))
    program = Path(__file__).with_name("HiveParquetRows.java")
    table = ",".join(COLUMNS), ",".join(COLUMNS.values())
    flags = "-Duser.timezone=America/Chicago", "--add-opens=java.base/java.net=ALL-UNNAMED"
    command = java(*flags, "-cp", jars, program, *table, *paths)
    reply = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert reply.returncode == 0, reply.stderr

    found = [comparable(line.split("\t")) for line in reply.stdout.splitlines()]
    assert len(found) == len(ROWS) * len(paths)
    for number, options in enumerate(CHOICES):
        expected = list(map(comparable, ROWS))
        if number == 0:  # Hive counts an INT96's days in the hybrid calendar, whatever the mark.
            expected = [
                (*row[:-1], row[-1].replace("1200-06-15", "1200-06-08")) for row in expected
            ]
        assert found[number * len(ROWS) :][: len(ROWS)] == expected, options
