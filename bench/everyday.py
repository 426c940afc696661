"""The jobs that DataX's users run most, as they write them: one channel, and no option of ours."""

import contextlib
import dataclasses
import os
import shlex
import subprocess
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import files
from pathlib import Path
from typing import TypeVar

from bench.jobs import DECANT, Plugin, into_files, job_file, plugin
from bench.link import ROUND_TRIP_MS, link_to
from bench.measure import Bench, Command, Entrant, Timing, empty_folder
from bench.servers import SOURCE, TARGET, MySQL, Postgres, Server
from bench.services import started
from bench.tables import NULL, data_files

FAR = f"decant, {ROUND_TRIP_MS} ms link"
FAR_SHARE = 1.3
CHANNEL_MB = 128
GZIP_SHARE = 1.08
BINARY = "(FORMAT binary)"

SomeServer = TypeVar("SomeServer", bound=Server)
# A job's reader and writer, given whether the servers are reached over the link.
Ends = Callable[[bool], tuple[Plugin, Plugin]]


def pipe(*commands: list[str], into: Path | str = os.devnull) -> Command:
    line = " | ".join(map(shlex.join, commands))
    return ["bash", "-o", "pipefail", "-c", f"{line} >{shlex.quote(str(into))}"]


def once(entrant: Entrant) -> Entrant:
    return dataclasses.replace(entrant, most_rounds=1)


