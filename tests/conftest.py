"""The fixtures of the end-to-end tests, and how tests are shared among workers."""

import fcntl
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from harness import ROOT, Decant
from harness.paths import SHARED
from harness.services import Services
from harness.spark import start_spark

RUN_FOLDER = pytest.StashKey[Path]()
SERVICES = pytest.StashKey[Services]()
SERVER_TESTS = pytest.StashKey[Counter]()  # how many each area has in this run


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_configure(config):
    """Gives the run one folder, which its workers learn of through the environment."""
    if not is_worker(config):
        os.environ["DECANT_RUN_FOLDER"] = tempfile.mkdtemp(prefix="decant-tests-")
        Path(os.environ["DECANT_RUN_FOLDER"], "started").mkdir()
    config.addinivalue_line("markers", "server: uses no server but the one with this name")
    config.addinivalue_line("markers", "also: runs on the databases with these names too")
    config.stash[RUN_FOLDER] = Path(os.environ["DECANT_RUN_FOLDER"])
    config.stash[SERVICES] = Services(config.stash[RUN_FOLDER] / "started")


def pytest_unconfigure(config):
    if not is_worker(config):
        config.stash[SERVICES].stop_started()
        shutil.rmtree(config.stash[RUN_FOLDER])


def area_of(item):
    return item.path.parent.name


def server_of(item):
    """The one server that a test uses, if a mark says so."""
    mark = item.get_closest_marker("server")
    return mark.args[0] if mark else None


def group_of(item):
    """Tests of one group run in one worker. Groups with a lower rank start first."""
    if "spark" in item.fixturenames:
        return 0, "spark"
    if "service" in item.fixturenames:
        return 1, ".".join(filter(None, [area_of(item), server_of(item)]))
    return 2, f"{area_of(item)}.{item.path.stem}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if is_worker(config):
        items.sort(key=group_of)
        for item in items:
            item.add_marker(pytest.mark.xdist_group(group_of(item)[1]))


def pytest_collection_finish(session):
    areas = (area_of(item) for item in session.items if "service" in item.fixturenames)
    session.config.stash[SERVER_TESTS] = Counter(areas)


def note_end(item):
    """Counts a server test in a file that all workers share, and gives the areas with more to run."""
    with open(item.config.stash[RUN_FOLDER] / "ended", "a+") as ended:
        fcntl.flock(ended, fcntl.LOCK_EX)
        print(area_of(item), file=ended)
        ended.seek(0)
        return set(item.config.stash[SERVER_TESTS] - Counter(ended.read().split()))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    """An area's server tests take turns, even across workers: some of them break the server.

    Only tests that are marked with different servers run side by side.
    """
    if "service" not in item.fixturenames:
        return (yield)
    services = item.config.stash[SERVICES]
    services.area = area_of(item)
    folder, server = item.config.stash[RUN_FOLDER], server_of(item)
    with (
        open(folder / f"{services.area}.lock", "w") as area_lock,
        open(folder / f"{services.area}.{server}.lock", "w") as server_lock,
    ):
        fcntl.flock(area_lock, fcntl.LOCK_SH if server else fcntl.LOCK_EX)
        fcntl.flock(server_lock, fcntl.LOCK_EX)
        outcome = yield
    services.stop_unneeded(note_end(item))
    return outcome


def open_decant(request, tmp_path_factory):
    program = os.environ.get("DECANT", ROOT / "build" / "decant")
    if "spark" not in request.fixturenames and not request.node.get_closest_marker("optimised"):
        program = os.environ.get("DECANT_SANITIZED", program)
    program = request.config.invocation_params.dir / program
    assert program.is_file(), f"{program} is missing: run scripts/build, or set DECANT"
    runner = Decant(program, tmp_path_factory.mktemp("decant"))
    yield runner
    runner.close()


@pytest.fixture
def decant(request, tmp_path_factory):
    yield from open_decant(request, tmp_path_factory)


@pytest.fixture(scope="module")
def module_decant(request, tmp_path_factory):
    """The program, for a fixture whose output serves a whole test file."""
    yield from open_decant(request, tmp_path_factory)


@pytest.fixture
def target(tmp_path):
    """An empty folder for a job to write to."""
    folder = tmp_path / "target"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside test files in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def service(pytestconfig):
    """service("postgres") starts that server unless it runs already, and gives its exports."""
    return pytestconfig.stash[SERVICES].get


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = start_spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()
