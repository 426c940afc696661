"""The site file, and passwords kept out of jobs."""

import json
import shutil
from decimal import Decimal

import pytest

from harness import Decant, job, orc_rows, orc_writer, stream_reader, stream_writer, text_reader


@pytest.fixture
def site(tmp_path):
    def save(**keys):
        path = tmp_path / "site.json"
        path.write_text(json.dumps(keys, default=str))
        return {"env": {"DECANT_CONFIG": str(path)}}

    return save


@pytest.fixture
def load(tmp_path, target):
    source = tmp_path / "in.csv"
    source.write_text("1.005\nsecret-amount\n")
    writer = orc_writer(target, {"amount": "decimal(5,2)"})
    return lambda **setting: job(text_reader(source, ["double"]), writer, **setting)


def test_defaults_fill_in_only_what_a_job_lacks(decant, site, load, target):
    here = site(setting={"roundingMode": "DOWN", "errorLimit": {"record": 1}})

    receipt = decant.run(load(), **here).ok().receipt
    assert orc_rows(target) == [(Decimal("1.00"),)]
    assert receipt["job"]["definition"]["job"]["setting"]["roundingMode"] == "DOWN"

    decant.run(load(roundingMode="UP"), **here).ok()
    assert orc_rows(target) == [(Decimal("1.01"),)]
    decant.run(load(errorLimit={"percentage": 0.1}), **here).failed("errorLimit.percentage")


def test_plugins_and_the_zone_have_defaults_too(decant, site):
    here = site(
        parameter={"streamwriter": {"fieldDelimiter": "|"}, "hdfswritter": {}},
        common={"column": {"datetimeFormat": "dd.MM.yyyy"}},
        colour=True,
    )
    day = {"type": "date", "value": "2031-07-09", "dateFormat": "yyyy-MM-dd"}

    result = decant.run(job(stream_reader([("long", 1), day]), stream_writer()), **here).ok()

    assert result.stdout == "1|09.07.2031\n"
    assert "hdfswriter" in result.stderr
    assert '"colour"' in result.stderr


def test_folders_get_each_runs_receipt_and_any_rejects(datax, site, load, tmp_path):
    here = site(receiptFolder=tmp_path / "a/receipts", rejectsFolder=tmp_path / "b/rejects")

    datax(load(errorLimit={"record": 1}), **here).ok()
    datax(job(stream_reader([("long", 1)]), stream_writer()), **here).ok()

    receipts = [
        json.loads(path.read_text()) for path in sorted((tmp_path / "a/receipts").iterdir())
    ]
    assert [receipt["rows"]["dirty"] for receipt in receipts] == [1, 0]
    [rejects] = (tmp_path / "b/rejects").iterdir()
    assert json.loads(rejects.read_text())["row"] == "secret-amount"


def test_values_can_be_kept_out_of_every_log(decant, site, load, target):
    here = site(hideValues=True)

    stopped = decant.run(load(), "--log-level", "debug", **here).failed("line 2")
    skipped = decant.run(load(errorLimit={"record": 1}), "--datax", **here).ok()
    compared = decant("verify", load(roundingMode="DOWN"), **here).failed("lacks 1 row")

    assert "secret-amount" not in stopped.output + skipped.output + compared.output + json.dumps(
        stopped.receipt
    )
    assert "only in" not in compared.output
    assert skipped.rejects[0]["row"] == "secret-amount"


def test_it_is_found_beside_the_program(decant, tmp_path):
    for folder in ("bin", "conf"):
        (tmp_path / folder).mkdir()
    installed = Decant(shutil.copy(decant.program, tmp_path / "bin"), tmp_path)
    (tmp_path / "conf/decant.json").write_text('{"parameter": {"streamwriter": {"print": false}}}')

    assert (
        "<row>"
        not in installed(job(stream_reader([("string", "<row>")]), stream_writer())).ok().output
    )


def test_a_bad_site_file_stops_every_job(decant, site, load, tmp_path):
    decant.run(load(), **site(hideValues="perhaps")).failed("hideValues", "site.json")
    decant.run(load(), env={"DECANT_CONFIG": str(tmp_path / "none")}).failed("site file", "none")


def with_password(password):
    """The value holds the password, so the receipt shows that it was read whole."""
    return job(
        stream_reader([("string", "<Zq7 #kp>")], password=password), stream_writer(print=False)
    )


def masked_value(result):
    reader = result.ok().receipt["job"]["definition"]["job"]["content"][0]["reader"]
    return reader["parameter"]["column"][0]["value"]


@pytest.mark.parametrize("content", [b"Zq7 #kp", b"Zq7 #kp\n", b"\xef\xbb\xbfZq7 #kp\r\n\r\n"])
def test_a_password_comes_from_a_file(decant, tmp_path, content):
    (tmp_path / "password").write_bytes(content)

    assert masked_value(decant.run(with_password({"file": tmp_path / "password"}))) == "<******>"


def test_a_password_comes_from_the_environment(decant):
    assert (
        masked_value(decant.run(with_password({"env": "PW"}), env={"PW": "Zq7 #kp"})) == "<******>"
    )


def test_a_password_that_cannot_be_fetched_is_named(decant, tmp_path):
    (tmp_path / "wide").write_text("Zq7", encoding="utf-16")

    decant.run(with_password({"env": "NO_SUCH"})).failed("NO_SUCH is not set", '"password"')
    decant.run(with_password({"file": tmp_path / "none"})).failed("could not read")
    decant.run(with_password({"file": tmp_path / "wide"})).failed("not one line of UTF-8")
    decant.run(with_password({"vault": "x"})).failed('{"env": NAME}')
