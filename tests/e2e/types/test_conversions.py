"""DataX's table of conversions, row by row, and the types that Hive adds to it."""

import math
from datetime import date
from decimal import Decimal

import pyarrow
import pytest

from e2e.types.cells import DIRTY

LARGEST = 2**63 - 1
# 2031-07-09 01:02:03.450 in GMT+8.
EPOCH_MS = 1941296523450
AS_IN_DATAX = {"common": {"timeZone": "GMT+8"}, "epochUnit": "millis"}
NUMBERS_AS_BIGINT = {
    "1.9": 1,
    "-1.9": -1,
    "1E3": 1000,
    "+7": 7,
    "9223372036854775807.9": LARGEST,
    "1E19": DIRTY,
    "NaN": DIRTY,
}
NUMBERS_AS_DOUBLE = {
    "0.1": 0.1,
    "1E308": 1e308,
    "1E309": DIRTY,
    "1E-400": DIRTY,
    "Infinity": math.inf,
    "-Infinity": -math.inf,
}
NOT_NUMBERS = dict.fromkeys(["", " 1", "1 ", "abc", "0x10", "1d", "inf", "1e", "."], DIRTY)
EXACT = {
    "12345678901234567890.123456789012345678": Decimal("12345678901234567890.123456789012345678"),
    "NaN": DIRTY,
    "Infinity": DIRTY,
}

CONVERSIONS = {
    ("long", "bigint"): {
        str(LARGEST): LARGEST,
        str(-LARGEST - 1): -LARGEST - 1,
        str(LARGEST + 1): DIRTY,
        "18446744073709551615": DIRTY,
        "1.9": 1,
    }
    | NOT_NUMBERS,
    ("long", "double"): {"9007199254740993": 9007199254740992.0, "-3": -3.0},
    ("long", "decimal(38,0)"): {"9" * 38: Decimal("9" * 38)},
    ("long", "string"): {"+007": "7", "-0": "0", "1" * 50: "1" * 50},
    ("long", "timestamp"): {
        str(EPOCH_MS): "2031-07-09 01:02:03.45",
        "-1": "1970-01-01 07:59:59.999",
        "1E15": DIRTY,
    },
    ("long", "date"): {str(EPOCH_MS): date(2031, 7, 9)},
    ("long", "boolean"): {"0": False, "1": True, "-5": True},
    ("double", "bigint"): NUMBERS_AS_BIGINT,
    ("double", "double"): NUMBERS_AS_DOUBLE | NOT_NUMBERS,
    ("double", "decimal(38,18)"): EXACT,
    ("double", "string"): {"1.50": "1.50", "-0.1": "-0.1", "1.0E7": "10000000", "NaN": "NaN"},
    ("string", "bigint"): NUMBERS_AS_BIGINT | NOT_NUMBERS,
    ("string", "double"): NUMBERS_AS_DOUBLE | NOT_NUMBERS,
    ("string", "decimal(38,18)"): EXACT | NOT_NUMBERS,
    ("string", "string"): {" 007 ": " 007 ", "": "", "東🙂": "東🙂"},
    ("string", "timestamp"): {
        "2031-07-09 01:02:03": "2031-07-09 01:02:03",
        "2031-07-09": "2031-07-09 00:00:00",
        "01:02:03": "1970-01-01 01:02:03",
        "20310709": "2031-07-09 00:00:00",
        "": DIRTY,
    },
    ("string", "boolean"): {"true": True, "FALSE": False, "1": True, "yes": DIRTY, "": DIRTY},
    ("string", "binary"): {"東": "東".encode(), "": b""},
    ("date", "bigint"): {"2031-07-09 01:02:03.45": EPOCH_MS, "1970-01-01": -8 * 3600000},
    ("date", "string"): {
        "2031-07-09 01:02:03": "2031-07-09 01:02:03",
        "2031-07-09": "2031-07-09 00:00:00",
    },
    ("date", "timestamp"): {"2031-07-09 01:02:03.123456789": "2031-07-09 01:02:03.123456789"},
    ("date", "date"): {
        "2031-07-09": date(2031, 7, 9),
        "0001-01-01": date.min,
        "9999-12-31": date.max,
    },
    ("boolean", "bigint"): {"true": 1, "false": 0},
    ("boolean", "double"): {"true": 1.0, "false": 0.0},
    ("boolean", "decimal(3,2)"): {"true": Decimal("1.00"), "false": Decimal("0.00")},
    ("boolean", "string"): {"TRUE": "true", "False": "false"},
    ("boolean", "boolean"): {"true": True, "false": False},
    ("bytes", "string"): {"東": "東"},
    ("bytes", "binary"): {"東": "東".encode()},
    ("double", "tinyint"): {"127": 127, "-128": -128, "128": DIRTY, "1.0": 1},
    ("double", "smallint"): {"32767": 32767, "-32768": -32768, "-32769": DIRTY},
    ("double", "int"): {"2147483647": 2**31 - 1, "2147483648": DIRTY, "1.5": DIRTY},
    ("double", "float"): {"0.5": 0.5, "16777217": 16777216.0, "1E39": DIRTY},
}
IMPOSSIBLE = {
    "long": ["binary"],
    "double": ["timestamp", "date", "boolean", "binary"],
    "date": ["double", "decimal(38,0)", "boolean", "binary"],
    "time": ["date"],
    "boolean": ["timestamp", "binary"],
    "bytes": ["bigint", "double", "decimal(38,0)", "timestamp", "boolean"],
}


