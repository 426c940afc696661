"""decant's jobs, and the entrants that write files."""

import json
import os
import sys
import uuid
from pathlib import Path
from typing import Any

from bench.measure import ROOT, Bench, Command, Entrant, empty_folder
from bench.tables import NULL, Data, data_files, totals_of

DECANT = ROOT / os.environ.get("DECANT", "build/decant")
CHANNELS = 2
Plugin = dict[str, Any]


def plugin(name: str, **parameter: object) -> Plugin:
    return {"name": name, "parameter": parameter}


def reader(data: Data, path: Path, file_type: str) -> Plugin:
    if file_type != "csv":
        return plugin(
            "hdfsreader", defaultFS="file:///", path=path, fileType=file_type, column=["*"]
        )
    columns = [{"index": n, "type": kind} for n, kind in enumerate(data.table.columns.values())]
    return plugin("txtfilereader", path=path, nullFormat=NULL, column=columns)


def writer(data: Data, path: Path, file_type: str, codec: str = "SNAPPY") -> Plugin:
    place = {"path": path, "fileName": "part", "writeMode": "truncate"}
    if file_type == "csv":
        return plugin("txtfilewriter", **place, fileFormat="csv", nullFormat=NULL)
    columns = [{"name": name, "type": kind} for name, kind in data.table.columns.items()]
    return plugin(
        "hdfswriter",
        **place,
        defaultFS="file:///",
        fileType=file_type,
        compress=codec,
        column=columns,
    )


def job_file(bench: Bench, source: Plugin, target: Plugin, channels: int = CHANNELS) -> Path:
    job = {
        "setting": {"speed": {"channel": channels}},
        "content": [{"reader": source, "writer": target}],
    }
    path = bench.scratch / f"{uuid.uuid4()}.json"
    path.write_text(json.dumps({"job": job}, default=str))
    return path


def run(job: Path) -> Command:
    """With a receipt, so that every row is hashed too."""
    return [DECANT, "run", job, "--receipt", job.with_suffix(".receipt")]


def into_files(data: Data, command: Command, path: Path, file_type: str) -> Entrant:
    def check() -> float:
        data.check(totals_of(data.table, path, file_type), " ".join(map(str, command)))
        return sum(file.stat().st_size for file in data_files(path)) / 1e6

    return Entrant([command], lambda: empty_folder(path), check)


class Conversion:
    """One table from one format to another. Each program writes to a folder of its own."""

    def __init__(
        self,
        bench: Bench,
        data: Data,
        source: Path,
        formats: tuple[str, str],
        codec: str = "SNAPPY",
    ) -> None:
        self.bench, self.data, self.source, self.codec = bench, data, source, codec
        self.source_type, self.target_type = formats

    def output(self, program: str) -> Path:
        return self.bench.scratch / f"{program}.{self.target_type}"

    def job(self, channels: int = CHANNELS) -> Path:
        target = writer(self.data, self.output("decant"), self.target_type, self.codec)
        return job_file(
            self.bench, reader(self.data, self.source, self.source_type), target, channels
        )

    def decant(self, channels: int = CHANNELS) -> Entrant:
        return into_files(
            self.data, run(self.job(channels)), self.output("decant"), self.target_type
        )

    def decant_on_one_core(self) -> Entrant:
        """With no core to spare, a channel does its own compressing."""
        command = ["taskset", "-c", str(min(os.sched_getaffinity(0))), *run(self.job(1))]
        return into_files(self.data, command, self.output("decant"), self.target_type)

    def peer(self, name: str) -> Entrant:
        work = {
            "columns": self.data.table.columns,
            "quoted": self.data.table.quoted,
            "sources": [str(file) for file in data_files(self.source)],
            "source_type": self.source_type,
            "target": str(self.output(name)),
            "target_type": self.target_type,
            "codec": self.codec.lower(),
        }
        command = [sys.executable, "-m", "bench.peers", name, json.dumps(work)]
        entrant = into_files(self.data, command, self.output(name), self.target_type)
        if name == "Spark":
            entrant.most_rounds = 1  # It takes longer than all the others together.
        return entrant
