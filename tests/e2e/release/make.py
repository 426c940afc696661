"""Makes the cases in stored/ with a released program. See README.md."""

import itertools
import json
import os
import re
import shutil
import socket
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from e2e.files.loads import injecting
from e2e.hive.tables import Metastore, Proxy
from e2e.release import cases
from harness import Decant, job, orc_writer, plugin, text_reader, text_writer

# hdfswriter takes only absolute paths. This one means the same wherever a case is restored.
CWD = "/proc/self/cwd"
LEDGER = text_reader("in", ["long", "string"])
TABLE = plugin(
    "sqlitewriter",
    column=["id", "amount"],
    writeMode="update (id)",
    preSql=["DELETE FROM ledger WHERE id >= 100"],
    connection=[{"jdbcUrl": "jdbc:sqlite:bank.db", "table": ["ledger"]}],
)


class Case:
    """A scratch folder in which the release runs, and which is stored at the end."""

    def __init__(self, decant, name):
        self.decant, self.name = decant, name
        self.folder = Path(tempfile.mkdtemp(dir=decant.scratch))
        cases.write_input(self.folder)

    def __call__(self, *arguments, **options):
        options["env"] = options.get("env", {}) | {"DECANT_STATE_DIR": str(self.folder / "state")}
        return self.decant(*arguments, cwd=self.folder, **options)

    def save(self, name, text):
        (self.folder / name).write_text(text)

    def save_job(self, described, name="job.json"):
        self.save(name, json.dumps(described, indent=1) + "\n")

    def with_files(self, mode):
        (self.folder / "out").mkdir()
        self.save("out/part__old", "".join(f"{id},{amount}\n" for id, amount in cases.OLD))
        self.save_job(job(LEDGER, text_writer("out", writeMode=mode), channel=2))
        return self

    def with_table(self):
        cases.run_sql(
            self.folder,
            "CREATE TABLE ledger (id integer PRIMARY KEY, amount decimal(15,2));"
            "INSERT INTO ledger VALUES (100, '1.50')",
        )
        self.save_job(job(LEDGER, TABLE))
        return self

    def kill_when(self, reached, calls, *arguments):
        """Kills the command at each such system call in turn, until it leaves the wanted state."""
        start = shutil.copytree(self.folder, self.folder.with_suffix(".start"))
        for when in itertools.count(1):
            assert self(*arguments, **injecting(calls, "signal=KILL", when)).code != 0
            if reached():
                return
            shutil.rmtree(self.folder)
            shutil.copytree(start, self.folder)

    def store(self):
        shutil.rmtree(self.folder / "in")
        if (database := self.folder / "bank.db").exists():
            with closing(sqlite3.connect(database)) as connection:
                self.save("bank.sql", "".join(f"{line}\n" for line in connection.iterdump()))
            database.unlink()
        if (state := self.folder / "state" / cases.state_name(self.folder / "out")).exists():
            state.rename(state.with_name("of-out.plan"))
        for path in list(self.folder.rglob("*")):
            if path.is_file():
                path.write_bytes(self.anonymous(path.read_bytes()))
            elif not any(path.iterdir()):
                (path / cases.EMPTY).touch()
        shutil.rmtree(cases.STORED / self.name, ignore_errors=True)
        shutil.copytree(self.folder, cases.STORED / self.name)

    def anonymous(self, content):
        content = content.replace(bytes(self.folder), cases.HERE.encode())
        content = re.sub(rb'("pidSpace": ?")[^"]*', rb"\1elsewhere", content)
        return content.replace(f'"{socket.gethostname()}"'.encode(), b'"elsewhere"')


def pending_commit(case, mode):
    """Killed between the renames of its two files."""
    out = case.with_files(mode).folder / "out"

    def half_published():
        return (out / ".decant-journal").exists() and len(list(out.glob("part__*"))) == 2

    case.kill_when(half_published, "renameat2", "run", "job.json")


def pending_registration(case):
    """Its file is in place, and the metastore hung up before it heard of the partition."""
    hive = Metastore(os.environ["DECANT_TEST_METASTORE"], case.folder)
    table = hive.create("id bigint, amount decimal(20,2)", "dt string")
    with Proxy(hive.uri) as proxy:
        proxy.tamper = lambda request: None if b"add_partitions" in request else request
        writer = table.writer(metastoreUri=proxy.uri, partition="dt=a", writeMode="append")
        case("run", job(LEDGER, writer)).failed("metastore has not been told")
        proxy.shutdown()
    assert table.partitions() == []
    hive.client.drop_table("default", table.name, False)
    case.save("table", table.name)


def plan(case, *options):
    """The first of two tasks has run."""
    case.save("plan", case("plan", "job.json", "--tasks=2", *options).ok().stdout)
    case.save("result.0", case("task", "job.json", "plan", 0).ok().stdout)


def packed_job(case):
    case.with_files("truncate").save_job(job(LEDGER, text_writer("${folder}")))
    arguments = ("plan", "job.json", "--tasks=2", "-D", "folder=out", "--pack", "packed")
    case.save("plan", case(*arguments).ok().stdout)
    (case.folder / "job.json").unlink()


def unfinished_run(case):
    """Killed as it opens its third file."""
    killing = injecting("openat", "signal=KILL", 1)
    killing["prefix"] += ["-P", "in/2.csv"]
    assert case("run", "--resume", "job.json", **killing).code != 0
    (state,) = (case.folder / "state").glob("*.plan")
    assert state.read_text().count('"result":') == 2


def unfinished_run_of_files(case):
    case.with_files("append").save_job(job(LEDGER, text_writer("out", writeMode="append")))
    unfinished_run(case)


def table_receipt(case):
    case.with_table()("run", "job.json", "--receipt", "receipt.json").ok()


def data_files(case):
    lines = (",".join("\\N" if v is None else str(v) for v in row) for row in cases.TYPED)
    case.save("typed.csv", "".join(f"{line}\n" for line in lines))
    reader = text_reader("typed.csv", nullFormat="\\N")
    writers = {
        "csv": text_writer("csv", fileFormat="csv", nullFormat="\\N"),
        "text": orc_writer(f"{CWD}/text", cases.TYPES, fileType="text", compress="gzip"),
        "orc": orc_writer(f"{CWD}/orc", cases.TYPES, compress="ZLIB"),
        "parquet": orc_writer(f"{CWD}/parquet", cases.TYPES, fileType="parquet", compress="SNAPPY"),
    }
    for name, writer in writers.items():
        (case.folder / name).mkdir()
        case.save_job(job(reader, writer), f"{name}.json")
        case("run", f"{name}.json", "--receipt", f"{name}.receipt.json").ok()


MAKERS = {
    "pending-append": lambda case: pending_commit(case, "append"),
    "pending-truncate": lambda case: pending_commit(case, "truncate"),
    "pending-registration": pending_registration,
    "plan-files": lambda case: plan(case.with_files("truncate")),
    "plan-table": lambda case: plan(case.with_table()),
    "packed-job": packed_job,
    "resume-files": unfinished_run_of_files,
    "resume-table": lambda case: unfinished_run(case.with_table()),
    "table-receipt": table_receipt,
    "data-files": data_files,
}

if __name__ == "__main__":
    program, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            case = Case(Decant(Path(program).resolve(), scratch), name)
            MAKERS[name](case)
            case.store()
