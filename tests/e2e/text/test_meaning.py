"""Values stay in their columns and keep their sense."""

import hashlib
import json
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from e2e.text.texts import only_bytes
from harness import job, orc_reader, orc_rows, orc_writer, text_lines, text_reader, text_writer

FIRST = {"id": [1], "debit": [10], "credit": [20]}
SWAPPED = {"id": [2], "CREDIT": [40], "debit": [30]}


def write_csv(table, path):
    rows = [table.column_names, *(row.values() for row in table.to_pylist())]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def folder_of(tmp_path, file_type, *tables):
    """The reader of a file for each table, under "*"."""
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "0-empty").touch()
    write = {"csv": write_csv, "orc": orc.write_table, "parquet": parquet.write_table}[file_type]
    for number, columns in enumerate(tables, 1):
        write(pa.table(columns), folder / str(number))
    return orc_reader(folder, fileType=file_type, skipHeader=file_type == "csv" or None)


@pytest.mark.parametrize("file_type", ["csv", "orc", "parquet"])
def test_files_with_their_columns_in_another_order_are_matched_by_name(
    decant, tmp_path, target, file_type
):
    decant.run(job(folder_of(tmp_path, file_type, FIRST, SWAPPED), text_writer(target))).ok()

    assert text_lines(target) == ["1,10,20", "2,30,40"]


@pytest.mark.parametrize("file_type", ["csv", "parquet"])
def test_so_are_the_columns_of_a_writer_with_the_same_names(decant, tmp_path, target, file_type):
    (tmp_path / "dt=7").mkdir()
    reader = folder_of(tmp_path / "dt=7", file_type, FIRST, SWAPPED)
    reader["parameter"]["hivePartitionColumn"] = [{"name": "dt", "type": "long"}]

    decant.run(
        job(reader, orc_writer(target, ["credit int", "dt int", "id int", "debit int"]))
    ).ok()

    assert orc_rows(target) == [(20, 7, 1, 10), (40, 7, 2, 30)]


def test_so_are_the_names_in_a_writers_header(decant, tmp_path, target):
    writer = text_writer(target, header=["id", "credit", "debit"])
    copy = job(folder_of(tmp_path, "csv", FIRST, SWAPPED), writer)

    decant.run(copy).ok()

    assert text_lines(target) == ["id,credit,debit", "1,20,10", "2,40,30"]
    decant("verify", copy).ok()


def by_index(reader, **options):
    columns = [{"index": index, "type": "long"} for index in range(3)]
    reader["parameter"] |= {"column": [*columns, {"value": "x", "type": "string"}], **options}
    return reader


@pytest.mark.parametrize("file_type", ["csv", "orc", "parquet"])
@pytest.mark.parametrize(
    "second", [SWAPPED, {"id": [2], "fee": [40], "debit": [30], "credit": [5]}]
)
def test_by_index_a_file_whose_columns_have_moved_stops_the_job(
    decant, tmp_path, target, file_type, second
):
    reader = by_index(folder_of(tmp_path, file_type, FIRST, second))

    decant.run(job(reader, text_writer(target))).failed("another order", "in/2", "checkHeader")
    decant.run(job(by_index(reader, checkHeader=False), text_writer(target))).ok()

    assert text_lines(target) == ["1,10,20,x", "2,40,30,x"]


def test_by_index_a_column_may_be_renamed_or_added(decant, tmp_path, target):
    later = {"ID": [2], "paid": [30], "credit": [40], "fee": [5]}

    decant.run(job(by_index(folder_of(tmp_path, "csv", FIRST, later)), text_writer(target))).ok()

    assert text_lines(target) == ["1,10,20,x", "2,30,40,x"]


