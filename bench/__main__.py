"""Times decant beside its peers. Start it with bench/run."""

import argparse
import decimal
import os
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from bench import databases, files, hdfs, planning, report, spark
from bench.measure import ROOT, Bench

FOLDER = ROOT / "build" / "bench"
PARTS: dict[str, tuple[str, Callable[[Bench], None]]] = {
    "ledger": ("The ledger and ORC", files.ledger),
    "tables": ("Wide rows, and Chinese prose", files.other_tables),
    "parquet": ("Parquet", files.parquet),
    "sizes": ("The size of ORC files", files.sizes),
    "start": ("A tiny job", files.start),
    "scale": ("Ten times the rows, and the proof", files.scale),
    "reloads": ("Reloading a table, all or nothing", databases.reloads),
    "postgres": ("PostgreSQL", databases.postgres),
    "mariadb": ("MariaDB", databases.mariadb),
    "hdfs": ("HDFS", hdfs.hdfs),
    "spark": ("On Spark", spark.spark),
    "planning": ("Planning", planning.planning),
}


def describe(rows: int) -> str:
    with open("/proc/cpuinfo") as info:
        names = [line.split(":")[1].strip() for line in info if line.startswith("model name")]
    peers = ", ".join(
        f"{name} {version(name)}" for name in ("pyarrow", "duckdb", "polars", "pyspark")
    )
    return f"A ledger of {rows:,} rows, on {len(os.sched_getaffinity(0))} cores ({''.join(names[:1])}), with {peers}."


def run_part(measure: Callable[[Bench], None], rows: int, rounds: int, folder: Path) -> Bench:
    with tempfile.TemporaryDirectory(prefix="decant-bench-") as scratch:
        os.chmod(scratch, 0o755)  # A server may run as a user of its own.
        bench = Bench(rows, rounds, folder.resolve(), Path(scratch))
        measure(bench)
    return bench


def main() -> None:
    parser = argparse.ArgumentParser("bench/run", description="Times decant beside its peers.")
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"all, or some of: {' '.join(PARTS)}"
    )
    parser.add_argument("--rows", type=int, default=5_000_000, help="of the ledger")
    parser.add_argument("--rounds", type=int, default=5, help="how often each program runs")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="keeps the data")
    parser.add_argument("--publish", action="store_true", help="put the results in the docs")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")

    decimal.getcontext().prec = 80
    options.folder.mkdir(parents=True, exist_ok=True)
    setting, titles = describe(options.rows), [title for title, _ in PARTS.values()]
    print(setting)
    for name in options.parts or PARTS:
        title, measure = PARTS[name]
        part = run_part(measure, options.rows, options.rounds, options.folder)
        print(f"\n## {title}\n\n{report.markdown(part)}", end="", flush=True)
        if options.publish:
            report.publish(setting, titles, title, part)


main()
