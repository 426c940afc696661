"""The two ends of a job, for each system.

A job carries many cells. Cell number n has the column cn, and a row for each of its values, in which
all other columns are NULL: so a dirty value takes no other with it.
"""

import csv
import json
import math
import uuid
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

from e2e.matrix import kinds
from e2e.matrix.values import TEXT, ZONE, Value, clock, clocks_in
from harness import data_files, orc_reader, orc_writer, text_reader, text_writer

ROWS_PER_CELL = 100


def row_ids(cell, kind):
    return range(cell * ROWS_PER_CELL, cell * ROWS_PER_CELL + len(kind.values))


def names(cells):
    return ["id", *(f"c{n}" for n in cells)]


class System:
    """`cells` map a cell's number to its kind on this side."""

    def can_show(self, original, kind):
        """Whether the judge can read the value back from a column of this kind."""
        return True

    def clean_up(self):
        pass


class Server(System):
    def __init__(self, db, title, kinds):
        self.db, self.title, self.kinds = db, title, kinds
        self._originals = {}

    def create(self, cells, is_source=False):
        columns = ", ".join(["id integer", *(f"c{n} {kind.type}" for n, kind in cells.items())])
        return self.db.table(columns, suffix=self.suffix(is_source))

    def suffix(self, is_source):
        return ""

    def fill(self, table, cells):
        self.run_all(
            f"INSERT INTO {table} (id, c{n}) VALUES "
            + ", ".join(f"({i}, {v})" for i, v in zip(row_ids(n, k), k.values, strict=True))
            for n, k in cells.items()
        )

    def run_all(self, statements):
        self.db.execute("BEGIN")
        for statement in statements:
            self.db.execute(statement)
        self.db.execute("COMMIT")

    def originals(self, kind):
        """What the server itself holds for the kind's values."""
        if kind not in self._originals:
            table = self.create({0: kind}, is_source=True)
            self.fill(table, {0: kind})
            self._originals[kind] = [v for _, v in sorted(self.read(table, {0: kind}).items())]
        return self._originals[kind]

    def read(self, table, cells):
        """The value of each row, by its id."""
        shown = " ".join(f"WHEN {n} THEN {self.show(k, f'c{n}')}" for n, k in cells.items())
        cell = f"(id - id % {ROWS_PER_CELL}) / {ROWS_PER_CELL}"
        rows = self.db.execute(f"SELECT id, CASE {cell} {shown} END FROM {table}")
        return {i: self.value(cells[i // ROWS_PER_CELL], text) for i, text in rows}

    def value(self, kind, text):
        is_bytes = kind.family == "binary" and text is not None
        return Value(kind, bytes.fromhex(text) if is_bytes else text)

    def reader(self, table, cells):
        wanted = ", ".join(map(str, cells))
        where = f"(id - id % {ROWS_PER_CELL}) / {ROWS_PER_CELL} IN ({wanted})"
        return self.db.reader(table, column=names(cells), where=where)

    def writer(self, table, cells):
        return self.db.writer(table, column=names(cells))

    def clean_up(self):
        self.db.clean_up()


class Postgres(Server):
    def __init__(self, db):
        super().__init__(db, "PostgreSQL", kinds.POSTGRES)
        db.execute(kinds.POSTGRES_SETUP + f"SET TIME ZONE INTERVAL '{ZONE}' HOUR TO MINUTE")

    def run_all(self, statements):
        self.db.execute(";".join(statements))

    def show(self, kind, column):
        if kind.family == "array":
            return f"json_build_array({column}::text, {column}::text[])::text"
        if kind.type == "money":
            return f"{column}::numeric::text"
        return f"CASE WHEN num_nulls({column}) = 0 THEN concat({column}) END"

    def value(self, kind, text):
        if kind.family == "array":
            text, elements = json.loads(text)
            return Value(kind, text, text and self.elements(kind, elements))
        return super().value(kind, text[2:] if text and kind.family == "binary" else text)

    def elements(self, kind, texts):
        return tuple(
            Value(kind, None, self.elements(kind, text))
            if isinstance(text, list)
            else self.value(TEXT if kind.element.type == "money" else kind.element, text)
            for text in texts
        )

    def catalogue(self):
        """The types that it has and kinds.py lacks."""
        known = [kind.type for kind in self.kinds]
        rows = self.db.execute(
            "SELECT coalesce(e.typname, t.typname), format_type(t.oid, NULL) FROM pg_type t"
            " LEFT JOIN pg_type e ON e.typarray = t.oid WHERE t.oid <> ALL (%s::regtype[])"
            " AND coalesce(e.typtype, t.typtype) IN ('b', 'r', 'm', 'e')",
            known,
        )
        vectors = {"int2vector[]", "oidvector[]"}
        return {name for base, name in rows if base not in kinds.POSTGRES_INTERNAL} - vectors


class MySql(Server):
    def __init__(self, db, title, kinds):
        super().__init__(db, title, kinds)
        db.execute("SET sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES'")
        db.execute(f"SET time_zone = '{ZONE}', innodb_strict_mode = OFF")

    def suffix(self, is_source):
        return "CHARACTER SET utf8mb4" + (" ENGINE = MyISAM" if is_source else "")

    def show(self, kind, column):
        # The server prints only six digits of a FLOAT.
        forms = {"binary": "hex({})", "bit number": "{} + 0", "float": "CAST({} AS DOUBLE)"}
        return f"CAST({forms.get(kind.family, '{}').format(column)} AS CHAR)"

    def catalogue(self):
        """The types that its help, its plugins or its own tables name, and kinds.py lacks."""
        rows = self.db.execute(
            "SELECT t.name FROM mysql.help_topic t JOIN mysql.help_category c"
            " USING (help_category_id) WHERE c.name = 'Data Types'"
        )
        rows += self.db.execute("SELECT DISTINCT data_type FROM information_schema.columns")
        rows += self.db.execute(
            "SELECT plugin_name FROM information_schema.plugins WHERE plugin_type = 'DATA TYPE'"
        )
        # The server itself says which of these names are types, and which are synonyms.
        found = {self.declare(name.lower().removesuffix(" data type")) for (name,) in rows}
        return found - {None} - {self.declare(kind.type) for kind in self.kinds}

    def declare(self, type):
        for arguments in ("", "(1)", "('a')"):
            try:
                self.db.execute(f"CREATE TEMPORARY TABLE probe (c {type}{arguments})")
            except self.db.connection.Error:
                continue
            declared = self.db.execute("SHOW COLUMNS FROM probe")[0][1]
            self.db.execute("DROP TEMPORARY TABLE probe")
            return declared.partition("(")[0].partition(" ")[0]
        return None


class Sqlite(Server):
    def __init__(self, db):
        super().__init__(db, "SQLite", kinds.SQLITE)

    def show(self, kind, column):
        return column

    def value(self, kind, stored):
        if isinstance(stored, bytes):
            return Value(kind, stored)
        return Value(kind, stored if stored is None or isinstance(stored, str) else repr(stored))


def arrow_text(kind, scalar):
    """As a value, with what pyarrow makes of the scalar."""
    if not scalar.is_valid:
        return Value(kind, None)
    if kind.family == "array":
        return Value(kind, None, tuple(arrow_text(kind.element, part) for part in scalar.values))
    if kind.family in ("timestamp", "instant", "time"):
        nanos = scalar.value * {"ms": 10**6, "us": 1000, "ns": 1}[scalar.type.unit]
        moment = datetime(1970, 1, 1) + timedelta(seconds=nanos // 10**9)
        text = f"{moment.isoformat(' ')}.{nanos % 10**9:09}"
        return Value(kind, {"time": text[11:], "instant": text + "Z"}.get(kind.family, text))
    value = scalar.as_py()
    if kind.family in ("map", "struct"):
        pairs = value.items() if kind.family == "struct" else value
        return Value(kind, "{" + ",".join(json.dumps({k: v})[1:-1] for k, v in pairs) + "}")
    if isinstance(value, float) and math.isfinite(value):
        return Value(kind, repr(value))
    return Value(kind, value if isinstance(value, bytes) else str(value))


class Files(System):
    def __init__(self, folder, title, kinds):
        self.folder, self.title, self.kinds = folder, title, kinds

    def create(self, cells, is_source=False):
        folder = self.folder / uuid.uuid4().hex
        folder.mkdir()
        return folder

    def fill(self, folder, cells):
        """The file is written for each job, which reads all its rows."""


class Columnar(Files):
    def __init__(self, folder, title, kinds):
        super().__init__(folder, title, kinds)
        self.format = pyarrow.orc if title == "ORC" else pyarrow.parquet

    def originals(self, kind):
        return [arrow_text(kind, scalar) for scalar in pa.array(kind.values, kind.arrow)]

    def can_show(self, original, kind):
        """pyarrow reads timestamps as 64 bits of nanoseconds, and does not know Hive's calendar."""
        clocks = clocks_in(original)
        if "timestamp" in kind.type:
            return all(abs(nanos) < 2**63 for nanos in clocks)
        return "date" not in kind.type or all(nanos >= clock("1582-10-15") for nanos in clocks)

    def reader(self, folder, cells):
        ids = [i for n, kind in cells.items() for i in row_ids(n, kind)]
        columns, before = [pa.array(ids, pa.int32())], 0
        for kind in cells.values():
            after = len(ids) - before - len(kind.values)
            columns.append(pa.array([None] * before + [*kind.values] + [None] * after, kind.arrow))
            before += len(kind.values)
        self.format.write_table(pa.table(columns, names(cells)), folder / "source")
        return orc_reader(folder / "source", fileType=self.title.lower())

    def writer(self, folder, cells):
        types = ["int", *(kind.type for kind in cells.values())]
        columns = dict(zip(names(cells), types, strict=True))
        return orc_writer(folder, columns, fileType=self.title.lower())

    def read(self, folder, cells):
        found = {}
        for path in data_files(folder):
            table = self.format.read_table(path)
            columns = dict(zip(cells, table.columns[1:], strict=True))
            for row, i in enumerate(table["id"].to_pylist()):
                cell = i // ROWS_PER_CELL
                found[i] = arrow_text(cells[cell], columns[cell][row])
        return found


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


class Csv(Files):
    NULL = "<null>"

    def originals(self, kind):
        return [Value(kind, text) for text in kind.values]

    def reader(self, folder, cells):
        lines = (
            [str(i), *(quoted(text) if other == n else self.NULL for other in cells)]
            for n, kind in cells.items()
            for i, text in zip(row_ids(n, kind), kind.values, strict=True)
        )
        (folder / "source").write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")
        return text_reader(folder / "source", nullFormat=self.NULL)

    def writer(self, folder, cells):
        return text_writer(folder, fileFormat="csv", nullFormat=self.NULL)

    def read(self, folder, cells):
        places = {n: place for place, n in enumerate(cells, 1)}
        found = {}
        for path in data_files(folder):
            with open(path, encoding="utf-8", newline="") as file:
                for row in csv.reader(file):
                    text = row[places[int(row[0]) // ROWS_PER_CELL]]
                    found[int(row[0])] = Value(TEXT, None if text == self.NULL else text)
        return found
