"""Files that pyarrow, and so Apache's C++ library, writes."""

import random
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc

from e2e.orc.inspected import assert_same_rows, inspected
from harness import job, orc_reader, snapshot, stream_writer, text_lines, text_writer

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def integers(rng, count, bits):
    """Stretches that lead a writer to each form of run."""
    low, high = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    values = [low, high, low, -1, 0]
    while len(values) < count:
        size, width = rng.choice([3, 9, 60, 600]), rng.randrange(1, bits)
        start, step = rng.randrange(-(2**width), 2**width), rng.randrange(-9, 9)
        small = [start + rng.randrange(16) for _ in range(size)]
        values += rng.choice(
            [
                [start + step * i for i in range(size)],
                [rng.randrange(-(2**width), 2**width) for _ in range(size)],
                sorted(small, reverse=step < 0),
                [value + 2**width if rng.random() < 0.03 else value for value in small],
            ]
        )
    return [min(max(value, low), high) for value in values[:count]]


def decimals(rng, count, precision, scale):
    top = 10**precision - 1
    digits = [top, -top] + [
        rng.choice([1, -1]) * rng.randrange(10 ** rng.randint(0, precision))
        for _ in range(count - 2)
    ]
    return [Decimal(f"{value}e-{scale}") for value in digits]


@pytest.fixture(scope="module")
def every_type():
    rng, count = random.Random(11), 3000

    def each(make):
        return [make() for _ in range(count)]

    def text():
        return "".join(rng.choices('ab"\\\n 东🙂', k=rng.choice([0, 1, 5, 90])))

    def maybe(value):
        return None if rng.random() < 0.2 else value

    def nested():
        item = {
            "tags": maybe({f"k{i}": maybe(i) for i in range(rng.randrange(3))}),
            "s": maybe(text()),
        }
        return [maybe(item) for _ in range(rng.randrange(4))]

    item = pa.struct({"tags": pa.map_(pa.string(), pa.int32()), "s": pa.string()})
    columns = [
        (pa.bool_(), each(lambda: rng.random() < 0.3)),
        *((getattr(pa, f"int{bits}")(), integers(rng, count, bits)) for bits in (8, 16, 32, 64)),
        (pa.float32(), each(lambda: rng.choice([rng.gauss(0, 1e9), float("inf")]))),
        (pa.float64(), each(lambda: rng.choice([rng.gauss(0, 1e-9), float("nan")]))),
        *(
            (pa.decimal128(p, s), decimals(rng, count, p, s))
            for p, s in [(1, 0), (18, 2), (18, 18), (19, 0), (38, 0), (38, 18), (38, 38)]
        ),
        (pa.string(), each(text)),
        (pa.binary(), each(lambda: rng.randbytes(rng.randrange(9)))),
        (pa.date32(), each(lambda: rng.randint(-719162, 2932896))),
        (pa.timestamp("ns"), each(lambda: round(rng.randint(-(2**62), 2**62), -rng.randrange(10)))),
        (pa.list_(item), each(nested)),
    ]
    table = {}
    for index, (kind, values) in enumerate(columns):
        share = (0, 0.05, 0.95)[index % 3]
        table[f"c{index}"] = pa.array([None if rng.random() < share else v for v in values], kind)
    return pa.table(table | {"empty": pa.nulls(count, pa.string())})


@pytest.mark.parametrize(
    ("compression", "version", "dictionaries", "strategy"),
    [
        ("uncompressed", "0.11", 1.0, "speed"),
        ("zlib", "0.11", 0.0, "speed"),
        ("snappy", "0.12", 1.0, "speed"),
        ("lz4", "0.12", 0.0, "compression"),
        ("zstd", "0.12", 1.0, "compression"),
    ],
)
def test_every_type_in_each_encoding(
    decant, tmp_path, every_type, compression, version, dictionaries, strategy
):
    path = tmp_path / "all.orc"
    orc.write_table(
        every_type,
        path,
        compression=compression,
        file_version=version,
        dictionary_key_size_threshold=dictionaries,
        compression_strategy=strategy,
        stripe_size=100_000,
        batch_size=700,
    )
    assert_same_rows(inspected(decant, path), every_type)


def test_an_instant_is_given_in_the_jobs_zone(decant, tmp_path, target):
    orc.write_table(pa.table({"at": pa.array([0], pa.timestamp("s", "UTC"))}), tmp_path / "a.orc")
    reader, common = orc_reader(tmp_path / "a.orc", ["string"]), {"column": {"timeZone": "PRC"}}
    decant.run(job(reader, text_writer(target), common=common)).ok()
    assert text_lines(target) == ["1970-01-01 08:00:00"]


@pytest.mark.parametrize("channel", [1, 4])
def test_each_row_of_many_stripes_arrives_once(decant, tmp_path, target, channel):
    rng = random.Random(5)
    noise = [rng.randbytes(400) for _ in range(100_000)]
    path = tmp_path / "big.orc"
    orc.write_table(pa.table({"n": range(len(noise)), "noise": noise}), path, stripe_size=2_000_000)
    assert orc.ORCFile(path).nstripes >= 15

    result = decant.run(job(orc_reader(path, ["long"]), text_writer(target), channel=channel)).ok()

    numbers = [int(line) for line in text_lines(target)]
    assert (numbers if channel == 1 else sorted(numbers)) == list(range(len(noise)))
    assert (len(result.receipt["files"]) > 1) == (channel > 1)


