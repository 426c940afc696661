"""The three tables, as CSV, and the check of a copy against their totals and row hashes."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

NULL = "\\N"
Totals = tuple[Any, ...]

# bits(row, salt, n) is a repeatable random number of n bits.
MACROS = """
CREATE MACRO bits(i, salt, n) AS (hash(hash(i) // 2 + salt) >> (64 - n)::UBIGINT)::HUGEINT;
CREATE MACRO pick(items, i, salt) AS items[1 + (bits(i, salt, 32) % len(items))::INT];
CREATE MACRO cents(n) AS n::DECIMAL(38, 0) * 0.01;
"""

LEDGER = """
WITH timed AS (
    SELECT i, TIMESTAMP '2024-01-01' + to_microseconds(
        (sum(bits(i, 1, 22)::BIGINT) OVER (ORDER BY i ROWS UNBOUNDED PRECEDING))::BIGINT) AS booked,
        string_split('salary rent invoice refund fee interest transfer card loan tax '
                     || '工资 转账 利息 手续费', ' ') AS words
    FROM range(1, $rows + 1) AS t(i))
SELECT i, printf('6222%012d', (bits(i, 2, 20) * 7919)::BIGINT),
    pick(repeat(['CNY'], 8) || repeat(['USD'], 4) || ['EUR', 'HKD', 'JPY', 'GBP', 'SGD', 'CHF'], i, 3),
    cents(CASE WHEN bits(i, 4, 10) = 0 THEN 999999999999999999 - bits(i, 5, 40)
               ELSE bits(i, 6, 8 + bits(i, 7, 5)) * if(bits(i, 8, 2) = 0, -1, 1) END),
    ((bits(i, 9, 60) * 32768 + bits(i, 10, 15)) >> bits(i, 11, 4))::DECIMAL(38, 0) * 0.000000000000000001,
    strftime(booked, '%Y-%m-%d %H:%M:%S.%f'), booked::DATE + bits(i, 12, 2)::INT, bits(i, 13, 1) = 1,
    if(bits(i, 14, 3) = 0, NULL,
       printf('%s %s %x', pick(words, i, 15), pick(words, i, 16), bits(i, 17, 30)::BIGINT))
FROM timed ORDER BY i
"""

WIDE_VALUES = {
    "bigint": "bits(i, {0}, 30)",
    "string": "printf('w%x', bits(i, {0}, 24)::BIGINT)",
    "decimal(18,2)": "cents(bits(i, {0}, 27))",
    "date": "DATE '2024-01-01' + bits(i, {0}, 9)::INT",
}
WIDE_COLUMNS = {f"c{n}": list(WIDE_VALUES)[n % len(WIDE_VALUES)] for n in range(200)}
WIDE = "SELECT {} FROM range($rows) AS t(i)".format(
    ", ".join(
        f"if(bits(i, {1000 + n}, 4) = 0, {WIDE_VALUES[kind].format(n)}, NULL)"
        for n, kind in enumerate(WIDE_COLUMNS.values())
    )
)

# Words of one to four characters, the common ones far more often, as in prose.
CHINESE = """
WITH vocabulary AS (
    SELECT ['，', '的', '。'] || list(word ORDER BY n)[:200] || [',', '"', chr(10)] || list(word ORDER BY n) AS words
    FROM (SELECT n, array_to_string([chr(19968 + (bits(4 * n + c, 1, 32) % 2500)::INT)
                                     FOR c IN range(1 + bits(n, 2, 2)::INT)], '') AS word
          FROM range(20000) AS t(n))),
prose AS (
    SELECT i, [words[pow(20000, (hash(1000 * i + n) % 100000) / 100000)::INT]
               FOR n IN range(45 + (bits(i, 3, 32) % 160)::INT)] AS text
    FROM range($rows) AS t(i), vocabulary)
SELECT i, array_to_string(text[:5], '') AS title, array_to_string(text[6:], '') AS body, cents(bits(i, 4, 27))
FROM prose
"""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    query: str
    ledger_rows_per_row: int
    quoted: bool = False

    @property
    def totals_sql(self) -> str:
        """Counts and exact sums that every database can give."""
        totals = ["count(*)"]
        for name, kind in self.columns.items():
            totals.append(f"count({name})")
            if kind == "bigint" or kind.startswith("decimal"):
                totals.append(f"coalesce(sum({name}), 0)")
            elif kind == "string":
                totals.append(f"coalesce(sum(char_length({name})), 0)")
        return ", ".join(totals)


TABLES = {
    "ledger": Table(
        "ledger",
        {
            "id": "bigint",
            "account": "string",
            "currency": "string",
            "amount": "decimal(18,2)",
            "rate": "decimal(38,18)",
            "booked": "timestamp",
            "settled": "date",
            "flag": "boolean",
            "memo": "string",
        },
        LEDGER,
        1,
    ),
    "wide": Table("wide", WIDE_COLUMNS, WIDE, 10),
    "chinese": Table(
        "chinese",
        {"id": "bigint", "title": "string", "body": "string", "amount": "decimal(18,2)"},
        CHINESE,
        10,
        quoted=True,
    ),
}


def data_files(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(path.glob("[!._]*"))


def totals_of(table: Table, path: Path, file_type: str) -> Totals:
    """The totals, and last the sum of the rows' hashes, by readers that are not decant's."""
    files = [str(file) for file in data_files(path)]
    with duckdb.connect() as db:
        if file_type == "orc":
            import pyarrow.dataset

            rows = db.from_arrow(pyarrow.dataset.dataset(files, format="orc").scanner())
        elif file_type == "parquet":
            rows = db.read_parquet(files)
        else:
            rows = db.sql(
                "FROM read_csv($1, columns = $2, nullstr = $3, auto_detect = false, header = false, escape = '\"', delim = $4)",
                params=[files, table.columns, NULL, "\t" if file_type == "text" else ","],
            )
        values = ", ".join(f"{name}::{kind}" for name, kind in table.columns.items())
        return tuple(rows.aggregate(f"{table.totals_sql}, sum(hash({values}))").fetchall()[0])


@dataclass(frozen=True)
class Data:
    table: Table
    csv: Path
    totals: Totals

    def check(self, found: Totals, who: str, hashed: bool = True) -> None:
        wanted = self.totals if hashed else self.totals[:-1]
        if found != wanted:
            raise SystemExit(f"{who} gave {found}, and not {wanted}")


def make(table: Table, ledger_rows: int, folder: Path) -> Data:
    """The file is kept for the next run."""
    rows = max(ledger_rows // table.ledger_rows_per_row, 1)
    csv = folder / f"{table.name}-{rows}.csv"
    if not csv.exists():
        quoting = ", FORCE_QUOTE (title, body)" if table.quoted else ""
        partial = csv.with_suffix(".partial")
        with duckdb.connect() as db:
            db.execute(MACROS)
            copy = f"COPY ({table.query}) TO $path (FORMAT csv, HEADER false, NULLSTR '{NULL}'{quoting})"
            db.execute(copy, {"rows": rows, "path": str(partial)})
        partial.rename(csv)
    return Data(table, csv, totals_of(table, csv, "csv"))


def repeated(data: Data, times: int, folder: Path) -> Data:
    csv = folder / f"{data.csv.stem}x{times}.csv"
    with csv.open("wb") as whole:
        for _ in range(times):
            with data.csv.open("rb") as part:
                shutil.copyfileobj(part, whole, 1 << 20)
    return Data(data.table, csv, tuple(total * times for total in data.totals))
