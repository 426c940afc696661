"""Reports circles of includes under src/, between files or between folders.

The parts of a folder are its subfolders and its files, where x.c and x.h are one part. No part may
lead back to itself through the others.
"""

import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)

Include = tuple[Path, Path]


def find_includes(root: Path) -> Iterator[Include]:
    for source in sorted(root.rglob("*")):
        if source.suffix in (".c", ".h", ".cpp"):
            for name in INCLUDE.findall(source.read_text(encoding="utf-8")):
                places = (source.parent / name, root / name)
                if header := next((place for place in places if place.exists()), None):
                    yield source, header


def parts_joined(source: Path, header: Path) -> tuple[Path, ...]:
    """The parts that hold these two files, in the lowest folder that holds both."""
    folder = Path(os.path.commonpath([source.parent, header.parent]))
    return tuple(
        (folder / path.relative_to(folder).parts[0]).with_suffix("") for path in (source, header)
    )


def find_circles(includes: Iterator[Include]) -> Iterator[list[Include]]:
    """Gives each circle as one include for each of its steps."""
    uses: dict[Path, dict[Path, Include]] = {}
    for include in includes:
        user, used = parts_joined(*include)
        if user != used:
            uses.setdefault(user, {}).setdefault(used, include)
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
        yield [uses[user][used] for user, used in pairwise(circle)]
        del uses[circle[0]][circle[1]]


def main() -> int:
    circles = list(find_circles(find_includes(Path(sys.argv[1]))))
    for circle in circles:
        print("a circle of includes:")
        for source, header in circle:
            print(f"    {source} includes {header}")
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main())
