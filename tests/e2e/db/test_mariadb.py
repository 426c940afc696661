"""What is particular to MySQL and MariaDB."""

import itertools
import subprocess
from datetime import datetime
from decimal import Decimal

import pytest

from e2e.db.relay import Relay
from harness import (
    conda_env,
    data_files,
    job,
    orc_rows,
    orc_writer,
    text_lines,
    text_writer,
    wait_until,
)

pytestmark = pytest.mark.only("mariadb")

CIPHER = (
    "SELECT variable_value <> '' FROM information_schema.session_status"
    " WHERE variable_name = 'Ssl_cipher'"
)
SECRET = "not for the server"
END_OF_UPLOAD = b"\0\0\0\2"
# Enough rows for a batch to go by LOAD DATA.
MANY = 40


def relay_to(db, change):
    """Passes each of the server's packets through change(packet, index)."""

    def replies(stream):
        for index in itertools.count():
            if not (header := stream.read(4)):
                return
            packet = change(stream.read(int.from_bytes(header[:3], "little")), index)
            yield len(packet).to_bytes(3, "little") + header[3:] + packet

    relay = Relay(db.address.port, replies=replies)
    relay.url = f"jdbc:mysql://127.0.0.1:{relay.port}/{db.database}"
    return relay


def without_tls(packet, index):
    """Clears CLIENT_SSL among the greeting's capabilities."""
    if index > 0:
        return packet
    at = packet.index(b"\0") + 15
    return packet[:at] + bytes([packet[at] & ~0x08]) + packet[at + 1 :]


def uploads(db):
    return int(db.execute("SHOW GLOBAL STATUS LIKE 'Com_load'")[0][1])


@pytest.mark.parametrize(
    ("scheme", "properties", "encrypted"),
    [
        ("mysql", "", "1"),
        ("mariadb", "", "1"),
        ("mariadb", "useSsl=false", "0"),
        ("mysql", "useSSL=false", "0"),
        ("mysql", "useSSL=true&requireSSL=true&verifyServerCertificate=false", "1"),
        ("mysql", "sslMode=VERIFY_IDENTITY&serverSslCert={ca}", "1"),
        ("mariadb", "sslMode=verify-ca&serverSslCert={ca}", "1"),
    ],
)
def test_tls_is_as_the_url_asks(decant, db, target, scheme, properties, encrypted):
    url = f"{db.bare_url.replace('mysql', scheme)}?{properties.format(ca=db.server.ca)}"
    decant.run(job(db.reader(query=CIPHER, url=url), text_writer(target))).ok()
    assert text_lines(target) == [encrypted]


@pytest.mark.parametrize(
    "properties", ["useSSL=true", "requireSSL=true", "sslMode=REQUIRED", "sslMode=VERIFY_CA"]
)
def test_a_url_that_asks_for_tls_sends_nothing_to_a_server_without_it(
    decant, db, target, properties
):
    with relay_to(db, without_tls) as relay:
        reader = db.reader(query=CIPHER, url=f"{relay.url}?{properties}")
        decant.run(job(reader, text_writer(target))).failed("SSL")
    assert db.user.encode() not in relay.sent


def test_a_url_that_is_silent_on_tls_does_without(decant, db, target):
    with relay_to(db, without_tls) as relay:
        decant.run(job(db.reader(query=CIPHER, url=relay.url), text_writer(target))).ok()
    assert text_lines(target) == ["0"]


@pytest.mark.parametrize(
    "properties",
    [
        "sslMode=VERIFY_CA",
        "sslMode=VERIFY_CA&serverSslCert={other}",
        "sslMode=VERIFY_IDENTITY&serverSslCert={other}",
        "useSSL=true&verifyServerCertificate=true",
    ],
)
def test_an_unknown_certificate_is_refused(decant, db, target, tmp_path, properties):
    other = tmp_path / "other.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=other -keyout /dev/null -out"
    subprocess.run([*request.split(), other], check=True, capture_output=True)
    reader = db.reader(query=CIPHER, url=f"{db.bare_url}?{properties.format(other=other)}")
    decant.run(job(reader, text_writer(target))).failed("certificate")


