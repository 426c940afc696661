"""decant check --offline: the verdicts on jobs with variables, and the safer defaults."""

import json
import re
import sqlite3

import pytest

from e2e.usability.test_check import verdicts_of
from harness import job, orc_writer, plugin, text_lines, text_reader, text_writer


def database(name, url="jdbc:mysql://db1/bank", table="ledger", **options):
    connection = [{"jdbcUrl": url, "table": table}]
    return plugin(name, **{"connection": connection, "column": ["id", "amount", "memo"]} | options)


def typed(reader, writer):
    """A job's text, in which "<x>" stands for x with no quotes."""
    return re.sub(r'"<(.*?)>"', r"\1", json.dumps(job(reader, writer)))


def orc(**options):
    return {**ORC, "parameter": ORC["parameter"] | options}


ORC = orc_writer("/w", {"id": "bigint", "amount": "decimal(9,2)", "memo": "string"})
TABLE = database("mysqlreader")
VERDICTS = {
    "will run": [
        (database("mysqlreader", column=["<${cols}>"]), ORC),
        (database("mysqlreader", column=["${cols}"]), ORC),
        (database("mysqlreader", column="<$cols>"), database("mysqlwriter")),
        (database("mysqlreader", column=["id", "<${more}>"]), ORC),
        (TABLE, orc(column=["<${cols}>"])),
        (plugin("txtfilereader", path=["<${files}>"], column=["<${cols}>"]), ORC),
        (database("mysqlreader", table=["<${tables}>"]), ORC),
        (database("mysqlreader", "jdbc:mysql://$server:$port/$db"), ORC),
        (database("mysqlreader", "jdbc:mysql://${server}/bank"), ORC),
        (database("sqlserverreader", "jdbc:sqlserver://$server:$port;DatabaseName=$db"), ORC),
        (database("oraclereader", "jdbc:oracle:thin:@$server:$port:$sid"), ORC),
        (database("mysqlreader", "$url", password="<${pw}>"), ORC),
        (TABLE, orc(defaultFS="hdfs://$host:$port")),
    ],
    "will not run": [
        (TABLE, orc(defaultFS="hdfs://host:port")),
        (database("mysqlreader", "jdbc:mysql://host:port/bank", where="day = '${day}'"), ORC),
        (database("rdbmsreader", "jdbc:nosuch://${server}/bank"), ORC),
        (database("mysqlreader", column=["'${day}'"]), ORC),
        (TABLE, orc(path="relative/path", fileName="day${day}")),
        (TABLE, database("sqlitewriter", "jdbc:sqlite:/a.db", ddl="CREATE TABLE ledger (id int)")),
    ],
    "cannot tell": [
        (database("rdbmsreader", "jdbc:${system}://db1/bank"), ORC),
        (TABLE, orc_writer("/w", {"a": "${type}", "b": "int", "c": "int"})),
        (text_reader("/in.csv", csvReaderConfig="<${settings}>"), ORC),
        (database("mysqlreader", **{"<${more}, 'fetchSize'>": 1}), ORC),
    ],
}


@pytest.mark.parametrize("verdict", VERDICTS)
def test_a_verdict_does_not_hang_on_made_up_values(decant, verdict):
    jobs = [decant.job_file(typed(*ends)) for ends in VERDICTS[verdict]]

    result = decant("check", "--offline", *jobs)

    assert verdicts_of(result) == [verdict] * len(jobs), result.output
    assert result.code == (verdict != "will run")


def test_bare_variables_are_listed_but_no_part_of_a_password_or_of_sql(decant):
    url = "jdbc:mysql://$server/bank?password=$ecret1"
    reader = database("mysqlreader", url, password="$ecret2", where="a in (select 1 from v$log)")

    text = decant("check", "--offline", job(reader, ORC)).ok().output

    assert "made-up values for: server\n" in text
    assert "ecret" not in text


