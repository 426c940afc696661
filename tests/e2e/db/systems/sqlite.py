"""SQLite, judged by Python's own module."""

import sqlite3
from datetime import date
from decimal import Decimal

from e2e.db.database import Database, Sample

TEXTS = ("''", "' x '", "'007'", "'ok🙂東'", "'a''b\\' || char(10, 0, 9)", "hex(zeroblob(99999))")

SAMPLES = (
    Sample("integer", "bigint", "-9223372036854775808", "9223372036854775807"),
    Sample("real", "double", "1.7976931348623157e308", "5e-324", "0.1", "9e999", "3"),
    Sample("boolean", "boolean", "0", "1"),
    Sample("decimal(18,2)", "decimal(18,2)", "9999999999999.99", "-0.01", "0", "9999999999999999"),
    Sample("numeric", "string", "1e300", "0.1", "9223372036854775807"),
    Sample("text", "string", *TEXTS),
    Sample("varchar(1)", "string", "'longer than it says'"),
    Sample("blob", "binary", "x''", "x'00ff5c27'"),
    Sample("date", "date", "'0001-01-01'", "'9999-12-31'"),
    Sample("time", "string", "'00:00:00'", "'23:59:59.999999999'"),
    Sample("datetime", "timestamp", "'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999999'"),
    # Any column holds any value.
    Sample("", None, "1", "1.0", "'1'", "x'31'", "-9e999", "1e18", "'''quoted'''"),
    Sample("integer", None, "'seven'", "1.5", "x'00'"),
    Sample("datetime", None, "1941325323", "2463057.5", "'2031-07-09T01:02:03.500Z'"),
    Sample("decimal(5,2)", None, "123456.789"),
)


class Sqlite(Database):
    name = prefix = "sqlite"
    marker = "?"
    types = Database.types | {"caseless": "text COLLATE NOCASE", "binary": "blob"}
    samples = SAMPLES
    features = frozenset({"streams", "check"})
    session_probe = ("CREATE TEMP TABLE word AS SELECT 'hello' AS w", "(SELECT w FROM word)")
    same = "({a} IS {b} AND typeof({a}) = typeof({b}))"

    def __init__(self, service, folder):
        super().__init__(service, folder)
        self.path = folder / "test.db"
        self.url = f"jdbc:sqlite:{self.path}"
        self.connection = sqlite3.connect(self.path, isolation_level=None, timeout=120)
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = OFF")

    def execute(self, sql, *parameters):
        plain = (str(v) if isinstance(v, date | Decimal) else v for v in parameters)
        return super().execute(sql, *plain)


SYSTEMS = [Sqlite]
