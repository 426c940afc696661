"""What is particular to ODBC."""

import re
import socket
import subprocess
import threading
from decimal import Decimal

import pyarrow
import pyarrow.orc
import pytest

from e2e.db.relay import Relay
from harness import data_files, job, orc_reader, plugin, text_lines, text_writer, wait_until

BOTH = ("odbc-postgres", "odbc-mariadb")


@pytest.mark.only("odbc-postgres")
def test_oraclewriter_keeps_38_digits_of_a_decimal_that_is_read_as_double(decant, db, target):
    values = [
        Decimal("9" * 28 + "." + "9" * 10),
        Decimal("-1234567890123456789012345678.0123456789"),
    ]
    amounts = pyarrow.array(values, pyarrow.decimal128(38, 10))
    pyarrow.orc.write_table(pyarrow.table({"a": amounts, "b": amounts}), target / "in.orc")
    table = db.table("bounded numeric(38,10), bare numeric")
    writer = db.writer(table)
    assert writer["name"] == "oraclewriter"

    decant.run(job(orc_reader(target, ["double", "double"]), writer)).ok()

    assert db.rows(table) == [(value, value) for value in sorted(values)]


@pytest.mark.only(*BOTH)
def test_arrays_carry_full_width_text_among_short_and_long_values(decant, db):
    long = "longtext CHARACTER SET utf8mb4" if "mariadb" in db.name else "text"
    rows = [(i, "🙂" * (i % 201), "東" * (300_000 if i == 77 else i)) for i in range(700)]
    columns = f"id {{int}}, v {{text}}, w {long}"
    source, narrow, wide = db.table(columns, rows), db.table(columns), db.table(columns)

    reader = db.reader(source, column=["id", "v"], fetchSize=64)
    decant.run(job(reader, db.writer(narrow, column=["id", "v"]))).ok()
    decant.run(job(db.reader(source), db.writer(wide))).ok()

    assert db.rows(narrow, "id, v") == [row[:2] for row in rows]
    assert db.rows(wide) == rows


@pytest.mark.only(*BOTH)
def test_a_password_stays_a_password_in_a_data_source(decant, db, target, tmp_path):
    table = db.table("id {int}", [(1,)])
    user, _ = db.login_without_insert(table)
    password = "a;Port=1}b{ %41+"
    verb = "IDENTIFIED BY" if "mariadb" in db.name else "PASSWORD"
    db.execute(f"ALTER USER {user} {verb} '{password}'")
    settings = db.url.removeprefix("jdbc:odbc:").replace("{", "").replace("}", "")
    settings += ";Servername=127.0.0.1"
    (tmp_path / "odbc.ini").write_text("[sales]\n" + settings.replace(";", "\n") + "\n")
    reader = db.reader(table, url="jdbc:odbc:sales", username=user, password=password)

    decant.run(job(reader, text_writer(target)), env={"ODBCINI": str(tmp_path / "odbc.ini")}).ok()

    assert text_lines(target) == ["1"]


@pytest.mark.only("odbc-postgres")
def test_dates_that_the_driver_would_alter_are_dirty(decant, db, target):
    table = db.table("id int, d date, t timestamp, z timestamptz, c time")
    db.execute(f"INSERT INTO {table} VALUES (0, '9999-12-31', '0044-03-15', NULL, '23:59:59.5')")
    odd = [(c, v) for c in "dtz" for v in ("infinity", "-infinity", "0044-03-15 BC", "12345-01-01")]
    for column, value in [*odd, ("c", "24:00:00")]:
        db.execute(f"INSERT INTO {table} (id, {column}) VALUES (1, '{value}')")

    setting = {"errorLimit": {"record": 99}, "common": {"column": {"timeZone": "UTC"}}}
    result = decant.run(job(db.reader(table), text_writer(target), **setting)).ok()

    assert [line[:24] for line in text_lines(target)] == ["0,9999-12-31,0044-03-15 "]
    assert result.rows["dirty"] == len(odd) + 1