def test_a_newer_library_verifies_a_certificate_or_is_refused(decant, db, target, tmp_path):
    folder = conda_env("Connector/C 3.4", "mariadb-connector-c=3.4.8")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libmariadb.so.3").symlink_to(next(folder.rglob("libmariadb.so.3")))

    def run(host, properties):
        url = f"{db.bare_url.replace('127.0.0.1', host)}?{properties}"
        reading = job(db.reader(query=CIPHER, url=url), text_writer(target))
        return decant.run(reading, env={"LD_LIBRARY_PATH": tmp_path / "lib"})

    run("127.0.0.1", "sslMode=REQUIRED").ok()
    assert text_lines(target) == ["1"]
    for mode in ("VERIFY_CA", "VERIFY_IDENTITY"):
        run("127.0.0.1", f"sslMode={mode}").failed("does not verify the certificate")
        run("localhost", f"sslMode={mode}").failed("SSL")


def test_a_certificate_for_another_name_is_refused(decant, db, target):
    url = f"{db.bare_url.replace('127.0.0.1', 'localhost')}?serverSslCert={db.server.ca}&sslMode="
    decant.run(job(db.reader(query=CIPHER, url=url + "VERIFY_CA"), text_writer(target))).ok()
    reader = db.reader(query=CIPHER, url=url + "VERIFY_IDENTITY")
    decant.run(job(reader, text_writer(target))).failed("SSL")


def test_a_security_property_is_never_ignored(decant, db, target):
    reader = db.reader(query=CIPHER, url=f"{db.bare_url}?trustCertificateKeyStoreUrl=file:a.jks")
    decant.run(job(reader, text_writer(target))).failed("trustCertificateKeyStoreUrl is not")


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret.txt"
    path.write_text(SECRET)
    return path


@pytest.mark.parametrize("role", ["reader", "writer"])
def test_a_server_that_answers_with_a_request_for_a_file_gets_none(
    decant, db, csv, target, secret, role
):
    def ask_for_file(packet, index):
        return b"\xfb" + bytes(secret) if index == 2 else packet

    table = db.table("v {text}")
    with relay_to(db, ask_for_file) as relay:
        url = f"{relay.url}?useSSL=false&allowLoadLocalInfile=true"
        if role == "reader":
            result = decant.run(job(db.reader(table, url=url), text_writer(target)))
        else:
            result = decant.run(job(csv("a"), db.writer(table, url=url)))
    result.failed()
    assert END_OF_UPLOAD in relay.sent
    assert SECRET.encode() not in relay.sent


def test_a_load_sends_its_rows_whatever_file_the_server_names(decant, db, csv, secret):
    asked = []

    def rename(packet, index):
        if packet != b"\xfbdecant":
            return packet
        asked.append(index)
        return b"\xfb" + bytes(secret)

    table = db.table("v {text}")
    with relay_to(db, rename) as relay:
        decant.run(job(csv(*["a"] * MANY), db.writer(table, url=f"{relay.url}?useSSL=false"))).ok()
    assert asked and SECRET.encode() not in relay.sent
    assert db.rows(table) == [("a",)] * MANY


def test_not_even_the_jobs_own_sql_sends_a_file(decant, db, csv, secret):
    table = db.table("v {text}")
    writer = db.writer(table, preSql=[f"LOAD DATA LOCAL INFILE '{secret}' INTO TABLE @table"])
    decant.run(job(csv("a"), writer)).failed("local infile forbidden")
    assert db.rows(table) == []