def test_a_task_that_reads_only_the_moved_file_stops_too(decant, tmp_path, target):
    copy = job(by_index(folder_of(tmp_path, "csv", FIRST, SWAPPED)), text_writer(target))
    plan = decant("plan", copy).ok().stdout.splitlines()
    plan[1] = json.dumps(json.loads(plan[1])[1:])
    (tmp_path / "plan").write_text("".join(f"{line}\n" for line in plan))

    decant("task", copy, tmp_path / "plan", "0").failed("another order")


def test_what_splits_say_of_the_first_file_is_no_part_of_the_fingerprint(decant, tmp_path, target):
    """Plans of the first release lack it, and must still resume."""
    copy = job(folder_of(tmp_path, "csv", FIRST, SWAPPED), text_writer(target))
    head, splits = map(json.loads, decant("plan", copy).ok().stdout.splitlines()[:2])
    listed = [{key: split[key] for key in ("path", "modified", "bytes")} for split in splits]
    parts = [json.loads(decant.job_file(copy).read_text()), *listed]
    text = "".join(json.dumps(part, separators=(",", ":")) for part in parts)

    assert "columnOrder" in splits[0]
    assert head["fingerprint"] == hashlib.sha256(text.encode()).hexdigest()


def read_files(decant, tmp_path, target, texts, **options):
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.csv").write_text(text)
    reader = text_reader(tmp_path / "?.csv", ["long", "double"], **options)
    return decant.run(job(reader, text_writer(target)))


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_in_which_every_row_has_shifted_stops_the_job(decant, tmp_path, target, order):
    texts = ["1,10.50\n", "2,1,250.00\n3,-12,000\n"][::order]

    read_files(decant, tmp_path, target, texts).failed("more fields", "unevenRows")
    read_files(decant, tmp_path, target, texts, unevenRows="read").ok()


@pytest.mark.parametrize(
    "texts", [["1,10\n", "2,20,new\n"], ["1,10\n", "2,20,300\n3,30,4\n"], ["1,100\n", "2,200,x\n"]]
)
def test_a_file_may_have_gained_a_column(decant, tmp_path, target, texts):
    read_files(decant, tmp_path, target, texts).ok()


def test_a_row_with_fewer_fields_than_the_header_has_shifted(copier):
    text = "id,branch,amount,fee\n1,7,5,1\n2,250,3\n"

    copier.read(text, ["long"] * 3, skipHeader=True).failed("line 3", "the header has 4")
    copier.read(text, ["long"] * 3, skipHeader=True, shortRows="null").ok()


def test_but_not_where_most_rows_leave_out_their_last_fields(copier):
    copier.read("id,amount,note\n1,5\n2,6,late\n3,7\n", ["long"] * 2, skipHeader=True).ok()

    assert copier.rows == [["1", "5"], ["2", "6"], ["3", "7"]]


def test_a_control_record_may_be_skipped_as_the_header(copier):
    copier.read("H,20310709,BANK\nD,1,2.00\n", skipHeader=True).ok()
    assert copier.rows == [["D", "1", "2.00"]]

    copier.read("D,7,3.00\nD,1,2.00\n", skipHeader=True).failed("is data")


def test_verify_takes_an_empty_line_in_hive_text_for_a_row(decant, tmp_path, target):
    (tmp_path / "in.csv").write_text("1,2\n")
    writer = orc_writer(target, ["a int", "b int"], fileType="text")
    copy = job(text_reader(tmp_path / "in.csv"), writer)
    (written,) = decant.run(copy).ok().receipt["files"]
    with open(written["path"], "a") as file:
        file.write("\n")

    assert "[null, null]" in decant("verify", copy).failed().stdout


def test_a_column_whose_name_and_index_disagree_stops_the_job(copier):
    column = {"index": 0, "name": "credit", "type": "long"}

    copier.read("debit,credit\n1,2\n", [column], skipHeader=True).failed('"credit" at index 1')


def test_a_name_that_has_moved_among_other_names_stops_the_job(decant, tmp_path, target):
    reader = folder_of(tmp_path, "csv", FIRST, {"id": [2], "credit": [40], "dr": [30]})

    decant.run(job(reader, text_writer(target))).failed('"credit" is column', tmp_path / "in/2")


