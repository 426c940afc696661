"""What the suite asks of a database. Each file in systems/ lists its subclasses in SYSTEMS."""

import re
import uuid
from dataclasses import dataclass
from decimal import Decimal

from harness import plugin


@dataclass(frozen=True)
class Sample:
    """A column type and SQL literals for its extremes. The suite adds NULL.

    Without a `hive` type, the values go only from one table to another.
    """

    type: str
    hive: str | None
    literals: tuple

    def __init__(self, type, hive, *literals):
        self.__dict__.update(type=type, hive=hive, literals=literals)


class Database:
    """One way for decant to reach a database, and an independent client that judges the result.

    A subclass sets url, user, password and `connection`: DB-API, committing each statement.
    """

    name = None  # in test ids
    service_name = None  # of the server in scripts/services, if it has one
    files = None  # if not None, the only test files that run here without naming this system
    prefix = None  # of the plugins' names
    user = password = None
    marker = "%s"  # of a parameter
    name_quotes = '""'
    # The server's words for {int}, {text} and so on, in the column lists that tests write.
    types = {
        "int": "integer",
        "bigint": "bigint",
        "decimal": "decimal",  # followed by (p,s)
        "number": "numeric",  # exact, for 20 digits on each side of the point
        "text": "varchar(200)",  # any Unicode, and fit for a key
        "caseless": None,  # text that sorts and compares without regard to case
        "date": "date",
        "timestamp": "timestamp(6)",
        "boolean": "boolean",
        "binary": None,
    }
    samples = ()
    # A test marked @pytest.mark.needs("login") is collected only where that is listed.
    #   login    a wrong password is refused
    #   server   has connections that can be cut, row locks, and privileges
    #   decimal  {decimal}(p,s) and {number} are exact and bounded
    #   length   varchar(n) is bounded
    #   check    CHECK constraints are enforced
    #   streams  a result is not held in memory
    features = frozenset({"streams", "login", "server", "decimal", "length", "check"})
    # A statement for "session", and an expression that gives 'hello' only after it.
    session_probe = None
    # A condition: {a} and {b} are equal or both NULL.
    same = "({a} = {b} OR ({a} IS NULL AND {b} IS NULL))"

    @classmethod
    def available(cls):
        """False only for a server that the user has to provide."""
        return True

    def __init__(self, service, folder):
        """`service` is the fixture of that name, and `folder` is for any files."""
        self._cleanups = []

    def cut_connections(self):
        """With "server": ends every session of decant's, from the server's side."""
        raise NotImplementedError

    def login_without_insert(self, table):
        """With "server": the (user, password) of a login that may only read the table."""
        raise NotImplementedError

    def login_without_create(self, *tables, may_truncate=True):
        """With "server": the (user, password) of a login that may read and write these tables.

        It owns none of them, and may create no table, not even a temporary one.
        """
        raise NotImplementedError

    def job_waits_for_lock(self):
        """With "server": whether some session is waiting for a row lock."""
        raise NotImplementedError

    def equal(self, sample):
        """`same`, for a column of this sample's type."""
        return self.same

    def url_with_password(self, password):
        """With "login"."""
        if re.match("jdbc:(odbc|sqlserver):", self.url):
            return f"{self.url};password={password}"
        return f"{self.url}{'&' if '?' in self.url else '?'}password={password}"

    def execute(self, sql, *parameters):
        """Runs a statement, and gives its rows as tuples."""
        cursor = self.connection.cursor()
        try:
            cursor.execute(sql, *([parameters] if parameters else []))
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []
        finally:
            cursor.close()

    def insert(self, table, rows):
        rows = list(rows)
        for start in range(0, len(rows), 500):
            part = rows[start : start + 500]
            row = f"({', '.join([self.marker] * len(part[0]))})"
            values = (value for one in part for value in one)
            self.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(part))}", *values)

    def quote(self, name):
        opening, closing = self.name_quotes
        return opening + name.replace(closing, closing * 2) + closing

    def new_name(self):
        return f"t{uuid.uuid4().hex[:12]}"

    def undo_later(self, sql):
        self._cleanups.append(sql)

    def table(self, columns, rows=(), *, name=None, suffix=""):
        """Makes a table that lasts for the test: table("id {int} primary key, v {text}")."""
        name = name or self.new_name()
        columns = re.sub(r"\{(\w+)\}", lambda word: self.types[word[1]], columns)
        self.execute(f"CREATE TABLE {name} ({columns}) {suffix}")
        self.undo_later(f"DROP TABLE {name}")
        self.insert(name, rows)
        return name

    def rows(self, table, columns="*"):
        return self.execute(f"SELECT {columns} FROM {table} ORDER BY 1")

    def count(self, table):
        return self.execute(f"SELECT count(*) FROM {table}")[0][0]

    def numbers(self, table, column):
        """A column of exact numbers in the order of id, whatever the client makes of them."""
        rows = self.execute(f"SELECT {column} FROM {table} ORDER BY id")
        return [None if value is None else Decimal(str(value)) for (value,) in rows]

    def clean_up(self):
        while self._cleanups:
            self.execute(self._cleanups.pop())

    def close(self):
        self.connection.close()

    def reader(self, table=None, *, query=None, url=None, **options):
        """Keywords are the plugin's options. A table or a query may be a list."""
        sources = {"table": table} if query is None else {"querySql": query}
        entry = {"jdbcUrl": _listed(url or self.url)} | {k: _listed(v) for k, v in sources.items()}
        columns = {"column": ["*"]} if query is None else {}
        return self._plugin("reader", columns | {"connection": [entry]} | options)

    def writer(self, table, *, url=None, **options):
        entry = {"jdbcUrl": url or self.url, "table": _listed(table)}
        return self._plugin("writer", {"column": ["*"], "connection": [entry]} | options)

    def _plugin(self, role, options):
        login = {"username": self.user, "password": self.password}
        return plugin(self.prefix + role, **login | options)


def _listed(value):
    return value if isinstance(value, list) else [value]
