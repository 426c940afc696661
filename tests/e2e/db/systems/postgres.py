"""PostgreSQL through libpq, judged by psycopg."""

import psycopg

from e2e.db.database import Database, Sample

NINES = "9" * 38
TIMESTAMPS = ("'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'", "'1965-03-04 05:06:07.25'")
TEXTS = ("''", "' x '", "'ok🙂東'", r"E'a\'b\\c\n\t\"'", "repeat('long', 50000)")

SAMPLES = (
    Sample("boolean", "boolean", "true", "false"),
    Sample("smallint", "smallint", "-32768", "32767"),
    Sample("integer", "int", "-2147483648", "2147483647"),
    Sample("bigint", "bigint", "-9223372036854775808", "9223372036854775807"),
    Sample("real", "float", "3.4028235e38", "1e-45", "1234567.875", "'NaN'", "'-Infinity'"),
    Sample("float8", "double", "1.7976931348623157e308", "5e-324", "0.1", "'-0'", "'Infinity'"),
    Sample("numeric(18,2)", "decimal(18,2)", "9999999999999999.99", "-0.01", "0", "10000"),
    Sample("numeric(38,0)", "decimal(38,0)", NINES, f"-{NINES}", "1e20"),
    Sample("numeric(38,38)", "decimal(38,38)", f"0.{NINES}", "-1e-38"),
    Sample("numeric(38,18)", "decimal(38,18)", "7e-18", f"-{NINES}e-18", "1e16"),
    Sample("numeric(65,30)", "string", f"{'9' * 65}e-30", "-1e-30"),
    Sample("numeric(5,-2)", "bigint", "9999900", "-100", "0"),
    Sample("numeric", "string", "1e300", "-1e-300", "1.500", "0", "'NaN'", "'-Infinity'"),
    Sample("money", "decimal(19,2)", "'-92233720368547758.08'", "'92233720368547758.07'"),
    Sample("text", "string", *TEXTS),
    Sample("varchar(3)", "string", "'東京🙂'", "'a '"),
    Sample("char(3)", "string", "'a'", "'abc'"),
    Sample("bytea", "binary", "''", r"'\x00ff5c27'"),
    Sample("date", "date", "'0001-01-01'", "'9999-12-31'", "'1582-10-04'"),
    Sample("time", "string", "'00:00:00'", "'23:59:59.999999'"),
    Sample("timestamp", "timestamp", *TIMESTAMPS, "'2031-07-09 01:02:03.000450'"),
    Sample("timestamptz", "timestamp", "'1900-01-01 00:00+00'", "'2031-07-09 01:02:03.00045-05'"),
    Sample("timetz", "string", "'23:59:59.999999-15:59'"),
    Sample("interval", "string", "'-178000000 years'", "'1 mon -2 days 03:04:05.000006'"),
    Sample("bit(1)", "boolean", "B'1'", "B'0'"),
    Sample("bit(12)", "string", "B'101000000001'"),
    Sample("varbit", "string", "B''", "B'0010'"),
    Sample("json", "string", """'{"a": 1.10,  "a": [null]}'""", "'null'"),
    Sample("jsonb", "string", f"""'{{"n": {NINES}.10, "s": "\\""}}'"""),
    Sample("xml", "string", "'<a b=\"1\">&amp;</a>'"),
    Sample("uuid", "string", "'ffffffff-ffff-ffff-ffff-ffffffffffff'"),
    Sample("inet", "string", "'192.0.2.1'", "'2001:db8::1/64'"),
    Sample("integer[]", "string", "'{}'", "'{{1,2},{NULL,4}}'", "'[0:1]={5,6}'"),
    Sample("text[]", "string", "ARRAY['a,b', 'NULL', NULL, '\"']"),
    Sample("numrange", "string", "'[0.10,)'", "'empty'"),
    Sample("point", "string", "'(0.1,1e-300)'"),
    Sample("tsvector", "string", "'a:1A fat:2'"),
    Sample('"char"', "string", "'x'"),
    Sample("oid", "string", "4294967295"),
    # What no Hive type holds.
    Sample("date", None, "'infinity'", "'4713-01-01 BC'", "'5874897-12-31'"),
    Sample("time", None, "'24:00:00'"),
    Sample("timestamp", None, "'-infinity'", "'294276-12-31 23:59:59.999999'"),
    Sample("timestamptz", None, "'infinity'", "'0044-03-15 12:00+00 BC'", "'1991-09-14 16:30+00'"),
    Sample("timestamp(0)", None, "'2031-07-09 01:02:03'"),
    Sample("numeric(5,2)", None, "'NaN'", "-999.99"),
    Sample("numeric(3,5)", None, "0.00999"),
    Sample("numeric", None, "1e131071", "1e-16383", "0.000"),
)


