"""Small habits of DataX that jobs depend on, and that no other area's tests cover."""

import sqlite3
from contextlib import closing

import pytest

from harness import (
    data_files,
    job,
    orc_writer,
    plugin,
    stream_reader,
    stream_writer,
    text_lines,
    text_writer,
)


def echo(value, **options):
    return job(stream_reader([("string", value)]), stream_writer(**options))


def test_variables_are_not_escaped_and_never_come_from_the_environment(decant):
    result = decant("run", echo("${a}|$b"), r"-Da=x\u0041\ty", env={"b": "set"}).ok()

    assert result.stdout == "xA\ty|$b\n"
    decant("run", echo("${b}"), env={"b": "set"}).failed("${b} is not set")


def test_two_values_for_one_key_are_refused_where_datax_takes_the_last(decant):
    text = decant.job_file(echo("last")).read_text().replace('"value"', '"value": "first", "value"')

    assert decant("run", decant.job_file(text)).failed('"value" is there twice').stdout == ""


@pytest.mark.parametrize("escape", [r"\x01", r"\v", r"\1"])
def test_fastjsons_own_escapes_are_refused_with_their_place(decant, escape):
    text = decant.job_file(echo("HERE")).read_text().replace("HERE", escape)

    decant("run", decant.job_file(text)).failed("backslash", "line ")


def test_the_echoed_job_masks_keys_by_their_endings(datax):
    result = datax(echo("x", ossAccessKey="Zq7-key", proxyPassword="Zq7-word")).ok()

    assert result.stdout.count('": "******"') == 2
    assert "Zq7" not in result.output


def test_a_log_level_hides_what_is_below_it(datax):
    output = datax("--loglevel", "WARN", echo("x", unheardOf=1)).ok().stdout

    assert " WARN " in output
    assert " INFO " not in output


def test_a_row_larger_than_the_channels_capacity_is_copied(decant):
    core = {"core": {"transport": {"channel": {"byteCapacity": 10}}}}

    assert decant("run", echo("x" * 100) | core).ok().stdout == "x" * 100 + "\n"


def test_format_is_txtfilewriters_old_name_for_date_format(decant, target):
    reader = stream_reader([("date", "2031-07-09 01:02:03"), ("string", "2031-07-09")])

    decant.run(job(reader, text_writer(target, format="dd/MM/yy"))).ok()

    assert text_lines(target) == ["09/07/31,2031-07-09"]


@pytest.mark.parametrize(("codec", "suffix"), [("NONE", "parquet"), ("SNAPPY", "snappy.parquet")])
def test_parquet_files_are_named_by_their_codec_and_need_no_mode(decant, target, codec, suffix):
    unneeded = {"useRawDataTransf": False, "dataxParquetMode": "fields", "ignoreError": True}
    writer = orc_writer(target, {"a": "long"}, fileType="PARQUET", compress=codec, **unneeded)

    result = decant.run(job(stream_reader([("long", 1)]), writer)).ok()

    assert [path.name.split(".", 1)[1] for path in data_files(target)] == [suffix]
    assert "unknown" not in result.stderr


def test_a_login_may_be_blank_and_a_sample_size_is_accepted(decant, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("CREATE TABLE t AS SELECT 7 AS id")
    connection = [{"jdbcUrl": [f"jdbc:sqlite:{tmp_path}/a.db"], "table": ["t"]}]
    options = {"username": "", "password": "", "splitPk": "id", "samplePercentage": 0.1}
    reader = plugin("rdbmsreader", connection=connection, column=["id"], **options)

    result = decant.run(job(reader, stream_writer(), channel=2)).ok()

    assert result.stdout == "7\n"
    assert "unknown" not in result.stderr


@pytest.mark.parametrize("option", [{}, {"parquetUtcTimestamp": False}, {"shiftTimestamps": True}])
def test_check_warns_that_parquet_timestamps_are_not_dataxs(decant, option):
    writer = orc_writer("/w", {"t": "timestamp"}, fileType="parquet", **option)

    result = decant("check", "--offline", job(stream_reader([("date", "2031-07-09")]), writer))

    assert ("timestamp-zone" in result.ok().stdout) == (not option)
