"""The code compiles for ARM64. Nothing is linked, as Debian's cross packages hold only libc."""

import json
import os
import platform
import shlex
from concurrent.futures import ThreadPoolExecutor

from e2e.package.demo import call
from harness import ROOT

# Libraries' headers come from this host, after ARM64's own for the C library.
LIBRARY_HEADERS = ["-idirafter", f"/usr/include/{platform.machine()}-linux-gnu"]


def check(entry):
    words = shlex.split(entry["command"])
    flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-g")]
    command = ["clang", "--target=aarch64-linux-gnu", "-fsyntax-only", *flags, *LIBRARY_HEADERS]
    call(*command, entry["file"], cwd=entry["directory"])


def test_every_source_compiles_for_arm64():
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    # The files that include a list are compiled a second time, for the extended program.
    sources = {e["file"]: e for e in entries if e["file"].startswith(str(ROOT / "src"))}.values()
    assert len(sources) == len([*ROOT.glob("src/**/*.c"), *ROOT.glob("src/**/*.cpp")])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check, sources))
