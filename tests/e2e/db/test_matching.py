"""No value lands in a column of another name, or in another row's place, unnoticed."""

import json

import pytest

from harness import job, text_lines, text_writer

EQUAL = "the target equals the source"


@pytest.fixture
def shards(db):
    """Every debit is 10, and every credit is 20."""
    return [
        db.table("id {int}, debit {int}, credit {int}", [(1, 10, 20)]),
        db.table("id {int}, credit {int}, debit {int}", [(2, 20, 10)]),
    ]


@pytest.mark.only("postgres")
@pytest.mark.parametrize(
    "query",
    [
        "TABLE {}",
        "(SELECT * FROM {})",
        "SELECT * /* all */ FROM {}",
        "-- it's :(\nSELECT * -- all\nFROM {}",
        "SELECT * FROM {}; -- the end",
    ],
)
def test_every_spelling_of_a_star_follows_names(decant, db, shards, target, query):
    reader = db.reader(query=[query.format(shard) for shard in shards])
    decant.run(job(reader, text_writer(target))).ok()
    assert sorted(text_lines(target)) == ["1,10,20", "2,10,20"]


@pytest.mark.only("sqlite")
@pytest.mark.parametrize(
    "where", ["id > 0; -- all", "id > 0; /* all */", "'a; -- b' <> ''", "id > 0 /* a; -- b */"]
)
def test_a_comment_may_follow_the_last_semicolon(decant, db, shards, target, where):
    decant.run(job(db.reader(shards[0], where=where), text_writer(target))).ok()
    assert text_lines(target) == ["1,10,20"]


@pytest.mark.only("sqlite")
@pytest.mark.parametrize(
    "lists",
    [
        ["id, debit, credit", "id, credit, debit"],
        ["id, credit, debit", "id, debit, credit"],
        ["id, credit, debit", "id, debit + 0, credit + 0"],
    ],
    ids=str,
)
def test_queries_that_disagree_on_their_names_do_not_meet_a_star(decant, db, shards, lists):
    copy = db.table("id {int}, debit {int}, credit {int}")
    queries = [f"SELECT {names} FROM {shard}" for names, shard in zip(lists, shards, strict=True)]

    result = decant.run(job(db.reader(query=queries), db.writer(copy))).failed()

    assert "the same names in the same order" in result.output
    assert db.rows(copy) == []


@pytest.mark.only("sqlite")
def test_a_later_query_need_not_name_its_columns(decant, db, shards):
    copy = db.table("id {int}, debit {int}, credit {int}")
    queries = [f"SELECT id, debit, credit FROM {shards[0]}", "SELECT 2, 10, 20"]
    decant.run(job(db.reader(query=queries), db.writer(copy))).ok()
    assert db.rows(copy) == [(1, 10, 20), (2, 10, 20)]


@pytest.mark.only("sqlite")
@pytest.mark.parametrize("source", ["table", "file"])
def test_verify_calls_no_copy_equal_whose_columns_cross(decant, db, shards, csv, source):
    reader = (
        db.reader(shards[0], column=["id", "debit", "credit"])
        if source == "table"
        else csv("id,debit,credit", "1,10,20", columns=["long"] * 3, skipHeader=True)
    )
    copy = db.table("id {int}, debit {int}, credit {int}")
    described = job(reader, db.writer(copy, column=["id", "credit", "debit"]))
    decant.run(described).ok()

    said = decant("verify", described).ok().stdout

    assert "the job puts debit into credit" in said
    assert EQUAL not in said


@pytest.mark.only("sqlite")
@pytest.mark.parametrize("key", ["integer primary key", "int unique"])
def test_an_insert_replaces_no_row_though_the_table_says_so(decant, db, csv, key):
    table = db.table(f"id {key} on conflict replace, amount int", [(1, 100)])
    reader = csv("1,200", "2,300", "2,400")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 2})).ok()

    assert result.receipt["rows"]["dirty"] == 2
    assert db.rows(table) == [(1, 100), (2, 300)]


@pytest.mark.only("postgres")
@pytest.mark.parametrize("into", ["numeric(20)", "float8"])
def test_no_total_gives_a_masked_number_away(decant, db, into):
    cards = db.table("id int, card numeric(20)", [(1, 4111987654324444), (2, 4111000000000000)])
    described = job(
        db.reader(cards),
        db.writer(db.table(f"id int, card {into}")),
        transformer=[
            {"name": "dx_replace", "parameter": {"columnIndex": 1, "paras": ["4", "8", "0" * 8]}},
            {"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": ["=", "2"]}},
        ],
    )

    result = decant.run(described).ok()

    assert "98765432" not in json.dumps(result.receipt)
    assert "balance" not in result.receipt["columns"][1]
    assert "98765432" not in decant("verify", described).ok().output


@pytest.mark.only("mariadb", "mysql")
def test_an_upsert_that_meets_another_unique_key_keeps_no_stale_key(decant, db, csv):
    table = db.table("id int primary key, iban varchar(9) unique, amount int", [(1, "a", 10)])
    decant.run(job(csv("3,a,30"), db.writer(table, writeMode="update"))).ok()
    assert db.rows(table) == [(3, "a", 30)]


@pytest.mark.only("mariadb", "mysql")
def test_an_upsert_on_a_named_key_overwrites_no_other_row(decant, db, csv):
    table = db.table(
        "id varchar(9) primary key, iban varchar(9) unique, amount int",
        [("x", "a", 10), ("y", "b", 20)],
    )
    reader, writer = csv("z,a,30", "Y,b,21", "w,c,40"), db.writer(table, writeMode="update (id)")

    result = decant.run(job(reader, writer, errorLimit={"record": 1})).ok()

    assert "a unique key that writeMode does not name" in result.output
    assert db.rows(table) == [("w", "c", 40), ("x", "a", 10), ("Y", "b", 21)]


@pytest.mark.only("sqlite")
def test_a_join_that_gives_a_name_twice_goes_by_position(decant, db, shards):
    copy = db.table("a_id int, a_debit int, a_credit int, id int, credit int, debit int")
    reader = db.reader(query=f"SELECT * FROM {shards[0]}, {shards[1]}")
    decant.run(job(reader, db.writer(copy))).ok()
    assert db.rows(copy) == [(1, 10, 20, 2, 20, 10)]


@pytest.mark.only("mariadb", "mysql")
def test_check_knows_the_character_sets_and_bytes_of_mysqls_text(decant, db):
    pairs = {
        "a": ("varchar(5) charset utf8mb4", "varchar(5) charset latin1", "that latin1 lacks"),
        "b": ("varchar(5) charset latin1", "varchar(5) charset latin1", "exact"),
        "c": ("longtext charset utf8mb4", "text charset utf8mb4", "column's 65535 bytes"),
        "d": ("tinytext charset utf8mb4", "text charset utf8mb4", "exact"),
        "e": ("int", "tinytext charset latin1", "exact"),
    }
    source, copy = (
        db.table(", ".join(f"{name} {pair[end]}" for name, pair in pairs.items())) for end in (0, 1)
    )

    said = decant("check", job(db.reader(source), db.writer(copy))).ok().stdout

    lines = {line.split()[0]: line for line in said.splitlines()}
    assert [name for name, pair in pairs.items() if pair[2] not in lines[name]] == [], said
