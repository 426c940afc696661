import shutil
import sys

import pytest

from harness import ROOT, Decant, conda_env


@pytest.fixture(scope="session")
def python2():
    return conda_env("Python 2.7", "python=2.7") / "bin/python2.7"


@pytest.fixture
def home(decant, tmp_path):
    """A folder laid out as DataX's home is."""
    folder = tmp_path / "datax"
    (folder / "bin").mkdir(parents=True)
    shutil.copy(ROOT / "bin/datax.py", folder / "bin")
    (folder / "bin/decant").symlink_to(decant.program.resolve())
    return folder


@pytest.fixture
def launcher(home, tmp_path):
    program = Decant(home / "bin/datax.py", tmp_path)
    yield program
    program.close()


@pytest.fixture
def datax(launcher):
    return lambda *arguments, **options: launcher(*arguments, prefix=[sys.executable], **options)


@pytest.fixture(params=["2.7", "3"])
def datax_on_each_python(request, launcher):
    python = request.getfixturevalue("python2") if request.param == "2.7" else sys.executable
    return lambda *arguments, **options: launcher(*arguments, prefix=[python], **options)
