"""Time and memory grow no faster than the job."""

import json
import resource

import pytest

from harness import job, orc_reader, orc_rows, orc_writer, text_lines, text_reader, text_writer


def address_space(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


@pytest.mark.parametrize("file_type", ["orc", "parquet"])
def test_many_columns_are_found_by_name_in_any_order_and_case(decant, tmp_path, target, file_type):
    names = [f"column_{n}" for n in range(3000)]
    source = tmp_path / "in.csv"
    source.write_text(",".join(names) + "\n" + ",".join(names) + "\n")
    wanted = [{"name": name.upper(), "type": "string"} for name in names[::-1]]
    writer = orc_writer(target, wanted, fileType=file_type)
    decant.run(job(text_reader(source, wanted, skipHeader=True), writer)).ok()

    reader = orc_reader(target, wanted[::-1], fileType=file_type)
    decant.run(job(reader, text_writer(tmp_path / "back"))).ok()
    assert text_lines(tmp_path / "back") == [",".join(names)]


@pytest.mark.optimised
@pytest.mark.parametrize("declared", ["string", "decimal"])
@pytest.mark.parametrize(("start", "total", "dirty"), [("7", "1.50", 1), ("0.", "2.28", 0)])
def test_a_huge_number_is_left_out_of_the_balance(
    decant, tmp_path, target, declared, start, total, dirty
):
    source = tmp_path / "in.csv"
    source.write_text(f"1.50\n{start}{'7' * 20_000_000}\n")
    copy = job(
        text_reader(source, [declared]),
        orc_writer(target, {"amount": "decimal(9,2)"}),
        errorLimit={"record": 1},
    )
    peak = tmp_path / "peak"
    result = decant.run(copy, prefix=["time", "-f", "%M", "-o", peak]).ok()

    assert result.rows["dirty"] == dirty
    assert len(json.dumps(result.receipt)) < 10_000
    assert result.column("amount")["sum"] == result.column("amount")["balance"]["source"] == total
    assert int(peak.read_text()) < 128 << 10


@pytest.mark.optimised
def test_a_wide_file_is_checked_in_little_memory(decant, tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text(",".join(["1"] * 800) + "\n")
    writer = orc_writer(target, {f"column_{n}": "bigint" for n in range(800)})
    result = decant("check", job(text_reader(source), writer), preexec_fn=address_space(400))
    assert "column_799" in result.ok().stdout


@pytest.mark.optimised
def test_eight_channels_fit_in_a_small_address_space(decant, tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text("".join(f"{n},row number {n}\n" for n in range(400_000)))
    writer = orc_writer(target, {"id": "bigint", "memo": "string"}, compress="SNAPPY")
    copy = job(text_reader(source, ["long", "string"]), writer, channel=8)
    assert len(decant.run(copy, preexec_fn=address_space(400)).ok().receipt["files"]) == 8
    assert len(orc_rows(target)) == 400_000
