"""What an auditor reads in a receipt."""

import hashlib
import json
import random
import struct
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext

import pytest
import xxhash

from harness import job, orc_rows, orc_writer, text_lines, text_reader, text_writer

COLUMNS = {"id": "bigint", "amount": "decimal(9,2)", "memo": "string"}


@pytest.fixture
def load(tmp_path, target):
    def make(lines, columns=COLUMNS, writer=None, **setting):
        source = tmp_path / "in.csv"
        source.write_text("".join(f"{line}\n" for line in lines))
        reader = text_reader(source, ["long", "string", "string"], nullFormat="\\N")
        return job(reader, writer or orc_writer(target, columns), **setting)

    return make


def balance_of(column):
    parts = {name: Decimal(total) for name, total in column["balance"].items()}
    return parts | {"written": Decimal(column["sum"])}


def test_it_names_the_program_the_times_and_the_job(decant, load):
    described = load(["1,2,x"])
    writer = described["job"]["content"][0]["writer"]["parameter"]
    writer |= {"fileName": "day${day}", "hadoopConfig": {"store.password": "${storePassword}"}}
    before = datetime.now(UTC).replace(microsecond=0)

    receipt = decant.run(described, "-D", "day=9", "-D", "storePassword=s3same").ok().receipt

    times = [datetime.fromisoformat(receipt[key]) for key in ("started", "ended")]
    assert before <= times[0] <= times[1] <= datetime.now(UTC)
    assert decant("--version").stdout == f"decant {receipt['version']}\n"
    assert receipt["job"]["variables"] == {"day": "9", "storePassword": "******"}
    assert "s3same" not in json.dumps(receipt)
    text = json.dumps(receipt["job"]["definition"], separators=(",", ":"))
    assert '"fileName":"day9"' in text
    assert receipt["job"]["hash"] == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("with_nulls", [True, False])
def test_the_row_hash_is_the_documented_one(decant, load, with_nulls):
    def row_hash(number, cents, memo):
        text = b"" if memo is None else struct.pack("<I", len(memo)) + memo
        present = 0b011 if memo is None else 0b111
        return xxhash.xxh3_128_intdigest(struct.pack("<bqq", present, number, cents) + text)

    rows = [(1, 150, b"rent"), (-2, -1, None), (3, 0, b""), (4, 999999999, b"long" * 20)]
    lines = ["1,1.5,rent", "-2,-0.01,\\N", "3,0,", "4,9999999.99," + "long" * 20]
    if not with_nulls:
        del rows[1], lines[1]

    receipt = decant.run(load(lines * 333)).ok().receipt

    assert receipt["rowHash"] == f"v1:{333 * sum(row_hash(*row) for row in rows) % 2**128:032x}"


def test_every_cent_of_the_source_is_accounted_for(decant, load, target):
    pick = random.Random(6)
    amounts = [
        Decimal(pick.randint(-(10**12), 10**12)).scaleb(-pick.randint(3, 9)) for _ in range(30000)
    ]
    memos = [pick.choice(["keep", "keep", "void"]) for _ in amounts]
    ids = [pick.choice(["1"] * 9 + ["x"]) for _ in amounts]
    void = {"name": "dx_filter", "parameter": {"columnIndex": 2, "paras": ["=", "void"]}}
    lines = [f"{i},{amount:f},{memo}" for i, amount, memo in zip(ids, amounts, memos, strict=True)]

    described = load(
        [*lines, "1,n/a,keep"], channel=2, transformer=[void], errorLimit={"percentage": 1}
    )
    balance = balance_of(decant.run(described).ok().column("amount"))

    expected = dict.fromkeys(["dirty", "filtered", "rounding", "changed", "written"], Decimal(0))
    for i, amount, memo in zip(ids, amounts, memos, strict=True):
        cents = amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
        if memo == "keep" and (i == "x" or abs(cents) >= 10**7):
            expected["dirty"] += amount
        elif memo == "void":
            expected["filtered"] += amount
        else:
            expected["written"] += cents
            expected["rounding"] += amount - cents
    assert balance == expected | {"source": sum(amounts)}
    assert balance["written"] == sum(row[1] for row in orc_rows(target))
    assert all(balance[part] != 0 for part in ("dirty", "filtered", "rounding"))


def test_overflow_to_null_and_transformers_are_changes(decant, load):
    huge = "1" + "0" * 50
    ones = {"name": "dx_pad", "parameter": {"columnIndex": 1, "paras": ["l", "5", "1"]}}

    nulled = decant.run(load([f"1,{huge},x", "2,3,x"], onOverflow="null")).ok()
    edited = decant.run(load(["1,9.50,x", "2,1.25,x"], transformer=[ones])).ok()

    with localcontext(prec=60):
        balance = balance_of(nulled.column("amount"))
        assert (balance["source"], balance["changed"]) == (Decimal(huge) + 3, Decimal(huge))
    balance = balance_of(edited.column("amount"))
    assert (balance["source"], balance["changed"]) == (Decimal("10.75"), -20)


def test_a_writers_own_rounding_and_refusals_are_in_the_balance(decant, tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text('1.005,a\n2.5,"b|c"\n')
    reader = text_reader(source, ["decimal(9,3)", "string"])
    writer = text_writer(target, fieldDelimiter="|", decimalFormat="0.00")

    result = decant.run(job(reader, writer, errorLimit={"record": 1})).ok()

    assert text_lines(target) == ["1.01|a"]
    assert balance_of(result.receipt["columns"][0]) == {
        "source": Decimal("3.505"),
        "written": Decimal("1.01"),
        "dirty": Decimal("2.5"),
        "filtered": 0,
        "rounding": Decimal("-0.005"),
        "changed": 0,
    }


def test_text_is_totalled_as_the_writer_reads_it(decant, load, target):
    writer = orc_writer(target, COLUMNS, decimalSeparator=",", thousandsSeparator=".")
    described = load(['1,"1.234,565",a', "x,2.000,b"], writer=writer, errorLimit={"record": 1})

    balance = balance_of(decant.run(described).ok().column("amount"))

    assert (balance["source"], balance["dirty"]) == (Decimal("3234.565"), 2000)
    assert balance["rounding"] == Decimal("-0.005")
