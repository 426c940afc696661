"""A text table's own width tells a row that has shifted from one that is merely short."""

from harness import job, plugin, text_lines, text_writer


def test_only_a_row_wider_than_the_table_is_dirty(decant, hive, target):
    table = hive.create("id int, amount int, note string")
    (table.folder / "000000_0").write_text("1,5\n2,6\n3,7,x\n4,1,250,y\n")
    reader = plugin("hivereader", metastoreUri=table.uri, table=table.name, column=["id"])

    result = decant.run(job(reader, text_writer(target), errorLimit={"record": 1})).ok()

    assert text_lines(target) == ["1", "2", "3"]
    assert [reject["position"] for reject in result.rejects] == [4]
