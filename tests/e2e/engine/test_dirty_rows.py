"""errorLimit, the rejects file and the receipt's counts."""

import stat
from decimal import Decimal

import pytest

from harness import job, orc_rows, orc_writer, snapshot, text_reader

COLUMNS = {"id": "bigint", "amount": "decimal(5,2)"}


@pytest.fixture
def load(tmp_path, target):
    def make(lines, **setting):
        source = tmp_path / "in.csv"
        source.write_bytes(
            b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
        )
        return job(text_reader(source, ["long", "double"]), orc_writer(target, COLUMNS), **setting)

    return make


def hundred_with_one_bad():
    return ["abc,1" if i == 57 else f"{i},1" for i in range(1, 101)]


def test_the_first_dirty_row_stops_a_job_with_no_limit(decant, load, target):
    decant.run(load(["1,1"])).ok()
    before = snapshot(target)

    result = decant.run(load(hundred_with_one_bad()))

    result.failed('"abc"', 'column "id"', "line 57", "in.csv", "errorLimit")
    assert snapshot(target) == before
    assert result.receipt["status"] == "failed"
    assert result.receipt["rows"]["written"] == 0
    assert result.receipt["rows"]["dirty"] == 1
    assert "line 57" in result.receipt["error"]["context"]
    assert [reject["position"] for reject in result.rejects] == [57]


@pytest.mark.parametrize(
    ("limit", "passes"),
    [
        ({"record": 0}, False),
        ({"record": 1}, True),
        ({"percentage": 0.01}, True),
        ({"percentage": "0.009999"}, False),
        ({"percentage": 0}, False),
        ({"record": 0, "percentage": 0.5}, False),
        ({"record": 5, "percentage": 0}, True),
    ],
)
def test_limits(decant, load, target, limit, passes):
    result = decant.run(load(hundred_with_one_bad(), errorLimit=limit))

    assert result.code == (0 if passes else 1)
    assert len(orc_rows(target)) == 99 if passes else not any(target.iterdir())


def test_datax_mode_needs_a_limit_too(decant, load, target):
    decant.run(load(hundred_with_one_bad()), "--datax").failed("abc", "errorLimit")
    assert not list(target.iterdir())

    result = decant.run(load(hundred_with_one_bad(), errorLimit={"record": 1}), "--datax").ok()

    assert result.rows == {"read": 100, "written": 99, "dirty": 1, "filtered": 0}
    assert "脏数据" in result.output


def test_only_written_rows_are_counted_and_summed(decant, load, target):
    lines = ["1,1.005", "x,2.005", "3.9,1000", "4.9,-0.014", "5", "6,7"]

    result = decant.run(load(lines, errorLimit={"record": 3})).ok()

    assert orc_rows(target) == [(1, Decimal("1.01")), (4, Decimal("-0.01")), (6, Decimal("7"))]
    assert result.receipt["rows"] == {"read": 6, "written": 3, "dirty": 3, "filtered": 0}
    assert result.column("id")["changed"] == 1
    amount = result.column("amount")
    assert (amount["rounded"], amount["changed"], amount["sum"]) == (2, 0, "8.00")
    assert "total 8.00, 2 rounded" in result.stdout
    assert [(r["position"], r["row"]) for r in result.rejects] == [
        (2, "x,2.005"),
        (3, "3.9,1000"),
        (5, "5"),
    ]
    assert [r["column"] for r in result.rejects[:2]] == ["id", "amount"]


def test_rejects_are_private_and_valid_json_whatever_the_bytes(decant, load, tmp_path):
    path = tmp_path / "old-rejects"
    path.write_text('{"source":"stale"}\n')
    path.chmod(0o644)

    decant("run", load([b"1,1", b"\xff\x1b,2"], errorLimit={"record": 1}), "--rejects", path).ok()

    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert '"row":"\\\\xFF\\u001b,2"' in path.read_text()


def test_channels_share_one_limit_and_report_each_row_once(decant, load, target):
    lines = [f"{i},{'bad' if i % 500 == 0 else '0.01'}" for i in range(1, 150_001)]

    result = decant.run(load(lines, channel=4, errorLimit={"record": 300})).ok()

    assert len(result.receipt["files"]) == 4
    assert sorted(r["position"] for r in result.rejects) == list(range(500, 150_001, 500))
    assert result.column("amount")["sum"] == "1497.00"
    assert result.stderr.count("dirty row:") == 100
    decant.run(load(lines, channel=4, errorLimit={"record": 299})).failed("errorLimit.record")


def test_a_total_outgrows_128_bits(decant, tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text(f"{'9' * 38}\n" * 1000)
    copy = job(text_reader(source, ["double"]), orc_writer(target, {"n": "decimal(38,0)"}))

    assert decant.run(copy).ok().column("n")["sum"] == str((10**38 - 1) * 1000)


def test_columns_that_do_not_line_up_are_refused(decant, tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text("1,2,3\n")

    for columns in (["long"] * 3, ["*"]):
        copy = job(text_reader(source, columns), orc_writer(target, COLUMNS))
        decant.run(copy).failed("gives 3 columns", "takes 2")
    assert list(target.iterdir()) == []
