"""What every committer promises, as tests that each kind of target inherits.

Whatever ends a job, its target holds the old rows or the new ones, and running the job again gives
exactly the new ones. A target joins with a subclass of Contract, whose `store` fixture gives a Store.
"""

import contextlib
import functools
import itertools
import os
import random
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import job, text_reader, wait_until

OLD = [1, 2]
# How long a twin may run beside a paused job. Any length gives a valid overlap.
TWIN_SECONDS = 0.15


class Store:
    """A target with one column of integers, judged without decant."""

    step_words = None  # as STEP_WORDS in steps.c
    flags = ()  # of every run
    stride = 1  # for a slow target: tries every nth step, from a start that differs by test

    def writer(self, reload):
        """A writer that replaces the rows, or adds to them."""
        raise NotImplementedError

    def reset(self, rows):
        raise NotImplementedError

    def rows(self):
        """What its readers see, sorted, once the server has done with a dead job's requests."""
        raise NotImplementedError

    def leftovers(self):
        """What decant has left beside the rows, but for run keys."""
        raise NotImplementedError

    def answer(self, result):
        """Where a server cannot say how a commit ended: does what the run asks of its user."""
        return False

    def finish_pending(self, decant):
        """Where a commit is several steps: checks that a pending one is marked, and finishes it."""


@functools.cache
def steps_library():
    path = Path(os.environ["DECANT_RUN_FOLDER"], f"steps-{os.getpid()}.so")
    source = Path(__file__).with_name("steps.c")
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Werror"]
    subprocess.run(["cc", *flags, source, "-o", path, "-ldl"], check=True)
    return path


def fault_at(step, fault, mark, words=None):
    """The environment that brings a fault about at a step, and then makes the file `mark`."""
    mark.unlink(missing_ok=True)
    names = {"STEP_NUMBER": step, "STEP_FAULT": fault, "STEP_MARK": mark, "STEP_WORDS": words}
    return {"LD_PRELOAD": steps_library()} | {k: str(v) for k, v in names.items() if v}


@dataclass
class Load:
    decant: object
    store: Store
    folder: Path
    reload: bool

    def prepare(self, count):
        """Two files, so that two channels have a task each if they are large."""
        fresh = list(range(100, 100 + count))
        source = self.folder / "input"
        source.mkdir()
        for name, rows in (("a", fresh[::2]), ("b", fresh[1::2])):
            (source / name).write_text("".join(f"{row:>60}\n".replace(" ", "0") for row in rows))
        described = job(text_reader(source, ["long"]), self.store.writer(self.reload), channel=2)
        self.job = self.decant.job_file(described)
        self.new = fresh if self.reload else OLD + fresh
        self.mark = self.folder / "faulted"
        self.keys = (f"key {number}" for number in itertools.count())

    def start(self, *flags, env=None):
        state = {"DECANT_STATE_DIR": str(self.folder / "state")}
        return self.decant.spawn(
            "run", self.job, *self.store.flags, *flags, env=state | (env or {})
        )

    def start_faulty(self, step, fault, *flags):
        return self.start(*flags, env=fault_at(step, fault, self.mark, self.store.step_words))

    def once(self):
        """Flags under which an append that has succeeded may still be run again."""
        return () if self.reload else ("--run-key", next(self.keys))

    def steps(self, stride=1):
        stride *= self.store.stride
        return itertools.count(1 + self.reload % stride, stride)

    def check_end(self, result, moment, *flags):
        """After any end of a run: old or new, and exactly new once the job has exited 0."""
        if result.code != 0:
            self.store.finish_pending(self.decant)
            assert self.store.rows() in (OLD, self.new), f"{moment}: {result!r}"
            again = self.start(*flags).wait()
            if again.code != 0 and self.store.answer(again):
                again = self.start(*flags).wait()
            assert again.code == 0, f"the run after {moment}: {again!r}"
        assert self.store.rows() == self.new, f"{moment}: {result!r}"


@pytest.mark.optimised  # the sanitizers refuse a preloaded library
class Contract:
    @pytest.fixture(params=["reload", "append"])
    def load(self, request, decant, store, tmp_path):
        return Load(decant, store, tmp_path, request.param == "reload")

    def test_a_kill_at_each_step(self, load):
        load.prepare(10)
        for step in load.steps():
            load.store.reset(OLD)
            result = load.start_faulty(step, "kill").wait()
            load.check_end(result, f"a kill at step {step}")
            assert load.store.leftovers() == [], f"after a kill at step {step}"
            if not load.mark.exists():
                break
        assert step > 2, "no step was seen"

    def test_kills_at_random_moments(self, load):
        load.prepare(10_000)
        load.store.reset(OLD)
        started = time.monotonic()
        load.check_end(load.start().wait().ok(), "no fault")
        seconds = time.monotonic() - started

        moments = random.Random(20311)
        for _ in range(4):
            load.store.reset(OLD)
            flags, share = load.once(), moments.random()
            running = load.start(*flags)
            with contextlib.suppress(subprocess.TimeoutExpired):
                running.process.wait(seconds * share)
            load.check_end(running.stop(signal.SIGKILL), f"a kill at {share:.0%}", *flags)
        assert load.store.leftovers() == []

    def test_a_twin_that_starts_at_each_third_step(self, load):
        load.prepare(10)
        for step in load.steps(3):
            load.store.reset(OLD)
            flags = load.once()
            first = load.start_faulty(step, "pause", *flags)
            wait_until(lambda first=first: is_paused(first) or first.process.poll() is not None)
            second = load.start(*flags)
            with contextlib.suppress(subprocess.TimeoutExpired):
                second.process.wait(TWIN_SECONDS)
            first.process.send_signal(signal.SIGCONT)
            results = [first.wait(), second.wait()]
            # Two processes cannot resume one run, so one of them may be turned away.
            ran = [r for r in results if "another process is resuming" not in r.output]
            assert [r.code for r in ran] in ([0], [0, 0]), f"a twin at step {step}: {results!r}"
            assert load.store.rows() == load.new, f"a twin at step {step}: {results!r}"
            if not load.mark.exists():
                break
        assert step > 2, "no step was seen"


class ServerContract(Contract):
    def test_a_lost_answer_at_each_step(self, load):
        load.prepare(10)
        for step in load.steps():
            load.store.reset(OLD)
            result = load.start_faulty(step, "drop").wait()
            load.check_end(result, f"a lost answer at step {step}")
            if not load.mark.exists():
                break
        assert step > 2, "no step was seen"


def is_paused(running):
    with contextlib.suppress(FileNotFoundError):
        status = Path(f"/proc/{running.process.pid}/stat").read_text()
        return status.rpartition(") ")[2].startswith("T")
