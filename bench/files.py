"""The parts of the benchmark that go from files to files."""

import json
import subprocess
from pathlib import Path

from bench import floor
from bench.jobs import CHANNELS, DECANT, Conversion, job_file, reader, run, writer
from bench.measure import ROOT, Bench, Entrant, Goal, Timing, empty_folder
from bench.tables import TABLES, Data, Table, make, repeated

ONE_CHANNEL = "decant, 1 channel"
ONE_CORE = "decant, 1 core"
CHANNEL_MB = 128
JOB_MB = 256


def converted(bench: Bench, data: Data, file_type: str, codec: str = "SNAPPY") -> Path:
    """The table as decant writes it, for all to read."""
    conversion = Conversion(bench, data, data.csv, ("csv", file_type), codec)
    output = empty_folder(conversion.output("decant"))
    subprocess.run(run(conversion.job()), check=True, capture_output=True)
    return output.replace(empty_folder(bench.scratch / f"input.{codec}.{file_type}"))


def race_to_and_from_orc(
    bench: Bench, data: Data, peers: list[str]
) -> tuple[dict[str, Timing], dict[str, Timing]]:
    name = data.table.name
    ways = {
        f"{name}, CSV to ORC": Conversion(bench, data, data.csv, ("csv", "orc")),
        f"{name}, ORC to CSV": Conversion(
            bench, data, converted(bench, data, "orc"), ("orc", "csv")
        ),
    }
    there, back = (
        bench.race(
            work,
            {"decant": way.decant(), ONE_CHANNEL: way.decant(1), ONE_CORE: way.decant_on_one_core()}
            | {peer: way.peer(peer) for peer in peers},
        )
        for work, way in ways.items()
    )
    plain, orc = converted(bench, data, "orc", "NONE"), converted(bench, data, "orc")
    floor.to_orc(bench, there["decant"].work, data.csv, plain)
    floor.to_text(bench, back["decant"].work, orc, plain, bench.scratch / "decant.csv")

    per_channel = max(
        max(way["decant"].peak_mb / CHANNELS, way[ONE_CHANNEL].peak_mb) for way in (there, back)
    )
    bench.at_most(f"{name}: peak memory a channel", per_channel, CHANNEL_MB, " MB")
    return there, back


def against_pyarrow(bench: Bench, timings: dict[str, Timing], share: float) -> None:
    ours = timings["decant"]
    bench.at_most(f"{ours.work}: CPU time over pyarrow's", ours.cpu / timings["pyarrow"].cpu, share)


def from_pyarrows_orc(bench: Bench, data: Data) -> dict[str, Timing]:
    there = Conversion(bench, data, data.csv, ("csv", "orc"))
    output = empty_folder(there.output("pyarrow"))
    subprocess.run(there.peer("pyarrow").commands[0], check=True, cwd=ROOT)
    source = output.replace(empty_folder(bench.scratch / "input.pyarrow.orc"))
    way = Conversion(bench, data, source, ("orc", "csv"))
    return bench.race(
        f"{data.table.name}, pyarrow's ORC to CSV",
        {"decant": way.decant(), "pyarrow": way.peer("pyarrow")},
    )


def ledger(bench: Bench) -> None:
    data = bench.data("ledger")
    there, back = race_to_and_from_orc(bench, data, ["pyarrow", "Spark"])
    against_pyarrow(bench, there, 1 / 5)
    against_pyarrow(bench, back, 1 / 3)
    against_pyarrow(bench, from_pyarrows_orc(bench, data), 1 / 3.5)

    for timings in (there, back):
        ours = timings["decant"]
        bench.at_most(f"{ours.work}: time over pyarrow's", ours.wall / timings["pyarrow"].wall, 1)
    one = there[ONE_CHANNEL]
    gain, busy = one.wall / there["decant"].wall, one.cpu / one.wall
    over_one_core = there[ONE_CORE].wall / there["decant"].wall
    measured = f"{gain:.2f}×, as 1 keeps {busy:.3f} cores busy; {over_one_core:.2f}× over 1 core"
    bench.goals.append(
        Goal(
            f"{one.work}: speed of 2 channels over 1",
            measured,
            "1.8× or more, or 1.8 cores",
            max(gain, busy) >= 1.8,
        )
    )