def test_a_task_does_not_take_its_order_from_another_first_file(decant, tmp_path, target):
    copy = decant.job_file(job(folder_of(tmp_path, "csv", FIRST, SWAPPED), text_writer(target)))
    (tmp_path / "plan").write_text(decant("plan", copy).ok().stdout)
    write_csv(pa.table(SWAPPED), tmp_path / "in/0-new")

    decant("task", copy, tmp_path / "plan", "0").failed("order of the columns")


def test_a_shifted_row_is_rejected_with_its_line(decant, tmp_path, target):
    (tmp_path / "in.csv").write_text("1,10.50\n2,1,250.00\n3,7.00\n")
    reader = text_reader(tmp_path / "in.csv", ["long", "double"])
    writer = orc_writer(target, {"id": "bigint", "amount": "decimal(9,2)"})

    decant.run(job(reader, writer)).failed("line 2", "unevenRows")
    decant.run(job(reader, writer, errorLimit={"record": 1})).ok()

    assert orc_rows(target) == [(1, Decimal("10.50")), (3, Decimal("7.00"))]


@pytest.mark.parametrize(("option", "text"), [(None, ""), ("null", None)])
def test_quotes_make_an_empty_string_only_where_a_column_can_hold_one(
    decant, tmp_path, target, option, text
):
    (tmp_path / "in.csv").write_text('"1","",""\n')
    reader = text_reader(tmp_path / "in.csv", nullFormat="", quotedNull=option)

    decant.run(job(reader, orc_writer(target, ["id int", "amount int", "memo string"]))).ok()

    assert orc_rows(target) == [(1, None, text)]


@pytest.mark.parametrize("encoding", ["GBK", "GB2312"])
def test_gbk_is_read_with_the_characters_of_its_superset(copier, encoding):
    name = "刘䶮,𠮷"
    copier.read(name.encode("gb18030"), encoding=encoding).ok()

    assert copier.rows == [name.split(",")]


def test_gbk_is_written_with_those_that_have_two_bytes(copier, target):
    copier.write([["刘䶮"]], text_writer(target, encoding="GBK")).ok()
    assert only_bytes(target) == b"\xc1\xf5\xfe\x9f\n"

    copier.write([["𠮷"]], text_writer(target, encoding="GBK")).failed("GBK lacks")


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ({"byteOrderMark": True}, "\ufeff'=1+1,-5\n"),
        ({"byteOrderMark": True, "escapeFormulas": False}, "\ufeff=1+1,-5\n"),
        ({}, "=1+1,-5\n"),
    ],
)
def test_a_file_for_excel_has_no_formulas(copier, target, options, written):
    copier.write([["=1+1", "-5"]], text_writer(target, fileFormat="csv", **options)).ok()

    assert copier.text == written


@pytest.mark.parametrize("first", ["ORCID", "ORC", "PAR1", "PARENT", "SEQ"])
def test_text_may_start_like_another_format(decant, tmp_path, target, first):
    source = tmp_path / "people"
    source.write_text(f"{first},n\nx,1\n")

    shown = decant("inspect", "--json", source).ok().stdout.splitlines()
    decant.run(json.loads(decant("init", source, target).ok().stdout)).ok()

    assert json.loads(shown[0]) == {"_col0": first, "_col1": "n"}
    assert orc_rows(target) == [("x", 1)]


def test_encrypted_parquet_is_never_taken_for_text(decant, tmp_path, target):
    source = tmp_path / "secret"
    source.write_bytes(b"PARE\x20\0\0\0" + bytes(range(128, 160)) + b"\x20\0\0\0PARE")

    decant("inspect", source).failed("encrypted")
    decant("init", source, target).failed("encrypted")
    decant.run(job(text_reader(source), text_writer(target))).failed("parquet data")
