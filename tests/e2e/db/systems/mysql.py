"""MySQL 8.4 and 5.7, each with the settings that it comes with."""

from e2e.db.systems.mariadb import MariaDb

MARIADB_ONLY = ("uuid", "inet6", "decimal(38,38)")


class MySql(MariaDb):
    name = service_name = "mysql"
    samples = tuple(sample for sample in MariaDb.samples if sample.type not in MARIADB_ONLY)
    # Without TLS, its way of logging in would need a cryptography package.
    client_options = {"ssl": {"check_hostname": False}}

    def __init__(self, service, folder):
        super().__init__(service, folder)
        self.execute("SET sql_mode = 'STRICT_ALL_TABLES'")  # which allows zero dates
        self.url = self.bare_url


class MySql57(MySql):
    name = service_name = "mysql57"
    files = ("test_types.py", "test_writing.py")
    features = MySql.features - {"check"}
    client_options = {}


SYSTEMS = [MySql, MySql57]