@pytest.mark.only("odbc-mariadb")
def test_a_zero_date_is_counted_as_changed(decant, db, target):
    table = db.table("d date, t datetime")
    db.execute(f"SET STATEMENT sql_mode = '' FOR INSERT INTO {table} VALUES (0, 0), (NULL, NULL)")

    result = decant.run(job(db.reader(table), text_writer(target))).ok()

    assert text_lines(target) == ["null,null"] * 2
    assert [column["changed"] for column in result.receipt["columns"]] == [1, 1]


@pytest.mark.only("odbc-postgres")
def test_a_character_that_oracle_would_store_as_a_question_mark_is_dirty(decant, db, csv):
    """PostgreSQL is given what Oracle has for naming its character set."""
    table = db.table("v varchar(9)")
    writer = db.writer(table, url=db.url + ";dialect=oracle")
    reader = csv("a", "東", "東🙂", "한")
    unchecked = decant.run(job(reader, writer, errorLimit={"record": 2})).ok()
    assert "may be stored as ?" in unchecked.stderr

    settings = [("NLS_CHARACTERSET", "ZHS16GBK")]
    db.table("parameter text, value text", settings, name="nls_database_parameters")
    db.execute(f"DELETE FROM {table}; CREATE SCHEMA utl_i18n")
    db.undo_later("DROP SCHEMA utl_i18n CASCADE")
    db.execute("CREATE FUNCTION utl_i18n.map_charset(text) RETURNS text RETURN right($1, 3)")
    result = decant.run(job(reader, writer, errorLimit={"record": 2})).ok()

    assert db.rows(table) == [("a",), ("東",)]
    assert ["GBK lacks" in str(reject) for reject in result.rejects] == [True, True]


@pytest.mark.only("odbc-postgres")
def test_a_float_of_oracles_that_would_round_is_refused(decant, db, csv):
    """PostgreSQL is given tables in place of Oracle's dictionary, where the job names a synonym."""
    table = db.table("wide numeric, narrow numeric")
    floats = [("BANK", "RATES", "wide", "FLOAT", 126), ("BANK", "RATES", "narrow", "FLOAT", 5)]
    floats += [("OTHER", "RATES", "wide", "FLOAT", 5)]
    objects = [(owner, "RATES", "TABLE") for owner in ("BANK", "OTHER")]
    db.table("owner text, object_name text, object_type text", objects, name="all_objects")
    synonyms = "owner text, synonym_name text, table_owner text, table_name text, db_link text"
    db.table(synonyms, [("PUBLIC", table.upper(), "BANK", "RATES", None)], name="all_synonyms")
    dictionary = "owner text, table_name text, column_name text, data_type text, data_precision int"
    db.table(dictionary, floats, name="all_tab_columns")

    def load(column):
        writer = db.writer(f"public.{table}", url=db.url + ";dialect=oracle", column=[column])
        return decant.run(job(csv("123.45"), writer))

    assert '"narrow" is a FLOAT that would round' in load("narrow").stderr
    load("wide").ok()
    assert db.rows(table) == [(Decimal("123.45"), None)]


def through(db, relay):
    return re.sub(r"Port=\d+", f"Port={relay.port}", db.url) + ";SSLmode=disable"


def port_of(db):
    return int(re.search(r"Port=(\d+)", db.url)[1])


def replacing(right, wrong):
    """For a relay: changes a value as a careless driver would.

    A result's value follows its length, and a parameter is put into the SQL in place of CAST's ?.
    """
    value = re.compile(
        rb"(?:(?<=\0\0\0.)|(?<=WHEN CAST\('))" + re.escape(right.encode()), re.DOTALL
    )

    def pieces(stream):
        while data := stream.read1(65536):
            yield value.sub(wrong.encode(), data)

    return pieces