@pytest.mark.parametrize(("read", "write"), CONVERSIONS)
def test_conversion(cells, read, write):
    cells.check(read, write, CONVERSIONS[read, write] | {None: None}, **AS_IN_DATAX)


@pytest.mark.parametrize("read", IMPOSSIBLE)
def test_an_impossible_conversion_fails_the_job_even_for_null(cells, read):
    for write in IMPOSSIBLE[read]:
        cells.run([None], read, write).failed("cannot convert", f"to {write}", "c0")


@pytest.mark.parametrize("read", ["double", "string"])
def test_nan_stays_nan(cells, read):
    assert math.isnan(cells(["NaN"], read, "double").values[0])


@pytest.mark.parametrize(
    ("read", "write", "exact", "inexact"),
    [
        ("long", "bigint", "1.0", "1.9"),
        ("double", "bigint", "1.0", "1.9"),
        ("long", "double", "9007199254740992", "9007199254740993"),
        ("double", "float", "0.1", "0.123456789"),
        ("long", "boolean", "1", "2"),
        ("string", "varchar(2)", "東🙂", "東🙂x"),
        ("string", "char(2)", "a   ", "abc"),
        ("date", "date", "2031-07-09 00:00:00", "2031-07-09 00:00:01"),
        ("date", "bigint", "2031-07-09 00:00:00.001", "2031-07-09 00:00:00.0011"),
        ("date", "timestamp", "2031-07-09 00:00:00.1234567890", "2031-07-09 00:00:00.1234567891"),
        ("date", "timestamp", "2031-07-09 00:00:00", "0000-00-00 06:15:00"),
    ],
)
def test_each_loss_is_counted(cells, read, write, exact, inexact):
    copy = cells([(exact, inexact)], [read] * 2, [write] * 2, **AS_IN_DATAX)
    assert (copy.counts(0), copy.counts(1)) == ((0, 0), (0, 1))


def test_bounded_text_is_cut_between_characters(cells):
    cells.check("string", "varchar(2)", {"東🙂x": "東🙂", "a ": "a "})


def test_a_stored_date_prints_in_the_format_of_its_kind(cells):
    days = pyarrow.array([22469], pyarrow.date32())
    assert cells(days, "date").values == ["2031-07-09"]
    assert cells(days, "date", common={"dateFormat": "dd.MM.yyyy"}).values == ["09.07.2031"]
    assert cells(["1:02:03.5"], "time").values == ["01:02:03.5"]
    assert cells(["1h02"], "time", common={"timeFormat": "HH'h'mm"}).values == ["01h02"]


def test_text_and_bytes_meet_in_the_jobs_encoding(cells):
    gbk = {"encoding": "GBK"}
    cells.check("string", "binary", {"東": b"\x96\x7c", "𠮷": DIRTY}, common=gbk)
    stored = pyarrow.array([b"\x96\x7c", b"\xff"])
    assert cells(stored, "bytes", "string", common=gbk).values == ["東", DIRTY]
    assert cells(stored, "bytes", "string").values == [DIRTY, DIRTY]


def test_json_text_becomes_nested_values_with_every_digit(cells):
    cases = {
        "[12345678901234567890.125, null, 1e2]": [Decimal("12345678901234567890.13"), None, 100],
        "[]": [],
        "null": None,
        "[1,": DIRTY,
        '["x"]': DIRTY,
        "[" * 100_000: DIRTY,
    }
    assert cells.check("string", "array<decimal(38,2)>", cases).counts() == (1, 0)
    cases = {'{"\\ud83d\\ude42": "AQ=="}': [("🙂", b"\1")], '{"\\ud83d": ""}': DIRTY, "[]": DIRTY}
    cells.check("string", "map<string,binary>", cases)
    cases = {
        '{"B": "2031-07-09", "a": 1}': {"a": 1, "b": date(2031, 7, 9)},
        '{"c": 1}': {"a": None, "b": None},
    }
    assert cells.check("string", "struct<a:int,b:date>", cases).counts() == (0, 1)


def test_nested_values_become_json_or_other_nested_types(cells):
    stored = pyarrow.array([{"a": [Decimal("1.25")], "b": 'x"\n'}, None])
    assert cells(stored, "string").values == ['{"a":[1.25],"b":"x\\"\\n"}', None]
    copy = cells(stored, {}, "struct<b:string,a:array<decimal(2,1)>>")
    assert copy.values == [{"b": 'x"\n', "a": [Decimal("1.3")]}, None]
