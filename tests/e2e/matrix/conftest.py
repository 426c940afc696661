import pytest

from e2e.db.systems.mariadb import MariaDb
from e2e.db.systems.mysql import MySql
from e2e.db.systems.postgres import Postgres
from e2e.db.systems.sqlite import Sqlite
from e2e.matrix import kinds, systems

SERVERS = {"postgres": Postgres, "mysql": MySql, "mariadb": MariaDb, "sqlite": Sqlite}


@pytest.fixture(scope="session")
def system(service, tmp_path_factory):
    """system("postgres") gives that system of the matrix, in a database of its own."""
    opened = {}

    def open_system(name):
        folder = tmp_path_factory.mktemp(name)
        db = SERVERS[name](service, folder) if name in SERVERS else None
        return {
            "postgres": lambda: systems.Postgres(db),
            "mysql": lambda: systems.MySql(db, "MySQL", kinds.MYSQL),
            "mariadb": lambda: systems.MySql(db, "MariaDB", kinds.MARIADB),
            "sqlite": lambda: systems.Sqlite(db),
            "orc": lambda: systems.Columnar(folder, "ORC", kinds.ORC),
            "parquet": lambda: systems.Columnar(folder, "Parquet", kinds.PARQUET),
            "csv": lambda: systems.Csv(folder, "CSV", kinds.CSV),
        }[name]()

    def get(name):
        if name not in opened:
            opened[name] = open_system(name)
        return opened[name]

    yield get
    for name in opened.keys() & SERVERS.keys():
        opened[name].db.close()
