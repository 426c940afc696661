"""decant verify on files, whose content other programs change behind its back."""

import json
import shutil
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from harness import (
    data_files,
    job,
    orc_reader,
    orc_writer,
    read_orc,
    stream_reader,
    stream_writer,
    text_reader,
    text_writer,
)

COLUMNS = {"id": "bigint", "amount": "decimal(9,2)", "memo": "string"}
LINES = ["1,10.00,rent", "2,20.50,\\N", "3,0.01,fee", "3,0.01,fee", "4,7.25,"]
EQUAL = "the target equals the"

# Each takes rows of [id, amount, memo] as text, and says how many are then lacking and too many.
FAULTS = {
    "a changed cent": (lambda rows: [["1", "10.01", "rent"], *rows[1:]], 1, 1),
    "a lost row": (lambda rows: rows[1:], 1, 0),
    "a doubled row": (lambda rows: [rows[0], *rows], 0, 1),
    "swapped amounts": (
        lambda rows: [["1", "20.50", "rent"], ["2", "10.00", None], *rows[2:]],
        2,
        2,
    ),
    "another equal pair": (lambda rows: [*rows[:2], *[["9", "0.01", "fee"]] * 2, rows[4]], 2, 2),
    "NULL made empty": (lambda rows: [rows[0], ["2", "20.50", ""], *rows[2:]], 1, 1),
}


@pytest.fixture
def load(tmp_path, target):
    def make(lines=LINES, writer=None, **setting):
        source = tmp_path / "in.csv"
        source.write_text("".join(f"{line}\n" for line in lines))
        reader = text_reader(source, ["long", "double", "string"], nullFormat="\\N")
        return job(reader, writer or orc_writer(target, COLUMNS), **setting)

    return make


def save_orc(path, rows, amounts=(9, 2)):
    columns = [
        pa.array([int(row[0]) for row in rows]),
        pa.array([Decimal(row[1]) for row in rows], pa.decimal128(*amounts)),
        pa.array([row[2] for row in rows], pa.string()),
    ]
    orc.write_table(pa.table(columns, names=list(COLUMNS)), path)


def save_text(path, rows):
    path.write_text(
        "".join("\t".join("\\N" if v is None else v for v in row) + "\n" for row in rows)
    )


def honest_rows():
    return [[None if cell == "\\N" else cell for cell in line.split(",")] for line in LINES]


