"""The SQL Server that DECANT_TEST_SQLSERVER names, judged by pymssql."""

import os
import re
from datetime import datetime

from e2e.db.database import Database, Sample

NINES = "9" * 38
TEXTS = (
    "N''",
    "N' x '",
    "N'ok🙂東'",
    "N'a''b\\'",
    "replicate(cast(N'long' AS nvarchar(max)), 50000)",
)

SAMPLES = (
    Sample("bit", "boolean", "0", "1"),
    Sample("tinyint", "smallint", "0", "255"),
    Sample("smallint", "smallint", "-32768", "32767"),
    Sample("int", "int", "-2147483648", "2147483647"),
    Sample("bigint", "bigint", "-9223372036854775808", "9223372036854775807"),
    Sample("real", "float", "3.4e38", "1234567.875"),
    Sample("float", "double", "1.79e308", "0.1e0"),
    Sample("decimal(38,0)", "decimal(38,0)", NINES, f"-{NINES}"),
    Sample("decimal(38,38)", "decimal(38,38)", f".{NINES}"),
    Sample("money", "decimal(19,4)", "-922337203685477.5808", "922337203685477.5807"),
    Sample("nvarchar(max)", "string", *TEXTS),
    Sample("varchar(3)", "string", "'a '"),
    Sample("char(3)", "string", "'a'"),
    Sample("varbinary(max)", "binary", "0x", "0x00ff5c27"),
    Sample("date", "date", "'0001-01-01'", "'9999-12-31'"),
    Sample("time", "string", "'00:00:00'", "'23:59:59.9999999'"),
    Sample("datetime", "timestamp", "'1753-01-01T00:00:00.003'", "'9999-12-31T23:59:59.997'"),
    Sample("smalldatetime", "timestamp", "'2079-06-06T23:59:00'"),
    Sample("datetime2", "timestamp", "'0001-01-01'", "'9999-12-31 23:59:59.9999999'"),
    Sample("datetimeoffset", "timestamp", "'2031-07-09 01:02:03.0004501 -05:00'"),
    Sample("uniqueidentifier", "string", "'123e4567-e89b-12d3-a456-426655440000'"),
)


class SqlServer(Database):
    name = prefix = "sqlserver"
    name_quotes = "[]"
    types = Database.types | {
        "number": "decimal(38,18)",
        "text": "nvarchar(200) COLLATE Latin1_General_100_BIN2",
        "caseless": "nvarchar(200) COLLATE Latin1_General_100_CI_AS",
        "timestamp": "datetime2(6)",
        "boolean": "bit",
        "binary": "varbinary(max)",
    }
    samples = SAMPLES
    # Cutting sessions and making logins takes more than a database of one's own.
    features = frozenset({"streams", "login", "decimal", "length", "check"})
    session_probe = (
        "EXEC sp_set_session_context 'word', 'hello'",
        "CAST(SESSION_CONTEXT(N'word') AS varchar(9))",
    )

    @classmethod
    def available(cls):
        return "DECANT_TEST_SQLSERVER" in os.environ

    def __init__(self, service, folder):
        import pymssql

        super().__init__(service, folder)
        server = service("sqlserver")
        self.url, self.user, self.password = server.url, server.user, server.password
        host, port = re.match(r"jdbc:sqlserver://([^:;]+)(?::(\d+))?", self.url).groups("1433")
        database = re.search(r";database(?:name)?=([^;]+)", self.url, re.IGNORECASE)
        self.connection = pymssql.connect(
            host,
            self.user,
            self.password,
            database[1] if database else "",
            port=port,
            autocommit=True,
        )

    def execute(self, sql, *parameters):
        """As text, since the client would cut a time to milliseconds."""
        plain = (v.isoformat() if isinstance(v, datetime) else v for v in parameters)
        return super().execute(sql, *plain)


SYSTEMS = [SqlServer]
