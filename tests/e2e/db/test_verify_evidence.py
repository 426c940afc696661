"""verify holds what it reads to the servers' own counts and totals."""

import random
import re
import struct
import subprocess
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest

from e2e.db.relay import Relay, unchanged
from harness import job, orc_rows, orc_writer, text_writer

EQUAL = "the target equals the source"
MISREAD = "do not match the server's figures"
LEDGER = "id {int}, amount {decimal}(9,2)"
ROWS = [(1, Decimal("10.00")), (2, Decimal("4321.25")), (3, Decimal("-0.10")), (4, None)]
ORC_LEDGER = {"id": "int", "amount": "decimal(9,2)"}


def as_stored(db, rows):
    """Python's client of SQLite takes no Decimal."""
    convert = (lambda v: str(v) if isinstance(v, Decimal) else v) if db.name == "sqlite" else None
    return [tuple(map(convert, row)) for row in rows] if convert else rows


def lose_a_row(stream):
    for data in unchanged(stream):
        yield data if b"COUNT(" in data else data.replace(b"id <> 0", b"id <> 2")


def misread_an_amount(stream):
    for data in unchanged(stream):
        data = data.replace(struct.pack(">hh", 4321, 2500), struct.pack(">hh", 4321, 2600))
        yield data.replace(b"4321.25", b"4321.26")


@pytest.fixture(scope="module")
def misreading_sqlite(tmp_path_factory):
    """A folder for LD_LIBRARY_PATH. The real library gets another name, to be loaded beside ours."""
    folder = tmp_path_factory.mktemp("library")
    found = subprocess.check_output(["cc", "-print-file-name=libsqlite3.so.0"], text=True)
    real = folder / "libsqlReal.so.0"
    real.write_bytes(
        Path(found.strip()).read_bytes().replace(b"libsqlite3.so.0", real.name.encode())
    )
    source = Path(__file__).with_name("misreading_sqlite.c")
    command = ["cc", "-shared", "-fPIC", source, real, "-o", folder / "libsqlite3.so.0"]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture
def faulty(db, request):
    """`with faulty("row") as (url, env)`: the way to a client that has that fault."""

    @contextmanager
    def reach(fault):
        if db.name == "sqlite":
            folder = request.getfixturevalue("misreading_sqlite")
            yield db.url, {"LD_LIBRARY_PATH": str(folder), "MISREAD": fault}
            return
        port = re.search(r"(?:127\.0\.0\.1:|Port=)(\d+)", db.url)[1]
        edits = {"requests": lose_a_row} if fault == "row" else {"replies": misread_an_amount}
        with Relay(int(port), **edits) as relay:
            url = db.url.replace(port, str(relay.port), 1)
            yield (
                url + ("?sslmode=disable" if db.name == "postgres" else ""),
                {"PGSSLMODE": "disable"},
            )

    return reach


@pytest.mark.only("postgres", "mariadb", "sqlite", "odbc-postgres", "odbc-mariadb")
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("row", "counts 4 rows, but decant read 3"),
        ("amount", "as 4331.15, but decant read 4331.16"),
    ],
)
def test_a_reader_with_a_fault_does_not_vouch_for_its_own_copy(
    decant, db, target, faulty, fault, words
):
    table = db.table(LEDGER, as_stored(db, ROWS))
    with faulty(fault) as (url, env):
        export = job(db.reader(table, url=url, where="id <> 0"), orc_writer(target, ORC_LEDGER))
        decant.run(export, env=env).ok()
        assert orc_rows(target) != ROWS

        assert EQUAL not in decant("verify", export, env=env).failed(MISREAD, words).stdout


@pytest.mark.only("postgres", "sqlite")
def test_a_fault_in_reading_the_target_does_not_hide_a_wrong_row(decant, db, csv, faulty):
    table = db.table(LEDGER, as_stored(db, ROWS[:2]))
    with faulty("amount") as (url, env):
        load = job(csv("1,10.00", "2,4321.26"), db.writer(table, url=url))

        decant("verify", load, env=env).failed(MISREAD, "as 4331.25, but decant read 4331.26")


@pytest.mark.also("mysql57", "pgbouncer")
def test_totals_past_every_native_width_are_confirmed_exactly(decant, db, target):
    largest = 2**63 - 1
    rows = [(i, largest - i, Decimal("1234567890123.01") + i, i / 7) for i in range(1, 41)]
    rows += [(41, -largest, Decimal("-0.07"), -1e300), (42, None, None, None)]
    columns = "id {int}, big {bigint}, amount {decimal}(15,2), rate double precision"
    table = db.table(columns, as_stored(db, rows))
    types = {"id": "int", "big": "bigint", "amount": "decimal(15,2)", "rate": "double"}
    export = job(db.reader(table, splitPk="id"), orc_writer(target, types), channel=2)
    decant.run(export).ok()

    text = decant("verify", export).ok().stdout

    assert "confirms the source's 42 rows, and the total of id, big, amount" in text.lower()
    assert str(sum(row[2] or 0 for row in rows)) in text and EQUAL in text