@pytest.mark.parametrize(
    ("properties", "mode", "loads"),
    [
        ("", "", 1),
        ("", "NO_BACKSLASH_ESCAPES,ANSI_QUOTES,TRADITIONAL,EMPTY_STRING_IS_NULL", 1),
        ("&allowLoadLocalInfile=false", "NO_BACKSLASH_ESCAPES", 0),
    ],
)
def test_every_type_survives_a_bulk_load_in_any_sql_mode(decant, db, properties, mode, loads):
    columns = ", ".join(["id {int}", *(f"c{i} {s.type}" for i, s in enumerate(db.samples))])
    source, copy = db.table(columns), db.table(columns)
    for row in range(MANY // 2):
        values = ((*s.literals, "NULL")[row % (len(s.literals) + 1)] for s in db.samples)
        db.execute(f"INSERT INTO {source} VALUES ({row}, {', '.join(values)})")
    writer = db.writer(copy, url=db.url + properties, session=[f"SET sql_mode = '{mode}'"])
    undone = "SHOW GLOBAL STATUS LIKE 'Com_rollback_to_savepoint'"
    before = uploads(db), db.execute(undone)

    decant.run(job(db.reader(source), writer)).ok()

    assert (uploads(db) - loads, db.execute(undone)) == before
    same = " AND ".join(db.same.format(a=f"a.c{i}", b=f"b.c{i}") for i in range(len(db.samples)))
    assert db.count(f"{source} a JOIN {copy} b ON a.id = b.id AND {same}") == MANY // 2


def test_a_bulk_load_clips_nothing_even_on_a_lenient_server(decant, db, csv):
    table = db.table("id {int} primary key, n tinyint unsigned not null, e enum('a'), v text")
    bad = {3: "3,256,a,x", 9: "9,\\N,a,x", 17: "1,1,a,x", 25: "25,1,b,x", 33: "33,1,a,東"}
    reader = csv(*(bad.get(i, f"{i},1,a,x") for i in range(1, MANY + 1)))
    writer = db.writer(table, session=["SET sql_mode = ''"])

    result = decant.run(job(reader, writer, errorLimit={"record": 5})).ok()

    assert [reject["position"] for reject in result.rejects] == list(bad)
    assert db.rows(table) == [(i, 1, "a", "x") for i in range(1, MANY + 1) if i not in bad]


def test_a_bulk_replace_keeps_the_last_row(decant, db, csv):
    table = db.table("id {int} primary key, v {int}", [(0, -1)])
    reader = csv(*(f"{i % 2},{i}" for i in range(MANY)))
    decant.run(job(reader, db.writer(table, writeMode="replace"))).ok()
    assert db.rows(table) == [(0, MANY - 2), (1, MANY - 1)]


def test_what_the_server_alters_without_a_warning_is_counted(decant, db, csv):
    table = db.table("id int auto_increment primary key, c char(3), f double(5,2), y year")
    reader = csv('\\N,"a ",1.239,2031', "2,b,1.5,31")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 1})).ok()

    assert db.rows(table) == [(1, "a", 1.24, 2031)]
    counts = [(column["changed"], column["rounded"]) for column in result.receipt["columns"]]
    assert counts == [(1, 0), (1, 0), (0, 1), (0, 0)]
    assert [reject["reason"] for reject in result.rejects] == [
        "a year needs four digits, from 1901 to 2155"
    ]


def test_the_largest_unsigned_bigint_is_exact_or_dirty(decant, db, target):
    table = db.table("v bigint unsigned", [(2**64 - 1,)])
    reader = db.reader(table, column=["v", "v"])
    decant.run(job(reader, orc_writer(target, {"a": "decimal(20,0)", "b": "string"}))).ok()
    assert orc_rows(target) == [(Decimal(2**64 - 1), str(2**64 - 1))]

    writer = orc_writer(target, {"v": "bigint"}, minRows=0)
    narrow = job(db.reader(table), writer, errorLimit={"record": 1})
    assert decant.run(narrow).ok().rows["dirty"] == 1
    assert orc_rows(target) == []


def test_tinyint_1_is_a_number(decant, db, target):
    table = db.table("v tinyint(1)", [(0,), (1,), (5,), (-3,)])
    decant.run(job(db.reader(table), text_writer(target))).ok()
    assert text_lines(target) == ["0", "1", "5", "-3"]


def test_zero_dates_become_null_and_other_odd_values_are_dirty(decant, db, target):
    rows = [("0000-00-00", "0000-00-00 06:15:00", None), ("2020-00-15", None, None)]
    table = db.table("d date, t datetime, c time", [*rows, (None, None, "-838:59:59")])
    writer = orc_writer(target, {"d": "date", "t": "timestamp", "c": "string"})

    result = decant.run(job(db.reader(table), writer, errorLimit={"record": 2})).ok()

    assert orc_rows(target) == [(None, None, None), (None, None, "-838:59:59")]
    assert result.column("d")["changed"] == result.column("t")["changed"] == 1
    assert [reject["position"] for reject in result.rejects] == [2]


def test_text_is_unicode_whatever_the_url_and_the_session_say(decant, db, csv, target):
    assert db.execute("SELECT @@character_set_server") == [("latin1",)]
    table = db.table("v {text}")
    options = {"url": f"{db.url}&characterEncoding=utf8", "session": ["SET NAMES gbk"]}
    decant.run(job(csv("ok🙂"), db.writer(table, **options))).ok()
    decant.run(job(db.reader(table, **options), text_writer(target))).ok()
    assert db.rows(table) == [("ok🙂",)]
    assert text_lines(target) == ["ok🙂"]


