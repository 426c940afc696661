"""The rows of the stored cases, and how a case is put back as the release left it."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

STORED = Path(__file__).with_name("stored")
HERE = "@HERE@"  # stands for the case's folder
EMPTY = "EMPTY"  # the only file in a folder that was empty, which git would not keep
LONG_AGO = 1_700_000_000

OLD = [(100, Decimal("1.50"))]
NEW = [(id, Decimal(f"1234567890{id}.01")) for id in range(4)]
TYPES = {
    "id": "bigint",
    "amount": "decimal(38,10)",
    "name": "string",
    "day": "date",
    "at": "timestamp",
    "paid": "boolean",
    "rate": "double",
}
TYPED = [
    (1, Decimal(f"{'9' * 28}.{'9' * 10}"), "東京🙂", date(2031, 7, 9), datetime(2031, 7, 9, 1, 2, 3, 450), True, 0.1),
    (2, Decimal("-1e-10"), "x y", date(1965, 3, 4), datetime(1965, 3, 4, 5, 6, 7, 250000), False, -2.5),
    (3, None, None, None, None, None, None),
]  # fmt: skip


def backdate(path):
    os.utime(path, (LONG_AGO, LONG_AGO))


def write_input(folder):
    """NEW, a file per row. A third field, which no job reads, makes each file a task."""
    (folder / "in").mkdir()
    for id, amount in NEW:
        path = folder / "in" / f"{id}.csv"
        path.write_text(f"{id},{amount},{'x' * 300_000}\n")
        backdate(path)


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "bank.db")) as connection:
        connection.executescript(script)


def table_rows(folder):
    with closing(sqlite3.connect(folder / "bank.db")) as connection:
        rows = connection.execute("SELECT id, amount FROM ledger ORDER BY id").fetchall()
    return [(id, Decimal(str(amount))) for id, amount in rows]


def state_name(target):
    """The release names an unfinished run's file after its target."""
    return hashlib.sha256(str(target).encode()).hexdigest()[:32] + ".plan"


def restore(name, folder):
    shutil.copytree(STORED / name, folder)
    for path in list(folder.rglob("*")):
        if path.name == EMPTY:
            path.unlink()
        elif path.is_file() and HERE.encode() in (content := path.read_bytes()):
            path.write_bytes(content.replace(HERE.encode(), bytes(folder)))
    if (folder / "bank.sql").exists():
        run_sql(folder, (folder / "bank.sql").read_text())
    if (state := folder / "state" / "of-out.plan").exists():
        state.rename(state.with_name(state_name(folder / "out")))
    for path in folder.rglob("*"):
        backdate(path)
    write_input(folder)
    return folder
