"""A job's SQL means what it means in the server's own client, whatever the server's zone."""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from e2e.db.systems.mariadb import MariaDb
from harness import job, text_lines, text_writer
from harness.services import Services

NEW_YORK = "America/New_York"
# Every half hour around both changes of New York's clocks, and around a midnight in summer.
INSTANTS = [
    int((datetime(*start, tzinfo=UTC) + timedelta(minutes=30 * step)).timestamp())
    for start in ((2031, 3, 9, 5), (2031, 11, 2, 4), (2031, 7, 2, 3), (2031, 7, 3, 3))
    for step in range(8)
]
ROWS = list(enumerate(INSTANTS))


@pytest.fixture(scope="module")
def own_mariadb(tmp_path_factory):
    """A server whose system is in New York, and which has no tables of zones."""
    folder = tmp_path_factory.mktemp("zones")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DECANT_TEST_MARIADB", raising=False)
        patch.setenv("DECANT_SERVICES_DIR", state := f"/tmp/decant-zones-{os.getpid()}")
        patch.setenv("TZ", NEW_YORK)
        services = Services(folder)
        server = MariaDb(services.get, folder)
    yield server
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECANT_SERVICES_DIR", state)
        services.stop_started()
    shutil.rmtree(state)


class Zoned:
    """A database whose sessions, the judge's too, start in a given zone."""

    def __init__(self, db, zone):
        self.db, self.zone, self.is_postgres = db, zone, db.name == "postgres"
        self.instant = "timestamptz" if self.is_postgres else "timestamp NULL"
        self.wall = "timestamp" if self.is_postgres else "datetime"
        self.epoch = "extract(epoch FROM at)::int" if self.is_postgres else "UNIX_TIMESTAMP(at)"
        if self.is_postgres:
            self.name = {"+08:00": "UTC-8"}.get(zone, zone)
            db.execute(f"ALTER DATABASE {db.database} SET timezone = '{self.name}'")
            db.undo_later(f"ALTER DATABASE {db.database} RESET timezone; RESET timezone")
        else:
            self.name = {"UTC": "+00:00", NEW_YORK: "SYSTEM"}.get(zone, zone)
            db.execute(f"SET GLOBAL time_zone = '{self.name}'")
        self.move_to(self.name)

    def move_to(self, name):
        self.db.execute(f"SET {'timezone' if self.is_postgres else 'time_zone'} = '{name}'")

    def table(self, rows=()):
        self.move_to("UTC" if self.is_postgres else "+00:00")
        texts = [(key, f"{datetime.fromtimestamp(at, UTC):%F %T}") for key, at in rows]
        table = self.db.table(f"id int, at {self.instant}", texts)
        self.db.execute(f"CREATE INDEX {table}i ON {table} (at)")
        self.move_to(self.name)
        return table

    def epochs(self, table):
        return self.db.rows(table, f"id, {self.epoch}")


@pytest.fixture(params=["postgres", "mariadb"])
def system(request, service, databases, decant):
    db = databases("postgres") if request.param == "postgres" else None
    db = db or request.getfixturevalue("own_mariadb")
    yield db
    decant.close()
    db.clean_up()


@pytest.fixture(params=["UTC", "+08:00", NEW_YORK])
def zoned(request, system):
    return Zoned(system, request.param)


@pytest.fixture
def mariadb(own_mariadb):
    yield own_mariadb
    own_mariadb.clean_up()


def in_zone(name):
    return {"column": {"timeZone": name}}


def read_ids(decant, target, reader, *flags, **setting):
    decant.run(job(reader, text_writer(target), **setting), *flags).ok()
    return sorted(map(int, text_lines(target)))


@pytest.mark.parametrize("flags", [(), ("--datax",)], ids=str)
def test_where_picks_the_rows_that_the_servers_client_does(decant, zoned, target, flags):
    db, table = zoned.db, zoned.table(ROWS)
    db.execute(f"INSERT INTO {table} VALUES (99, now())")
    days = " OR ".join(
        f"(at >= '{day}' AND at <= '{day} 23:59:59')" for day in ("2031-07-02", "2031-11-02")
    )
    hour = "interval '1 hour'" if zoned.is_postgres else "interval 1 hour"
    where = f"{days} OR at BETWEEN now() - {hour} AND now() + {hour}"
    expected = [key for (key,) in db.execute(f"SELECT id FROM {table} WHERE {where} ORDER BY id")]

    assert (
        read_ids(decant, target, db.reader(table, column=["id"], where=where), *flags) == expected
    )
    assert 99 in expected