def test_files_with_and_without_names_are_read_by_position(decant, tmp_path, target):
    (table := tmp_path / "table").mkdir()
    amounts = pa.array([Decimal("1.5")], pa.decimal128(3, 1)), [Decimal("2.25")]
    orc.write_table(pa.table({"_col0": [1], "_col1": amounts[0]}), table / "old")
    orc.write_table(pa.table({"id": [2], "amt": amounts[1]}), table / "new")
    decant.run(job(orc_reader(table, ["long", "decimal(9,2)"]), text_writer(target))).ok()
    assert sorted(text_lines(target)) == ["1,1.50", "2,2.25"]


def test_older_files_may_lack_a_column_if_the_job_says_so(decant, tmp_path, target):
    (table := tmp_path / "table").mkdir()
    orc.write_table(pa.table({"id": [1]}), table / "old")
    orc.write_table(pa.table({"day": pa.array([22469], pa.date32()), "ID": [2]}), table / "new")
    columns = [{"name": "id", "type": "long"}, {"name": "day", "type": "date"}]

    decant.run(job(orc_reader(table, columns), text_writer(target))).failed(
        'no column named "day"', "table/old", "onMissingColumn"
    )
    decant.run(job(orc_reader(table, columns, onMissingColumn="null"), text_writer(target))).ok()
    assert sorted(text_lines(target)) == ["1,null", "2,2031-07-09"]


def test_nested_columns_count_once_and_read_as_json(decant, tmp_path, target):
    table = {
        "a": [1],
        "b": [["p", "q"]],
        "c": pa.array([{"k": 1}], pa.map_(pa.string(), pa.int32())),
        "d": pa.array([Decimal("12.50")], pa.decimal128(6, 2)),
    }
    orc.write_table(pa.table(table), tmp_path / "n.orc")
    columns = [{"index": 3, "type": "double"}, "string", "string"]
    reader = orc_reader(tmp_path / "n.orc", columns)
    decant.run(job(reader, text_writer(target, fieldDelimiter="\t"))).ok()
    assert text_lines(target) == ['12.50\t["p","q"]\t{"k":1}']


def test_a_dirty_row_is_reported_with_its_place(decant, tmp_path, target):
    days = pa.array([0] * 2999 + [3_000_000], pa.date32())
    orc.write_table(pa.table({"day": days}), tmp_path / "d.orc", stripe_size=1, batch_size=1000)
    copy = job(orc_reader(tmp_path / "d.orc"), text_writer(target), errorLimit={"record": 1})
    result = decant.run(copy).ok()
    [reject] = result.rejects
    assert (result.rows["written"], reject["position"]) == (2999, 3000)
    assert "years 1 to 9999" in reject["reason"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[: len(data) // 2], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data + b"\n", "postscript"),
        (lambda data: data[:2000] + data[3000:], "stripe 1 overlaps"),
        (
            lambda data: data[:1000].replace(ZSTD_MAGIC, b"lost") + data[1000:],
            'column "text", stripe 1',
        ),
        (lambda data: b"id,amount\n1,2\n", "not an ORC file"),
    ],
)
def test_a_damaged_file_gets_one_error_and_leaves_the_old_output(
    decant, tmp_path, target, damage, words
):
    path = tmp_path / "rows.orc"
    orc.write_table(
        pa.table({"text": [f"row {n**2}" for n in range(5000)]}), path, compression="zstd"
    )
    copy = job(orc_reader(path), text_writer(target))
    decant.run(copy).ok()
    before = snapshot(target)

    path.write_bytes(damage(path.read_bytes()))
    result = decant.run(copy).failed(words, str(path))

    assert result.output.count(words) == 1
    assert snapshot(target) == before


def test_a_transactional_file_is_refused_wherever_it_lies(decant, tmp_path, target):
    names = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction"]
    events = pa.table({name: [0] for name in names} | {"row": [{"id": 1}]})
    orc.write_table(events, tmp_path / "copied.orc")
    decant.run(job(orc_reader(tmp_path / "copied.orc"), text_writer(target))).failed(
        "transactional"
    )


@pytest.mark.optimised
def test_a_stripe_larger_than_the_memory_allowed_is_read(decant, tmp_path):
    path = tmp_path / "one-stripe.orc"
    block = pa.table({"text": ["x" * 10_000] * 1000})
    with orc.ORCWriter(path, compression="lz4", stripe_size=2**30) as writer:
        for _ in range(40):
            writer.write(block)
    assert orc.ORCFile(path).nstripes == 1

    copy = job(orc_reader(path), stream_writer(print=False))
    assert decant.run(copy, prefix=["prlimit", f"--data={2**27}"]).ok().rows["written"] == 40_000
