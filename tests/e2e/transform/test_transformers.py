"""The dx_* transformers in whole jobs."""

import hashlib
import operator
import random
from decimal import Decimal

import pyarrow
import pytest

from e2e.types.cells import DIRTY, FILTERED
from harness import data_files

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def step(name, *paras, column=0):
    return {"name": name, "parameter": {"columnIndex": column, "paras": list(paras)}}


def units(text):
    """Java's view of a string."""
    data = text.encode("utf-16-be")
    return [data[at : at + 2] for at in range(0, len(data), 2)]


def joined(*parts):
    try:
        return "".join(b"".join(part).decode("utf-16-be") for part in parts)
    except UnicodeDecodeError:
        return DIRTY


@pytest.mark.parametrize(
    ("transformer", "cases"),
    [
        (
            step("dx_substr", "2", "3"),
            {"abcdefg": "cde", "abc": "c", "ab": "", "a": DIRTY, None: None},
        ),
        (step("dx_substr", 0, 2), {"东京都": "东京", "🙂x": "🙂", "x🙂": DIRTY, "": ""}),
        (
            step("dx_replace", "2", "3", "*"),
            {"abcdefg": "ab*fg", "abc": "ab*", "ab": "ab*", "a": DIRTY, None: None},
        ),
        (step("dx_replace", "1", "1", ""), {"abc": "ac"}),
        (
            step("dx_pad", "l", "5", "xy"),
            {"ab": "xyxab", "abcde": "abcde", "abcdefg": "abcde", None: "xyxyx"},
        ),
        (step("dx_pad", "R", "5", "xy"), {"ab": "abxyx", "abcdefg": "abcde", "": "xyxyx"}),
        (step("dx_pad", "r", "3", " "), {"东": "东  ", "🙂": "🙂 "}),
        (step("dx_pad", "l", "0", "x"), {"ab": "", None: ""}),
    ],
)
def test_edits(cells, transformer, cases):
    cells.check("string", "string", cases, transformer=[transformer])


def test_positions_count_utf16_units(cells):
    rng = random.Random(1)
    texts = ["".join(rng.choices("aé东🙂", k=rng.randint(0, 8))) for _ in range(90)]
    for start, length in [(0, 3), (2, 2), (3, 0)]:
        end = start + length
        expected = {"dx_substr": [], "dx_replace": [], "dx_pad": []}
        for text in map(units, texts):
            valid = start <= len(text) and joined(text[:start], text[start:end]) != DIRTY
            expected["dx_substr"].append(joined(text[start:end]) if valid else DIRTY)
            expected["dx_replace"].append(
                joined(text[:start], units("-"), text[end:]) if valid else DIRTY
            )
            expected["dx_pad"].append(
                joined(units("𠮷." * 9)[: max(end - len(text), 0)], text[:end])
            )
        for edit in [
            step("dx_substr", start, length),
            step("dx_replace", start, length, "-"),
            step("dx_pad", "l", end, "𠮷."),
        ]:
            assert (
                cells(texts, "string", "string", transformer=[edit]).values
                == expected[edit["name"]]
            )


def test_an_edit_takes_any_type_as_its_text_and_gives_text(cells):
    steps = [step("dx_pad", "l", "7", "0", column=at) for at in range(4)]
    read = ["long", "decimal(4,2)", "boolean", "date"]
    copy = cells([("+42", "1.5", "TRUE", "20310709")], read, transformer=steps)
    assert copy.rows == [("0000042", "0001.50", "000true", "2031-07")]
    cells.check(
        "string", "int", {"no 42": 42, "no xx": DIRTY}, transformer=[step("dx_substr", 3, 2)]
    )


@pytest.mark.parametrize("digest", ["md5", "MD5", "sha1"])
@pytest.mark.parametrize("case", ["toLowerCase", "toUpperCase"])
def test_digests(cells, digest, case):
    spell = str.lower if case == "toLowerCase" else str.upper
    texts = ["", None, "东🙂", "x" * 1000]
    cases = {t: spell(hashlib.new(digest.lower(), (t or "").encode()).hexdigest()) for t in texts}
    cells.check("string", "string", cases, transformer=[step("dx_digest", digest, case)])


def dropped(cells, values, read, *paras, **options):
    copy = cells(values, read, transformer=[step("dx_filter", *paras)], **options)
    assert DIRTY not in copy.values
    return [at for at, value in enumerate(copy.values) if value == FILTERED]


@pytest.mark.parametrize("name", COMPARISONS)
def test_a_filter_drops_the_rows_that_match(cells, name):
    def check(values, read, operand, key):
        matches = [at for at, v in enumerate(values) if COMPARISONS[name](key(v), key(operand))]
        assert dropped(cells, values, read, name, operand) == matches

    # All of these are the same double.
    amounts = [f"87654321098765432.{cents}" for cents in ("18", "19", "190", "2")]
    check([*amounts, "-87654321098765432.19", "9", "1E17"], "double", amounts[1], Decimal)
    check(
        ["9", "10", "-11", "9007199254740993", "9007199254740992"], "long", "9007199254740992", int
    )
    check(["9", "10", "", "a", "\uffee", "\uffeea", "🙂"], "string", "\uffee", units)
    check(["true", "false"], "boolean", "false", str)


def test_a_filter_compares_stored_numbers_exactly(cells):
    decimals = pyarrow.array([Decimal("0.100000000000000001"), Decimal("0.1")])
    assert dropped(cells, decimals, "double", ">", "0.1") == [0]
    doubles = pyarrow.array([0.1, 0.2, float("nan"), float("inf")])
    assert dropped(cells, doubles, "double", ">", "0.1") == [1, 3]
    assert dropped(cells, doubles, "double", "!=", "0.1") == [1, 2, 3]


