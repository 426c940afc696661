"""Timing programs in turn, and what a part of the benchmark reports."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.tables import TABLES, Data, make

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


@dataclass
class Timing:
    work: str
    program: str
    walls: list[float] = field(default_factory=list)
    cpus: list[float] = field(default_factory=list)
    peak_mb: float = 0
    output_mb: float = 0

    @property
    def wall(self) -> float:
        return statistics.median(self.walls)

    @property
    def cpu(self) -> float:
        return statistics.median(self.cpus)


@dataclass
class Goal:
    what: str
    measured: str
    wanted: str
    met: bool


@dataclass
class Entrant:
    """Commands that run at once. `check` fails on a wrong output, and gives its size."""

    commands: list[Command]
    prepare: Callable[[], object] = lambda: None
    check: Callable[[], float] = lambda: 0
    most_rounds: int = sys.maxsize


def children_cpu() -> float:
    """os.times() counts in ticks, which are longer than a small job."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def empty_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


@dataclass
class Bench:
    """One part's settings and results."""

    ledger_rows: int
    rounds: int
    data_folder: Path
    scratch: Path
    with_peers: bool = True
    only_jobs: Sequence[str] = ()
    versions: list[str] = field(default_factory=list)  # of servers
    timings: list[Timing] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)

    def data(self, name: str) -> Data:
        return make(TABLES[name], self.ledger_rows, self.data_folder)

    def race(self, work: str, entrants: dict[str, Entrant], rounds: int = 0) -> dict[str, Timing]:
        """Takes turns, so that a slow spell of the machine falls on all alike."""
        timings = {name: Timing(work, name) for name in entrants}
        for number in range(rounds or self.rounds):
            for name, entrant in entrants.items():
                if number >= entrant.most_rounds:
                    continue
                entrant.prepare()
                timing = timings[name]
                self._run(entrant.commands, timing)
                timing.output_mb = entrant.check()
                print(
                    f"{work}, {name}: {timing.walls[-1]:.2f} s, CPU {timing.cpus[-1]:.2f} s",
                    file=sys.stderr,
                )
        self.timings += timings.values()
        return timings

    def at_most(self, what: str, measured: float, limit: float, unit: str = "×") -> None:
        digits = {"×": 3, " s": 2, " MB": 0}[unit]
        self.goals.append(
            Goal(
                what,
                f"{measured:.{digits}f}{unit}",
                f"{limit:.3g}{unit} or less",
                measured <= limit,
            )
        )

    def _run(self, commands: list[Command], timing: Timing) -> None:
        # A child's own peak would start from ours, so GNU time, which is small, starts each.
        peaks = [self.scratch / f"peak{number}" for number in range(len(commands))]
        log = self.scratch / "log"
        os.sync()
        with log.open("wb") as output:
            before = children_cpu()
            started = time.perf_counter()
            children = [
                subprocess.Popen(
                    ["time", "-f", "%M", "-o", peak, *command],
                    stdout=output,
                    stderr=output,
                    cwd=ROOT,
                )
                for peak, command in zip(peaks, commands)
            ]
            codes = [child.wait() for child in children]
            timing.walls.append(time.perf_counter() - started)
            timing.cpus.append(children_cpu() - before)
        if any(codes):
            raise SystemExit(
                f"{timing.program} failed at {timing.work}:\n{log.read_text()[-3000:]}"
            )
        timing.peak_mb = max(
            timing.peak_mb, sum(int(peak.read_text()) for peak in peaks) * 1024 / 1e6
        )
