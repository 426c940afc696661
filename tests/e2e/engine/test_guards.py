"""What the engine refuses for every writer: a variable with no value, and too few rows."""

import pytest

from harness import job, plugin, stream_reader, stream_writer, text_reader


def query(where):
    connection = [{"jdbcUrl": ["jdbc:sqlite:none.db"], "table": ["t"]}]
    reader = plugin("sqlitereader", column=["*"], where=where, connection=connection)
    return job(reader, stream_writer())


@pytest.mark.parametrize("flags", [["-D", "day="], ["-D", "day= "], []])
def test_a_bare_variable_with_no_value_stops_the_job(decant, flags):
    decant.run(query("day = '$day'"), *flags).failed("variable $day", "not set")


@pytest.mark.parametrize(
    "where",
    [
        *("at >= '$day 00:00:00'", "at like '$day%'", "at like '%$day%'", "at = '2031-07-$day'"),
        *("id > $day", "id=$day and b = 1", "unit = '$US' and at = '$day'"),
    ],
)
def test_so_does_one_that_is_part_of_a_value(decant, where):
    decant.run(query(where), "-D", "US=$US").failed("variable $day", "not set")


def test_so_does_one_that_is_a_column(decant):
    copy = query("1 = 1")
    copy["job"]["content"][0]["reader"]["parameter"]["column"] = ["id", "'$day' as dt"]
    decant.run(copy).failed("variable $day", "not set")


@pytest.mark.parametrize(
    ("folder", "name"), [("dt=$day", "rows"), ("$day", "rows"), ("", "rows_$day.csv"), ("", "$day")]
)
def test_so_does_one_that_names_the_output(decant, target, folder, name):
    writer = stream_writer(path=target / folder, fileName=name)
    decant.run(job(stream_reader([("long", 1)]), writer)).failed("$day", "not set")
    assert not list(target.iterdir())


@pytest.mark.parametrize(
    ("where", "flags"),
    [
        ("doc->>'$.a' = v$x", []),
        ("price = '$5'", []),
        ("unit = '$US'", ["-D", "US=$US"]),
        ("xmlexists('$doc/a[b = $x]') and memo = $tag$a$tag$", []),
    ],
)
def test_other_dollar_signs_stay_text(decant, where, flags):
    assert "variable" not in decant.run(query(where), *flags).failed("none.db").output


def test_no_rows_replace_a_file_only_if_the_job_allows_it(decant, tmp_path, target):
    (tmp_path / "empty.csv").touch()
    (target / "rows").write_text("1\n")

    def load(**options):
        writer = stream_writer(path=target, fileName="rows", **options)
        return decant.run(job(text_reader(tmp_path / "empty.csv"), writer))

    load().failed("no rows", "minRows")
    assert (target / "rows").read_text() == "1\n"
    load(minRows=0).ok()
    assert (target / "rows").read_text() == ""


def test_every_writer_has_min_rows(decant):
    rows = stream_reader([("long", 1)], 2)
    decant.run(job(rows, stream_writer(minRows=3))).failed("2 rows, and minRows is 3")
    assert "unknown" not in decant.run(job(rows, stream_writer(minRows=2))).ok().output


def test_a_run_key_needs_a_value_and_a_target_that_can_store_it(decant):
    printing = job(stream_reader([("long", 1)]), stream_writer())
    decant.run(printing, "--run-key", " ").failed("blank", code=2)
    decant.run(printing, "--run-key", "night 1").failed("streamwriter", "--run-key")


@pytest.mark.parametrize("source", ["rows.csv", "*.csv", "."])
def test_a_file_is_not_replaced_by_a_copy_of_itself(decant, target, source):
    (target / "rows.csv").write_text("1,a\n")
    writer = stream_writer(path=target, fileName="rows.csv")
    decant.run(job(text_reader(target / source, ["long"]), writer)).failed("input")
    assert (target / "rows.csv").read_text() == "1,a\n"
