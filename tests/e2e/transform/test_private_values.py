"""Masks and digests, and what is shown of the columns that they hide."""

import hashlib
import hmac
import json
import sqlite3

import pytest

from harness import job, plugin, stream_reader, stream_writer, text_reader

CARD = "4111222233334444"


def transformer(name, paras, **parameter):
    return [{"name": name, "parameter": {"paras": paras} | (parameter or {"columnIndex": 0})}]


def through(steps, *values):
    return job(stream_reader([("string", v) for v in values]), stream_writer(), transformer=steps)


@pytest.mark.parametrize(
    ("value", "paras", "masked"),
    [
        (CARD, [6, 4], "411122******4444"),
        (CARD, [0, 0, "#"], "#" * 16),
        ("欧阳𠮷子", [1, 1, "某"], "欧某某子"),
        ("12345", [2, 2], "12*45"),
        ("1234", [2, 2], "****"),
        ("1", [0, 4], "*"),
    ],
)
def test_a_mask_keeps_the_ends_but_never_a_whole_value(decant, value, paras, masked):
    assert decant.run(through(transformer("dx_mask", paras), value)).ok().stdout == masked + "\n"


def test_sha256(decant):
    result = decant.run(through(transformer("dx_digest", ["sha256", "toUpperCase"]), "工资")).ok()

    assert result.stdout == hashlib.sha256("工资".encode()).hexdigest().upper() + "\n"


@pytest.mark.parametrize("key", ["tulip", "k" * 64, "长" * 30])
def test_an_hmac_takes_a_secret_key(decant, key):
    paras = ["hmac-sha256", "toLowerCase"]
    steps = transformer("dx_digest", paras, columnIndex=0, secretKey={"env": "KEY"})

    result = decant.run(through(steps, CARD), "--datax", env={"KEY": key}).ok()

    assert hmac.new(key.encode(), CARD.encode(), "sha256").hexdigest() in result.stdout
    assert key not in result.output + json.dumps(result.receipt, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "paras", "parameter", "words"),
    [
        ("dx_digest", ["hmac-sha256", "toLowerCase"], {"columnIndex": 0}, "needs a"),
        ("dx_digest", ["sha256", "toLowerCase"], {"columnIndex": 0, "secretKey": "k"}, "only hmac"),
        ("dx_mask", [1, 1, "**"], {"columnIndex": 0}, "one character"),
        ("dx_mask", [1, 1], {"columnIndex": 0, "columnName": "a"}, "not both"),
        ("dx_mask", [1, 1], {"columnName": "card"}, 'no column is named "card"'),
    ],
)
def test_a_mask_that_could_not_work_stops_the_job(decant, name, paras, parameter, words):
    steps = transformer(name, paras, **parameter)

    assert decant.run(through(steps, CARD)).failed(words).stdout == ""


@pytest.fixture
def bank(tmp_path):
    database = sqlite3.connect(tmp_path / "bank.db", isolation_level=None)
    database.execute("create table t (id integer unique, card text, amount integer)")
    yield database, f"jdbc:sqlite:{tmp_path}/bank.db"
    database.close()


def test_a_column_is_found_by_the_readers_name(decant, bank):
    database, url = bank
    database.execute("insert into t values (1, ?, 5)", [CARD])
    reader = plugin("sqlitereader", column=["*"], connection=[{"jdbcUrl": [url], "table": ["t"]}])
    steps = transformer("dx_mask", [0, 4], columnName="CARD")

    result = decant.run(job(reader, stream_writer(), transformer=steps)).ok()

    assert result.stdout == "1\t************4444\t5\n"


@pytest.mark.parametrize(
    ("name", "paras"),
    [
        ("dx_mask", [0, 4]),
        ("dx_replace", [0, 12, "*"]),
        ("dx_substr", [12, 4]),
        ("dx_digest", ["md5", "toLowerCase"]),
    ],
)
def test_a_masked_column_stays_masked_in_rejects_and_logs(decant, tmp_path, bank, name, paras):
    database, url = bank
    lines = [f"1,{CARD},5", f"2,{CARD},five", f"1,{CARD},6", f"{CARD},7"]
    (tmp_path / "in.csv").write_text("\n".join(lines) + "\n")
    reader = text_reader(tmp_path / "in.csv", ["long", "string", "long"])
    columns = ["id", "card", "amount"]
    writer = plugin("sqlitewriter", column=columns, connection=[{"jdbcUrl": url, "table": ["t"]}])
    steps = transformer(name, paras, columnName="card")

    result = decant.run(job(reader, writer, transformer=steps, errorLimit={"record": 9})).ok()

    assert {reject["position"]: reject["row"] for reject in result.rejects} == {
        2: ["2", "******", "five"],
        3: ["1", "******", "6"],
        4: "******",
    }
    stored = database.execute("select * from t").fetchall()
    assert len(stored) == 1
    assert CARD[:12] not in f"{result.output} {result.receipt} {result.rejects} {stored}"


def test_a_first_line_that_is_no_header_is_not_quoted(decant, tmp_path):
    (tmp_path / "in.csv").write_text(f"x,{CARD}\n")
    reader = text_reader(tmp_path / "in.csv", [{"name": "card", "type": "string"}], skipHeader=True)

    result = decant.run(job(reader, stream_writer(), transformer=transformer("dx_mask", [0, 4])))

    assert CARD not in result.failed().output + json.dumps(result.receipt)