class Postgres(Database):
    name = service_name = "postgres"
    prefix = "postgresql"
    types = Database.types | {"caseless": "text COLLATE caseless", "binary": "bytea"}
    samples = SAMPLES
    session_probe = ("SET decant.word = 'hello'", "current_setting('decant.word')")
    # Not every type has =, and text also tells 1.5 from 1.50 and 0 from -0.
    same = "{a}::text IS NOT DISTINCT FROM {b}::text"

    def __init__(self, service, folder):
        super().__init__(service, folder)
        self.server = service("postgres")
        self.user, self.password = self.server.user, self.server.password
        # Tests cut connections, so they keep to a database of their own.
        self.database = self.new_name()
        self._administer(f"CREATE DATABASE {self.database}")
        self.url = f"{self.server.url.rsplit('/', 1)[0]}/{self.database}"
        self.connection = self.connect()
        self.execute(
            "CREATE COLLATION caseless"
            " (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )

    def connect(self, url=None):
        """Another session."""
        return psycopg.connect(
            (url or self._libpq_url()).removeprefix("jdbc:"),
            user=self.user,
            password=self.password,
            application_name="judge",
            options="-c synchronous_commit=off",
            autocommit=True,
            prepare_threshold=None,
        )

    def _libpq_url(self):
        return f"{self.server.url.rsplit('/', 1)[0]}/{self.database}"

    def _administer(self, sql):
        with self.connect(self.server.url) as connection:
            connection.execute(sql)

    def close(self):
        super().close()
        self._administer(f"DROP DATABASE {self.database} WITH (FORCE)")

    def job_sessions(self, what, condition="true"):
        self.execute("SELECT pg_stat_clear_snapshot()")
        return self.execute(
            f"SELECT {what} FROM pg_stat_activity WHERE datname = current_database() AND"
            f" backend_type = 'client backend' AND application_name <> 'judge' AND {condition}"
        )

    def cut_connections(self):
        self.job_sessions("pg_terminate_backend(pid)")

    def job_waits_for_lock(self):
        return bool(self.job_sessions("pid", "wait_event_type = 'Lock'"))

    def login_without_insert(self, table):
        return self._login("SELECT", [table])

    def login_without_create(self, *tables, may_truncate=True):
        self.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        self.execute(f"REVOKE TEMPORARY ON DATABASE {self.database} FROM PUBLIC")
        self.undo_later(f"GRANT TEMPORARY ON DATABASE {self.database} TO PUBLIC")
        return self._login("SELECT, INSERT, UPDATE, DELETE" + ", TRUNCATE" * may_truncate, tables)

    def _login(self, privileges, tables):
        user = self.new_name()
        self.execute(f"CREATE USER {user} PASSWORD 'Zq7#kp'")
        self.undo_later(f"DROP OWNED BY {user}; DROP USER {user}")
        self.execute(f"GRANT {privileges} ON {', '.join(tables)} TO {user}")
        return user, "Zq7#kp"


SYSTEMS = [Postgres]
