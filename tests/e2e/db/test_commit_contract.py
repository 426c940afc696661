"""The committers' contract, on tables: in one transaction, with and without the right to create
tables, and through a staging table."""

import pytest

from e2e.contract.suite import OLD, Contract, ServerContract, Store
from harness import wait_until

# Requests that change something. Any other is only a question, between two of these.
CHANGING = "BEGIN START COMMIT INSERT COPY LOAD DELETE TRUNCATE CREATE DROP RENAME ALTER"
WITHOUT_TLS = {
    "postgres": "?sslmode=disable",
    "mysql": "?useSSL=false&allowPublicKeyRetrieval=true",
}
TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
    "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
    "mysql": "SHOW TABLES",
}


class Table(Store):
    step_words = CHANGING

    def __init__(self, db, flags=(), may_create=True):
        self.db, self.flags = db, flags
        self.system = next((name for name in TABLES if name in db.name), "mysql")
        self.stride = 2 if db.name.startswith("odbc") else 1  # the same SQL, by another driver
        self.name = db.table("id {bigint}")
        self.others = self.tables()
        self.login = {}
        if not may_create:
            self.login = dict(zip(("username", "password"), db.login_without_create(self.name)))

    def tables(self):
        return {name for (name,) in self.db.execute(TABLES[self.system])}

    def writer(self, reload):
        empty = "DELETE FROM" if self.system == "sqlite" else "TRUNCATE TABLE"
        plain = WITHOUT_TLS.get(self.db.name, "")
        before = [f"{empty} @table"] if reload else None
        return self.db.writer(self.name, url=self.db.url + plain, preSql=before, **self.login)

    def reset(self, rows):
        self.db.execute(f"DELETE FROM {self.name}")
        self.db.insert(self.name, [(row,) for row in rows])

    def rows(self):
        if self.system != "sqlite":
            wait_until(lambda: not self.db.job_sessions("true"))
        return [row for (row,) in self.db.rows(self.name)]

    def leftovers(self):
        return [name for name in self.tables() - self.others if "key" not in name]


class TableOfPlainLogin(Table):
    def __init__(self, db, state):
        super().__init__(db, may_create=False)
        self.state = state

    def finish_pending(self, decant):
        """MySQL cannot say what became of a COMMIT, so the user does as the next run would tell."""
        for record in self.state.glob("*.unsure") if self.system == "mysql" else ():
            if self.rows() == OLD:
                record.unlink()
            else:
                record.rename(record.with_suffix(""))


@pytest.mark.needs("server")
@pytest.mark.enough("postgres", "mariadb", "odbc-postgres", "odbc-mariadb")
class TestTransaction(ServerContract):
    @pytest.fixture
    def store(self, db):
        return Table(db)


@pytest.mark.needs("server")
@pytest.mark.enough("postgres", "mariadb", "odbc-postgres", "odbc-mariadb")
class TestLoginThatMayNotCreate(ServerContract):
    @pytest.fixture
    def store(self, db, tmp_path):
        return TableOfPlainLogin(db, tmp_path / "state")


@pytest.mark.only("sqlite")
class TestSqlite(Contract):
    @pytest.fixture
    def store(self, db):
        return Table(db)


@pytest.mark.only("postgres", "mysql")
class TestStagingTable(ServerContract):
    @pytest.fixture
    def store(self, db):
        return Table(db, ["--resume"])


@pytest.mark.only("sqlite")
class TestSqliteStagingTable(Contract):
    @pytest.fixture
    def store(self, db):
        return Table(db, ["--resume"])
