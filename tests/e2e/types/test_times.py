"""Dates, times and zones, judged by Python's datetime and zoneinfo."""

import random
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from e2e.types.cells import DIRTY
from harness import data_files

UTC = timezone.utc
EAST = {"timeZone": "GMT+8"}
# Half-hour summers, negative ones, the southern half, a skipped day, and changes at odd hours.
ZONES = [
    "Asia/Shanghai", "America/Chicago", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia",
    "America/Sao_Paulo", "Africa/Casablanca", "Asia/Kathmandu", "America/Nuuk", "Asia/Jerusalem",
]  # fmt: skip


def around_changes(zone, rng):
    """Instants at and beside changes of offset, some of them past the zone file's last entry."""
    for year in [1900, 1927, 1949, 1986, 2011, 2024, 2037, 2038, 2100, rng.randint(2200, 9998)]:
        days = [datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(367)]
        for early, late in zip(days, days[1:]):
            if early.astimezone(zone).utcoffset() != late.astimezone(zone).utcoffset():
                halves = (early + timedelta(minutes=30 * n) for n in range(-2, 50))
                yield from (half - timedelta(seconds=n) for half in halves for n in (0, 1))
    for _ in range(200):
        yield datetime(2, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(9990 * 31556952))


def text(moment):
    return moment.replace(tzinfo=None).isoformat(" ")


@pytest.mark.parametrize("name", ZONES)
def test_instants_meet_wall_clocks_in_the_jobs_zone(cells, name):
    zone = ZoneInfo(name)
    instants = list(around_changes(zone, random.Random(name)))
    # The offset of the day before gives wall clocks that are skipped, and ones that occur twice.
    walls = [
        at.replace(tzinfo=zone) + (at - timedelta(1)).astimezone(zone).utcoffset()
        for at in instants
    ]
    rows = [(text(at) + "Z", text(wall)) for at, wall in zip(instants, walls)]

    copy = cells(rows, ["date", "date"], ["string", "bigint"], common={"timeZone": name})

    assert copy.rows == [
        (text(at.astimezone(zone)), int(wall.timestamp()) * 1000)
        for at, wall in zip(instants, walls)
    ]
    skipped = sum(text(wall.astimezone(UTC).astimezone(zone)) != text(wall) for wall in walls)
    assert copy.counts(1) == (0, skipped)
    assert copy.counts(0) == (0, sum(at.astimezone(zone).fold for at in instants))


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        ("UTC", "12:00"),
        ("GMT-3:30", "08:30"),
        ("+0545", "17:45"),
        ("PRC", "20:00"),
        ("CST", "07:00"),
        ("EST", "07:00"),
    ],
)
def test_javas_names_for_zones(cells, name, clock):
    cases = {"2031-07-09T12:00:00Z": f"2031-07-09 {clock}:00"}
    cells.check("date", "timestamp", cases, common={"timeZone": name})


@pytest.mark.parametrize("name", ["Asia/Peking", "GMT+25", "Asia", "localtime", ""])
def test_an_unknown_zone_is_refused(cells, name):
    cells.run(["1"], "long", common={"timeZone": name}).failed(f'unknown time zone "{name}"')


@pytest.mark.parametrize("host_zone", ["UTC", "Asia/Shanghai", "America/Chicago"])
def test_a_wall_clock_never_shifts(cells, host_zone):
    clocks = ["2031-07-09 23:30:00", "2031-03-09 02:30:00", "2031-07-09 01:02:03.00045"]
    options = {
        "env": {"TZ": host_zone, "LC_ALL": "de_DE.UTF-8"},
        "common": {"timeZone": "America/Chicago"},
    }
    assert cells(clocks, "date", "timestamp", **options).values == clocks
    assert cells(clocks, "date", **options).values == clocks


def test_text_is_parsed_whole_and_only_dates_that_exist(cells):
    cases = {
        "2024-02-29": "2024-02-29 00:00:00",
        "2031-7-9 1:02": "2031-07-09 01:02:00",
        "2031-07-09T01:02:03.000450": "2031-07-09 01:02:03.00045",
        "2031-07-09 01:02:03 -05:00": "2031-07-09 14:02:03",
        "1582-10-10": "1582-10-10 00:00:00",
        "0000-00-00": None,
        "0000-00-00 06:15:00": None,
    }
    wrong = [
        "2031-02-30",
        "2100-02-29",
        "2031-13-01",
        "0000-01-01",
        "2031-07-09 24:00:00",
        "2031-07-09 01:02:60",
        "2031-07-09 01:02:03 x",
        "2031-07-09x",
        "31-07-09",
        "09/07/2031",
        "20311309",
        "9999-12-31 23:00:00Z",
    ]
    cells.check("date", None, cases | dict.fromkeys(wrong, DIRTY), common=EAST)


def test_the_jobs_formats_are_tried_in_order(cells):
    common = {
        "datetimeFormat": "dd/MM/yyyy HH:mm",
        "dateFormat": "dd/MM/yyyy",
        "timeFormat": "HH'h'mm",
        "extraFormats": ["MM/dd/yyyy", "yyyy年M月d日"],
    }
    cases = {
        "09/07/2031 01:02": "2031-07-09 01:02:00",
        "09/07/2031": "2031-07-09 00:00:00",
        "07/13/2031": "2031-07-13 00:00:00",
        "01h02": "1970-01-01 01:02:00",
        "2031年7月9日": "2031-07-09 00:00:00",
        "2031-07-09": DIRTY,
        "20310709": DIRTY,
    }
    cells.check("string", "timestamp", cases, common=common)


