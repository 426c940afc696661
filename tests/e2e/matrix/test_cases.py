"""What the matrix allows to end in several ways, but must end in one; and what it does not reach."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc
import pytest

from e2e.matrix.kinds import UUID
from harness import job, orc_reader, orc_rows, orc_writer, text_reader

MYSQLS = pytest.mark.parametrize("name", ["mysql", "mariadb"])


@pytest.fixture
def db_of(system):
    used = []

    def get(name):
        used.append(system(name).db)
        return used[-1]

    yield get
    for db in used:
        db.clean_up()


@pytest.fixture
def pg(db_of):
    return db_of("postgres")


def filled(db, columns, *rows):
    table = db.table(columns)
    db.execute(f"INSERT INTO {table} VALUES " + ", ".join(f"({row})" for row in rows))
    return table


def counts(result):
    return [column["rounded"] + column["changed"] for column in result.receipt["columns"]]


def csv_of(tmp_path, *rows):
    lines = (",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    (tmp_path / "in.csv").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return text_reader(tmp_path / "in.csv")


@MYSQLS
def test_bits_uuids_sets_long_times_and_fixed_floats_go_to_postgres_and_back(
    decant, db_of, pg, name
):
    db = db_of(name)
    columns = "a bit(8), b bit(8), c binary(16), d set('x','y'), e time, f time, g float(12,2)"
    row = f"10, 10, x'{UUID.replace('-', '')}', 'x,y', '25:00:00', '-25:00:00', 2000000.25"
    source, back = filled(db, columns, row), db.table(columns)
    table = pg.table("a varbit, b bit(8), c uuid, d text[], e text, f interval, g numeric(12,2)")

    out = decant.run(job(db.reader(source), pg.writer(table))).ok()
    home = decant.run(job(pg.reader(table), db.writer(back))).ok()

    assert pg.rows(table, ", ".join(f"{column}::text" for column in "abcdefg")) == [
        ("00001010", "00001010", UUID, "{x,y}", "25:00:00", "-25:00:00", "2000000.25")
    ]
    assert db.rows(back) == db.rows(source)
    assert counts(out) == counts(home) == [0] * 7


@MYSQLS
@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, coalesce(f, f), coalesce(g, g), coalesce(h, h) FROM {table} ORDER BY id DESC",
        "SELECT id, if(id, f, f), if(id, g, g), nullif(h, 1) FROM {table} ORDER BY id DESC",
        "SELECT id, max(f), max(g), max(h) FROM {table} GROUP BY id ORDER BY id DESC LIMIT 9",
        "SELECT * FROM {table}_view ORDER BY id DESC",
    ],
)
def test_an_expression_over_bits_gives_the_servers_value(decant, db_of, target, name, query):
    db = db_of(name)
    table = filled(db, "id int, f bit(8), g bit(1), h bit(5)", "1, 5, 0, 5", "2, 53, 1, 31")
    db.execute(f"CREATE VIEW {table}_view AS SELECT id, coalesce(f, f) f, g, h FROM {table}")
    db.undo_later(f"DROP VIEW {table}_view")
    columns = {"id": "int", "f": "int", "g": "boolean", "h": "int"}

    decant.run(job(db.reader(query=query.format(table=table)), orc_writer(target, columns))).ok()

    assert orc_rows(target) == [(2, 53, True, 31), (1, 5, False, 5)]


@pytest.mark.parametrize(
    ("source", "value", "target_type", "words"),
    [
        ("year", "2024", "timestamp", "year to timestamp"),
        ("int", "5", "interval", "int to interval"),
        ("bigint", "120000", "timetz", "bigint to time with time zone"),
        ("int", "10", "cidr", "int to network address"),
        ("json", "'[1,2]'", "int4range", "json to range"),
    ],
)
def test_a_value_that_a_type_would_read_in_another_sense_is_refused(
    decant, db_of, pg, source, value, target_type, words
):
    db = db_of("mariadb")
    reader, table = db.reader(filled(db, f"v {source}", value)), pg.table(f"v {target_type}")
    zone = {"column": {"timeZone": "UTC"}}

    decant.run(job(reader, pg.writer(table), common=zone)).failed(f"cannot convert {words}")

    assert pg.count(table) == 0


def test_postgres_arrays_and_hive_arrays_cross_both_ways(decant, pg, target):
    columns = "a text[], b numeric(9,2)[], c int[], d bytea[], e date[], f boolean[]"
    row = r"""'{"a,b",NULL,"NULL","\"\\"}', '{1.5}', '{{1,2},{3,NULL}}', '{"\\x00ff"}',"""
    source, back = filled(pg, columns, row + "'{2031-07-09}', '{t,f}'"), pg.table(columns)
    types = ["string", "decimal(9,2)", "array<int>", "binary", "date", "boolean"]
    writer = orc_writer(target, {n: f"array<{t}>" for n, t in zip("abcdef", types, strict=True)})

    out = decant.run(job(pg.reader(source, session=["SET bytea_output = escape"]), writer)).ok()
    home = decant.run(job(orc_reader(target), pg.writer(back))).ok()

    assert orc_rows(target) == [
        (
            ["a,b", None, "NULL", '"\\'],
            [Decimal("1.5")],
            [[1, 2], [3, None]],
            [b"\0\xff"],
            [date(2031, 7, 9)],
            [True, False],
        )
    ]
    assert pg.rows(back) == pg.rows(source)
    assert counts(out) == counts(home) == [0] * 6


def test_init_gives_a_postgres_array_a_hive_array(decant, pg, tmp_path):
    table = filled(pg, "tags text[], amounts numeric(9,2)[]", "'{a,b}', '{1.5}'")
    source = pg.url.replace("jdbc:postgresql://", f"postgresql://{pg.user}@") + f"#{table}"
    env = {"DECANT_SOURCE_PASSWORD": pg.password}

    made = decant("init", source, tmp_path / "out", env=env).ok()
    decant.run(decant.job_file(made.stdout), env=env).ok()

    assert orc_rows(tmp_path / "out") == [(["a", "b"], [Decimal("1.5")])]


def test_an_element_is_rounded_by_the_jobs_rule(decant, pg, target):
    amounts = pa.array([[Decimal("1.005"), None]], pa.list_(pa.decimal128(9, 3)))
    pyarrow.orc.write_table(pa.table({"a": amounts, "b": amounts}), target / "in.orc")
    table = pg.table("a numeric(5,2)[], b cents[]")

    result = decant.run(job(orc_reader(target), pg.writer(table, roundingMode="HALF_EVEN"))).ok()

    assert pg.rows(table, "a::text, b::text") == [("{1.00,NULL}", "{1.00,NULL}")]
    assert result.column("a")["rounded"] == result.column("b")["rounded"] == 1


@pytest.mark.parametrize("atomic", [True, False])
def test_what_postgres_would_cut_is_dirty_or_counted(decant, pg, tmp_path, atomic):
    table = pg.table('a name, b "char", c priced, d cents[], e date[], f interval, g tsquery')
    good = ["a", "a", "(1.2,a)", "{1.2}", "{2031-07-09}", "1 day", "a"]
    bad = ["x" * 70, "abc", "(1.239,a)", "{1.239}", '{"2031-07-09 12:00"}', "5", "a &"]
    rows = [[*good[:i], bad[i], *good[i + 1 :]] for i in range(7)]
    writer = pg.writer(table, atomic=atomic)

    result = decant.run(job(csv_of(tmp_path, *rows), writer, errorLimit={"record": 4})).ok()

    assert [reject["column"] for reject in result.rejects] == ["a", "b", "f", "g"]
    assert counts(result) == [0, 0, 1, 1, 1, 0, 0]
    assert pg.count(table) == 3


def test_one_bad_byte_in_a_database_with_no_encoding_is_one_dirty_row(decant, pg, target):
    name = pg.new_name()
    pg.execute(f"CREATE DATABASE {name} ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    pg.undo_later(f"DROP DATABASE {name} WITH (FORCE)")
    url = f"{pg.url.rpartition('/')[0]}/{name}"
    with pg.connect(url) as connection:
        connection.execute("CREATE TABLE t (id int, a text, b char(4), c text[])")
        connection.execute(
            r"INSERT INTO t VALUES (1, E'caf\xe9', '', NULL), (2, E'caf\xc3\xa9', 'a', '{b}'),"
            r" (3, '', '', ARRAY[E'\xe9'])"
        )
    columns = {"id": "int", "a": "string", "b": "string", "c": "array<string>"}
    a_job = job(pg.reader("t", url=url), orc_writer(target, columns), errorLimit={"record": 2})

    result = decant.run(a_job).ok()

    assert orc_rows(target) == [(2, "café", "a   ", ["b"])]
    assert [(r["position"], r["column"]) for r in result.rejects] == [(1, "a"), (3, "c")]


@pytest.mark.parametrize(
    ("name", "column", "text", "other"),
    [
        ("postgres", "char(5)", "ab", "'abc'"),
        ("postgres", "jsonb", '{"b":1e2,"a":[]}', """'{"b":101,"a":[]}'"""),
        ("postgres", "uuid", UUID.upper(), "gen_random_uuid()"),
        ("postgres", "inet", "2001:DB8:0::1", "'2001:db8::2'"),
        ("postgres", "interval", "90 minutes", "'91 minutes'"),
        ("postgres", "priced", '(1.5,"a")', "'(1.51,a)'"),
        ("mysql", "float(7,2)", "12345.67", "12345.68"),
        ("mysql", "json", '{"b":1,"a":[]}', """'{"b":2,"a":[]}'"""),
        ("mariadb", "double(7,2)", "1.14", "1.15"),
        ("mariadb", "inet6", "2001:DB8:0::1", "'2001:db8::2'"),
        ("mariadb", "time(3)", "1:02:03.500", "'01:02:03.501'"),
    ],
)
def test_a_text_that_the_server_respells_is_exact_and_verifies(
    decant, db_of, tmp_path, name, column, text, other
):
    db = db_of(name)
    table = db.table(f"v {column}")
    a_job = job(csv_of(tmp_path, [text]), db.writer(table))

    assert counts(decant.run(a_job).ok()) == [0]

    decant("verify", a_job).ok()
    db.execute(f"UPDATE {table} SET v = {other}")
    decant("verify", a_job).failed("differs")


def test_a_null_that_sqlite_replaces_is_counted(decant, db_of):
    db = db_of("sqlite")
    source = filled(db, "id integer, a text, b text", "NULL, NULL, NULL")
    table = db.table(
        "id integer primary key, a text not null on conflict replace default 1, b text"
    )

    result = decant.run(job(db.reader(source), db.writer(table))).ok()

    assert db.rows(table) == [(1, "1", None)]
    assert counts(result) == [1, 1, 0]