WRITERS = {
    "orc": (lambda target: orc_writer(target, COLUMNS), save_orc),
    "hive text": (lambda target: orc_writer(target, COLUMNS, fileType="text"), save_text),
    "plain text": (
        lambda target: text_writer(target, fieldDelimiter="\t", nullFormat="\\N"),
        save_text,
    ),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_fault_is_caught_and_a_new_order_is_none(decant, load, target, kind):
    writer, save = WRITERS[kind]
    described = decant.job_file(load(writer=writer(target)))
    receipt = decant.run(described).ok().folder / "receipt.json"
    [path] = data_files(target)
    assert EQUAL in decant("verify", described).ok().stdout

    save(path, honest_rows()[::-1])
    decant("verify", described).ok()
    decant("verify", "--receipt", receipt).ok()

    for spoil, lacking, surplus in FAULTS.values():
        save(path, spoil(honest_rows()))
        result = decant("verify", described).failed(f"lacks {lacking} row", f"{surplus} too many")
        assert result.stdout.count("only in the source") == lacking
        assert result.stdout.count("only in the target") == surplus
        decant("verify", "--receipt", receipt).failed("differs from the receipt")


def test_the_rows_and_totals_that_differ_are_shown(decant, load, target):
    described = load()
    decant.run(described).ok()
    save_orc(data_files(target)[0], [["1", "10.01", "rent"], *honest_rows()[1:]])

    lines = [" ".join(line.split()) for line in decant("verify", described).stdout.splitlines()]

    assert lines[1:3] == ["rows 5 5", "total of amount 37.77 37.78 differs"]
    assert lines[-2:] == [
        'only in the source [1, 10.00, "rent"]',
        'only in the target [1, 10.01, "rent"]',
    ]


def test_a_stored_value_is_never_rounded_into_agreement(decant, load, target):
    described = load()
    decant.run(described).ok()
    save_orc(data_files(target)[0], [["1", "10.001", "rent"], *honest_rows()[1:]], (12, 3))

    decant("verify", described).failed("does not fit the job's types", "10.001")


def test_rounding_and_dirty_rows_are_reported_apart(decant, load):
    described = load(["1,1.005,a", "x,2,b", "3,1e30,c", "4,4,d"], errorLimit={"record": 2})
    decant.run(described).ok()

    output = decant("verify", described).ok().stdout

    assert "not a difference: 2 rows dirty" in output
    assert "not a difference: 1 value rounded in amount" in output
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert lines[1:8] == [
        "rows 4 2",
        "less dirty rows 2",
        "leaves 2 2",
        "total of amount 1000000000000000000000000000007.005 5.01",
        "less dirty rows 1000000000000000000000000000002",
        "less rounding -0.005",
        "leaves 5.01 5.01",
    ]
    assert output.endswith("which is not an exact copy\n") and "equal" not in output


def test_an_edited_column_is_not_called_equal(decant, load):
    edit = {"name": "dx_substr", "parameter": {"columnIndex": 2, "paras": ["0", "1"]}}
    described = load(LINES[:1], transformer=[edit])
    receipt = decant.run(described).ok().folder / "receipt.json"

    for arguments in ([described], ["--receipt", receipt]):
        output = decant("verify", *arguments).ok().stdout
        assert "what dx_substr edits" in output and "equal" not in output


def test_source_columns_that_the_job_does_not_copy_are_named(decant, load, tmp_path, target):
    described = load(["1,1,a,forgotten"])
    decant.run(described).ok()
    assert "does not copy: index 3\n" in decant("verify", described).ok().stdout

    (tmp_path / "ids").mkdir()
    reader = orc_reader(target, [{"name": "id", "type": "long"}])
    ids = job(reader, orc_writer(tmp_path / "ids", {"id": "bigint"}))
    decant.run(ids).ok()
    output = decant("verify", ids).ok().stdout
    assert "does not copy: amount, memo\n" in output and "equal" not in output


RESHAPED = {
    "amount is double, and not decimal(9,2)": lambda t: t.set_column(1, "amount", [[10.0]]),
    "amount is string": lambda t: t.set_column(1, "amount", [["10.00"]]),
    "there are 4 columns, and not 3": lambda t: t.append_column("more", [[1]]),
    "the column fee stands in the place of amount": lambda t: t.rename_columns(
        ["id", "fee", "memo"]
    ),
}


@pytest.mark.parametrize(
    ("file_type", "module"), [("orc", orc), ("parquet", parquet)], ids=["orc", "parquet"]
)
def test_a_file_is_judged_by_the_columns_that_it_declares(decant, load, target, file_type, module):
    described = load(LINES[:1], orc_writer(target, COLUMNS, fileType=file_type))
    receipt = decant.run(described).ok().folder / "receipt.json"
    [path] = data_files(target)
    written = module.read_table(path)

    for words, reshape in RESHAPED.items():
        module.write_table(reshape(written), path)
        decant("verify", described).failed(words)
    decant("verify", "--receipt", receipt).failed("the column fee")
    module.write_table(written.rename_columns(["_col0", "_col1", "_col2"]), path)
    assert decant("verify", described).code == (file_type == "parquet")


def test_a_further_field_in_hive_text_is_a_difference(decant, load, target):
    described = load(LINES[:1], orc_writer(target, COLUMNS, fileType="text"))
    decant.run(described).ok()
    save_text(data_files(target)[0], [["1", "10.00", "rent", "more"]])

    decant("verify", described).failed("differs")


@pytest.mark.parametrize("stray", ["000000_0", "part__a._COPYING_", "HIVE_UNION_SUBDIR_1/000000_0"])
def test_every_file_that_hive_would_read_counts(decant, load, target, stray):
    described = load()
    receipt = decant.run(described).ok().folder / "receipt.json"
    [written] = data_files(target)
    for hidden in ("_old", ".old"):
        shutil.copy(written, target / hidden)
    assert EQUAL in decant("verify", described).ok().stdout

    (target / stray).parent.mkdir(exist_ok=True)
    shutil.copy(written, target / stray)

    result = decant("verify", described).failed("has 5 too many")
    assert stray in result.stdout or stray.startswith("part__")
    decant("verify", "--receipt", receipt).ok()


def test_old_output_does_not_pass_for_a_source_that_the_job_fails_on(decant, load, target):
    decant.run(load()).ok()
    not_a_number, too_large = [*LINES, "x,1,a"], [*LINES, "5,1e30,a"]

    decant("verify", load(not_a_number, errorLimit={"record": 0})).failed("errorLimit.record")
    decant("verify", load(not_a_number, errorLimit={"percentage": 0.1})).failed("percentage")
    assert EQUAL not in decant("verify", load(too_large)).failed("no errorLimit").stdout
    decant("verify", load(not_a_number), "--datax").failed("no errorLimit")
    decant("verify", load(writer=orc_writer(target, COLUMNS, minRows=6))).failed("minRows")


def test_many_differences_are_counted_exactly_and_a_few_shown(decant, load):
    decant.run(load([f"{i},{i},x" for i in range(40000)], channel=2)).ok()

    result = decant(
        "verify", load([f"{i},{i},x" for i in range(15000, 50000)], channel=2), "--rows", 3
    )

    result.failed("lacks 10000 rows, and has 15000 too many", "and 24994 more")


def test_an_append_is_checked_against_its_receipt(decant, load, target, tmp_path):
    writer = orc_writer(target, COLUMNS, writeMode="append", fileName="day${day}")
    first = load(["7,7,first"], writer)
    decant.run(first, "-D", "day=1").ok()
    decant("verify", first, "-D", "day=1").ok()
    second = load(LINES, writer)
    receipt = decant.run(second, "-D", "day=1").ok().folder / "receipt.json"

    decant("verify", second, "-D", "day=1").failed("cannot tell which to compare", "--receipt")
    (tmp_path / "in.csv").unlink()
    decant("verify", second, "--receipt", receipt).ok()
    decant("verify", "--receipt", receipt).ok()

    [written] = json.loads(receipt.read_text())["files"]
    (target / written["path"].rsplit("/", 1)[1]).unlink()
    decant("verify", "--receipt", receipt).failed("differs from the receipt")


def test_another_folder_is_compared_without_the_source(decant, load, target, tmp_path):
    described = load()
    decant.run(described).ok()
    (tmp_path / "in.csv").unlink()
    other = tmp_path / "old [datax]"
    other.mkdir()
    save_orc(other / "000000_0", honest_rows()[:2])
    save_orc(other / "000001_0", honest_rows()[2:])

    decant("verify", described, "--against", other).ok()
    decant("verify", described, "--against", f"file://{other}").ok()
    shutil.copy(other / "000000_0", other / "000000_0_copy_1")
    decant("verify", described, "--against", other).failed(
        "only in the other folder", "lacks 2 rows"
    )


@pytest.mark.parametrize(
    "options",
    [
        {"fileFormat": "csv", "header": ["a", "b", "c"], "encoding": "GB18030", "compress": "gzip"},
        {"fileFormat": "csv", "escapeFormulas": True, "nullFormat": ""},
        {"onDelimiter": "replace", "decimalFormat": "#,##0.0", "fieldDelimiter": "|"},
        {"onDelimiter": "escape"},
        {},
    ],
    ids=str,
)
def test_what_a_text_writer_does_to_values_is_no_difference(decant, load, target, options):
    lines = [
        '1,1234.56,"a,b|c"',
        '2,-5,"two\nlines"',
        "3,0,=1+1",
        '4,\\N," 转账 "',
        "5,1,",
        "6,1,null",
    ]
    described = load(lines, text_writer(target, **options), errorLimit={"record": 5})
    receipt = decant.run(described).ok().folder / "receipt.json"

    decant("verify", described).ok()
    decant("verify", "--receipt", receipt).ok()


@pytest.mark.parametrize("file_type", ["orc", "text"])
def test_every_type_is_read_back(decant, target, file_type):
    values = {
        "boolean": "true",
        "tinyint": "-128",
        "float": "0.1",
        "double": "NaN",
        "decimal(38,18)": "-12345678901234567890.123456789012345678",
        "char(5)": "ab",
        "varchar(2)": "cut short",
        "binary": "bytes",
        "date": "1582-10-04",
        "timestamp": "1969-12-31 23:59:59.5",
        "array<decimal(5,2)>": "[1.005,null]",
        "map<string,struct<a:int,b:string>>": '{"k":{"a":1,"b":null}}',
    }
    columns = {f"c{index}": name for index, name in enumerate(values)}
    reader = stream_reader([("string", value) for value in values.values()], 3)
    described = job(reader, orc_writer(target, columns, fileType=file_type))
    decant.run(described).ok()

    assert "1 value" not in decant("verify", described).ok().stdout
    if file_type == "orc":
        assert read_orc(target).num_rows == 3


def test_what_cannot_be_compared_does_not_pass(decant, load, tmp_path, target):
    failed = decant.run(load(["x,1,a"])).failed().folder / "receipt.json"

    decant("verify", load()).failed("lacks 5 rows")
    decant("verify", "--receipt", failed).failed('status is "failed"')
    decant("verify", "--receipt", load()).failed("not a receipt")
    decant("verify", load(), "--target-where", "id = 1").failed("is for a database")
    decant("verify", load(writer=stream_writer())).failed("streamwriter", "cannot be read back")
    decant("verify", load(), "--against", tmp_path / "typo").failed("could not find", "typo")
    for itself in (f"{target}/", f"file://{target}"):
        decant("verify", load(), "--against", itself).failed("that the job writes to")
    decant("verify").failed("takes a job", code=2)


def test_footers_confirm_the_rows_of_files_that_are_read_in_parts(decant, tmp_path, target):
    source = tmp_path / "in.parquet"
    table = pa.table({"id": range(100_001)})
    parquet.write_table(table, source, row_group_size=30_000, compression="none")
    reader = orc_reader(source, fileType="parquet")
    described = job(reader, orc_writer(target, {"id": "bigint"}), channel=2)
    decant.run(described).ok()

    output = decant("verify", described).ok().stdout

    assert "the footer confirms the source's 100001 rows" in output
    assert "the footer confirms the target's 100001 rows" in output


def test_a_header_with_other_names_is_a_difference(decant, load, target):
    described = load(LINES[:1], text_writer(target, header=["id", "amount", "memo"]))
    decant.run(described).ok()
    assert EQUAL in decant("verify", described).ok().stdout

    data_files(target)[0].write_text("amount,id,memo\n1,10.00,rent\n")

    decant("verify", described).failed("the header is not the job's")


def test_no_total_gives_a_masked_value_away(decant, load):
    mask = {"name": "dx_replace", "parameter": {"columnIndex": 1, "paras": ["0", "4", "0000"]}}
    described = load(["1,4321987.00,a"], transformer=[mask])
    decant.run(described).ok()

    assert "4321" not in decant("verify", described).ok().output
