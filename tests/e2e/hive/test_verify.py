"""verify and check, with a Hive table as the target."""

import shutil

import pyarrow
import pyarrow.orc
import pytest

from harness import data_files


@pytest.mark.parametrize("stored_as", ["orc", "text"])
def test_a_table_is_judged_by_every_file_and_column(decant, hive, stored_as):
    table = hive.create("id int, note string", "k string", stored_as=stored_as)
    copy = table.load("1,a,x\n2,b,y\n", maxPartitions=2)
    decant("check", copy).ok()
    assert table.partitions() == []
    decant.run(copy).ok()
    assert "the target equals the source" in decant("verify", copy).ok().stdout

    ids = table.load("3,z\n", column=["id", "k"], writeMode="overwrite")
    decant.run(ids).ok()
    assert "does not fill: note\n" in decant("verify", ids).ok().stdout

    [written] = data_files(table.folder / "k=z")
    shutil.copy(written, written.with_name("000000_0._COPYING_"))
    decant("verify", ids).failed("has 1 too many", "000000_0._COPYING_")


def test_the_key_that_a_job_fixes_is_no_column_left_out(decant, hive):
    table = hive.create("id int", "k string", stored_as="orc")
    copy = table.load("1\n", partition="k=x")
    decant.run(copy).ok()

    assert "the target equals the source" in decant("verify", copy).ok().stdout


def test_a_file_must_have_the_types_of_its_table(decant, hive):
    table = hive.create("amount decimal(9,2)", "k int", stored_as="orc")
    copy = table.load("1.25,7\n")
    decant.run(copy).ok()
    decant("verify", copy).ok()
    [written] = data_files(table.folder / "k=7")

    for value, kind in [(1.25, "double"), ("1.25", "string")]:
        pyarrow.orc.write_table(pyarrow.table({"amount": [value]}), written)
        decant("verify", copy).failed(f"amount is {kind}, and not decimal(9,2)")
