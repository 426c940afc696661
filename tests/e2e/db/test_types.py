"""Every type keeps its values, by the server's own comparison."""

import re
from datetime import date, datetime
from decimal import Decimal

import pyarrow
import pyarrow.orc
import pytest

from harness import job, orc_reader, orc_rows, orc_writer, text_lines, text_writer


def sample_tables(db, samples):
    """A table with a column per sample, whose last row is all NULL, and an empty twin."""
    columns = ", ".join(["id {int}", *(f"c{i} {s.type}" for i, s in enumerate(samples))])
    source, copy = db.table(columns), db.table(columns)
    for row in range(max(len(s.literals) for s in samples) + 1):
        values = (s.literals[row] if row < len(s.literals) else "NULL" for s in samples)
        db.execute(f"INSERT INTO {source} VALUES ({row}, {', '.join(values)})")
    return source, copy


def differences(db, samples, source, copy):
    assert db.rows(copy, "id") == db.rows(source, "id")
    return [
        (sample.type, (*sample.literals, "NULL")[min(int(row), len(sample.literals))])
        for i, sample in enumerate(samples)
        for (row,) in db.execute(
            f"SELECT a.id FROM {source} a JOIN {copy} b ON a.id = b.id"
            f" WHERE CASE WHEN {db.equal(sample).format(a=f'a.c{i}', b=f'b.c{i}')} THEN 0 ELSE 1 END = 1"
        )
    ]


def altered(result):
    return [c for c in result.receipt["columns"] if c["rounded"] or c["changed"]]


def test_every_type_goes_to_orc_and_back(decant, db, target):
    samples = [sample for sample in db.samples if sample.hive]
    source, copy = sample_tables(db, samples)
    columns = {"id": "int"} | {f"c{i}": sample.hive for i, sample in enumerate(samples)}
    zone = {"column": {"timeZone": "+08:00"}}

    out = decant.run(job(db.reader(source), orc_writer(target, columns), common=zone)).ok()
    back = decant.run(job(orc_reader(target), db.writer(copy), common=zone)).ok()

    assert differences(db, samples, source, copy) == []
    assert altered(out) == altered(back) == []


@pytest.mark.parametrize("mode", ["insert", "update (id)"])
def test_a_copy_within_one_system_changes_no_value(decant, db, mode):
    source, copy = sample_tables(db, db.samples)
    db.execute(f"CREATE UNIQUE INDEX {copy}_id ON {copy} (id)")

    result = decant.run(job(db.reader(source), db.writer(copy, writeMode=mode))).ok()

    assert differences(db, db.samples, source, copy) == []
    assert altered(result) == []


@pytest.mark.needs("decimal")
def test_a_hive_decimal_read_as_double_keeps_38_digits(decant, db, target):
    values = [Decimal("1234567890123456789012345678.0123456789"), Decimal("-0.0000000001"), None]
    amounts = pyarrow.array(values, pyarrow.decimal128(38, 10))
    pyarrow.orc.write_table(pyarrow.table({"id": [1, 2, 3], "v": amounts}), target / "in.orc")
    table = db.table("id {int}, v {decimal}(38,10)")

    decant.run(job(orc_reader(target, ["long", "double"]), db.writer(table))).ok()

    assert db.numbers(table, "v") == values


@pytest.mark.needs("decimal")
@pytest.mark.enough("postgres", "odbc-postgres")
def test_a_scale_is_never_guessed_from_early_rows(decant, db, target):
    values = [Decimal(i) for i in range(10_000)] + [Decimal("0.123456789012")]
    table = db.table("v {number}", [(value,) for value in values])
    reader = db.reader(table, splitPk="v")

    decant.run(job(reader, orc_writer(target, {"v": "decimal(38,20)"}), channel=2)).ok()

    assert sorted(orc_rows(target)) == sorted((value,) for value in values)


@pytest.mark.needs("decimal")
def test_the_writer_rounds_and_refuses_before_the_server_can(decant, db, csv):
    table = db.table("id {int}, v {decimal}(5,2)")
    reader = csv("1,1.005", "2,-1.005", "3,1000", "4,999.995", "5,2.5")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 2})).ok()

    assert db.numbers(table, "v") == [Decimal("1.01"), Decimal("-1.01"), Decimal("2.5")]
    assert [(r["position"], r["column"].lower()) for r in result.rejects] == [(3, "v"), (4, "v")]
    column = result.receipt["columns"][1]
    assert (column["rounded"], column["sum"]) == (2, "2.50")


