"""The results as Markdown, and their chart."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

from bench.everyday import FAR
from bench.link import ROUND_TRIP_MS
from bench.measure import ROOT, Bench, Timing

PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "performance.svg"
HEADLINES = (
    "MySQL to gzip Hive text",
    "MySQL to MySQL, update",
    "Hive text to MySQL, replace",
    "PostgreSQL to PostgreSQL, insert",
    "PostgreSQL to PostgreSQL, upsert",
    "MySQL to PostgreSQL",
    "ledger, CSV to ORC",
    "ledger, ORC to CSV",
)
NOT_COMPARED = ("decant", "the floor", "gzip")


def with_spread(median: float, samples: list[float]) -> str:
    if not samples:
        return ""
    digits = 3 if median < 0.1 else 2
    spread = f" ({min(samples):.{digits}f}–{max(samples):.{digits}f})" if len(samples) > 1 else ""
    return f"{median:.{digits}f}{spread}"


def table(heads: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])


def timing_rows(timings: list[Timing]) -> list[list[str]]:
    rows = []
    for work in dict.fromkeys(timing.work for timing in timings):
        ours, *others = (timing for timing in timings if timing.work == work)
        for t in [ours, *others]:
            compared = t is not ours and t.cpus and ours.cpus
            rows.append(
                [
                    work if t is ours else "",
                    t.program,
                    with_spread(t.wall, t.walls),
                    with_spread(t.cpu, t.cpus) if t.cpus else "",
                    f"{ours.cpu / t.cpu:.2f}×" if compared else "",
                    f"{t.peak_mb:.0f}" if t.peak_mb else "",
                    f"{t.output_mb:.0f}" if t.output_mb >= 1 else "",
                ]
            )
    return rows


def verdicts(part: Bench) -> str:
    rows = [[g.what, g.measured, g.wanted, "met" if g.met else "**missed**"] for g in part.goals]
    return table(["Figure", "Measured", "Goal", ""], rows)


def figures(part: Bench) -> str:
    heads = [
        "Work",
        "Program",
        "Seconds",
        "CPU seconds",
        "decant's CPU over it",
        "Peak MB",
        "Output MB",
    ]
    return table(heads, timing_rows(part.timings))


@dataclass
class Headline:
    """One work, as the page has it. Figures stay text, so that none is rounded twice."""

    work: str
    rows: str
    peak_mb: str
    seconds: dict[str, str] = field(default_factory=dict)

    @property
    def others(self) -> list[str]:
        """The programs that decant is compared with, the main one first."""
        return [name for name in self.seconds if not name.startswith(NOT_COMPARED)]


def headlines(sections: Iterable[str]) -> list[Headline]:
    found: dict[str, Headline] = {}
    for section in sections:
        rows, work = re.findall(r"A ledger of ([\d,]+) rows", section)[0], ""
        for line in re.findall(r"^\|(.*)\|$", section, re.MULTILINE)[2:]:
            name, program, seconds, _, _, peak_mb, _ = (cell.strip() for cell in line.split("|"))
            work = name or work
            headline = found.setdefault(work, Headline(work, rows, peak_mb))
            headline.seconds[program] = seconds.split()[0]
    return [found[work] for work in HEADLINES if work in found]


def head_table(shown: list[Headline]) -> str:
    rows = [
        [
            h.work,
            h.rows,
            f"**{h.seconds['decant']} s**",
            f"{h.seconds[FAR]} s" if FAR in h.seconds else "",
            f"{h.peak_mb} MB",
            "".join(f"{name}: {h.seconds[name]} s" for name in h.others[:1]),
        ]
        for h in shown
    ]
    link = f"Over a {ROUND_TRIP_MS} ms link"
    return table(["Job", "Rows", "decant", link, "Memory", "For comparison"], rows)


def chart(shown: list[Headline]) -> str:
    """Bars of seconds. Each work has its own scale."""
    left, width, step = 250, 400, 17
    parts, y = [], 0
    for h in shown:
        y += step + 8
        title = escape(f"{h.work}, {h.rows} rows")
        parts.append(f'<text x="8" y="{y}" font-weight="bold">{title}</text>')
        bars = {name: float(h.seconds[name]) for name in ["decant", *h.others]}
        for name, seconds in bars.items():
            y += step
            length = seconds * width / max(bars.values())
            colour = "#8c1c3a" if name == "decant" else "#a9b0b8"
            parts += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{left}" y="{y - 11}" width="{length:.0f}" height="13" fill="{colour}"/>',
                f'<text x="{left + length + 6:.0f}" y="{y}">{h.seconds[name]} s</text>',
            ]
    size = f'width="{left + width + 70}" height="{y + step}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def region(page: str, name: str) -> slice:
    mark = f"<!-- bench/run writes {name} from here -->\n"
    start = page.index(mark) + len(mark)
    return slice(start, page.index("<!-- to here -->\n", start))


def with_region(page: str, name: str, text: str) -> str:
    place = region(page, name)
    return page[: place.start] + text + page[place.stop :]


def publish(titles: list[str], title: str, section: str) -> None:
    """Replaces one part's section, and draws the head of the page from all sections."""
    page = PAGE.read_text()
    _, *pieces = re.split(r"\n### (.*)\n\n", page[region(page, "the parts")])
    sections = dict(zip(pieces[::2], pieces[1::2])) | {title: section}
    text = "".join(f"\n### {name}\n\n{sections[name]}" for name in titles if name in sections)
    shown = headlines(sections.values())
    page = with_region(page, "the parts", text)
    PAGE.write_text(with_region(page, "the summary", head_table(shown)))
    CHART.write_text(chart(shown))
