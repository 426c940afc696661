"""Files that are put together here field by field: old layouts, damage, and sizes past the limits."""

import struct

import pyarrow.parquet as pq
import pytest

from e2e.orc.inspected import assert_same_rows, inspected
from e2e.parquet.files import duck, parquet_reader, write_rows
from harness import job, snapshot, text_writer

INT32, BYTES = 1, 6
REQUIRED, OPTIONAL, REPEATED = range(3)
MAP_KEY_VALUE, LIST, DECIMAL = 2, 3, 5


class I64(int):
    pass


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def thrift(value):
    """The compact type and bytes of a number, bytes, a list, or a dict of fields by id."""
    if isinstance(value, int):
        return 6 if isinstance(value, I64) else 5, varint(value << 1 ^ value >> 63)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        items = [thrift(item) for item in value]
        return 9, bytes([0xF0 | items[0][0]]) + varint(len(items)) + b"".join(b for _, b in items)
    fields = ((key, *thrift(item)) for key, item in value.items() if item is not None)
    return 12, b"".join(bytes([kind]) + varint(key << 1) + b for key, kind, b in fields) + b"\0"


def group(name, repetition, children, annotation=None):
    return {3: repetition, 4: name, 5: children, 6: annotation}


def leaf(name, repetition, physical=INT32):
    return {1: physical, 3: repetition, 4: name}


def levels(*runs):
    """Each run is a level, or a level and its count."""
    runs = [run if isinstance(run, tuple) else (run, 1) for run in runs]
    body = b"".join(varint(count << 1) + bytes([level]) for level, count in runs)
    return struct.pack("<I", len(body)) + body


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def page(entries, body, encoding=0, size=None):
    header = {1: 0, 2: size or len(body), 3: len(body), 5: {1: entries, 2: encoding, 3: 3, 4: 3}}
    return thrift(header)[1] + body


def file(schema, rows, *chunks, codec=0, total=None, column=None, writer=None):
    """One column, with (entries, pages) for each of its leaves, and perhaps a false size."""
    data, columns = b"PAR1", []
    for (entries, pages, *size), element in zip(
        chunks, (e for e in schema if 1 in e), strict=False
    ):
        sizes = {
            5: I64(entries),
            6: I64(len(pages)),
            7: I64(*size or [len(pages)]),
            9: I64(len(data)),
        }
        columns.append(
            {2: I64(0), 3: {1: element[1], 2: [0], 3: [b"c"], 4: codec} | sizes} | (column or {})
        )
        data += pages
    groups = [{1: columns, 2: I64(0), 3: I64(rows)}]
    total = I64(rows if total is None else total)
    footer = thrift({1: 1, 2: [{4: b"m", 5: 1}, *schema], 3: total, 4: groups, 6: writer})[1]
    return data + footer + struct.pack("<I", len(footer)) + b"PAR1"


OUTER = group(b"c", OPTIONAL, 1, LIST)
TWO_ROWS = (3, page(3, levels(0, 1, 0) + levels(2, 2, 1) + ints(7, 8)))
OLD_LAYOUTS = {
    "bare": file(
        [leaf(b"c", REPEATED)], 2, (3, page(3, levels(0, 1, 0) + levels(1, 1, 0) + ints(7, 8)))
    ),
    "two_levels": file([OUTER, leaf(b"e", REPEATED)], 2, TWO_ROWS),
    "avro": file([OUTER, group(b"array", REPEATED, 1), leaf(b"x", REQUIRED)], 2, TWO_ROWS),
    "thrift": file([OUTER, group(b"c_tuple", REPEATED, 1), leaf(b"x", REQUIRED)], 2, TWO_ROWS),
    "hive": file([OUTER, group(b"bag", REPEATED, 1), leaf(b"x", REQUIRED)], 2, TWO_ROWS),
    "pairs": file(
        [OUTER, group(b"e", REPEATED, 2), leaf(b"x", REQUIRED), leaf(b"y", REQUIRED)],
        2,
        TWO_ROWS,
        TWO_ROWS,
    ),
    "row_across_pages": file(
        [OUTER, leaf(b"e", REPEATED, BYTES)],
        1,
        (2, b"".join(page(1, levels(i) + levels(2) + ints(1) + bytes([i])) for i in (0, 1))),
    ),
}


@pytest.mark.parametrize("layout", OLD_LAYOUTS)
def test_older_layouts_of_lists(decant, tmp_path, layout):
    path = tmp_path / "in.parquet"
    path.write_bytes(OLD_LAYOUTS[layout])
    assert_same_rows(inspected(decant, path), pq.read_table(path))


