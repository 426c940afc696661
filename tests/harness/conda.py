"""Programs from conda-forge."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .paths import ROOT


def need_micromamba(what):
    """Skips the test on a machine without micromamba. In CI, fails it."""
    if shutil.which("micromamba"):
        return
    reason = f"micromamba is needed for {what}"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def conda_env(what, *packages):
    """The folder in which these packages are installed. `what` names them in a skip's reason."""
    need_micromamba(what)
    folder = subprocess.check_output([ROOT / "scripts/conda-env", *packages], text=True)
    return Path(folder.strip())
