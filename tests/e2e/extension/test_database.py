"""A database that is one folder, tests/extension/db/toy, and one line in the list."""

import json
import sqlite3

import pytest

from harness import job, plugin, text_lines, text_reader, text_writer


@pytest.fixture
def toy(tmp_path):
    connection = sqlite3.connect(tmp_path / "shop.toy", isolation_level=None)
    for table in ("sales", "refunds"):
        connection.execute(f"CREATE TABLE {table} (id integer primary key, item text)")
    connection.execute("INSERT INTO sales VALUES (1, 'top'), (2, 'kite'), (3, 'drum')")
    yield connection
    connection.close()


def toy_plugin(role, folder, *tables, **options):
    entry = {"jdbcUrl": [f"jdbc:toy:{folder}/shop"], "table": list(tables)}
    return plugin(f"toy{role}", column=["*"], connection=[entry], **options)


def test_only_the_extended_program_has_its_plugins(decant, extended):
    assert "toyreader" not in decant("plugins").ok().stdout
    assert "Reads tables or queries from Toy." in extended("plugins").ok().stdout


def test_it_is_reloaded_all_or_nothing_and_verified(extended, toy, tmp_path):
    source = tmp_path / "in.csv"
    writer = toy_plugin("writer", tmp_path, "sales", preSql=["DELETE FROM @table"])
    reload = job(text_reader(source, ["long", "string"]), writer)

    source.write_text("7,ball\n7,bat\n")
    extended.run(reload).failed("UNIQUE")
    assert toy.execute("SELECT count(*) FROM sales").fetchall() == [(3,)]

    source.write_text("7,ball\n8,bat\n")
    extended.run(reload).ok()
    extended("verify", reload).ok()
    assert toy.execute("SELECT * FROM sales").fetchall() == [(7, "ball"), (8, "bat")]


def test_without_snapshots_it_is_read_by_one_statement(extended, toy, tmp_path, target):
    def read(*tables, **options):
        reader = toy_plugin("reader", tmp_path, *tables, splitPk="id", **options)
        return extended.run(job(reader, text_writer(target), channel=2))

    assert "Toy has no snapshots" in read("sales").ok().output
    assert text_lines(target) == ["1,top", "2,kite", "3,drum"]
    read("sales", "refunds").failed("cannot be read at one moment")
    read("sales", "refunds", snapshot=False).ok()
    assert sorted(text_lines(target)) == ["1,top", "2,kite", "3,drum"]


def test_init_knows_its_urls(extended, toy, tmp_path):
    urls = [f"toy:{tmp_path}/shop#{table}" for table in ("sales", "refunds")]
    content = json.loads(extended("init", *urls).ok().stdout)["job"]["content"][0]
    assert (content["reader"]["name"], content["writer"]["name"]) == ("toyreader", "toywriter")