def test_instants_are_kept_and_defaults_are_local(decant, zoned):
    db, source, copy = zoned.db, zoned.table(ROWS), zoned.table()
    db.execute(f"ALTER TABLE {copy} ADD loaded {zoned.wall} DEFAULT now()")
    reader = db.reader(source, splitPk="at", splitFactor=8)

    decant.run(job(reader, db.writer(copy, column=["id", "at"]), channel=2)).ok()

    assert zoned.epochs(copy) == ROWS
    [(now,)] = db.execute("SELECT localtimestamp")
    assert all(abs(now - at) < timedelta(minutes=20) for (at,) in db.rows(copy, "loaded"))


@pytest.mark.parametrize("zone", ["+08:00", NEW_YORK])
def test_instants_cross_between_systems(decant, databases, mariadb, zone):
    my, pg = Zoned(mariadb, zone), Zoned(databases("postgres"), "UTC")
    try:
        source, middle, back = my.table(ROWS), pg.table(), my.table()
        ordered = my.db.reader(query=f"SELECT id, at FROM {source} ORDER BY id DESC")
        decant.run(job(ordered, pg.db.writer(middle))).ok()
        decant.run(job(pg.db.reader(middle), my.db.writer(back))).ok()

        assert pg.epochs(middle) == my.epochs(back) == ROWS
        assert pg.db.execute(f"SELECT id FROM {middle} LIMIT 1") == [(len(ROWS) - 1,)]
    finally:
        pg.db.clean_up()


@pytest.mark.parametrize("zone", ["UTC", "+08:00", NEW_YORK])
def test_a_timestamp_meets_a_wall_clock_in_the_sessions_zone(decant, mariadb, target, csv, zone):
    zoned = Zoned(mariadb, zone)
    source, copy = zoned.table(ROWS), zoned.table()
    shown = [f"{key},{at}" for key, at in mariadb.rows(source)]

    decant.run(job(mariadb.reader(source), text_writer(target))).ok()
    decant.run(job(csv(*shown), mariadb.writer(copy))).ok()

    assert sorted(text_lines(target)) == sorted(shown)
    assert mariadb.rows(copy) == mariadb.rows(source)


def test_an_hour_that_cannot_be_told_apart_is_dirty(decant, mariadb, target):
    table = Zoned(mariadb, NEW_YORK).table(ROWS)
    reader = mariadb.reader(query=f"SELECT at FROM {table} UNION ALL SELECT at FROM {table}")
    result = decant.run(job(reader, text_writer(target), errorLimit={"record": 9})).ok()
    assert result.rows["dirty"] == 8


@pytest.mark.only("mariadb", "mysql")
@pytest.mark.also("mysql57")
def test_each_server_keeps_an_instant_of_the_repeated_hour_or_makes_it_dirty(decant, db):
    for table, rows in {
        "": "(77, 'N')",
        "_name": "('Test/Summer', 77)",
        "_transition_type": "(77, 0, -18000, 0, 'EST'), (77, 1, -14400, 1, 'EDT')",
        "_transition": "(77, 1930806000, 1), (77, 1951365600, 0)",
    }.items():
        db.execute(f"INSERT IGNORE INTO mysql.time_zone{table} VALUES {rows}")
    source, copy, view = *(db.table("id int, at timestamp NULL") for _ in range(2)), db.new_name()
    for key, at in ROWS:
        db.execute(f"INSERT INTO {source} VALUES ({key}, FROM_UNIXTIME({at}))")
    db.execute(f"CREATE VIEW {view} AS SELECT * FROM {source}")
    db.undo_later(f"DROP VIEW {view}")
    session = ["SET time_zone = 'Test/Summer'"]

    for query, is_direct in {
        f"SELECT * FROM {source}": True,
        f"SELECT id, t.at x /* from */ FROM {source} t WHERE id IN (SELECT id FROM {view})": True,
        f"SELECT * FROM {view}": False,
        f"SELECT * FROM (SELECT * FROM {source}) {source}": False,
    }.items():
        writer = db.writer(copy, session=session, preSql=["DELETE FROM @table"])
        copying = job(db.reader(query=query, session=session), writer, errorLimit={"record": 4})
        dirty = decant.run(copying).ok().rows["dirty"]

        assert dirty == (0 if is_direct or db.name == "mariadb" else 4)
        copied = db.rows(copy, "id, UNIX_TIMESTAMP(at)")
        assert len(copied) == len(ROWS) - dirty and set(copied) <= set(ROWS)