def test_a_filter_compares_dates_as_milliseconds_in_the_jobs_zone(cells):
    clocks = ["1970-01-01 08:00:00.999", "1970-01-01 08:00:01", "1970-01-01 08:00:01.001"]
    assert dropped(cells, clocks, "date", ">=", "1000", common={"timeZone": "GMT+8"}) == [1, 2]
    assert dropped(cells, clocks, "date", ">=", "1000", common={"timeZone": "UTC"}) == [0, 1, 2]


@pytest.mark.parametrize("read", ["string", "long"])
def test_which_filters_drop_null(cells, read):
    filters = [(name, "5") for name in [*COMPARISONS, "like", "not like"]]
    filters += [("=", "null"), ("==", "NULL"), ("!=", "null"), ("like", "null")]
    drop_null = {paras for paras in filters if dropped(cells, [None], read, *paras)}
    assert drop_null == {("!=", "5"), ("not like", "5"), ("=", "null"), ("==", "NULL")}


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("b", ["b"], ["abc", "B", "b\n"]),
        ("a|ab", ["a", "ab"], ["abc"]),
        (r"(?i)tmp_\d+", ["TMP_12"], ["tmp_", "tmp_１"]),
        (r"[\u4e00-\u9fa5]{2}.", ["东京🙂"], ["东京\r", "ab."]),
        (r"\Q[a[\E\x{1F642}", ["[a[🙂"], ["a🙂"]),
        (
            r"\p{Alpha}\P{Digit}[\p{Punct}x]\p{IsHan}\p{Lu}",
            ["ab!东É"],
            ["éb!东É", "a1!东É", "ab!。É"],
        ),
        ("[]a]+[^]]", ["]ab"], ["a]"]),
        (r"\ud83d\ude42+", ["🙂🙂"], ["x"]),
    ],
)
def test_like_matches_a_java_expression_against_the_whole_value(cells, pattern, matching, others):
    values = matching + others
    assert [values[at] for at in dropped(cells, values, "string", "like", pattern)] == matching
    assert [values[at] for at in dropped(cells, values, "string", "not like", pattern)] == others


@pytest.mark.optimised
def test_an_expression_that_would_run_for_ever_makes_its_row_dirty(cells):
    cases = {"a" * 60 + "!b": DIRTY, "aab": FILTERED}
    copy = cells.check("string", None, cases, transformer=[step("dx_filter", "like", "(a|aa)+b")])
    assert "gave up" in copy.reasons[0]


def test_steps_run_in_order_and_a_dropped_row_is_never_dirty(cells):
    rows = [("skip1", "abc", "3.75"), ("keep1", "abc", "1"), ("keep2", "2", "1")]
    read, write = ["string", "long", "double"], ["string", "int", "decimal"]
    steps = [step("dx_substr", 0, 4), step("dx_filter", "=", "skip"), step("dx_pad", "r", 5, "!")]
    copy = cells(rows, read, write, transformer=steps)
    assert copy.rows == [FILTERED, DIRTY, ("keep!", 2, 1)]


def test_dx_decimal_rounds_once_and_counts(cells):
    cases = {"2.345": "2.34", "2.355": "2.36", "7": "7.00", "100": DIRTY, "x": DIRTY, None: None}
    copy = cells.check("string", None, cases, transformer=[step("dx_decimal", 4, 2, "HALF_EVEN")])
    assert (copy.counts(), copy.total()) == ((2, 0), "11.70")
    steps = [step("dx_decimal", 4, 2)]
    cells.check("double", None, {"2.345": "2.35"}, transformer=steps)
    cases = {"2.349": "2.34", "100": None}
    cells.check("double", None, cases, transformer=steps, roundingMode="DOWN", onOverflow="null")


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        (step("dx_subst", 0, 1), 'Did you mean "dx_substr"'),
        ({"name": "dx_groovy", "parameter": {"code": "return record"}}, "needs a JVM"),
        ({"name": "dx_substr", "parameter": {"paras": ["0", "1"]}}, "columnIndex"),
        (step("dx_substr", 0, 1, column=9), "columnIndex"),
        (step("dx_substr", 0), "start, length"),
        (step("dx_substr", -1, 1), "start must be a whole number"),
        (step("dx_replace", 0, "x", ""), "length must be a whole number"),
        (step("dx_pad", "l", 5, ""), "the pad is empty"),
        (step("dx_pad", "left", 5, "0"), 'unknown side "left"'),
        (step("dx_digest", "sha3", "toLowerCase"), 'unknown digest "sha3"'),
        (step("dx_filter", "<>", "1"), 'unknown operator "<>"'),
        (step("dx_filter", "=", ""), "is empty"),
        (step("dx_filter", ">", "abc"), '"abc" is no number'),
        (step("dx_filter", "like", "(a"), "bad regular expression"),
        (step("dx_filter", "like", "[a-z&&[^x]]"), "character class"),
        (step("dx_filter", "like", r"\p{IsAlphabetic}"), "unknown property"),
        (step("dx_filter", "like", r"\p{InGreek}"), "unknown property"),
        (step("dx_decimal", 2, 3), "scale must be"),
        (step("dx_decimal", 4, 2, "NEAREST"), "unknown rounding mode"),
    ],
)
def test_a_wrong_transformer_fails_the_job(cells, transformer, message):
    result = cells.run(["1"], "long", transformer=[transformer]).failed(message)
    assert result.rejects == []
    assert data_files(cells.target) == []
