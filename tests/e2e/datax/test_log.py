"""DataX's log and summary, which schedulers search."""

import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest

from harness import job, plugin, stream_reader, stream_writer, text_reader

LABELS = [
    "任务启动时刻",
    "任务结束时刻",
    "任务总计耗时",
    "任务平均流量",
    "记录写入速度",
    "读出记录总数",
    "读写失败总数",
]
PASSWORD = "Zq7#kp"


@pytest.fixture
def one_bad_in_100(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("".join(f"{'abc' if i == 50 else i},row{i}\n" for i in range(100)))
    return lambda **setting: job(
        text_reader(source, ["long", "string"]), stream_writer(print=False), **setting
    )


def figure(result, label):
    """As datax-web reads it."""
    [line] = [line for line in result.stdout.splitlines() if label in line]
    return line.split(":", 1)[1].strip()


def test_the_summary_is_laid_out_as_in_datax(datax):
    described = job(stream_reader([("string", LABELS[5])], 1000), stream_writer(print=False))

    result = datax("--jobid", "7", described, env={"TZ": "America/Lima"}).ok()

    lines = result.stdout.splitlines()
    assert lines[-7:] == [f"{label:<26}: {figure(result, label):>19}" for label in LABELS]
    assert [figure(result, label) for label in LABELS[5:]] == ["1000", "0"]
    assert re.fullmatch(
        r"\d+s \d+(B|\.\d\dKB)/s \d+rec/s", " ".join(figure(result, label) for label in LABELS[2:5])
    )
    ended = datetime.fromisoformat(figure(result, LABELS[1])).replace(
        tzinfo=timezone(timedelta(hours=8))
    )
    assert abs(datetime.now().astimezone() - ended) < timedelta(minutes=5)
    assert re.fullmatch(
        r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} \[job-0\] INFO  decant - DataX jobId \[7\] completed successfully\.",
        lines[-8],
    )
    assert re.search(
        r"Total 1000 records, \d+ bytes \| Speed \S+B/s, \d+ records/s \| Error 0 records, 0 bytes \|"
        r"  All Task WaitWriterTime 0.000s \|  All Task WaitReaderTime 0.000s \| Percentage 100.00%",
        result.stdout,
    )
    assert result.stderr == ""


def test_a_dirty_row_with_no_limit_stops_the_job(datax, one_bad_in_100):
    datax(one_bad_in_100()).failed("abc", "errorLimit")


def test_a_dirty_row_under_a_limit_is_counted_and_the_job_succeeds(datax, one_bad_in_100):
    result = datax(one_bad_in_100(errorLimit={"percentage": 1})).ok()

    assert [figure(result, label) for label in LABELS[5:]] == ["100", "1"]
    assert "WARN  decant - 脏数据: " in result.stdout
    assert "DataX jobId [0] completed successfully." in result.stdout


def test_a_failure_has_its_heading_and_no_summary(datax, one_bad_in_100):
    result = datax(one_bad_in_100(errorLimit={"record": 0, "percentage": 0.5})).failed()

    assert "abc" in result.stdout.split("经DataX智能分析,该任务最可能的错误原因是:")[1]
    assert not any(label in result.output for label in LABELS)


def test_transformers_add_their_counts(datax, one_bad_in_100):
    drop = {"name": "dx_filter", "parameter": {"columnIndex": 1, "paras": ["like", "row9."]}}
    cut = {"name": "dx_substr", "parameter": {"columnIndex": 1, "paras": ["5", "1"]}}

    result = datax(one_bad_in_100(transformer=[drop, cut], errorLimit={"record": 11})).ok()

    counts = [figure(result, f"Transformer{word}记录总数") for word in ("成功", "失败", "过滤")]
    assert counts == ["90", "10", "10"]
    assert [figure(result, label) for label in LABELS[5:]] == ["90", "11"]


def test_a_dry_run_has_no_summary(datax, one_bad_in_100):
    output = datax(one_bad_in_100(dryRun="TRUE")).ok().stdout

    assert "dry run" in output
    assert LABELS[0] not in output


def test_a_long_log_ends_while_standard_error_is_unread(decant, home):
    described = job(stream_reader([("string", "x" * (1 << 20))]), stream_writer(print=False))
    command = [sys.executable, home / "bin/datax.py", decant.job_file(described)]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.read()) > 1 << 20
    assert process.returncode == 0


def test_datax_webs_speed_needs_no_limit_per_channel(datax):
    described = job(
        stream_reader([("long", 1)], 5), stream_writer(), speed={"channel": 3, "byte": 1048576}
    )

    assert figure(datax(described).ok(), LABELS[5]) == "15"


@pytest.mark.parametrize("level", ["info", "debug"])
def test_a_password_is_in_no_output(datax, tmp_path, level):
    def reading(url, **options):
        connection = [{"jdbcUrl": [url], "querySql": ["select 1"]}]
        return job(plugin("rdbmsreader", connection=connection, **options), stream_writer())

    database = tmp_path / "empty.db"
    database.touch()
    nowhere = f"jdbc:sqlite:{tmp_path}/missing/none.db"
    results = [
        datax("--loglevel", level, reading(f"jdbc:sqlite:{database}", password=PASSWORD)).ok(),
        datax(
            "--loglevel", level, "-p", f"-Dpw={PASSWORD}", reading(nowhere, password="${pw}")
        ).failed(),
        datax("--loglevel", level, reading(f"{nowhere}?password={PASSWORD}")).failed(),
    ]

    for result in results:
        assert "Zq7" not in result.output
    assert '"password": "******"' in results[0].stdout
