"""streamreader and streamwriter."""

import re
from datetime import datetime
from decimal import Decimal

import pytest

from harness import job, orc_rows, orc_writer, stream_reader, stream_writer


def printed(decant, columns, count=1, **setting):
    result = decant.run(job(stream_reader(columns, count), stream_writer(), **setting)).ok()
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_constants_of_each_type(decant):
    columns = [
        {"value": "DataX"},
        ("long", 19890604),
        ("double", "1.50"),
        ("date", "1989-06-04 00:00:00"),
        {"type": "date", "value": "04/06/1989", "dateFormat": "dd/MM/yyyy"},
        ("bool", True),
        ("bytes", "test"),
    ]
    day = "1989-06-04 00:00:00"

    assert printed(decant, columns) == [["DataX", "19890604", "1.50", day, day, "true", "test"]]


def test_the_count_is_per_channel(decant):
    assert len(printed(decant, [("long", 1)], 1500, channel=3)) == 4500


def test_hive_literals_reach_orc_exactly(decant, target):
    reader = stream_reader([("double", "18446744073709001000BD"), ("double", "4.004E+3")])
    writer = orc_writer(target, {"big": "decimal(38,18)", "small": "decimal(6,1)"})

    decant.run(job(reader, writer)).ok()

    assert orc_rows(target) == [(Decimal("18446744073709001000"), Decimal("4004.0"))]


def test_random_values_fill_their_ranges(decant):
    columns = [
        {"type": "long", "random": "3, 5"},
        {"type": "string", "random": "0,2"},
        {"type": "double", "random": "1,2"},
        {"type": "bool", "random": "0,1"},
        {"type": "decimal(3,2)", "random": "-0.01,0.01"},
        {"type": "date", "random": "2031-07-09 00:00:00,2031-07-10 00:00:00"},
        {"type": "date", "random": "0,0"},
    ]

    longs, strings, doubles, bools, decimals, dates, epochs = zip(
        *printed(decant, columns, 2000, common={"column": {"timeZone": "GMT+8"}}), strict=True
    )

    assert set(longs) == {"3", "4", "5"}
    assert {len(text) for text in strings} == {0, 1, 2}
    assert all(re.fullmatch("[0-9A-Za-z]*", text) for text in strings)
    assert {int(Decimal(text)) for text in doubles} == {1, 2}
    assert set(bools) == {"true"}
    assert set(decimals) == {"-0.01", "0.00", "0.01"}
    moments = [datetime.fromisoformat(text) for text in dates]
    assert datetime(2031, 7, 9) <= min(moments) < max(moments) <= datetime(2031, 7, 10)
    assert set(epochs) == {"1970-01-01 08:00:00"}


def test_a_counter_runs_across_channels(decant):
    columns = [{"type": "long", "incr": "10,5"}, {"type": "date", "incr": "2031-07-09,6,h"}]

    assert sorted(printed(decant, columns, 2, channel=2)) == [
        ["10", "2031-07-09 00:00:00"],
        ["15", "2031-07-09 06:00:00"],
        ["20", "2031-07-09 12:00:00"],
        ["25", "2031-07-09 18:00:00"],
    ]


def test_a_value_wins_over_random(decant):
    assert printed(decant, [{"type": "long", "value": 7, "random": "1,2"}]) == [["7"]]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ({"type": "long"}, "value, random and incr"),
        ({"type": "long", "random": "5"}, "two values"),
        ({"type": "long", "random": "5,1"}, "ends before it starts"),
        ({"type": "long", "random": "a,b"}, '"a" is not a valid value'),
        ({"type": "string", "random": "0,99999999"}, "length"),
        ({"type": "long", "incr": "9223372036854775807,1"}, "past the range"),
    ],
)
def test_a_bad_column_is_named(decant, column, words):
    decant.run(job(stream_reader([column], 2), stream_writer())).failed(words, "column 0")


def test_the_writer_can_stay_silent(decant):
    result = decant.run(job(stream_reader([("string", "row")], 5), stream_writer(print=False))).ok()

    assert result.stdout.startswith("copied 5 rows")


def test_the_writer_replaces_its_file_only_on_success(decant, target):
    writer = stream_writer(path=target, fileName="out", fieldDelimiter="|")
    (target / "out").write_text("old\n")

    decant.run(job(stream_reader([("long", "x")]), writer)).failed()
    assert {path.name: path.read_text() for path in target.iterdir()} == {"out": "old\n"}

    decant.run(job(stream_reader([("long", 1), ("long", 2)]), writer, channel=2)).ok()
    assert {path.name: path.read_text() for path in target.iterdir()} == {"out": "1|2\n1|2\n"}


def test_the_writer_pauses_once(decant):
    writer = stream_writer(recordNumBeforeSleep=1, sleepTime=1)

    result = decant.run(job(stream_reader([("long", 1)], 2), writer)).ok()

    assert result.stdout == "1\n1\n"
    assert result.receipt["seconds"] >= 1


@pytest.mark.parametrize("limit", [{"record": 200}, {"byte": 2000}])
def test_a_speed_limit_holds_the_whole_job_back(decant, limit):
    reader = stream_reader([("string", "0123456789")], 50)

    result = decant.run(job(reader, stream_writer(), speed={"channel": 2} | limit)).ok()

    assert result.receipt["rows"]["written"] == 100
    assert result.receipt["seconds"] >= 0.5


def test_limits_per_channel_decide_the_channels(decant):
    copy = job(stream_reader([("long", 1)]), stream_writer(), speed={"channel": 9, "record": 3000})
    copy["core"] = {"transport": {"channel": {"speed": {"record": 1000}}}}

    assert decant.run(copy).ok().stdout == "1\n" * 3
