"""CSV crosses to and from PostgreSQL's COPY."""

import uuid

import psycopg
import pytest

from e2e.text.texts import only_bytes
from harness import job, plugin, text_reader, text_writer

LEDGER = "id int, memo text, raw bytea, paid boolean, amount numeric(12,2), at timestamp"
ROWS = r"""VALUES
    (1, '', '\x00ff'::bytea, true, 1.50, '2031-07-09 01:02:03.000004'::timestamp),
    (2, NULL, NULL, NULL, NULL, NULL),
    (NULL, E'a,"b"\nc', '', false, -0.01, NULL),
    (4, '\x00ff', 'plain', NULL, NULL, NULL),
    (5, '\.', '\x5c783431', NULL, NULL, NULL)"""
TABLES = {
    "ledger": (LEDGER, ROWS),
    "one column": ("memo text", r"VALUES (NULL), ('a'), (''), ('\.'), (NULL)"),
}


class Tables:
    """A filled table, and an empty one like it."""

    def __init__(self, server, connection, columns, rows):
        self.server, self.connection = server, connection
        self.filled, self.empty = (f"t_{uuid.uuid4().hex}" for _ in range(2))
        self.width = connection.execute(rows).pgresult.nfields
        for name in (self.filled, self.empty):
            connection.execute(f"CREATE TABLE {name} ({columns})")
        connection.execute(f"INSERT INTO {self.filled} {rows}")

    def plugin(self, role, table):
        url = [self.server.url] if role == "reader" else self.server.url
        return plugin(
            f"postgresql{role}",
            username=self.server.user,
            password=self.server.password,
            column=["*"],
            connection=[{"jdbcUrl": url, "table": [table]}],
        )

    def assert_equal(self):
        filled, copied = (
            self.connection.execute(f"SELECT t::text FROM {name} t ORDER BY 1").fetchall()
            for name in (self.filled, self.empty)
        )
        assert copied == filled


@pytest.fixture(params=TABLES)
def tables(service, request):
    server = service("postgres")
    login = {"user": server.user, "password": server.password, "autocommit": True}
    with psycopg.connect(server.url.removeprefix("jdbc:"), **login) as connection:
        yield Tables(server, connection, *TABLES[request.param])


@pytest.mark.parametrize("declared", [False, True], ids=["star", "strings"])
def test_what_copy_writes_is_read(decant, tables, tmp_path, declared):
    with tables.connection.cursor().copy(f"COPY {tables.filled} TO STDOUT CSV HEADER") as copy:
        (tmp_path / "in.csv").write_bytes(b"".join(copy))
    columns = ["string"] * tables.width if declared else ["*"]
    reader = text_reader(tmp_path / "in.csv", columns, skipHeader=True, nullFormat="")
    load = job(reader, tables.plugin("writer", tables.empty))

    decant.run(load).ok()

    tables.assert_equal()
    decant("verify", load).ok()


@pytest.mark.parametrize("bytes_as", [None, "hex"])
def test_copy_reads_what_is_written(decant, tables, target, bytes_as):
    writer = text_writer(target, fileFormat="csv", nullFormat="", byteEncoding=bytes_as)
    export = job(tables.plugin("reader", tables.filled), writer)

    decant.run(export).ok()

    with tables.connection.cursor().copy(f"COPY {tables.empty} FROM STDIN CSV") as copy:
        copy.write(only_bytes(target))
    tables.assert_equal()
    decant("verify", export).ok()