LOSSES = {
    "38 digits": (
        "1234567890123456789012345678.0123456789",
        "1234567890123456800000000000.0000000000",
    ),
    "the fraction of a second": ("2031-07-09 01:02:03.123456", "2031-07-09 01:02:03.123000"),
    "Chinese text": ("中文", "??????"),
}


@pytest.mark.only("odbc-postgres")
@pytest.mark.parametrize("what", LOSSES)
def test_a_driver_that_would_change_a_value_stops_the_job_at_connect(decant, db, csv, target, what):
    table = db.table("id int", [(1,)])
    with Relay(port_of(db), replies=replacing(*LOSSES[what])) as relay:
        reading = job(db.reader(table, url=through(db, relay)), text_writer(target))
        decant.run(reading).failed(f"does not keep {what}", "it read")

    with Relay(port_of(db), requests=replacing(*LOSSES[what])) as relay:
        writer = db.writer(table, url=through(db, relay), preSql=["DELETE FROM @table"])
        decant.run(job(csv("2"), writer)).failed(f"does not keep {what}", "on the way")
    assert db.rows(table) == [(1,)]


@pytest.mark.only(*BOTH)
def test_a_result_with_lobs_comes_in_arrays(decant, db, tmp_path):
    long = "longtext CHARACTER SET utf8mb4" if "mariadb" in db.name else "text"
    sizes = {17: 4095, 18: 4096, 19: 8192, 4095: 9000, 4096: 50_000, 4999: 8193}
    rows = [(i, f"{i}東".ljust(sizes.get(i, 0), "x"), bytes(sizes.get(i, 1))) for i in range(5000)]
    columns = f"id {{int}}, v {long}, b {{binary}}"
    source, copy = db.table(columns, rows), db.table(columns)

    result = decant.run(job(db.reader(source), db.writer(copy)), "--log-level", "debug").ok()

    assert db.execute(f"SELECT * FROM {copy} ORDER BY id") == rows
    # MariaDB's driver cannot go back for the rest of a value.
    array_rows = re.search(rf"FROM {source}\n.*fetching (\d+) rows", result.stderr)[1]
    assert (int(array_rows) > 100) == (db.name == "odbc-postgres")


@pytest.mark.only("odbc-postgres")
def test_a_query_of_several_statements_gives_its_first_result(decant, db, target):
    """As T-SQL has them. The driver can describe this one only by running it."""
    table, log = db.table("id int", [(1,), (2,)]), db.table("n int")
    batch = f"INSERT INTO {log} VALUES (1); SELECT id * 10 AS v INTO TEMP picked FROM {table};"
    url = f"{db.url};dialect=sqlserver;UseServerSidePrepare=0"

    def read(rest):
        return decant.run(job(db.reader(query=batch + rest, url=url), text_writer(target)))

    read("SELECT v FROM picked ORDER BY 1; DROP TABLE picked").ok()
    assert (text_lines(target), db.count(log)) == (["10", "20"], 1)
    read("SELECT v FROM picked; SELECT 1 / 0").failed("division by zero")


@pytest.mark.only(*BOTH)
def test_a_query_may_end_in_a_comment(decant, db, target):
    decant.run(job(db.reader(query="SELECT 7 -- seven"), text_writer(target))).ok()
    assert text_lines(target) == ["7"]


@pytest.mark.only("odbc-postgres")
def test_an_upsert_takes_the_key_of_the_table_that_the_session_means(decant, db, csv):
    name = db.table("a int primary key, b int unique", [(1, 1)])
    db.execute(f"CREATE SCHEMA mine; CREATE TABLE mine.{name} (a int unique, b int primary key)")
    db.undo_later("DROP SCHEMA mine CASCADE")
    db.insert(f"mine.{name}", [(1, 1)])
    writer = db.writer(name, writeMode="update", session=["SET search_path = mine, public"])

    decant.run(job(csv("2,1"), writer)).ok()

    assert (db.rows(f"mine.{name}"), db.rows(name)) == ([(2, 1)], [(1, 1)])


