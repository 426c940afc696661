"""Which partitions a run replaces, and what stops it before it changes the table."""

import pytest

from harness import (
    data_files,
    job,
    orc_rows,
    orc_writer,
    snapshot,
    text_lines,
    text_reader,
    text_writer,
)


def test_truncate_names_the_partitions_that_it_leaves(decant, hive):
    table = hive.create("id int", "dt string")
    decant.run(table.load("1,a\n2,b\n")).ok()
    result = decant.run(table.load("3,a\n4,c\n")).ok()
    assert result.receipt["partitions"] == {
        "replaced": ["dt=a"],
        "added": ["dt=c"],
        "left": ["dt=b"],
    }
    assert f"leaving the old rows of 1 partition of default.{table.name}: dt=b" in result.stderr
    assert table.rows(decant) == ["3|a", "2|b", "4|c"]


def test_overwrite_replaces_the_table_or_the_named_part_of_it(decant, each_hive, tmp_path):
    table = each_hive.create("id int", "dt string, zone string")
    decant.run(table.load("1,a,eu\n2,a,us\n3,b,eu\n")).ok()
    elsewhere = table.add_partition("dt=c/zone=eu", "4\n", folder=tmp_path / "elsewhere")
    before = snapshot(table.folder)
    decant.run(table.load("", writeMode="overwrite")).failed("minRows")
    decant.run(table.load("", writeMode="overwrite", partition="dt=a")).failed("minRows")
    assert snapshot(table.folder) == before

    result = decant.run(table.load("5,eu\n", writeMode="overwrite", partition="dt=a")).ok()
    assert result.receipt["partitions"]["dropped"] == ["dt=a/zone=us"]
    assert table.rows(decant) == ["5|a|eu", "3|b|eu", "4|c|eu"]
    data_files(table.folder)[-1].chmod(0o600)
    decant.run(table.load("6,d,eu\n", writeMode="overwrite")).ok()
    assert [path.stat().st_mode & 0o777 for path in data_files(table.folder)] == [0o600]
    assert table.partitions() == ["dt=d/zone=eu"]
    assert [path.name for path in table.folder.iterdir()] == ["dt=d"]
    assert (text_lines(table.folder), text_lines(elsewhere)) == (["6"], ["4"])


def test_an_overwrite_that_was_cut_off_drops_its_partitions_on_recovery(decant, hive, proxy):
    table = hive.create("id int", "dt string")
    decant.run(table.load("1,a\n2,b\n")).ok()
    proxy.tamper = lambda request: None if b"drop_partition" in request else request
    result = decant.run(table.load("3,a\n", writeMode="overwrite", metastoreUri=proxy.uri)).failed()
    assert result.receipt["status"] == "commit_pending"
    decant("recover", table.folder, "-o", f"metastoreUri={hive.uri}").ok()
    assert (table.partitions(), table.rows(decant)) == (["dt=a"], ["3|a"])


def test_values_that_a_metastore_cannot_tell_apart_are_found_before_the_commit(decant, hive):
    table = hive.create("id int", "zone string")
    result = decant.run(table.load('1,eu\n2,"eu "\n')).failed("trailing spaces")
    assert result.receipt["status"] == "failed"
    assert not list(table.folder.iterdir())
    decant.run(table.load("1,eu\n")).ok()
    for options, text in [({}, '2,"eu "\n'), ({"partition": "zone='eu '"}, "2\n")]:
        decant.run(table.load(text, **options)).failed("trailing spaces")
    decant.run(table.load("3,EU\n")).ok()
    assert table.rows(decant) == ["3|EU", "1|eu"]


def test_a_registration_that_can_never_succeed_is_given_up(decant, hive, proxy):
    table = hive.create("id int", "dt string")
    table.add_partition("dt=a", "1\n")
    proxy.tamper = lambda request: None if b"add_partitions" in request else request
    copy = table.load("2,a\n3,b\n", writeMode="append", metastoreUri=proxy.uri)
    decant.run(copy).failed("--give-up")
    decant("recover", table.folder, "--give-up").ok()
    assert text_lines(table.folder) == ["1"]
    proxy.tamper = lambda request: request
    decant.run(copy).ok()
    assert sorted(table.rows(decant)) == ["1|a", "2|a", "3|b"]


@pytest.mark.parametrize(
    ("read", "written", "refused"),
    [
        (None, "dt=a", True),
        (None, "dt=new", True),
        ("dt=a", "dt=a", True),
        ("dt=a", None, True),
        ("dt=a", "dt=b", False),
    ],
)
def test_a_table_is_not_copied_into_the_partitions_that_it_reads(
    decant, hive, read, written, refused
):
    table = hive.create("id int", "dt string")
    table.add_partition("dt=a", "1\n")
    reader = table.reader(partition=read, column=["id"] if written else None)
    result = decant.run(job(reader, table.writer(partition=written, writeMode="append")))
    assert result.failed("its own output") if refused else result.ok()
    assert text_lines(table.folder) == ["1"] * (1 if refused else 2)


def test_file_jobs_and_a_tables_folder_are_kept_apart_too(decant, hive):
    table = hive.create("id int")
    (table.folder / "000000_0").write_text("1\n")
    decant.run(job(table.reader(), table.writer())).failed("its own input")
    decant.run(job(text_reader(table.folder / "000000_0"), table.writer())).failed("its own input")
    decant.run(job(table.reader(), text_writer(table.folder / "export"))).failed("its own output")


def test_star_on_both_sides_matches_by_name(decant, hive, target):
    source = hive.create("id int, credit int, debit int", "dt string")
    source.add_partition("dt=a", "1,20,300\n")
    table = hive.create("id int, debit int, credit int", "dt string")
    decant.run(job(source.reader(), table.writer(column=["*"]))).ok()
    assert table.rows(decant) == ["1|300|20|a"]
    columns = {"dt": "string", "debit": "int", "id": "int", "credit": "int"}
    decant.run(job(source.reader(), orc_writer(target, columns))).ok()
    assert orc_rows(target) == [("a", 300, 1, 20)]


def test_the_tables_properties_lie_under_each_partitions(decant, hive):
    table = hive.create("id int, note string", "dt string")
    table.add_partition("dt=a", "1,nil\n")
    table.add_partition("dt=b", "2,nil\n", properties={"serialization.null.format": "none"})
    altered = table.describe()
    altered.sd.serdeInfo.parameters |= {"serialization.null.format": "nil", "field.delim": ";"}
    hive.client.alter_table("default", table.name, altered)
    decant.run(table.load("3,NULL,c\n")).ok()
    assert text_lines(table.folder / "dt=c") == ["3;nil"]
    assert table.rows(decant) == ["1|null|a", "2|nil|b", "3|null|c"]


@pytest.mark.parametrize(
    ("keys", "stored_as", "properties", "message"),
    [
        ("dt string", "orc", {}, "partitions are not in the metastore"),
        ("", "orc", {"spark.sql.sources.schema.numPartCols": "1"}, "not in the metastore"),
        ("", "seq", {}, "only Spark can read"),
        ("dt string", "orc", {"spark.sql.partitionProvider": "catalog"}, "MSCK REPAIR"),
    ],
)
def test_a_spark_table_whose_files_the_metastore_does_not_know_is_refused(
    decant, hive, keys, stored_as, properties, message
):
    properties = properties | {"spark.sql.sources.provider": "orc"}
    table = hive.create("id int", keys, properties, stored_as=stored_as)
    (table.folder / "dt=a").mkdir()
    (table.folder / "dt=a" / "part-0").write_text("ORC")
    table.read(decant).failed(message)
