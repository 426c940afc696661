"""With several channels and no splitPk, a table is cut by its primary key."""

import pytest

from e2e.db.test_snapshots import login, transfers
from harness import data_files, job, text_lines, text_writer

ROWS = 30_000
NATIVE = ("postgres", "mariadb", "mysql", "sqlite")
DIGITS = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
NUMBERS = (
    "SELECT a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n FROM "
    + ", ".join(f"({DIGITS}) {name}" for name in "abcde")
    + f" WHERE e.d < {ROWS // 10000}"
)


def filled(db, key="{bigint}", value="n"):
    """Narrow enough that PostgreSQL does not cut it by its pages."""
    table = db.table(f"id {key} primary key, v {{int}}")
    db.execute(f"INSERT INTO {table} SELECT {value}, n FROM ({NUMBERS}) numbers")
    return table


def task_sizes(target):
    return [path.read_text().count("\n") for path in data_files(target)]


def values(target):
    return sorted(int(line.split(",")[1]) for line in text_lines(target))


@pytest.mark.only(*NATIVE, "odbc-postgres")
def test_ranges_are_even_and_of_one_moment(decant, db, target):
    table = filled(db, value="n - 9000")
    with transfers(db, [table]):
        decant.run(job(db.reader(table), text_writer(target), channel=3)).ok()

    assert task_sizes(target) == [ROWS // 3] * 3
    assert len({line.split(",")[0] for line in text_lines(target)}) == ROWS
    assert sum(values(target)) == sum(range(ROWS))


@pytest.mark.only("mariadb", "mysql", "sqlite")
@pytest.mark.parametrize("key", ["extreme", "text"])
def test_each_row_is_read_once(decant, db, target, key):
    if key == "text":
        table = filled(db, "varchar(20)", "HEX(n * 7919)")
    else:
        table = filled(db, value="(n - 15000) * 614891469123651")
    extra = [(None, -2), (b"\xff", -1)] if (db.name, key) == ("sqlite", "text") else []
    db.insert(table, extra)

    decant.run(job(db.reader(table, column=["0", "v"]), text_writer(target), channel=2)).ok()

    assert values(target) == list(range(-len(extra), ROWS))
    assert len(task_sizes(target)) == 2 and min(task_sizes(target)) > ROWS / 3


@pytest.mark.only("sqlite")
def test_where_and_functions_hold_in_each_range(decant, db, target):
    reader = db.reader(filled(db), column=["id", "abs(-v)"], where="v < 2 OR v > 29997")
    decant.run(job(reader, text_writer(target), channel=2)).ok()
    assert (task_sizes(target), values(target)) == ([2, 2], [0, 1, 29998, 29999])


@pytest.mark.only("postgres", "mariadb", "sqlite")
def test_sql_that_spans_rows_is_not_cut(decant, db, target):
    table = filled(db)
    if db.name == "postgres":
        db.execute(f"UPDATE {table} SET v = v")  # enough pages to be cut by
    for column, expected in [
        ("count(*)", [ROWS]),
        ("DISTINCT v % 2", [0, 1]),
        ("row_number() OVER (ORDER BY id)", list(range(1, ROWS + 1))),
    ]:
        decant.run(job(db.reader(table, column=[column]), text_writer(target), channel=2)).ok()
        assert sorted(map(int, text_lines(target))) == expected


@pytest.mark.only("sqlite")
@pytest.mark.parametrize("options", [{"autoPk": False}, {"snapshot": False}])
def test_a_job_can_keep_one_statement(decant, db, target, options):
    decant.run(job(db.reader(filled(db), **options), text_writer(target), channel=2)).ok()
    assert task_sizes(target) == [ROWS]


@pytest.mark.only("sqlite")
def test_small_tables_and_binary_keys_stay_whole(decant, db, target):
    small = db.table("id {int} primary key, v {int}", [(n, n) for n in range(100)])
    for table, rows in [(small, 100), (filled(db, "blob", "CAST(n AS blob)"), ROWS)]:
        decant.run(job(db.reader(table, column=["v"]), text_writer(target), channel=2)).ok()
        assert task_sizes(target) == [rows]


@pytest.mark.only("mariadb")
def test_a_login_that_cannot_share_a_snapshot_still_reads(decant, db, target):
    reader = db.reader(filled(db), snapshot=True, **login(db))
    decant.run(job(reader, text_writer(target), channel=2)).ok()
    assert values(target) == list(range(ROWS))


@pytest.mark.only("mariadb")
def test_the_last_row_of_a_key_still_wins(decant, db):
    """Of two ranges, the second would bring each key at its start, and the first at its end."""
    half = ROWS // 2
    key = f"CASE WHEN id < {half} THEN {half} - 1 - id ELSE id - {half} END"
    merged = db.table("id {int} primary key, v {int}")
    reader = db.reader(filled(db), column=[key, "v"])
    decant.run(job(reader, db.writer(merged, writeMode="update"), channel=2)).ok()
    assert sorted(v for _, v in db.rows(merged)) == list(range(half, ROWS))


@pytest.mark.only("mariadb")
def test_several_tables_still_pair_with_their_targets(decant, db):
    sources = [filled(db), filled(db, value=f"n + {ROWS}")]
    targets = [db.table("id {int}, v {int}") for _ in sources]
    decant.run(job(db.reader(sources), db.writer(targets), channel=4)).ok()
    for number, table in enumerate(targets):
        assert sorted(k for k, _ in db.rows(table)) == [number * ROWS + n for n in range(ROWS)]