WIDE = {
    "postgres": ("numeric", ["'NaN'", "'Infinity'", "1e100", "1e-100", "-5"]),
    "mariadb": ("decimal(65,0)", ["9" * 65] * 20 + ["-5"]),
    "mysql": ("decimal(65,30)", ["9" * 35 + "." + "9" * 30] * 20 + ["-0.5"]),
    "sqlite": ("decimal(9,2)", ["0.1 + 0.2", "1.005", "1e300", "-1e15 - 0.5", "'x'", "0.07", "7"]),
}


@pytest.mark.only(*WIDE)
def test_values_that_a_plain_sum_would_spoil_are_confirmed_too(decant, db, target):
    kind, values = WIDE[db.name]
    source, table = db.table(f"v {kind}"), db.table(f"v {kind}")
    db.execute(f"INSERT INTO {source} VALUES ({'), ('.join(values)})")
    for writer in (db.writer(table), text_writer(target)):
        copy = job(db.reader(source), writer, errorLimit={"record": 1})
        decant.run(copy).ok()

        assert (
            f"source's {len(values)} rows, and the total of v" in decant("verify", copy).ok().stdout
        )


@pytest.mark.also("mysql57")
def test_a_query_is_totalled_as_the_job_wrote_it(decant, db, target):
    table = db.table(LEDGER, as_stored(db, ROWS))
    query = (
        f"SELECT a.id, b.id, a.amount, a.amount / 3 AS third FROM {table} a"
        f" JOIN {table} b ON a.id < b.id ORDER BY 1, 2 -- pairs"
    )
    export = job(db.reader(query=query), text_writer(target))
    decant.run(export).ok()

    text = decant("verify", export).ok().stdout.lower()

    assert "confirms the source's 6 rows, and the total of id, id, amount" in text


@pytest.mark.only("sqlite")
def test_a_statement_that_no_server_can_total_is_not_called_equal(decant, db, target):
    export = job(
        db.reader(query=f"PRAGMA table_info({db.table('id integer')})"), text_writer(target)
    )
    decant.run(export).ok()

    text = decant("verify", export).ok().stdout

    assert "gave no count" in text and "did not confirm" in text and "equal" not in text


@pytest.mark.only("postgres", "mariadb")
def test_the_server_totals_the_moment_at_which_the_rows_were_read(decant, db, target):
    table = db.table(LEDGER, ROWS)
    decant.run(job(db.reader(table), orc_writer(target, ORC_LEDGER))).ok()
    changed = []

    def change_before_the_totals(stream):
        for data in unchanged(stream):
            if b"COUNT(" in data and not changed:
                changed.append(db.execute(f"INSERT INTO {table} VALUES (5, 5)"))
            yield data

    port = re.search(r"127\.0\.0\.1:(\d+)", db.url)[1]
    with Relay(int(port), change_before_the_totals) as relay:
        url = db.url.replace(port, str(relay.port), 1)
        url += "?sslmode=disable" if db.name == "postgres" else ""
        result = decant("verify", job(db.reader(table, url=url), orc_writer(target, ORC_LEDGER)))

    assert changed and EQUAL in result.ok().stdout


@pytest.mark.only("sqlite")
def test_sqlites_totals_are_exact_for_any_mix_of_amounts(decant, db, target):
    chance = random.Random(7)
    scales = [0, 1, 2, 4, 6, 9]
    table = db.table(", ".join(f"{kind}{s} decimal(30,{s})" for kind in "ab" for s in scales))

    def amount(scale, digits):
        return f"{chance.randrange(-(10**digits) + 1, 10**digits)}e-{scale}"

    def add_rows(spare_digits):
        for _ in range(200):
            fitting = [amount(min(s, 6), chance.randint(1, 15)) for s in scales]
            others = [amount(min(s, 6) + spare_digits, 13 + spare_digits) for s in scales]
            db.execute(f"INSERT INTO {table} VALUES ({', '.join(fitting + others)})")

    export = job(db.reader(table), text_writer(target, writeMode="truncate"))
    for spare_digits in (0, 4):
        add_rows(spare_digits)
        decant.run(export).ok()

        assert "a9, b0, b1, b2, b4, b6, b9\n" in decant("verify", export).ok().stdout
