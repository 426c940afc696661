"""The committers' contract, on tables: in one transaction, with and without the right to create
tables, and through a staging table."""

import os
import re

import pytest

from e2e.contract.suite import OLD, Contract, ServerContract, Store
from e2e.db.loads import own_tables
from harness import wait_until

# Requests that change something. Any other is only a question, between two of these.
CHANGING = "BEGIN START COMMIT INSERT COPY LOAD DELETE TRUNCATE CREATE DROP RENAME ALTER"
WITHOUT_TLS = {
    "postgres": "?sslmode=disable",
    "mysql": "?useSSL=false&allowPublicKeyRetrieval=true",
}


class Table(Store):
    step_words = CHANGING

    def __init__(self, db, flags=(), may_create=True):
        self.db, self.flags = db, flags
        # Every committer meets every step. A second driver for the same SQL meets some of them.
        has_own_steps = db.name in ("postgres", "sqlite") or (db.name == "mysql" and not flags)
        self.stride = 1 if has_own_steps else 3
        self.name = db.table("id {bigint}")
        self.login = {}
        if not may_create:
            self.login = dict(zip(("username", "password"), db.login_without_create(self.name)))

    def writer(self, reload):
        empty = "DELETE FROM" if self.db.name == "sqlite" else "TRUNCATE TABLE"
        plain = WITHOUT_TLS.get(self.db.name, "")
        before = [f"{empty} @table"] if reload else None
        return self.db.writer(self.name, url=self.db.url + plain, preSql=before, **self.login)

    def reset(self, rows):
        self.db.execute(f"DELETE FROM {self.name}")
        self.db.insert(self.name, [(row,) for row in rows])

    def rows(self):
        if self.db.name != "sqlite":
            wait_until(lambda: not self.db.job_sessions("true"))
        return [row for (row,) in self.db.rows(self.name)]

    def answer(self, result):
        """Only MySQL and MariaDB, with a login that can store no commit record, may have to ask."""
        asked = re.search(r'Look in the table.* take (\S+) off the name of "(.*?)"', result.output)
        if not asked or not self.login or "postgres" in self.db.name:
            return False
        if self.rows() == OLD:
            os.unlink(asked[2])
        else:
            os.rename(asked[2], asked[2].removesuffix(asked[1]))
        return True

    def leftovers(self):
        return own_tables(self.db)


class TableOfPlainLogin(Table):
    def __init__(self, db, state):
        super().__init__(db, may_create=False)
        self.state = state

    def finish_pending(self, decant):
        """MySQL cannot say what became of a COMMIT, so the user does as the next run would tell."""
        for record in self.state.glob("*.unsure") if self.db.name == "mysql" else ():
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