@pytest.mark.only(*BOTH)
@pytest.mark.parametrize("named_by", ["session", "job"])
def test_all_of_a_jobs_sql_runs_in_one_zone(decant, db, named_by):
    is_mysql = "mariadb" in db.name
    instant = "timestamp null" if is_mysql else "timestamptz"
    source, copy = db.table(f"id int, at {instant}"), db.table(f"id int, at {instant}")
    db.insert(source, [(1, "2031-07-08 20:00:00"), (2, "2031-07-09 20:00:00")])  # in UTC
    setting = "SET time_zone = '+08:00'" if is_mysql else "SET TIME ZONE 'Asia/Shanghai'"
    session = [setting] if named_by == "session" else None
    common = {"column": {"timeZone": "+08:00"}} if named_by == "job" else None
    day = "at >= '2031-07-09' AND at < '2031-07-10'"
    reader = db.reader(source, where=day, session=session)
    before = ["INSERT INTO @table VALUES (0, '2031-07-09 04:00:00')"]

    decant.run(job(reader, db.writer(copy, session=session, preSql=before), common=common)).ok()

    assert db.rows(copy, "id, at = '2031-07-08 20:00:00'") == [(0, True), (1, True)]


@pytest.mark.only("odbc-postgres")
def test_a_session_keeps_the_servers_zone_and_both_instants_of_one_local_time(decant, db):
    db.execute(f"ALTER DATABASE {db.database} SET TimeZone = 'America/New_York'")
    db.undo_later(f"ALTER DATABASE {db.database} RESET TimeZone")
    times = ["2031-11-02 03:30+00", "2031-11-02 05:30+00", "2031-11-02 06:30+00"]
    source = db.table("id int, at timestamptz", enumerate(times))
    copy = db.table("id int, at timestamptz")

    decant.run(job(db.reader(source, where="at::date = '2031-11-02'"), db.writer(copy))).ok()

    assert db.rows(copy) == db.rows(source)[1:]


@pytest.mark.only("odbc-postgres")
def test_a_roles_time_limit_does_not_end_a_copy(decant, db, target):
    user, password = db.login_without_insert(db.table("id int"))
    db.execute(f"ALTER ROLE {user} SET statement_timeout = '1h'")
    query = "SELECT current_setting('statement_timeout')"
    reader = db.reader(query=query, username=user, password=password)
    decant.run(job(reader, text_writer(target))).ok()
    assert text_lines(target) == ["0"]


@pytest.mark.only("odbc-postgres")
def test_a_stop_does_not_wait_for_a_server_that_is_silent(decant, db, target):
    asked, released = threading.Event(), threading.Event()

    def until_asked(stream):
        while data := stream.read1(65536):
            if b"'silence'" in data:
                asked.set()
            if asked.is_set():
                released.wait()
                return
            yield data

    with Relay(port_of(db), requests=until_asked) as relay:
        reader = db.reader(query="SELECT 'silence'", url=through(db, relay))
        running = decant.start(job(reader, text_writer(target)))
        try:
            wait_until(asked.is_set)
            running.process.terminate()
            assert running.wait(timeout=60).code == 143
        finally:
            released.set()


@pytest.mark.only("odbc-mariadb")
def test_what_mysql_alters_without_a_warning_is_counted(decant, db, csv):
    table = db.table(
        "id int auto_increment primary key, c char(3), f double(5,2), y year, e enum('x','0')"
    )
    reader = csv('\\N,"a ",1.239,2031,0', "2,b,1.5,31,x", "3,b,1.5,2031,1")

    result = decant.run(job(reader, db.writer(table), errorLimit={"record": 2})).ok()

    assert db.rows(table) == [(1, "a", 1.24, 2031, "0")]
    counts = [(column["changed"], column["rounded"]) for column in result.receipt["columns"]]
    assert counts == [(1, 0), (1, 0), (0, 1), (0, 0), (0, 0)]
    assert [reject["column"] for reject in result.rejects] == ["y", "e"]