class Jobs:
    """A server starts when a job first needs it."""

    def __init__(self, bench: Bench, stack: contextlib.ExitStack) -> None:
        self.bench, self.stack, self.data = bench, stack, bench.data("ledger")
        self.servers_own: dict[str, Timing] = {}  # MySQL's INSERT ... SELECT, by writeMode

    def start(self, kind: type[SomeServer]) -> SomeServer:
        exports = self.stack.enter_context(started(self.bench.scratch, kind.service, stock=True))
        server = kind(self.bench, self.data, exports)
        server.far_port = self.stack.enter_context(link_to(server.port))
        return server

    @cached_property
    def mysql(self) -> MySQL:
        return self.start(MySQL)

    @cached_property
    def postgres(self) -> Postgres:
        return self.start(Postgres)

    def hive(self, side: str, path: Path, **options: object) -> Plugin:
        text = {"fileType": "text", "fieldDelimiter": "\t", "nullFormat": NULL, "compress": "gzip"}
        return plugin(f"hdfs{side}", defaultFS="file:///", path=path, **text, **options)

    def hive_writer(self, path: Path) -> Plugin:
        columns = [{"name": name, "type": kind} for name, kind in self.data.table.columns.items()]
        return self.hive("writer", path, fileName="part", writeMode="append", column=columns)

    @cached_property
    def hive_reader(self) -> Plugin:
        path = empty_folder(self.bench.scratch / "hive")
        export = self.decant((self.mysql.reader(False), self.hive_writer(path)))
        subprocess.run(export, check=True, capture_output=True)
        kinds = enumerate(self.data.table.columns.values())
        return self.hive("reader", path, column=[{"index": n, "type": kind} for n, kind in kinds])

    def decant(self, ends: tuple[Plugin, Plugin]) -> Command:
        return [DECANT, "run", job_file(self.bench, *ends, channels=1)]

    def sling(self, source: Server, *target: str) -> Command:
        program = next(
            str(file.locate())
            for file in files("sling-linux-amd64") or []
            if file.name == "sling-linux-amd64"
        )
        os.chmod(program, 0o755)
        table = f"{'public' if source.service == 'postgres' else SOURCE}.ledger"
        settings = ["SLING_DISABLE_TELEMETRY=true", f"SLING_HOME_DIR={self.bench.scratch}/sling"]
        stream = ["--src-conn", source.url(SOURCE), "--src-stream", table]
        return ["env", *settings, program, "run", *stream, *target]

    def race(
        self,
        work: str,
        ends: Ends,
        enter: Callable[[Command], Entrant],
        own: dict[str, Entrant],
        peers: Callable[[], dict[str, Entrant]] = dict,
        rounds: int = 0,
    ) -> dict[str, Timing]:
        """`own` are the servers' own tools."""
        entrants = {
            "decant": enter(self.decant(ends(False))),
            FAR: once(enter(self.decant(ends(True)))),
            **own,
        }
        if self.bench.with_peers:
            entrants |= {name: once(entrant) for name, entrant in peers().items()}
        timings = self.bench.race(work, entrants, rounds)
        near, far = timings["decant"], timings[FAR]
        self.bench.at_most(
            f"{work}: the link's time over loopback's", far.wall / near.wall, FAR_SHARE
        )
        self.bench.at_most(
            f"{work}: peak memory", max(near.peak_mb, far.peak_mb), CHANNEL_MB, " MB"
        )
        return timings

    def compare(self, ours: Timing, theirs: Timing, share: float) -> None:
        what = f"{ours.work}: time over that of {theirs.program}"
        self.bench.at_most(what, ours.wall / theirs.wall, share)

    def read_into_nothing(self) -> Entrant:
        return Entrant([pipe(self.mysql.client(SOURCE, "SELECT * FROM ledger"))])

    def mydumper(self) -> Entrant:
        """It writes SQL, so the rows are counted."""
        path, server = self.bench.scratch / "mydumper", self.mysql
        login = ["-h", "127.0.0.1", "-P", str(server.port), "-u", "decant", "-p", server.password]

        def check() -> float:
            dumps = [str(file) for file in path.glob(f"{SOURCE}.ledger.*sql.gz")]
            rows = subprocess.check_output(["zgrep", "-hc", "^,\\?(", *dumps], text=True)
            if sum(map(int, rows.split())) != self.data.totals[0]:
                raise SystemExit(f"mydumper gave {rows} rows")
            return sum(map(os.path.getsize, dumps)) / 1e6

        command: Command = ["mydumper", *login, "-B", SOURCE, "--compress", "-o", path]
        return Entrant([command], lambda: empty_folder(path), check)

    def mysql_to_hive(self, work: str) -> None:
        path, client = self.bench.scratch / "decant.text", "the client, reading into nothing"
        timings = self.race(
            work,
            lambda far: (self.mysql.reader(far), self.hive_writer(path)),
            lambda command: into_files(self.data, command, path, "text"),
            {client: self.read_into_nothing()},
            lambda: {"mydumper": self.mydumper()},
        )
        self.compare(timings["decant"], timings[client], 1.25)

        packed = self.bench.scratch / "text.gz"
        again = pipe(["zcat", *map(str, data_files(path))], ["gzip", "-6"], into=packed)
        gzip = Entrant([again], check=lambda: packed.stat().st_size / 1e6)
        name = "gzip -6, of decant's text"
        size_mb = self.bench.race(work, {name: gzip}, 1)[name].output_mb
        self.bench.at_most(
            f"{work}: size over gzip -6's", timings["decant"].output_mb / size_mb, GZIP_SHARE
        )

    def into_mysql(self, work: str, source: Callable[[bool], Plugin], mode: str) -> None:
        """The second job of a mode runs once, and is compared with the first one's INSERT."""
        server, name = self.mysql, "the server's INSERT … SELECT"
        rows = f"INTO ledger SELECT * FROM {SOURCE}.ledger AS s"
        changes = ", ".join(f"{column} = s.{column}" for column in server.columns[1:])
        statement = {
            "update": f"INSERT {rows} ON DUPLICATE KEY UPDATE {changes}",
            "replace": f"REPLACE {rows}",
        }[mode]

        def enter(command: Command) -> Entrant:
            return Entrant([command], server.outdate_target, server.check_target)

        known = mode in self.servers_own
        timings = self.race(
            work,
            lambda far: (source(far), server.writer(far, writeMode=mode)),
            enter,
            {} if known else {name: enter(server.client(TARGET, statement))},
            rounds=1 if known else 0,
        )
        if not known:
            self.servers_own[mode] = timings[name]
        self.compare(timings["decant"], self.servers_own[mode], 1.5)

    def mysql_to_mysql(self, work: str) -> None:
        self.into_mysql(work, self.mysql.reader, work.split()[-1])

    def hive_to_mysql(self, work: str) -> None:
        self.into_mysql(work, lambda far: self.hive_reader, work.split()[-1])

    def into_empty_postgres(self, command: Command) -> Entrant:
        return Entrant([command], self.postgres.empty_target, self.postgres.check_target)

    def sling_into_postgres(self, source: Server) -> Entrant:
        target = ["--tgt-conn", self.postgres.url(TARGET), "--tgt-object", "public.ledger"]
        # Otherwise it takes MySQL's BOOLEAN for a number, which PostgreSQL refuses.
        options = ["--mode", "truncate", "--columns", '{"flag": "bool"}']
        return self.into_empty_postgres(self.sling(source, *target, *options))

    def psql_pipe(self, *statements: str) -> Command:
        dump = self.postgres.client(SOURCE, f"COPY ledger TO STDOUT {BINARY}")
        return pipe(dump, self.postgres.client(TARGET, *statements))

    def postgres_insert(self, work: str) -> None:
        server, name = self.postgres, "psql, binary pipe"
        folder = self.bench.scratch / "pgcopydb"
        urls = ["--source", server.url(SOURCE), "--target", server.url(TARGET)]
        pgcopydb: Command = ["pgcopydb", "copy", "table-data", *urls, "--dir", folder]
        timings = self.race(
            work,
            lambda far: (server.reader(far), server.writer(far)),
            self.into_empty_postgres,
            {name: self.into_empty_postgres(self.psql_pipe(f"COPY ledger FROM STDIN {BINARY}"))},
            lambda: {
                "pgcopydb": self.into_empty_postgres(pgcopydb),
                "Sling": self.sling_into_postgres(server),
            },
        )
        self.compare(timings["decant"], timings[name], 1.1)

    def postgres_upsert(self, work: str) -> None:
        server, name = self.postgres, "psql, binary pipe and one upsert"
        changes = ", ".join(f"{column} = excluded.{column}" for column in server.columns[1:])
        psql = self.psql_pipe(
            "CREATE TEMPORARY TABLE arrived (LIKE ledger)",
            f"COPY arrived FROM STDIN {BINARY}",
            f"INSERT INTO ledger SELECT * FROM arrived ON CONFLICT (id) DO UPDATE SET {changes}",
        )

        def enter(command: Command) -> Entrant:
            return Entrant([command], server.outdate_target, server.check_target)

        timings = self.race(
            work,
            lambda far: (server.reader(far), server.writer(far, writeMode="update (id)")),
            enter,
            {name: enter(psql)},
        )
        self.compare(timings["decant"], timings[name], 1.1)

    def mysql_to_postgres(self, work: str) -> None:
        server, dump = self.postgres, self.bench.scratch / "ledger.binary"
        server.query(SOURCE, f"\\copy ledger TO '{dump}' {BINARY}")
        load = server.client(TARGET, f"\\copy ledger FROM '{dump}' {BINARY}")
        ends = {
            "psql, loading a binary file": self.into_empty_postgres(load),
            "MySQL's client, reading into nothing": self.read_into_nothing(),
        }
        timings = self.race(
            work,
            lambda far: (self.mysql.reader(far), server.writer(far)),
            self.into_empty_postgres,
            ends,
            lambda: {"Sling": self.sling_into_postgres(self.mysql)},
        )
        slower = max((timings[name] for name in ends), key=lambda timing: timing.wall)
        self.compare(timings["decant"], slower, 1.15)


JOBS: dict[str, tuple[str, Callable[[Jobs, str], None]]] = {
    "mysql-hive": ("MySQL to gzip Hive text", Jobs.mysql_to_hive),
    "mysql-update": ("MySQL to MySQL, update", Jobs.mysql_to_mysql),
    "hive-replace": ("Hive text to MySQL, replace", Jobs.hive_to_mysql),
    "mysql-replace": ("MySQL to MySQL, replace", Jobs.mysql_to_mysql),
    "hive-update": ("Hive text to MySQL, update", Jobs.hive_to_mysql),
    "postgres-insert": ("PostgreSQL to PostgreSQL, insert", Jobs.postgres_insert),
    "postgres-upsert": ("PostgreSQL to PostgreSQL, upsert", Jobs.postgres_upsert),
    "mysql-postgres": ("MySQL to PostgreSQL", Jobs.mysql_to_postgres),
}


def everyday(bench: Bench) -> None:
    with contextlib.ExitStack() as stack:
        jobs = Jobs(bench, stack)
        for name in bench.only_jobs or JOBS:
            work, measure = JOBS[name]
            measure(jobs, work)
