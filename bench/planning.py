"""What a plan costs as the input's files grow in number."""

from bench.jobs import DECANT, job_file, plugin
from bench.measure import Bench, Entrant, Timing, empty_folder

FILES_PER_FOLDER = 1000


def plan_files(bench: Bench, count: int) -> Timing:
    source = bench.scratch / f"in{count}"
    for number in range(count // FILES_PER_FOLDER):
        first = empty_folder(source / str(number)) / "0.csv"
        first.write_text("1\n" * 50_000)
        for name in range(1, FILES_PER_FOLDER):
            first.with_name(f"{name}.csv").hardlink_to(first)
    reader = plugin("txtfilereader", path=source, column=["*"], everyFile=True)
    target = bench.scratch / "out"
    writer = plugin("txtfilewriter", path=target, fileName="part", writeMode="truncate")
    plan = Entrant(
        [[DECANT, "plan", job_file(bench, reader, writer)]], lambda: empty_folder(target)
    )
    return bench.race(f"planning {count:,} files", {"decant": plan})["decant"]


def planning(bench: Bench) -> None:
    small, large = plan_files(bench, 10_000), plan_files(bench, 100_000)
    bench.at_most("planning 100,000 files: time", large.wall, 10, " s")
    bench.at_most("planning ten times the files: CPU time", large.cpu / small.cpu, 12)
    bench.at_most("planning ten times the files: peak memory", large.peak_mb / small.peak_mb, 10)