@pytest.mark.parametrize("session", [[], ["SET time_zone = '-05:00'"]])
def test_only_a_timestamp_follows_the_jobs_zone(decant, db, target, session):
    table = db.table("wall datetime, instant timestamp null")
    db.execute(f"INSERT INTO {table} VALUES ('2031-07-09 23:30:00', from_unixtime(86400))")
    reader = db.reader(table, url=f"{db.url}&serverTimezone=CST", session=session)
    writer = orc_writer(target, {"wall": "timestamp", "instant": "timestamp"})
    copying = job(reader, writer, common={"column": {"timeZone": "GMT+8"}})
    decant.run(copying, env={"TZ": "America/Chicago"}).ok()
    assert orc_rows(target) == [(datetime(2031, 7, 9, 23, 30), datetime(1970, 1, 2, 8))]


def test_a_large_table_is_split_evenly_from_a_sample(decant, db, target):
    table = db.table("k {bigint} primary key")
    db.execute(f"INSERT INTO {table} SELECT seq * seq FROM seq_1_to_60000")
    db.execute(f"ANALYZE TABLE {table}")
    reader = db.reader(table, splitPk="k", splitFactor=2)

    def rows_sent():
        return int(db.execute("SHOW GLOBAL STATUS LIKE 'Rows_sent'")[0][1])

    before = rows_sent()
    decant.run(job(reader, text_writer(target), channel=2)).ok()

    assert rows_sent() - before < 100_000
    assert sorted(map(int, text_lines(target))) == [i * i for i in range(1, 60_001)]
    assert max(path.read_text().count("\n") for path in data_files(target)) < 16_500


def test_keys_that_sort_oddly_are_each_read_once(decant, db, target):
    rows = [(i, "zab"[i % 3], "2031-07-09" if i % 2 else "0000-00-00") for i in range(30)]
    table = db.table("id {int}, e enum('z','a','b'), d date not null", rows)
    db.execute(f"UPDATE {table} SET d = d + INTERVAL id DAY WHERE id MOD 2")
    for key in ("e", "d"):
        reader = db.reader(table, column=["id"], splitPk=key)
        decant.run(job(reader, text_writer(target), channel=2)).ok()
        assert sorted(map(int, text_lines(target))) == list(range(30))


@pytest.mark.only("mariadb", "odbc-mariadb")
def test_a_table_without_transactions_gets_no_doubled_rows(decant, db, csv):
    table = db.table("id {int}, v {int} not null", suffix="ENGINE=MyISAM")
    reader = csv(*(f"{i},1" if i != 20 else "20,\\N" for i in range(MANY)))

    decant.run(job(reader, db.writer(table, atomic=False), errorLimit={"record": 1})).ok()

    assert db.rows(table) == [(i, 1) for i in range(MANY) if i != 20]
    decant.run(job(reader, db.writer(table))).failed("a table that has transactions")


def test_a_failed_load_undoes_its_truncate(decant, db, csv):
    table = db.table("id {int}", [(0,)])
    writer = db.writer(table, preSql=["truncate table @table"])
    decant.run(job(csv("1", "x"), writer)).failed('"x"')
    assert db.rows(table) == [(0,)]


@pytest.mark.only("mariadb", "odbc-mariadb")
def test_a_stop_does_not_wait_for_a_slow_query(decant, db, target):
    running = decant.start(job(db.reader(query="SELECT sleep(1000)"), text_writer(target)))
    wait_until(lambda: db.job_sessions("state = 'User sleep'"))
    running.stop().failed(code=143)
    db.cut_connections()


@pytest.mark.only("mariadb")
def test_digits_are_never_taken_for_the_place_of_a_member(decant, db, csv):
    table = db.table("id int, e enum('0','1','x'), s set('1','2')")
    reader = csv("1,0,2", "2,2,1", "3,1,3", '4,x,"1,2"', "5,+3,1")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 3})).ok()

    assert db.rows(table) == [(1, "0", "2"), (4, "x", "1,2")]
    assert sorted(reject["position"] for reject in result.rejects) == [2, 3, 5]