def july_second(zone):
    local = {key: datetime.fromtimestamp(at, ZoneInfo(zone)) for key, at in ROWS}
    return [key for key, at in local.items() if (at.month, at.day) == (7, 2)]


def one_day(db, table):
    return db.reader(table, column=["id"], where="at >= '2031-07-02' AND at < '2031-07-03'")


def test_a_named_zone_follows_its_rules_or_is_refused(decant, zoned, target):
    reader = one_day(zoned.db, zoned.table(ROWS))
    # MariaDB knows New York as the zone of its system, whichever its sessions start in.
    assert read_ids(decant, target, reader, common=in_zone(NEW_YORK)) == july_second(NEW_YORK)
    if not zoned.is_postgres:
        result = decant.run(job(reader, text_writer(target), common=in_zone("America/Chicago")))
        result.failed("does not know the time zone America/Chicago", "mysql_tzinfo_to_sql")
    assert read_ids(decant, target, reader, common=in_zone("GMT-4")) == july_second(NEW_YORK)


def test_a_server_with_tables_of_zones_takes_a_name(decant, mariadb, target):
    zone = "America/Toronto"
    tool = ["mariadb-tzinfo-to-sql", f"/usr/share/zoneinfo/{zone}", zone]
    login = [f"-u{mariadb.user}", f"-P{mariadb.address.port}", "-h127.0.0.1", "mysql"]
    subprocess.run(
        ["mariadb", "--no-defaults", *login],
        input=subprocess.check_output(tool),
        env=os.environ | {"MYSQL_PWD": mariadb.password},
        check=True,
    )
    zoned = Zoned(mariadb, "UTC")
    source, copy = zoned.table(ROWS), zoned.table()

    ids = read_ids(decant, target, one_day(mariadb, source), common=in_zone(zone))
    decant.run(job(mariadb.reader(source), mariadb.writer(copy), common=in_zone(zone))).ok()

    assert (ids, zoned.epochs(copy)) == (july_second(zone), ROWS)


def test_init_names_the_servers_zone(decant, zoned, target):
    db, table = zoned.db, zoned.table(ROWS)
    url = f"{db.url}{'&' if '?' in db.url else '?'}user={db.user}#{table}"
    made = decant("init", url, target / "out", env={"DECANT_SOURCE_PASSWORD": db.password}).ok()
    assert json.loads(made.stdout)["common"]["column"]["timeZone"] == zoned.zone


@pytest.mark.parametrize("into", ["postgres", "mariadb"])
def test_init_leaves_each_of_two_servers_in_its_own_zone(decant, databases, mariadb, into):
    postgres = databases("postgres")
    try:
        ends = [Zoned(postgres, "Europe/Berlin"), Zoned(mariadb, "+08:00")]
        source, target = ends if into == "mariadb" else ends[::-1]
        copy = target.db.table(f"id int, at {target.wall}, loaded {target.wall} DEFAULT now()")
        urls = [
            f"{db.url}{'&' if '?' in db.url else '?'}user={db.user}#{table}"
            for db, table in ((source.db, source.table(ROWS[-2:])), (target.db, copy))
        ]
        env = {
            "DECANT_SOURCE_PASSWORD": source.db.password,
            "DECANT_TARGET_PASSWORD": target.db.password,
        }

        decant.run(json.loads(decant("init", *urls, env=env).ok().stdout), env=env).ok()

        first = datetime(2031, 7, 3, 8 if into == "mariadb" else 14)
        assert target.db.rows(copy, "at") == [(first,), (first + timedelta(minutes=30),)]
        [(now,)] = target.db.execute("SELECT localtimestamp")
        assert all(
            abs(now - at) < timedelta(minutes=20) for (at,) in target.db.rows(copy, "loaded")
        )
    finally:
        postgres.clean_up()


def test_the_sessions_own_zone_wins(decant, system, target):
    zoned = Zoned(system, "+08:00")
    reader = one_day(system, zoned.table(ROWS))
    own = "SET TIME ZONE -4" if zoned.is_postgres else "SET time_zone = '-04:00'"
    reader["parameter"]["session"] = [own]
    assert read_ids(decant, target, reader, common=in_zone("Asia/Tokyo")) == july_second(NEW_YORK)
