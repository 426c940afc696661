"""Secrets are masked by where they stand, and never inside other text."""

import hashlib
import json
import sqlite3

import pytest

from harness import job, orc_writer, plugin, stream_reader, stream_writer, text_writer

MASK = "******"


@pytest.fixture
def from_bank(tmp_path, target):
    def make(name="bank.db", query="", **options):
        with sqlite3.connect(tmp_path / name) as database:
            database.executescript("create table ledger (memo text); insert into ledger values (1)")
        connection = [{"jdbcUrl": [f"jdbc:sqlite:{tmp_path / name}{query}"], "table": ["ledger"]}]
        reader = plugin("sqlitereader", column=["memo"], connection=connection, **options)
        return json.loads(json.dumps(job(reader, text_writer(target)), default=str))

    return make


def reader_of(described):
    return described["job"]["content"][0]["reader"]["parameter"]


@pytest.mark.parametrize("password", ["bank", "e", "ledger", "1", "bank2031", "bank_prod_2031"])
def test_a_password_is_masked_only_where_it_stands(decant, from_bank, password):
    described = from_bank(f"{password}.db", password=password)

    result = decant.run(described, "--datax", "--log-level=debug").ok()

    decant("verify", "--datax", "--receipt", result.folder / "receipt.json").ok()
    reader_of(described)["password"] = MASK
    assert result.receipt["job"]["definition"] == described
    assert result.output.count(MASK) == 1


def test_the_digest_is_still_that_of_stored_plans_and_journals(decant, from_bank):
    described = from_bank(password="bank", pasword="typo")

    receipt = decant.run(described).ok().receipt

    text = json.dumps(described, separators=(",", ":")).replace("bank", MASK)
    assert receipt["job"]["hash"] == hashlib.sha256(text.encode()).hexdigest()


def test_a_password_in_options_that_are_written_as_text_is_masked(decant, target):
    writer = orc_writer(target, {"a": "bigint"}, hadoopConfig='{"store.password": "tulip"}')

    receipt = decant.run(job(stream_reader([("long", "1")]), writer)).ok().receipt

    shown = receipt["job"]["definition"]["job"]["content"][0]["writer"]["parameter"]
    assert json.loads(shown["hadoopConfig"]) == {"store.password": MASK}


def test_a_variable_is_secret_by_where_it_is_used(decant, from_bank):
    described = from_bank(password="${p}", where="'${name}' != ''")

    shown = decant.run(described, "-Dp=bank", "-Dname=bank").ok().receipt["job"]

    assert shown["variables"] == {"p": MASK, "name": "bank"}
    assert reader_of(shown["definition"])["connection"] == reader_of(described)["connection"]


def test_a_secret_variable_stays_secret_inside_sql(decant, from_bank):
    described = from_bank(where="nothing_here = 'key${apiToken}'")

    result = decant.run(described, "-DapiToken=tulip", "--datax").failed()

    assert "tulip" not in result.output + json.dumps(result.receipt)


@pytest.mark.parametrize(
    "url", ["jdbc:mysql://bank:bank@host/bank", "jdbc:mysql://host/bank?user=bank&password=bank"]
)
def test_a_password_in_a_url_is_masked_in_its_place(decant, url):
    connection = [{"jdbcUrl": [url], "table": ["t"]}]
    reader = plugin("mysqlreader", column=["a"], connection=connection)
    nowhere = text_writer("/proc/none")

    # The rejects file is refused before anything connects.
    result = decant(
        "run", job(reader, nowhere), "--datax", "--rejects", "/proc/none.jsonl"
    ).failed()

    assert url.replace(":bank@", f":{MASK}@").replace("word=bank", f"word={MASK}") in result.output


@pytest.mark.parametrize("value", ["tulip", 90210555, ["tulip"], {"inner": "tulip"}, "${p}"])
def test_the_value_of_an_unknown_key_is_never_shown(decant, value):
    described = job(stream_reader([("long", "1")], pasword=value), stream_writer(), pasword=value)
    described["login"] = value

    result = decant.run(described, "--datax", "-Dp=tulip").ok()

    shown = result.output + json.dumps(result.receipt)
    assert '"pasword": "******"' in shown
    assert "tulip" not in shown
    assert "90210555" not in shown
