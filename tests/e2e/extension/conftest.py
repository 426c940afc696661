import fcntl
import subprocess

import pytest

from harness import Decant


@pytest.fixture(scope="module")
def extended_program(module_decant):
    """The program with the additions in tests/extension, built beside the one under test."""
    build = module_decant.program.parent
    with open(build / "extended.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["cmake", "--build", build, "--target", "decant_extended"], check=True)
    return build / "decant_extended"


@pytest.fixture
def extended(extended_program, tmp_path_factory):
    runner = Decant(extended_program, tmp_path_factory.mktemp("extended"))
    yield runner
    runner.close()