@pytest.mark.only("odbc-mariadb")
def test_a_float_with_fixed_decimals_keeps_them(decant, db):
    source = db.table("fixed float(12,2), free float", [(2000000.25, 0.1)])
    copy = db.table("fixed decimal(12,2), free decimal(12,10)")
    decant.run(job(db.reader(source), db.writer(copy))).ok()
    assert db.rows(copy) == [(Decimal("2000000.25"), Decimal("0.1"))]


@pytest.mark.only("odbc-mariadb")
def test_a_timestamp_in_an_hour_that_occurs_twice_is_dirty(decant, db):
    """The zone is one hour ahead of UTC until `change`, when its clocks go back."""
    change, zone = 1_900_000_000, db.new_name()
    for name, rows in {
        "time_zone": "(9999, 'N')",
        "time_zone_name": f"('{zone}', 9999)",
        "time_zone_transition_type": "(9999, 0, 3600, 0, 'A'), (9999, 1, 0, 0, 'B')",
        "time_zone_transition": f"(9999, {change}, 1)",
    }.items():
        db.execute(f"INSERT INTO mysql.{name} VALUES {rows}")
        db.undo_later(f"DELETE FROM mysql.{name} WHERE time_zone_id = 9999")
    source = db.table("at timestamp null")
    for step in (-3601, -3600, 3599, 3600):
        db.execute(f"INSERT INTO {source} VALUES (from_unixtime({change + step}))")
    in_zone = [f"SET time_zone = '{zone}'"]

    for reading, writing in [(in_zone, None), (None, in_zone)]:
        copy = db.table("at timestamp null")
        sides = db.reader(source, session=reading), db.writer(copy, session=writing)
        assert decant.run(job(*sides, errorLimit={"record": 2})).ok().rows["dirty"] == 2
        assert db.rows(copy, f"unix_timestamp(at) - {change}") == [(-3601,), (3600,)]


@pytest.mark.only("odbc-mariadb")
def test_a_condition_that_mysql_only_warns_of_fails_the_job(decant, db, target):
    table = db.table("day date", [("2031-06-30",)])
    reader = db.reader(table, where="day = '2031-06-31'")
    decant.run(job(reader, text_writer(target, minRows=0))).failed("2031-06-31")


@pytest.mark.only("odbc-postgres")
def test_what_postgresql_would_round_or_cut_is_refused_or_dirty(decant, db, csv):
    table = db.table("amounts numeric(9,2)[], span interval(0), label name")
    for column, value in [("amounts", "{1.239}"), ("span", "00:00:01.5")]:
        load = job(csv(value), db.writer(table, column=[column]))
        decant.run(load).failed(f'could round column "{column}"')

    load = job(
        csv("a" * 63, "b" * 64), db.writer(table, column=["label"]), errorLimit={"record": 1}
    )
    assert decant.run(load).ok().rows["dirty"] == 1
    assert db.rows(table, "label") == [("a" * 63,)]


