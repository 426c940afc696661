"""The ledger between ORC and a database, beside the database's own client on as many connections."""

import contextlib
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

from bench.files import JOB_MB, converted
from bench.jobs import CHANNELS, DECANT, Plugin, into_files, job_file, plugin, reader, run, writer
from bench.measure import Bench, Command, Entrant
from bench.services import started
from bench.tables import Data, make

CLIENT_SHARE = 1.25
BY_BATCH_SHARE = 1.25


@contextlib.contextmanager
def service(bench: Bench, name: str) -> Iterator[tuple[str, str]]:
    """A throw-away server's JDBC URL and password."""
    variable = f"DECANT_TEST_{name.upper()}"
    with started(bench.scratch, name) as exports:
        yield exports[variable], exports[f"{variable}_PASSWORD"]


class Database(ABC):
    title: str
    family: str
    no_tls: str
    types: dict[str, str]
    formats: list[str]  # of the client's own dumps
    split: dict[str, str]

    def __init__(self, bench: Bench, data: Data, url: str, password: str) -> None:
        self.bench, self.data, self.url, self.password = bench, data, url, password
        self.port = str(urlsplit(url.removeprefix("jdbc:")).port)

    @abstractmethod
    def client(self, statement: str) -> list[str]: ...

    @abstractmethod
    def dump(self, form: str, part: int, path: str) -> Command: ...

    @abstractmethod
    def load(self, form: str, path: str) -> Command: ...

    def quiesce(self) -> None:  # noqa: B027
        """Ends the work that a load leaves behind."""

    def query(self, statement: str) -> list[str]:
        return subprocess.check_output(self.client(statement), text=True).split()

    def plugin(self, side: str, **options: object) -> Plugin:
        connection = [{"jdbcUrl": f"{self.url}?{self.no_tls}", "table": ["ledger"]}]
        return plugin(
            self.family + side,
            username="decant",
            password=self.password,
            column=["*"],
            connection=connection,
            **options,
        )

    def into_table(self, commands: list[Command]) -> Entrant:
        def prepare() -> None:
            self.query("TRUNCATE ledger")
            self.quiesce()

        return Entrant(commands, prepare, self.check_table)

    def check_table(self) -> float:
        found = self.query(f"SELECT {self.data.table.totals_sql} FROM ledger")
        self.data.check(tuple(map(Decimal, found)), f"a load of {self.title}", hashed=False)
        return 0

    def compare(self, work: str, ours: Entrant, theirs: dict[str, Entrant]) -> None:
        timings = self.bench.race(work, {"decant": ours} | theirs)
        decant = timings.pop("decant")
        self.bench.at_most(
            f"{work}: time over its own client's",
            decant.wall / min(t.wall for t in timings.values()),
            CLIENT_SHARE,
        )
        self.bench.at_most(f"{work}: peak memory", decant.peak_mb, JOB_MB, " MB")

    def create_table(self) -> None:
        kinds = self.data.table.columns.items()
        columns = [f"{name} {self.types.get(kind, kind)}" for name, kind in kinds]
        keys = [f"PRIMARY KEY ({key})" for key in self.split.values()]
        self.query(f"CREATE TABLE ledger ({', '.join(columns + keys)})")

    def reload_job(self, data: Data, channels: int, **options: object) -> Path:
        source = reader(data, converted(self.bench, data, "orc"), "orc")
        target = self.plugin("writer", preSql=["TRUNCATE TABLE ledger"], **options)
        return job_file(self.bench, source, target, channels)

    def race_reloads(self) -> None:
        """Each reload finds the table full, as it would every night."""
        bench, data = self.bench, self.data
        self.create_table()
        subprocess.run(run(self.reload_job(data, 1)), check=True, capture_output=True)
        for channels in (1, CHANNELS):
            work = f"{self.title}, reload on {channels} channel{'s' * (channels > 1)}"
            job, by_batch = (self.reload_job(data, channels, **o) for o in ({}, {"atomic": False}))
            entrants = {
                "decant": Entrant([run(job)], self.quiesce, self.check_table),
                "decant, by batch": Entrant([run(by_batch)], self.quiesce, self.check_table),
                "decant verify": Entrant([[DECANT, "verify", job]], self.quiesce),
            }
            whole, batched, proof = bench.race(work, entrants).values()
            bench.at_most(
                f"{work}: time over that by batch", whole.wall / batched.wall, BY_BATCH_SHARE
            )
            bench.at_most(f"{work}: verify's time over the copy's", proof.wall / whole.wall, 2)

        # Not fewer rows: those would fill neither the batches nor the second channel.
        large = make(data.table, bench.ledger_rows * 3, bench.data_folder)
        entrant = Entrant([run(self.reload_job(large, CHANNELS))], self.quiesce)
        tripled = bench.race(f"{work}, three times the rows", {"decant": entrant}, 1)["decant"]
        growth = tripled.peak_mb / whole.peak_mb
        bench.at_most(f"{self.title}: peak memory for three times the rows", growth, 1.25)

    def race(self) -> None:
        """The client's dumps are checked when they are loaded."""
        bench, data = self.bench, self.data
        self.create_table()
        source = reader(data, converted(bench, data, "orc"), "orc")
        load = run(job_file(bench, source, self.plugin("writer")))
        subprocess.run(load, check=True, capture_output=True)
        self.quiesce()

        target = bench.scratch / "decant.orc"
        read = run(
            job_file(bench, self.plugin("reader", **self.split), writer(data, target, "orc"))
        )
        dumps = {
            form: [str(bench.scratch / f"{form}{part}") for part in range(CHANNELS)]
            for form in self.formats
        }
        self.compare(
            f"{self.title} to ORC",
            into_files(data, read, target, "orc"),
            {
                form: Entrant([self.dump(form, part, path) for part, path in enumerate(paths)])
                for form, paths in dumps.items()
            },
        )
        self.compare(
            f"ORC to {self.title}",
            self.into_table([load]),
            {
                form: self.into_table([self.load(form, path) for path in paths])
                for form, paths in dumps.items()
            },
        )


