"""The Oracle server that DECANT_TEST_ORACLE names, judged by python-oracledb."""

import itertools
import os
import re
from datetime import datetime

from e2e.db.database import Database, Sample

NINES = "9" * 38

SAMPLES = (
    Sample("number(10)", "bigint", "9999999999", "-1"),
    Sample("number(18,2)", "decimal(18,2)", "9999999999999999.99", "-0.01", "0"),
    Sample("number(38,0)", "decimal(38,0)", NINES, f"-{NINES}"),
    Sample("number(38,38)", "decimal(38,38)", f"0.{NINES}", "-1e-38"),
    Sample("number(5,-2)", "bigint", "9999900", "-100"),
    Sample("number", "string", "1e125", "-1e-129", "0.5", f"{NINES}e-19"),
    Sample("float", "string", f"0.{'3' * 37}"),
    Sample("binary_float", "float", "3.40282e38f", "1234567.875f"),
    Sample("binary_double", "double", "1.79769313486231e308d", "0.1d"),
    Sample("varchar2(4000)", "string", "' x '", "'a''b\\'", "rpad('x', 4000, 'y')"),
    Sample("nvarchar2(9)", "string", r"unistr('\6771\D83D\DE42')"),
    Sample("char(3)", "string", "'a'"),
    Sample("clob", "string", "to_clob(rpad('x', 4000, 'y')) || rpad('z', 4000, 'z')"),
    Sample("raw(9)", "binary", "hextoraw('00ff5c27')"),
    Sample("blob", "binary", "hextoraw('00ff5c27')"),
    Sample("date", "timestamp", "DATE '0001-01-01'", "TIMESTAMP '9999-12-31 23:59:59'"),
    Sample("timestamp(9)", "timestamp", "TIMESTAMP '2031-07-09 01:02:03.000450001'"),
)


class Oracle(Database):
    name = prefix = "oracle"
    types = Database.types | {
        "int": "number(10)",
        "bigint": "number(19)",
        "number": "number",
        "text": "varchar2(200 char)",
        "caseless": "varchar2(200 char)",
        "boolean": "number(1)",
        "binary": "blob",
    }
    samples = SAMPLES
    # Cutting sessions and making users takes more than a schema of one's own.
    features = frozenset({"streams", "login", "decimal", "length", "check"})
    session_probe = (
        "CALL dbms_application_info.set_client_info('hello')",
        "sys_context('userenv', 'client_info')",
    )

    @classmethod
    def available(cls):
        return "DECANT_TEST_ORACLE" in os.environ

    def __init__(self, service, folder):
        import oracledb

        super().__init__(service, folder)
        server = service("oracle")
        self.url, self.user, self.password = server.url, server.user, server.password
        address = self.url.split("@", 1)[1].removeprefix("//")
        if sid := re.fullmatch(r"([^:/()]+):(\d+):(\w+)", address):
            address = oracledb.makedsn(sid[1], int(sid[2]), sid=sid[3])
        oracledb.defaults.fetch_decimals = True
        self.connection = oracledb.connect(user=self.user, password=self.password, dsn=address)
        self.connection.autocommit = True
        self._timestamp = oracledb.DB_TYPE_TIMESTAMP

    def equal(self, sample):
        if sample.type.endswith("lob"):
            return "(dbms_lob.compare({a}, {b}) = 0 OR ({a} IS NULL AND {b} IS NULL))"
        return self.same

    def insert(self, table, rows):
        rows = list(rows)
        if not rows:
            return
        places = itertools.count(1)
        markers = ", ".join(f":{next(places)}" for _ in rows[0])
        with self.connection.cursor() as cursor:
            cursor.setinputsizes(
                *(self._timestamp if type(v) is datetime else None for v in rows[0])
            )
            cursor.executemany(f"INSERT INTO {table} VALUES ({markers})", rows)


SYSTEMS = [Oracle]