def defaults_of(result):
    reports = re.split(r"^\S+: will run.*\n", result.ok().stdout, flags=re.MULTILINE)[1:]
    found = (re.search(r"safer defaults: (.*)", report) for report in reports)
    return [match[1].split(", ") if match else [] for match in found]


def test_each_job_is_told_the_safer_defaults_that_touch_it(decant):
    limit = {"errorLimit": {"record": 0}}
    split = database("mysqlreader", splitPk="id")
    truncating = database("mysqlwriter", preSql=["TRUNCATE ledger"])
    every = {"column": ["*"]}
    jobs = [
        (job(TABLE, orc(writeMode="append"), **limit), []),
        (job(TABLE, text_writer("/w", writeMode="append")), ["dirty-rows"]),
        (job(TABLE, text_writer("/w", writeMode="truncate"), **limit), ["empty-source"]),
        (job(TABLE, database("mysqlwriter"), **limit), ["all-or-nothing"]),
        (job(TABLE, database("mysqlwriter", writeMode="replace"), **limit), []),
        (
            job(
                TABLE, database("mysqlwriter", writeMode="replace", preSql=["SET @a = 1"]), **limit
            ),
            [],
        ),
        (
            job(database("mysqlreader", table="t_[0-3]"), orc(writeMode="append"), **limit),
            ["one-moment"],
        ),
        (job(split, truncating, **limit), ["all-or-nothing", "empty-source"]),
        (job(split, database("mysqlwriter", atomic=True), channel=4, **limit), ["one-moment"]),
        (job(TABLE, database("mysqlwriter", atomic=False), channel=4, **limit), []),
        (
            job(
                database("mysqlreader", **every),
                database("mysqlwriter", atomic=False, **every),
                **limit,
            ),
            ["column-names"],
        ),
    ]

    result = decant("check", "--offline", "--datax", *(described for described, _ in jobs))

    assert defaults_of(result) == [names for _, names in jobs]
    assert "all-or-nothing (2 jobs)" in result.stdout


def test_the_printed_lines_of_the_site_file_give_dataxs_way(decant, tmp_path, target):
    store = sqlite3.connect(tmp_path / "bank.db", isolation_level=None)
    store.executescript("CREATE TABLE t (id integer); CREATE TABLE nothing_new (id integer)")
    url = f"jdbc:sqlite:{tmp_path}/bank.db"
    (tmp_path / "in.csv").write_text("1\nx\n3\n")
    (target / "part__old").write_text("7\n")
    source = text_reader(tmp_path / "in.csv", ["long"])

    def load(**options):
        return database("sqlitewriter", url, "t", column=["id"], **options)

    empty = database("sqlitereader", url, "nothing_new", column=["id"], splitPk="id")
    emptying = job(empty, text_writer(target, writeMode="truncate"), channel=2)
    skipping = job(source, load(preSql=["DELETE FROM t"]))
    failing_late = job(source, load(postSql=["DELETE FROM absent"]), errorLimit={"record": 1})
    jobs = [emptying, skipping, failing_late]
    for described in jobs:
        decant.run(described, "--datax").failed()
    assert text_lines(target) == ["7"]
    assert store.execute("SELECT count(*) FROM t").fetchone() == (0,)

    report = decant("check", "--offline", "--datax", *jobs).ok().stdout
    site = tmp_path / "site.json"
    site.write_text(re.search(r"^\{$.*^\}$", report, re.MULTILINE | re.DOTALL)[0])
    env = {"DECANT_CONFIG": str(site)}

    assert json.loads(site.read_text())["parameter"]["sqlitereader"] == {"snapshot": False}
    after = decant("check", "--offline", "--datax", *jobs, env=env)
    assert defaults_of(after) == [[], [], []] and "warning" not in after.output
    decant.run(emptying, "--datax", env=env).ok()
    assert text_lines(target) == []
    decant.run(skipping, "--datax", env=env).ok()
    decant.run(failing_late, "--datax", env=env).failed("absent")
    assert store.execute("SELECT id FROM t ORDER BY id").fetchall() == [(1,), (1,), (3,), (3,)]
    store.close()