class Postgres(Database):
    title, family, no_tls = "PostgreSQL", "postgresql", "sslmode=disable"
    types = {"string": "text"}
    formats = ["psql, binary", "psql, text"]
    split: dict[str, str] = {}

    def client(self, statement: str) -> list[str]:
        login = (
            f"host=127.0.0.1 port={self.port} user=decant password={self.password} {self.no_tls}"
        )
        return ["psql", login, "-XqAt", "-F", " ", "-c", statement]

    def quiesce(self) -> None:
        self.query("VACUUM (FREEZE, ANALYZE) ledger")
        self.query("CHECKPOINT")

    def dump(self, form: str, part: int, path: str) -> Command:
        share = (
            int(self.query("SELECT relpages FROM pg_class WHERE relname = 'ledger'")[0]) // CHANNELS
            + 1
        )
        rows = f"SELECT * FROM ledger WHERE ctid >= '({part * share},0)' AND ctid < '({(part + 1) * share},0)'"
        return self.client(f"\\copy ({rows}) TO '{path}' (FORMAT {form.split()[-1]})")

    def load(self, form: str, path: str) -> Command:
        return self.client(f"\\copy ledger FROM '{path}' (FORMAT {form.split()[-1]})")


class MariaDB(Database):
    title, family, no_tls = "MariaDB", "mysql", "useSSL=false"
    types = {"string": "varchar(100) CHARACTER SET utf8mb4", "timestamp": "datetime(6)"}
    formats = ["mariadb"]
    split = {"splitPk": "id"}

    def client(self, statement: str) -> list[str]:
        login = ["-h127.0.0.1", f"-P{self.port}", "-udecant", f"-p{self.password}", "--skip-ssl"]
        return [
            "mariadb",
            "--no-defaults",
            *login,
            "--default-character-set=utf8mb4",
            "--local-infile",
            "-BNq",
            "decant",
            "-e",
            statement,
        ]

    def dump(self, form: str, part: int, path: str) -> Command:
        share = self.data.totals[0] // CHANNELS + 1
        rows = f"SELECT * FROM ledger WHERE id >= {part * share} AND id < {(part + 1) * share}"
        return ["sh", "-c", 'exec "$@" >"$0"', path, *self.client(rows)]

    def load(self, form: str, path: str) -> Command:
        # The client dumps NULL as a word, which is loaded as NULL only where text could be quoted.
        options = "CHARACTER SET utf8mb4 FIELDS ENCLOSED BY '\"'"
        return self.client(f"LOAD DATA LOCAL INFILE '{path}' INTO TABLE ledger {options}")


class MySQL(MariaDB):
    title, no_tls = "MySQL", "useSSL=false&allowPublicKeyRetrieval=true"

    def client(self, statement: str) -> list[str]:
        """This server takes a first login only over TLS, or with its public key."""
        return [word.replace("--skip-ssl", "--ssl") for word in super().client(statement)]


def reloads(bench: Bench) -> None:
    for name, kind in (("postgres", Postgres), ("mysql", MySQL)):
        with service(bench, name) as (url, password):
            kind(bench, bench.data("ledger"), url, password).race_reloads()


def postgres(bench: Bench) -> None:
    with service(bench, "postgres") as (url, password):
        Postgres(bench, bench.data("ledger"), url, password).race()


def mariadb(bench: Bench) -> None:
    with service(bench, "mariadb") as (url, password):
        MariaDB(bench, bench.data("ledger"), url, password).race()