@pytest.mark.only("odbc-postgres")
def test_a_large_table_of_sql_servers_is_split_by_a_sample_of_its_pages(decant, db, target):
    """PostgreSQL is given the statistics, and has the same clause but for the word PERCENT."""
    table = db.table("k bigint")
    db.execute(f"INSERT INTO {table} SELECT i::bigint * i FROM generate_series(1, 4000) i")
    db.execute("CREATE SCHEMA sys")
    db.undo_later("DROP SCHEMA sys CASCADE")
    db.execute(
        """CREATE TABLE sys.tables AS SELECT 7 object_id;
        CREATE TABLE sys.partitions AS SELECT 7 object_id, 0 index_id, 100001 AS rows;
        CREATE FUNCTION sys.object_id(text) RETURNS int RETURN 7;
        CREATE FUNCTION sys.db_name() RETURNS text RETURN 'bank';
        CREATE FUNCTION sys.parsename(text, int) RETURNS text RETURN NULL"""
    )

    def in_postgresql(stream):
        while data := stream.read1(65536):
            data = data.replace(b" PERCENT)", b"        )")
            yield data.replace(
                b"IF @@LOCK_TIMEOUT = -1 SET LOCK_TIMEOUT ", b"SET LOCK_TIMEOUT = ".rjust(40)
            )

    with Relay(port_of(db), requests=in_postgresql) as relay:
        options = {"url": through(db, relay) + ";dialect=sqlserver", "snapshot": False}
        options["session"] = ["SET search_path = public, sys"]
        reader = db.reader(table, splitPk="k", splitFactor=2, **options)
        decant.run(job(reader, text_writer(target), channel=2)).ok()

    assert sorted(map(int, text_lines(target))) == [i * i for i in range(1, 4001)]
    assert max(path.read_text().count("\n") for path in data_files(target)) < 1100
    assert b"TABLESAMPLE SYSTEM (99.99" in relay.sent and b"NTILE" not in relay.sent


@pytest.mark.only("odbc-postgres")
def test_an_atomic_load_finds_a_commit_that_follows_no_semicolon_in_t_sql(decant, db, csv):
    options = {"url": db.url + ";dialect=sqlserver", "preSql": ["DELETE FROM @table\nCOMMIT"]}
    writer = db.writer(db.table("id int"), atomic=True, **options)
    decant.run(job(csv("1"), writer)).failed("preSql[0], which can end a transaction")


def reading(name, url, target):
    connection = [{"jdbcUrl": [url], "querySql": ["SELECT 1"]}]
    reader = plugin(name, username="someone", password="Zq7#kp", connection=connection)
    return job(reader, text_writer(target))


@pytest.mark.parametrize(
    ("name", "url", "message"),
    [
        ("oraclereader", "jdbc:oracle:thin:@127.0.0.1:1521:orcl", "Oracle Instant Client"),
        ("sqlserverreader", "jdbc:sqlserver://127.0.0.1:1433", "msodbcsql18"),
        ("rdbmsreader", "jdbc:odbc:Driver=Nothing", "odbcinst -q -d"),
    ],
)
def test_a_missing_driver_is_named(decant, target, tmp_path, name, url, message):
    (tmp_path / "odbcinst.ini").touch()
    decant.run(reading(name, url, target), env={"ODBCSYSINI": str(tmp_path)}).failed(message)


def test_sql_server_gets_no_login_without_the_tls_that_the_url_asks_for(decant, target):
    """The server here answers a TDS PRELOGIN with: encryption is not supported."""
    options = bytes.fromhex("00 000b 0006  01 0011 0001  ff  0f0007d00000  02")
    reply = bytes([4, 1, 0, 8 + len(options), 0, 0, 1, 0]) + options

    def packet_types(properties):
        types = []

        def serve():
            while True:
                try:
                    client = listener.accept()[0]
                except OSError:
                    return
                with client:
                    types.extend(client.recv(4096)[:1])
                    client.sendall(reply)
                    types.extend(client.recv(4096)[:1])

        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=serve, daemon=True)
            thread.start()
            url = f"jdbc:sqlserver://127.0.0.1:{listener.getsockname()[1]};odbcDriver=FreeTDS;"
            decant.run(reading("sqlserverreader", url + properties, target)).failed()
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()
        return set(types)

    prelogin, login = 0x12, 0x10
    assert packet_types("encrypt=false") == {prelogin, login}
    assert packet_types("encrypt=true;trustServerCertificate=true") == {prelogin}


def test_no_client_library_is_linked(decant):
    linked = subprocess.run(["ldd", decant.program], capture_output=True, text=True, check=True)
    assert "libc.so" in linked.stdout
    assert not [name for name in ("libmariadb", "libsqlite", "libodbc") if name in linked.stdout]
