"""Throw-away servers, from scripts/services."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measure import ROOT


@contextlib.contextmanager
def started(scratch: Path, name: str, stock: bool = False) -> Iterator[dict[str, str]]:
    """Gives the variables that the service exports. A stock server is not tuned for tests."""
    services = ROOT / "scripts" / "services"
    env = os.environ | {"DECANT_SERVICES_DIR": str(scratch / "services")}
    if stock:
        env["DECANT_STOCK_SERVERS"] = "1"
    try:
        words = shlex.split(subprocess.check_output([services, "start", name], env=env, text=True))
        yield dict(word.split("=", 1) for word in words if "=" in word)
    finally:
        subprocess.run([services, "stop", name], env=env, check=True)
