"""A job from init loses nothing, today or on a later day."""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import datetime
from urllib.parse import urlsplit

import psycopg
import pyarrow as pa
import pymysql
import pytest
from pyarrow import parquet

from harness import data_files, orc_rows

TODAY = "account,amount,rate,day\n1001,5,0.25,2031-07-09\n"


def copy(decant, *ends, env=None):
    made = json.loads(decant("init", *ends, env=env).ok().stdout)
    decant.run(made, env=env).ok()
    return made


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ("001001,5,0.25,2031-07-09", "account"),
        ("+1001,5,0.25,2031-07-09", "account"),
        ("12E4,5,0.25,2031-07-09", "account"),
        ("1001,0.75,0.25,2031-07-09", "amount"),
        ("1001,5,0.255,2031-07-09", "rate"),
        ("1001,5,0.25,2031-07-09 12:30:00", "day"),
    ],
)
def test_a_later_value_that_an_inferred_type_would_change_stops_the_job(
    decant, tmp_path, target, row, column
):
    source = tmp_path / "in.csv"
    source.write_text(TODAY)
    made = json.loads(decant("init", source, target).ok().stdout)

    source.write_text(f"{TODAY}{row}\n")
    decant.run(made).failed(f'"{column}"', "line 3")
    assert data_files(target) == []

    source.write_text(f"{TODAY}-7,0.00,1.5,2031-07-10\n")
    decant.run(made).ok()


def test_so_does_a_later_file_with_a_wider_type(decant, tmp_path, target):
    source = tmp_path / "in.parquet"
    parquet.write_table(pa.table({"amount": [5]}), source)
    made = json.loads(decant("init", source, target).ok().stdout)

    parquet.write_table(pa.table({"amount": [0.75]}), source)
    decant.run(made).failed("cannot hold the value exactly")


def test_so_does_a_later_fraction_in_an_unbounded_numeric(decant, postgres, target):
    table = postgres.table("amount numeric", "VALUES (5)")
    made = decant("init", f"{postgres.url}#{table}", target, env=postgres.env).ok().stdout

    postgres.execute(f"INSERT INTO {table} VALUES (0.75)")
    decant.run(json.loads(made), env=postgres.env).failed("cannot hold the value exactly")


def test_the_user_can_vouch_for_a_header_of_numbers(decant, tmp_path, target):
    (tmp_path / "in.csv").write_text("10,20\n1,2\n")

    decant("init", tmp_path / "in.csv", target).failed("a value, not a name")
    copy(decant, tmp_path / "in.csv", target, "-s", "skipHeader=true")

    assert orc_rows(target) == [(1, 2)]


def test_tables_may_be_named_like_keywords(decant, postgres):
    postgres.execute('DROP TABLE IF EXISTS "user", "order"')
    postgres.execute('CREATE TABLE "user" ("select" int, "current_date" text)')
    postgres.execute('CREATE TABLE "order" (LIKE "user")')
    postgres.execute("""INSERT INTO "user" VALUES (1, 'a'), (2, 'b')""")

    copy(decant, f"{postgres.url}#user", f"{postgres.url}#Public.ORDER", env=postgres.env)

    assert postgres.execute('TABLE "order" ORDER BY 1').fetchall() == [(1, "a"), (2, "b")]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("net,gross,id\n5,0,1\n", []),
        ("5,0,1\n", ["-s", "skipHeader=false"]),
        ("5,1\n", ["-s", "skipHeader=false"]),
    ],
)
def test_a_generated_column_is_left_to_postgres(decant, postgres, tmp_path, text, options):
    (tmp_path / "in.csv").write_text(text)
    table = postgres.table("net int, gross int GENERATED ALWAYS AS (net * 2) STORED, id int")

    copy(decant, tmp_path / "in.csv", f"{postgres.url}#{table}", *options, env=postgres.env)

    assert postgres.execute(f"TABLE {table}").fetchall() == [(5, 10, 1)]


def test_a_generated_column_is_left_to_sqlite(decant, tmp_path):
    url = f"sqlite:{tmp_path}/bank.db"
    with closing(sqlite3.connect(tmp_path / "bank.db")) as db:
        for name in ("group", "order"):
            db.execute(
                f'CREATE TABLE "{name}" (net INTEGER, gross INTEGER AS (net * 2), id INTEGER)'
            )
        db.executescript('INSERT INTO "group" VALUES (5, 1)')

        copy(decant, f"{url}#group", f"{url}#order")

        assert db.execute('SELECT * FROM "order"').fetchall() == [(5, 10, 1)]


def test_mariadb_copies_invisible_columns_and_not_generated_ones(decant, service):
    server = service("mariadb")
    address = urlsplit(server.url.removeprefix("jdbc:"))
    url = f"mysql://{server.user}@{address.netloc}{address.path}"
    env = {f"DECANT_{end}_PASSWORD": server.password for end in ("SOURCE", "TARGET")}
    login = {"user": server.user, "password": server.password, "database": address.path[1:]}
    old, new = (f"ledger_{uuid.uuid4().hex}" for _ in range(2))

    with pymysql.connect(host=address.hostname, port=address.port, autocommit=True, **login) as db:
        sql = db.cursor()
        for name in (old, new):
            sql.execute(f"CREATE TABLE {name} (net int, gross int AS (net * 2), fee int INVISIBLE)")
        sql.execute(f"INSERT INTO {old} (net, fee) VALUES (5, 7)")

        copy(decant, f"{url}#{old}", f"{url}#{new}", env=env)

        sql.execute(f"SELECT net, gross, fee FROM {new}")
        assert sql.fetchall() == ((5, 10, 7),)


@pytest.fixture
def shanghai(postgres):
    """The URL of a database whose own zone is UTC+8."""
    name = f"east_{uuid.uuid4().hex}"
    postgres.execute(f"CREATE DATABASE {name}")
    postgres.execute(f"ALTER DATABASE {name} SET timezone = 'Asia/Shanghai'")
    return f"{postgres.url.rpartition('/')[0]}/{name}"


def test_the_job_names_the_servers_zone(decant, postgres, shanghai, tmp_path, target):
    with psycopg.connect(shanghai, password=postgres.password, autocommit=True) as db:
        db.execute("CREATE TABLE t (at timestamptz); CREATE TABLE wall (at timestamp)")
        db.execute("INSERT INTO t VALUES ('2031-07-09 00:30'), ('2031-07-10 00:30')")
        one_day = "where=at >= '2031-07-09' AND at < '2031-07-10'"
        (tmp_path / "in.csv").write_text("at\n2031-12-31T18:00:00Z\n")

        made = copy(decant, f"{shanghai}#t", target, "-s", one_day, env=postgres.env)
        copy(decant, tmp_path / "in.csv", f"{shanghai}#wall", env=postgres.env)

        assert made["common"]["column"]["timeZone"] == "Asia/Shanghai"
        assert orc_rows(target) == [(datetime(2031, 7, 9, 0, 30),)]
        assert db.execute("TABLE wall").fetchall() == [(datetime(2032, 1, 1, 2),)]
