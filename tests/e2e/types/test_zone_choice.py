"""No zone and no unit of time is assumed where a wrong one would change a value."""

from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.orc
import pytest

from e2e.types.cells import DIRTY
from harness import job, orc_reader, orc_rows, orc_writer, snapshot, text_reader

INSTANT = "timestamp with local time zone"
EVE = datetime(2031, 12, 31, 18, tzinfo=UTC)
INSTANTS = pa.array([EVE], pa.timestamp("ns", "UTC"))
CLOCKS = pa.array([EVE.replace(tzinfo=None)], pa.timestamp("ns"))
WITH_OFFSET = {"type": "string", "dateFormat": "yyyy-MM-dd HH:mmXXX"}
BERLIN, IN_UTC = {"timeZone": "Europe/Berlin"}, {"timeZone": "UTC"}


@pytest.mark.parametrize(
    ("values", "read", "write"),
    [
        (["2031-12-31T18:00:00Z"], "date", "timestamp"),
        (["2031-12-31T18:00:00+01:00"], "string", "date"),
        (["2031-12-31 18:00:00"], "date", INSTANT),
        (["2031-12-31"], "date", "bigint"),
        (["1956506400000"], "long", "timestamp"),
        (['["2031-12-31T18:00:00Z"]'], "string", "array<timestamp>"),
        *((INSTANTS, "date", write) for write in ["timestamp", "date", "string", None]),
        *((CLOCKS, "date", write) for write in [INSTANT, "bigint", WITH_OFFSET]),
    ],
)
def test_with_no_zone_named_the_job_stops_whatever_its_error_limit(cells, values, read, write):
    cells.run(values, read, write).failed("timeZone")

    assert snapshot(cells.target) == {}


@pytest.mark.parametrize(
    ("values", "read", "write", "written"),
    [
        (["2031-12-31T19:00:00+01:00"], "date", INSTANT, "2031-12-31 18:00:00"),
        (["2031-12-31T19:00:00+01:00"], "date", "bigint", 1956506400000),
        (["1956506400000"], "long", INSTANT, "2031-12-31 18:00:00"),
        (INSTANTS, "date", INSTANT, "2031-12-31 18:00:00"),
        (INSTANTS, "date", WITH_OFFSET, "2031-12-31 18:00Z"),
        (CLOCKS, "date", "string", "2031-12-31 18:00:00"),
    ],
)
def test_like_to_like_needs_no_zone(cells, values, read, write, written):
    assert cells(values, read, write).values == [written]


@pytest.mark.parametrize(("common", "hour"), [(None, 2), ({"column": IN_UTC}, 18)])
def test_datax_has_its_own_zone_unless_one_is_named(decant, tmp_path, target, common, hour):
    (tmp_path / "in.csv").write_text("2031-12-31T18:00:00Z\n")
    reader = text_reader(tmp_path / "in.csv", ["date"])

    decant.run(job(reader, orc_writer(target, {"t": "timestamp"}), common=common), "--datax").ok()

    assert orc_rows(target)[0][0].hour == hour


def test_declared_types_stop_the_job_before_a_file_is_read(decant, tmp_path, target):
    pyarrow.orc.write_table(pa.table({"t": INSTANTS}), tmp_path / "in.orc")
    described = job(orc_reader(tmp_path / "in.orc", [INSTANT]), orc_writer(target, {"t": "date"}))

    assert decant.run(described).failed("timeZone", 'column "t"').rows["read"] == 0


def test_the_second_of_two_equal_wall_clocks_is_counted(cells):
    twice = ["2031-10-26T00:30:00Z", "2031-10-26T01:30:00Z"]
    write = ["timestamp", "string", WITH_OFFSET, INSTANT]

    copy = cells(twice, ["string", "date", INSTANT, "date"], write, common=BERLIN)

    clock = "2031-10-26 02:30:00"
    assert copy.rows == [
        (clock, clock, "2031-10-26 02:30+02:00", "2031-10-26 00:30:00"),
        (clock, clock, "2031-10-26 02:30+01:00", "2031-10-26 01:30:00"),
    ]
    assert [copy.counts(at)[1] for at in range(4)] == [1, 1, 0, 0]


def test_a_number_with_no_unit_is_a_time_only_if_it_can_be_nothing_else(cells):
    doubtful = ["2024", "20310709", "1956506400", "203107090102", "20310709010203", "-1"]
    cases = {"1956506400123": "2031-12-31 18:00:00.123", "0": "1970-01-01 00:00:00"}

    cells.check("long", "timestamp", cases | dict.fromkeys(doubtful, DIRTY), common=IN_UTC)


@pytest.mark.parametrize("read", ["smallint", "int", "decimal(8,0)"])
@pytest.mark.parametrize("unit", [None, "millis"])
def test_a_narrow_integer_is_never_milliseconds(cells, read, unit):
    cells.run(["2024"], read, "timestamp", common=IN_UTC, epochUnit=unit).failed("epochUnit")


@pytest.mark.parametrize(
    ("unit", "count", "clock"),
    [
        ("seconds", 1956506400, "2031-12-31 18:00:00"),
        ("millis", -1500, "1969-12-31 23:59:58.5"),
        ("micros", 1956506400000001, "2031-12-31 18:00:00.000001"),
    ],
)
def test_a_named_unit_holds_both_ways(cells, unit, count, clock):
    write = [{"type": kind, "epochUnit": unit} for kind in ("timestamp", "bigint")]

    copy = cells([(str(count), clock)], ["long", "date"], write, common=IN_UTC)

    assert copy.rows == [(clock, count)]


def test_a_transformer_on_the_way_changes_nothing(cells):
    not_null = [{"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": ["=", "null"]}}]

    for write in ["bigint", INSTANT, WITH_OFFSET]:
        cells.run(["2031-12-31"], "date", write, transformer=not_null).failed("timeZone")


def test_a_filter_needs_a_zone_only_to_compare(cells):
    def dropping(*paras):
        return [{"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": paras}}]

    days = ["2031-12-31", None]
    cells.run(days, "date", "date", transformer=dropping("<", "0")).failed("timeZone")
    copy = cells(days, "date", "date", transformer=dropping("=", "null"))
    assert (copy.values[0], copy.result.rows["filtered"]) == (date(2031, 12, 31), 1)
