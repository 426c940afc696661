"""A test that asks for `db` runs on each database in systems/."""

import importlib
from pathlib import Path

import pytest

from e2e.db.loads import own_tables
from harness import text_reader

SYSTEMS = {
    system.name: system
    for path in sorted(Path(__file__).with_name("systems").glob("*.py"))
    for system in importlib.import_module(f"e2e.db.systems.{path.stem}").SYSTEMS
    if system.available()
}
# A mark of `enough` thins these out. A server that the user provides gets every test.
STOCK = SYSTEMS.keys() - {"oracle", "sqlserver"}


def chosen_systems(test):
    """The names of the systems that a test runs on, by its marks."""
    needs = {feature for mark in test.iter_markers("needs") for feature in mark.args}
    if only := test.get_closest_marker("only"):
        names = set(only.args)
    else:
        names = {n for n, s in SYSTEMS.items() if s.files is None or test.path.name in s.files}
        if enough := test.get_closest_marker("enough"):
            names = names - STOCK | set(enough.args)
            # The two share a driver, and differ in more ways than a test's author expects.
            names |= {"mysql"} if "mariadb" in names else set()
    names |= {name for mark in test.iter_markers("also") for name in mark.args}
    return [name for name, system in SYSTEMS.items() if name in names and needs <= system.features]


def pytest_generate_tests(metafunc):
    if "db" not in metafunc.fixturenames:
        return
    reaches_others = "databases" in metafunc.fixturenames

    def case(name):
        server = pytest.mark.server(SYSTEMS[name].service_name or name)
        return pytest.param(name, marks=[] if reaches_others else [server])

    metafunc.parametrize(
        "db", [case(name) for name in chosen_systems(metafunc.definition)], indirect=True
    )


@pytest.fixture(scope="session")
def connect_system(service, tmp_path_factory):
    """Connects each system once."""
    opened = {}

    def get(name):
        if name not in opened:
            opened[name] = SYSTEMS[name](service, tmp_path_factory.mktemp(name))
        return opened[name]

    yield get
    for database in opened.values():
        database.close()


@pytest.fixture(scope="session")
def databases(connect_system):
    """databases("postgres") gives that system. No other test of this area runs meanwhile."""
    return connect_system


@pytest.fixture
def db(request, connect_system, decant):
    """Marks narrow it: only("postgres", ...) by name, and needs("server", ...) by feature."""
    database = connect_system(request.param)
    yield database
    decant.close()  # a job that is still running would hold locks
    database.clean_up()
    # The next load would drop what a killed one has left, but its target is gone.
    if database.name in STOCK:
        for name in own_tables(database):
            database.execute(f"DROP TABLE {name}")


@pytest.fixture
def csv(tmp_path):
    """csv("1,a", "2,\\N") gives a reader of those lines, as strings."""

    def save(*lines, columns=("*",), **options):
        path = tmp_path / f"in{len(list(tmp_path.glob('in*.csv')))}.csv"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return text_reader(path, columns, nullFormat="\\N", **options)

    return save
