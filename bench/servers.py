"""Servers with default settings, each with the ledger in one database and a target in another."""

import subprocess
from abc import ABC, abstractmethod
from decimal import Decimal
from urllib.parse import urlsplit

from bench.jobs import DECANT, Plugin, job_file, plugin, reader
from bench.measure import Bench
from bench.tables import NULL, Data

SOURCE, TARGET = "source", "decant"


class Server(ABC):
    title: str
    service: str
    family: str
    no_tls: str
    ask_version: str
    types: dict[str, str]
    checksum: str  # a query whose last word depends on every value of the table

    def __init__(self, bench: Bench, data: Data, exports: dict[str, str]) -> None:
        variable = f"DECANT_TEST_{self.service.upper()}"
        self.bench, self.data, self.password = bench, data, exports[f"{variable}_PASSWORD"]
        self.port = self.far_port = urlsplit(exports[variable].removeprefix("jdbc:")).port or 0
        self.columns = list(data.table.columns)

        self.create_source()
        bench.versions.append(f"{self.title} {self.query(SOURCE, self.ask_version)[0]}")
        kinds = data.table.columns.items()
        columns = ", ".join(f"{name} {self.types.get(kind, kind)}" for name, kind in kinds)
        for database in (SOURCE, TARGET):
            self.query(database, f"CREATE TABLE ledger ({columns}, PRIMARY KEY (id))")
        self.fill_source()
        totals = self.query(SOURCE, f"SELECT {data.table.totals_sql} FROM ledger")
        data.check(tuple(map(Decimal, totals)), f"the {self.service} source", hashed=False)
        self.source_checksum = self.query(SOURCE, self.checksum)[-1]

    @abstractmethod
    def client(self, database: str, *statements: str) -> list[str]: ...

    @abstractmethod
    def create_source(self) -> None: ...

    @abstractmethod
    def fill_source(self) -> None: ...

    @abstractmethod
    def empty_target(self) -> None: ...

    @abstractmethod
    def outdate_target(self) -> None:
        """Leaves every tenth row there, with an old amount and memo, for an upsert to find."""

    def query(self, database: str, *statements: str) -> list[str]:
        return subprocess.check_output(self.client(database, *statements), text=True).split()

    @property
    def outdated_rows(self) -> str:
        old = {"amount": "0", "memo": "'old'"}
        values = ", ".join(old.get(name, name) for name in self.columns)
        return f"SELECT {values} FROM {{}} WHERE id % 10 = 0"

    def check_target(self) -> float:
        if self.query(TARGET, self.checksum)[-1] != self.source_checksum:
            raise SystemExit(f"the {self.service} target differs from the source")
        return 0

    def url(self, database: str) -> str:
        """As the peers take it."""
        return f"{self.service}://decant:{self.password}@127.0.0.1:{self.port}/{database}"

    def plugin(self, side: str, database: str, far: bool, **options: object) -> Plugin:
        port = self.far_port if far else self.port
        url = f"jdbc:{self.family}://127.0.0.1:{port}/{database}?{self.no_tls}"
        return plugin(
            self.family + side,
            username="decant",
            password=self.password,
            column=self.columns,
            connection=[{"jdbcUrl": [url] if side == "reader" else url, "table": ["ledger"]}],
            **options,
        )

    def reader(self, far: bool) -> Plugin:
        return self.plugin("reader", SOURCE, far)

    def writer(self, far: bool, **options: object) -> Plugin:
        return self.plugin("writer", TARGET, far, **options)


class MySQL(Server):
    title, ask_version = "MySQL", "SELECT version()"
    service, family, no_tls = "mysql", "mysql", "useSSL=false"
    types = {"string": "varchar(100)", "timestamp": "datetime(6)"}
    checksum = "CHECKSUM TABLE ledger"

    def client(self, database: str, *statements: str) -> list[str]:
        login = ["-h127.0.0.1", f"-P{self.port}", "-udecant", f"-p{self.password}", "--skip-ssl"]
        output = ["--default-character-set=utf8mb4", "-BNq", "--raw"]
        return ["mariadb", "--no-defaults", *login, *output, database, "-e", ";".join(statements)]

    def create_source(self) -> None:
        """The server takes a first login only over TLS, or with its public key."""
        command = self.client(TARGET, f"CREATE DATABASE {SOURCE}")
        subprocess.run([word.replace("--skip-ssl", "--ssl") for word in command], check=True)

    def fill_source(self) -> None:
        source = reader(self.data, self.data.csv, "csv")
        job = job_file(self.bench, source, self.plugin("writer", SOURCE, False), 1)
        subprocess.run([DECANT, "run", job], check=True, capture_output=True)

    def empty_target(self) -> None:
        self.query(TARGET, "TRUNCATE ledger", "FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW()")

    def outdate_target(self) -> None:
        self.empty_target()
        self.query(TARGET, "INSERT INTO ledger " + self.outdated_rows.format(f"{SOURCE}.ledger"))


class Postgres(Server):
    title, ask_version = "PostgreSQL", "SHOW server_version"
    service, family, no_tls = "postgres", "postgresql", "sslmode=disable"
    types = {"string": "text"}
    checksum = "SELECT sum(hash_record_extended(ledger, 0)) FROM ledger"

    def url(self, database: str) -> str:
        return f"{super().url(database)}?{self.no_tls}"

    def client(self, database: str, *statements: str) -> list[str]:
        commands = [word for statement in statements for word in ("-c", statement)]
        return ["psql", self.url(database), "-XqAt", "-F", " ", "-vON_ERROR_STOP=1", *commands]

    def create_source(self) -> None:
        self.query(TARGET, f"CREATE DATABASE {SOURCE}")

    def fill_source(self) -> None:
        self.query(
            SOURCE,
            f"\\copy ledger FROM '{self.data.csv}' (FORMAT csv, NULL '{NULL}')",
            "VACUUM (FREEZE, ANALYZE) ledger",
            f"\\copy ({self.outdated_rows.format('ledger')}) TO '{self.bench.scratch}/outdated'",
        )

    def empty_target(self) -> None:
        self.query(TARGET, "TRUNCATE ledger", "CHECKPOINT")

    def outdate_target(self) -> None:
        load = f"\\copy ledger FROM '{self.bench.scratch}/outdated'"
        self.query(TARGET, "TRUNCATE ledger", load, "VACUUM ANALYZE ledger", "CHECKPOINT")
