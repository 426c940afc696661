"""PostgreSQL behind PgBouncer in transaction mode. The judge goes straight to the server."""

from e2e.db.systems.postgres import Postgres


class PgBouncer(Postgres):
    name = "pgbouncer"
    files = ()

    def __init__(self, service, folder):
        super().__init__(service, folder)
        self.url = f"{service('pgbouncer').url.rsplit('/', 1)[0]}/{self.database}"


SYSTEMS = [PgBouncer]
