"""Runs the cells of the matrix, and judges what arrives."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from e2e.matrix.kinds import CSV, Kind
from e2e.matrix.systems import row_ids
from e2e.matrix.values import ZONE, is_fitted, is_null, same
from harness import job

CELLS_PER_JOB = 250
PLAIN_TEXT = {"text", "longtext", "string"}


@dataclass
class Cell:
    source: Kind
    target: Kind
    is_first: bool = False  # its job also shows that a refusal moves no row
    forecast: str = ""  # what `check` says
    exact: int = 0
    fitted: int = 0
    dirty: int = 0
    faults: list = field(default_factory=list)

    @property
    def refused(self):
        return self.forecast.startswith("refused")

    @property
    def is_twin(self):
        return self.source.type == self.target.type

    @property
    def is_exact(self):
        return self.exact == len(self.source.values)


def meets(source, target):
    if source.only == "target" or target.only == "source":
        return False
    if not source.minor and not target.minor:
        return True
    is_twin = source.type == target.type
    takes_text = source in CSV and target.family != "array"
    gives_array = source.family == "array" and target.type == "array<string>"
    return is_twin or takes_text or gives_array or target.type in PLAIN_TEXT


def ask_check(decant, a_job, cells):
    """Gives each cell the last part of its line in the report, and returns the exit code."""
    result = decant("check", a_job)
    lines = result.stdout.splitlines()
    heading = next((line for line in lines if re.match(r"\s*column\s+source", line)), None)
    assert heading, repr(result)
    margin, start = heading.index("column"), heading.index("values")
    found = []
    for line in takewhile(lambda line: line[start:], lines[lines.index(heading) + 1 :]):
        if line[margin] == " ":
            found[-1] += " " + line.strip()
        else:
            found.append(line[start:].strip())
    assert len(found) > len(cells), repr(result)
    for cell, forecast in zip(cells, found[1:], strict=False):
        cell.forecast = forecast
    assert (result.code != 0) == any(cell.refused for cell in cells), repr(result)
    return result.code


def judge(cell, originals, stored, counted, is_untyped):
    """`stored` has None for a row that did not arrive. An empty field of a CSV may mean NULL."""
    differing = []
    for original, value in zip(originals, stored, strict=True):
        if value is None:
            cell.dirty += 1
        elif same(original, value) or (is_untyped and original.text == "" and is_null(value)):
            cell.exact += 1
        else:
            differing.append((original, value))
    cell.fitted = len(differing)
    is_wary = cell.target.wary or cell.source.family == "padded"
    if counted < cell.fitted or (counted > cell.fitted and not is_wary):
        shown = differing or [p for p in zip(originals, stored, strict=True) if p[1]]
        pairs = [(show(a), show(b)) for a, b in shown if show(a) != show(b) or differing]
        cell.faults.append(f"{cell.fitted} changed, {counted} counted: {pairs}")
    cell.faults += [f"{show(a)!r} became {show(b)!r}" for a, b in differing if not is_fitted(a, b)]
    if cell.forecast == "exact" and not cell.is_exact:
        cell.faults.append("check calls it exact")


def show(value):
    has_text = value.text is not None or value.parts is None
    return value.text if has_text else [show(part) for part in value.parts]


def run_job(decant, source, target, cells, asks_check):
    """`cells` is a dict by number."""
    sources = {n: cell.source for n, cell in cells.items()}
    targets = {n: cell.target for n, cell in cells.items()}
    origin, destination = source.create(sources, is_source=True), target.create(targets)
    source.fill(origin, sources)

    def job_for(chosen):
        reader = source.reader(origin, {n: sources[n] for n in chosen})
        writer = target.writer(destination, {n: targets[n] for n in chosen})
        writer["parameter"]["minRows"] = 0
        zone = {"column": {"timeZone": ZONE}}
        return job(reader, writer, common=zone, errorLimit={"record": 10**6})

    if asks_check:
        whole = job_for(cells)
        code = ask_check(decant, whole, cells.values())
        if code != 0 and cells[0].is_first:
            decant("run", whole).failed("cannot convert", code=code)
            assert target.read(destination, targets) == {}
    taken = {n: targets[n] for n, cell in cells.items() if not cell.refused}
    if not taken:
        return

    a_job = job_for(taken)
    result = decant.run(a_job).ok()
    stored = target.read(destination, taken)
    receipt = result.receipt
    assert receipt["rows"]["written"] == len(stored)
    for n, column in zip(taken, receipt["columns"][1:], strict=True):
        values = [stored.get(i) for i in row_ids(n, sources[n])]
        counted = column["rounded"] + column["changed"]
        judge(cells[n], source.originals(sources[n]), values, counted, source.title == "CSV")
    # The receipt's hash is of what the sink said that it stored.
    proof = decant("verify", a_job, "--receipt", result.folder / "receipt.json")
    if proof.code != 0:
        cells[next(iter(taken))].faults.append(
            f"verify fails its job: {proof.stdout[:300]}{proof.stderr}"
        )


def readable_part(source, kind, target, target_kind):
    pairs = zip(kind.values, source.originals(kind), strict=True)
    values = tuple(value for value, original in pairs if target.can_show(original, target_kind))
    return kind if values == kind.values else replace(kind, values=values)


def run_cells(decant, source, target, cells, asks_check):
    rest = iter(cells)
    while part := dict(enumerate(islice(rest, CELLS_PER_JOB))):
        run_job(decant, source, target, part, asks_check)
        source.clean_up()
        target.clean_up()


def run_pair(decant, source, target):
    pairs = [(a, b) for a in source.kinds for b in target.kinds if meets(a, b)]
    # A receipt counts by column, so a count too many could hide one too few. Where the first is
    # allowed, each text of a CSV gets a column of its own. No type refuses those.
    singles = [(a, b) for a, b in pairs if a in CSV and b.wary]
    texts = [Cell(replace(a, values=(text,)), b) for a, b in singles for text in a.values]
    cells = [
        Cell(readable_part(source, a, target, b), b) for a, b in pairs if (a, b) not in singles
    ]
    cells[0].is_first = True
    run_cells(decant, source, target, cells, asks_check=True)
    run_cells(decant, source, target, texts, asks_check=False)
    return cells + texts