@pytest.mark.needs("decimal")
@pytest.mark.only("postgres")
def test_the_jobs_rounding_and_overflow_rules_apply(decant, db, csv):
    table = db.table("id {int}, v {decimal}(5,2)")
    writer = db.writer(table, roundingMode="HALF_EVEN", onOverflow="null")

    result = decant.run(job(csv("1,1.005", "2,1000"), writer)).ok()

    assert db.numbers(table, "v") == [Decimal("1.00"), None]
    column = result.receipt["columns"][1]
    assert (column["rounded"], column["changed"], column["nulls"]) == (1, 1, 1)


@pytest.mark.needs("length")
@pytest.mark.enough("postgres", "mariadb", "odbc-postgres")
def test_text_that_is_too_long_is_dirty_and_never_cut(decant, db, csv):
    table = db.table("id {int}, v varchar(3)")
    reader = csv("1,abc", "2,abcd", '3,"abc "')

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 2})).ok()

    assert db.rows(table) == [(1, "abc")]
    assert [reject["position"] for reject in result.rejects] == [2, 3]


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/Chicago"])
def test_a_wall_clock_keeps_its_time_and_microseconds_in_any_zone(decant, db, csv, target, zone):
    table = db.table("id {int}, at_time {timestamp}, on_day {date}")
    lines = csv("1,2031-07-09 23:30:00,2031-07-09", "2,2031-07-09 01:02:03.000450,1600-02-29")
    columns = {"id": "int", "at_time": "timestamp", "on_day": "date"}
    # The MySQL servers of the tests have no tables of named zones.
    offset = {"Asia/Shanghai": "+08:00", "America/Chicago": "-05:00"}[zone]
    common = {"column": {"timeZone": offset if re.search("mysql|mariadb", db.name) else zone}}

    decant.run(job(lines, db.writer(table)), env={"TZ": zone}).ok()
    decant.run(
        job(db.reader(table), orc_writer(target, columns), common=common), env={"TZ": zone}
    ).ok()

    expected = [
        (1, datetime(2031, 7, 9, 23, 30), date(2031, 7, 9)),
        (2, datetime(2031, 7, 9, 1, 2, 3, 450), date(1600, 2, 29)),
    ]
    assert orc_rows(target) == expected
    stored = [datetime.fromisoformat(str(at)) for _, at in db.rows(table, "id, at_time")]
    assert stored == [row[1] for row in expected]


@pytest.mark.enough("postgres", "mariadb", "sqlite")
def test_a_null_boolean_stays_null(decant, db, csv, target):
    table = db.table("id {int}, v {boolean}")

    lines = csv("1,true", "2,false", "3,\\N", columns=["long", "boolean"])
    decant.run(job(lines, db.writer(table))).ok()
    decant.run(job(db.reader(table), orc_writer(target, {"id": "int", "v": "boolean"}))).ok()

    assert db.rows(table) == orc_rows(target) == [(1, True), (2, False), (3, None)]


def test_values_that_look_like_sql_stay_data(decant, db, target):
    texts = ["o'k", 'a"b', "\\", "\\'", "'); DELETE FROM t; --", "\\N", "NULL", "?", "%s", "ok🙂"]
    rows = list(enumerate([*texts, "tab\there", "line\r\nend", "\\.", "{a,b}", "$1"]))
    source = db.table("id {int}, v {text}", rows)
    copy = db.table("id {int} primary key, v {text}")

    decant.run(job(db.reader(source), orc_writer(target, {"id": "int", "v": "string"}))).ok()
    assert sorted(orc_rows(target)) == rows
    for mode in ("insert", "update"):
        decant.run(job(orc_reader(target), db.writer(copy, writeMode=mode))).ok()
        assert db.rows(copy) == rows


def test_column_names_from_the_server_stay_names(decant, db, target):
    names = [db.quote(name) for name in ("select", "a b'c", "x`) FROM y; --", "Mixed]", "金额")]
    columns = ", ".join(f"{name} {{int}}" for name in names) + f", PRIMARY KEY ({names[1]})"
    rows = [(i, i + 1, i + 2, i + 3, i + 4) for i in range(50)]
    source, copy = db.table(columns, rows), db.table(columns)

    reader = db.reader(source, autoPk=True)
    decant.run(job(reader, db.writer(copy, writeMode="update"), channel=2)).ok()
    decant.run(job(db.reader(copy, excludeColumn=["select"]), text_writer(target))).ok()

    assert db.rows(copy) == rows
    assert sorted(text_lines(target)) == sorted(",".join(map(str, row[1:])) for row in rows)