FLAT = [leaf(b"c", REQUIRED)]
ONE = (1, page(1, ints(7)))
GOOD = file(FLAT, 1, ONE)
MAP = [
    group(b"c", OPTIONAL, 1, MAP_KEY_VALUE),
    group(b"kv", REPEATED, 2),
    *[leaf(b"x", REQUIRED)] * 2,
]
DICTIONARY_HEADER = thrift({1: 2, 2: 4, 3: 4, 7: {1: 1, 2: 2}})[1]
AFTER_THE_HEADER = ints(7) + page(1, b"\x01\x02\x00", encoding=2)
UNDERSTATED = (1, DICTIONARY_HEADER + AFTER_THE_HEADER, len(AFTER_THE_HEADER))
OLD_WRITERS = {
    "no version": file(FLAT, 1, UNDERSTATED, writer=b"parquet-mr"),
    "1.2.8": file(FLAT, 1, UNDERSTATED, writer=b"parquet-mr version 1.2.8"),
    "no total": file(FLAT, 1, ONE, total=0),
}


@pytest.mark.parametrize("writer", OLD_WRITERS)
def test_old_writers_slips_are_forgiven_as_others_forgive_them(decant, tmp_path, writer):
    path = tmp_path / "in.parquet"
    path.write_bytes(OLD_WRITERS[writer])
    assert inspected(decant, path) == pq.read_table(path).to_pylist() == [{"c": 7}]
    assert duck(f"select * from '{path}'") == [(7,)]


HUGE = 2**31 - 1
REFUSED = {
    "not a Parquet file": b"id,amount\n1,2\n",
    '"fileType" to "orc"': b"ORC" + GOOD,
    "cut off": GOOD[:-3],
    "encrypted Parquet files": b"PARE" + GOOD[4:-4] + b"PARE",
    "encrypted columns": file(FLAT, 1, ONE, column={8: {1: {}}}),
    "footer is longer than itself": GOOD[:-8] + b"\xff\xff\xff\x7fPAR1",
    "footer is malformed": b"PAR1" + b"\x1c" * 5000 + struct.pack("<I", 5000) + b"PAR1",
    "header is malformed": file(FLAT, 1, UNDERSTATED, writer=b"parquet-mr version 1.10.0"),
    "do not add up": file(FLAT, 1, ONE, total=2),
    "has not the rows of its row group": file(FLAT, 2**62, ONE),
    "more rows than its row group": file([OUTER, leaf(b"e", REPEATED)], 1, TWO_ROWS),
    "fewer rows than its row group": file([OUTER, leaf(b"e", REPEATED)], 3, TWO_ROWS),
    "do not fit together": file(MAP, 2, TWO_ROWS, (2, page(2, levels(0, 0) + levels(1, 1)))),
    "pages end before its values": file(FLAT, 2, (2, ONE[1])),
    "values are malformed, or end too soon": file(FLAT, 2, (2, page(2, ints(7)))),
    "levels are malformed": file([leaf(b"c", OPTIONAL)], 1, (1, page(1, levels(5) + ints(7)))),
    "not in its dictionary": file(FLAT, 1, (1, page(1, b"\x01\x02\x00", encoding=8))),
    "Snappy data is damaged": file(FLAT, 1, ONE, codec=1),
    "codec with number 99": file(FLAT, 1, ONE, codec=99),
    "encoding ALP": file(FLAT, 1, (1, page(1, ints(7), encoding=10))),
    "annotation does not suit": file([FLAT[0] | {6: DECIMAL, 7: 5, 8: 2}], 1, ONE),
    "nested over 32 levels": file([group(b"g", REQUIRED, 1)] * 5000 + FLAT, 1, ONE),
    "over 100000 columns": file(FLAT * 100_000, 1, ONE),
    "over the limit of 1024 MiB": file(FLAT, 1, (1, page(1, ints(7), size=HUGE)), codec=1),
    "row is over the limit of 64 MiB": file(
        [leaf(b"c", REPEATED)], 1, (HUGE, page(HUGE, levels(0, (1, HUGE - 1)) + levels((0, HUGE))))
    ),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_published(
    decant, tmp_path, target, words
):
    path = tmp_path / "in.parquet"
    path.write_bytes(REFUSED[words])
    copy = job(parquet_reader(path), text_writer(target, fieldDelimiter="\t"))
    decant.run(copy).failed(words, "in.parquet")
    assert snapshot(target) == {}


def test_a_footer_past_the_limit_is_not_read(decant, tmp_path):
    size = (64 << 20) + 1
    with open(tmp_path / "in.parquet", "wb") as sparse:
        sparse.write(b"PAR1")
        sparse.seek(size, 1)
        sparse.write(struct.pack("<I", size) + b"PAR1")
    decant("inspect", tmp_path / "in.parquet").failed("footer is over the limit of 64 MiB")


def test_a_changed_digit_in_our_file_fails_its_checksum(decant, tmp_path):
    path = write_rows(decant, tmp_path / "out", {"memo": "string"}, [["pay 100"]])
    path.write_bytes(path.read_bytes().replace(b"100", b"900", 1))
    decant("inspect", path).failed("does not match its checksum", 'column "memo"')
