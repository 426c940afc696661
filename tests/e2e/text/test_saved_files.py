"""One table, as spreadsheets, Windows and people save it."""

import pytest

CLEAN = (
    "id,name,amount,booked\n"
    '1,"Müller, Jo",1234.50,2031-07-09\n'
    '2,"two\nlines",-0.02,2031-01-02\n'
    "3,José,7.00,2030-12-31\n"
    "4,Zoë,8.00,2030-12-30\n"
)
ROWS = [
    ["1", "Müller, Jo", "1234.50", "2031-07-09 00:00:00"],
    ["2", "two\nlines", "-0.02", "2031-01-02 00:00:00"],
    ["3", "José", "7.00", "2030-12-31 00:00:00"],
    ["4", "Zoë", "8.00", "2030-12-30 00:00:00"],
]
TYPES = {"id": "long", "name": "string", "amount": "decimal(18,2)", "booked": "date"}
BY_NAME = [{"name": name, "type": kind} for name, kind in TYPES.items()]
CHINESE = "id,name\n1,工资\n2,转账\n3,利息\n"


def with_line_ends(line_end):
    return CLEAN.replace("\n", line_end).replace(f"two{line_end}", "two\n")


def with_delimiter(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"{delimiter} Jo", ", Jo")


NEED_NO_OPTION = {
    "bom": "\ufeff" + CLEAN,
    "crlf": with_line_ends("\r\n"),
    "cr": with_line_ends("\r"),
    "blank lines": "\n" + with_line_ends("\n\n  \n"),
    "no last line end": CLEAN.rstrip(),
    "separator line": "sep=,\r\n" + CLEAN,
    "header in capitals": CLEAN.replace("id,name", ' ID ,"Name"'),
    "spaces after commas": with_delimiter(", ").replace("Müller,  Jo", "Müller, Jo"),
    "trailing commas": with_line_ends(",\n"),
    "empty rows": CLEAN + ",,,\n,,,\n",
}
GERMAN = with_delimiter(";").replace("1234.50", "1.234,50").replace(".0", ",0")
DAY_FIRST = (
    CLEAN.replace("2031-07-09", "09/07/2031")
    .replace("2031-01-02", "02/01/2031")
    .replace("2030-12-31", "31/12/2030")
    .replace("2030-12-30", "30/12/2030")
)
# The file, the option that its error must name, and the options that read it.
NEED_AN_OPTION = {
    "semicolons": (with_delimiter(";"), '"fieldDelimiter": ";"', {"fieldDelimiter": ";"}),
    "tabs": (with_delimiter("\t"), '"fieldDelimiter": "\\t"', {"fieldDelimiter": "\t"}),
    "title": ("Report,,,\n,,,\n" + CLEAN, "skipLines", {"skipLines": 2}),
    "windows-1252": (CLEAN.encode("cp1252"), '"encoding"', {"encoding": "windows-1252"}),
    "utf-16": (CLEAN.encode("utf-16"), '"encoding": "UTF-16"', {"encoding": "UTF-16"}),
    "thousands": (
        CLEAN.replace("1234.50", '"1,234.50"'),
        "thousandsSeparator",
        {"thousandsSeparator": ","},
    ),
    "decimal commas": (
        GERMAN,
        "fieldDelimiter",
        {"fieldDelimiter": ";", "decimalSeparator": ",", "thousandsSeparator": "."},
    ),
    "day first": (DAY_FIRST, '"format"', {"dateFormat": "dd/MM/yyyy"}),
}


@pytest.mark.parametrize("form", NEED_NO_OPTION)
def test_forms_that_need_no_option(copier, form):
    copier.read(NEED_NO_OPTION[form], BY_NAME, skipHeader=True).ok()
    assert copier.rows == ROWS


@pytest.mark.parametrize("form", NEED_AN_OPTION)
def test_other_forms_name_their_option_and_read_with_it(copier, form):
    content, hint, options = NEED_AN_OPTION[form]
    copier.read(content, BY_NAME, skipHeader=True).failed(hint, copier.source)
    copier.read(content, BY_NAME, skipHeader=True, **options).ok()
    assert copier.rows == ROWS


def test_an_unquoted_comma_never_shifts_the_columns(copier):
    copier.read("id,amount\n1,1,234.50\n", ["long", "double"], skipHeader=True).failed(
        "the row has 3 fields, but the header has 2", "line 2"
    )


def test_utf8_read_as_gbk_fails_even_when_dirty_rows_are_allowed(copier):
    setting = {"errorLimit": {"record": 100}}
    copier.read(CHINESE, encoding="GBK", setting=setting).failed('"encoding": "UTF-8"')


def test_gbk_read_as_utf8_gives_dirty_rows_that_name_the_option(copier):
    content = CHINESE.encode("GBK")
    copier.read(content).failed("not valid UTF-8", "line 2", '"encoding"')
    assert copier.read(content, setting={"errorLimit": {"record": 100}}).ok().rows["dirty"] == 3


NAMED_STRINGS = [{"index": i, "name": name, "type": "string"} for i, name in enumerate(TYPES)]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("Report,,,\n" + CLEAN, "skipLines"),
        ("Report\n" + CLEAN, "skipLines"),
        (CLEAN.replace("id,name", "name,id"), 'Remove "index"'),
    ],
    ids=["padded title", "title", "moved column"],
)
def test_strings_by_index_stop_at_a_header_that_is_not_theirs(copier, content, option):
    copier.read(CLEAN, NAMED_STRINGS, skipHeader=True).ok()
    copier.read(content, NAMED_STRINGS, skipHeader=True).failed(option)
    copier.read(content, NAMED_STRINGS, skipHeader=True, checkHeader=False).ok()


def test_a_row_of_empty_strings_is_copied_with_a_warning(copier):
    assert "skipEmptyRows" not in copier.read(CLEAN, NAMED_STRINGS, skipHeader=True).ok().output
    result = copier.read(CLEAN + ",,,\n", NAMED_STRINGS, skipHeader=True).ok()
    assert "skipEmptyRows" in result.output