@pytest.mark.parametrize(
    ("pattern", "cases"),
    [
        (
            "yyyy-MM-dd HH:mm:ss",
            {"2031-07-09 01:02:03.5": "2031-07-09 01:02:03.5", "2031-07-09": DIRTY},
        ),
        (
            "yyyy-MM-dd HH:mm:ss.SSS",
            {
                "2031-07-09 01:02:03.5": "2031-07-09 01:02:03.5",
                "2031-07-09 01:02:03.000450": "2031-07-09 01:02:03.00045",
            },
        ),
        ("yyyy-MM-dd", {"2031-07-09 01:02:03": DIRTY, "31-07-09": DIRTY}),
        (
            "yyyy-MM-dd hh:mm",
            {"2031-07-09 12:30": "2031-07-09 12:30:00", "2031-07-09 23:30": "2031-07-09 23:30:00"},
        ),
        (
            "yyyyMMdd h a",
            {
                "20310709 12 am": "2031-07-09 00:00:00",
                "20310709 13 PM": DIRTY,
                "2031079 1 PM": DIRTY,
            },
        ),
        (
            "EEE d MMM yyyy",
            {"wednesday 9 JULY 2031": "2031-07-09 00:00:00", "Thu 9 Jul 2031": DIRTY},
        ),
        (
            "yyyyMMdd HH Z",
            {
                "20310709 01 GMT": "2031-07-09 09:00:00",
                "20310709 01 GMT+02:00": "2031-07-09 07:00:00",
                "20310709 01 CST": DIRTY,
            },
        ),
    ],
)
def test_a_columns_pattern(cells, pattern, cases):
    cells.check({"type": "date", "format": pattern}, None, cases, common=EAST)


def test_a_short_year_lies_within_80_years_back_and_20_ahead(cells):
    years = [date.today().year - 75, date.today().year + 15]
    cases = {f"9/7/{year % 100:02}": date(year, 7, 9) for year in years}
    cells.check({"type": "date", "format": "d/M/yy"}, "date", cases)


def test_what_a_pattern_has_no_place_for_is_counted(cells):
    patterns = {
        "yyyy-MM-dd HH:mm:ss.SS": 0,
        "yyyy-MM-dd HH:mm:ss.S": 1,
        "yyyy-MM-dd hh:mm:ss.SS": 1,
        "yyyy-MM-dd hh:mm:ss.SS a": 0,
        "yyyy-MM HH:mm:ss.SS": 1,
        "yyyy-MM-dd": 1,
    }
    write = [{"type": "string", "dateFormat": pattern} for pattern in patterns]
    copy = cells(["2031-07-09 13:02:03.45"], ["date"] * len(write), write)
    assert {pattern: copy.counts(at)[1] for at, pattern in enumerate(patterns)} == patterns


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("YYYY-MM-dd", "'Y'"),
        ("yyyy-MM-DD", "'D'"),
        ("yyyy-MM-ddTHH", "'T'"),
        ("HH z", "'z'"),
        ("yyyy 'at", "not closed"),
        ("y" * 201, "200 bytes"),
    ],
)
def test_other_pattern_letters_are_refused_by_name(cells, pattern, message):
    cells.run(["2031-07-09"], {"type": "date", "format": pattern}).failed(message)


def hive_text(cells, clock, **setting):
    writer = {"fileType": "text", "orcCalendar": None}
    cells.run([clock], "date", "timestamp", writer=writer, **setting).ok()
    [file] = data_files(cells.target)
    return file.read_text().split("\t")[0]


def test_shift_timestamps_writes_utc_as_datax_does(cells):
    clock = "2031-07-09 01:02:03.45"
    copy = cells([clock], ["date"] * 3, ["timestamp", "date", "string"], shiftTimestamps=True)
    assert copy.rows == [("2031-07-08 17:02:03.45", date(2031, 7, 9), clock)]
    assert copy.counts() == (0, 1)
    assert hive_text(cells, clock, shiftTimestamps=True) == "2031-07-08 17:02:03.45"
    assert cells([clock], "date", shiftTimestamps=True).values == [clock]

    one_column = ["timestamp", {"type": "timestamp", "shiftTimestamps": True}]
    copy = cells([clock], ["string"] * 2, one_column, common={"timeZone": "America/Chicago"})
    assert copy.rows == [(clock, "2031-07-09 06:02:03.45")]


def test_cut_fractions_keeps_what_datax_keeps(cells):
    clock = "2031-07-09 01:02:03.456789"
    nanos = {"type": "string", "dateFormat": "ss.SSSSSS"}
    copy = cells([clock], ["date"] * 3, ["timestamp", "string", nanos], cutFractions=True)
    assert copy.rows == [("2031-07-09 01:02:03.456", "2031-07-09 01:02:03", "03.456000")]
    assert copy.counts(0) == copy.counts(1) == (0, 1)
    assert cells([clock], "date", cutFractions=True).values == ["2031-07-09 01:02:03"]
    assert hive_text(cells, clock) == clock
    assert hive_text(cells, clock, cutFractions=True) == "2031-07-09 01:02:03"