def other_tables(bench: Bench) -> None:
    for name in ("wide", "chinese"):
        data = bench.data(name)
        there, back = race_to_and_from_orc(bench, data, ["pyarrow"])
        against_pyarrow(bench, there, 1 / 2)
        against_pyarrow(bench, back, 1 / 2)


def parquet(bench: Bench) -> None:
    data = bench.data("ledger")
    ways = {
        "ledger, CSV to Parquet": Conversion(bench, data, data.csv, ("csv", "parquet")),
        "ledger, Parquet to CSV": Conversion(
            bench, data, converted(bench, data, "parquet"), ("parquet", "csv")
        ),
    }
    peers = ["DuckDB", "Polars"]
    for work, way in ways.items():
        timings = bench.race(
            work,
            {"decant": way.decant(), ONE_CHANNEL: way.decant(1)}
            | {peer: way.peer(peer) for peer in peers},
        )
        ours = timings["decant"]
        bench.at_most(
            f"{work}: time over the faster of DuckDB and Polars",
            ours.wall / min(timings[peer].wall for peer in peers),
            1,
        )
        bench.at_most(f"{work}: peak memory", ours.peak_mb, JOB_MB, " MB")


def sizes(bench: Bench) -> None:
    data = make(TABLES["ledger"], bench.ledger_rows // 5, bench.data_folder)
    source = converted(bench, data, "orc")
    for codec in ("NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"):
        way = Conversion(bench, data, source, ("orc", "orc"), codec)
        timings = bench.race(
            f"a fifth of the ledger, ORC to {codec} ORC",
            {"decant": way.decant(), "Spark": way.peer("Spark")},
            rounds=1,
        )
        bench.at_most(
            f"ORC with {codec}: size over Spark's",
            timings["decant"].output_mb / timings["Spark"].output_mb,
            1.05,
        )


def start(bench: Bench) -> None:
    data = make(TABLES["ledger"], 10, bench.data_folder)
    way = Conversion(bench, data, data.csv, ("csv", "parquet"))
    timings = bench.race(
        "10 rows, CSV to Parquet",
        {"decant": way.decant(), "DuckDB": way.peer("DuckDB")},
        rounds=5 * bench.rounds,
    )
    bench.at_most(
        "10 rows: time over DuckDB's from Python",
        timings["decant"].wall / timings["DuckDB"].wall,
        0.1,
    )


def copy_and_verify(bench: Bench, work: str, data: Data, rounds: int) -> Timing:
    way = Conversion(bench, data, data.csv, ("csv", "orc"))
    timings = bench.race(
        work,
        {"decant": way.decant(), "decant verify": Entrant([[DECANT, "verify", way.job()]])},
        rounds,
    )
    copy, proof = timings.values()
    bench.at_most(f"{work}: verify's time over the copy's", proof.wall / copy.wall, 2)
    bench.at_most(f"{work}: verify's peak memory", proof.peak_mb, JOB_MB, " MB")
    return copy


def copy_columns(bench: Bench, count: int) -> Timing:
    table = Table("columns", {f"column_{n}": "bigint" for n in range(count)}, "", 1)
    data = Data(table, bench.scratch / "columns.csv", ())
    rows = 100
    data.csv.write_text((",".join(map(str, range(count))) + "\n") * rows)
    output = empty_folder(bench.scratch / "columns.orc")
    job = job_file(bench, reader(data, data.csv, "csv"), writer(data, output, "orc"), 1)

    def check() -> float:
        receipt = json.loads(job.with_suffix(".receipt").read_bytes())
        if (receipt["rows"]["written"], len(receipt["columns"])) != (rows, count):
            raise SystemExit(f"decant did not write {rows} rows of {count} columns")
        return float(receipt["files"][0]["bytes"] / 1e6)

    entrant = Entrant([run(job)], check=check)
    return bench.race(f"{count:,} columns, CSV to ORC", {"decant": entrant})["decant"]


def scale(bench: Bench) -> None:
    data = bench.data("ledger")
    small = copy_and_verify(bench, "ledger, CSV to ORC and its proof", data, bench.rounds)
    large = copy_and_verify(
        bench, "ten ledgers, CSV to ORC and its proof", repeated(data, 10, bench.scratch), 1
    )
    bench.at_most(
        "peak memory for ten ledgers over that for one", large.peak_mb / small.peak_mb, 1.1
    )
    narrow, wide = (copy_columns(bench, count) for count in (1600, 16000))
    bench.at_most("CPU time for ten times the columns", wide.cpu / narrow.cpu, 12)
