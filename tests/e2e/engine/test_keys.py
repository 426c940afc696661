"""A slip in a key that decides rows or values stops the job. Other unknown keys only warn."""

import json

import pytest

from harness import job, plugin, stream_reader, stream_writer, text_reader

MASK = [{"name": "dx_mask", "parameter": {"columnIndex": 0, "paras": ["0", "4"]}}]
CONTENT = ("job", "content", 0)
READER = (*CONTENT, "reader", "parameter")


def cards():
    return job(
        stream_reader([("string", "4111222233334444")]),
        stream_writer(),
        transformer=json.loads(json.dumps(MASK)),
        common={"column": {}},
        errorLimit={},
    )


def from_file():
    return job(text_reader("absent.csv", ["date"]), stream_writer())


def from_table():
    connection = [{"jdbcUrl": ["jdbc:sqlite:absent.db"], "table": ["t"]}]
    return job(plugin("sqlitereader", column=["a"], connection=connection), stream_writer())


def with_key(described, place, key, value="x"):
    inner = described
    for step in place:
        inner = inner[step]
    inner[key] = value
    return described


@pytest.mark.parametrize(
    ("make", "place", "key", "meant"),
    [
        (cards, CONTENT, "transformers", "transformer"),
        (cards, CONTENT, "transform", "transformer"),
        (cards, ("job",), "transformer", "transformer"),
        (cards, READER, "transformer", "transformer"),
        (cards, (*CONTENT, "transformer", 0, "parameter"), "params", "paras"),
        (cards, (), "comon", "common"),
        (cards, ("common", "column"), "timezone", "timeZone"),
        (cards, ("common", "column"), "time_zone", "timeZone"),
        (cards, ("job",), "settings", "setting"),
        (cards, ("job", "setting"), "errorlimt", "errorLimit"),
        (cards, ("job", "setting", "errorLimit"), "records", "record"),
        (from_file, (*READER, "column", 0), "fromat", "format"),
        (cards, (*CONTENT, "writer", "parameter"), "fieldDelimeter", "fieldDelimiter"),
        (from_table, READER, "wher", "where"),
        (from_table, READER, "WHERE", "where"),
        (from_table, READER, "where ", "where"),
        (from_table, (*READER, "connection", 0), "where", "where"),
        (from_table, (*READER, "connection", 0), "querySQL", "querySql"),
        (from_table, READER[:-1], "where", "where"),
        (from_table, READER, "querySql", "querySql"),
        (from_table, (*READER, "connection", 0), "preSql", "preSql"),
        (from_file, READER[:-1], "skipHeader", "skipHeader"),
        (cards, ("job", "setting"), "minRows", "minRows"),
        (cards, READER, "minRows", "minRows"),
    ],
)
def test_a_near_miss_stops_the_job(decant, make, place, key, meant):
    result = decant.run(with_key(make(), place, key))

    assert result.failed(f'unknown option "{key}"', f'"{meant}"').stdout == ""


@pytest.mark.parametrize(
    "key",
    [
        *("fetchsize", "pasword", "userName", "splitKey", "_where", "// where", "comment"),
        # These belong to other plugins of DataX and Addax.
        *("collection", "isCompress", "obWriteMode", "timeFormat", "tableRegex", "ddl", "drivers"),
    ],
)
def test_other_keys_only_warn(decant, key):
    result = decant("check", "--offline", with_key(from_table(), READER, key)).ok()

    assert "Correct the key" not in result.output


@pytest.mark.parametrize(
    ("place", "key", "value"),
    [
        (READER, "columns", None),
        (CONTENT, "transformers", []),
        ((*READER, "connection", 0), "where", ""),
        (READER, "querySql", []),
    ],
)
def test_a_key_that_a_template_left_empty_only_warns(decant, place, key, value):
    decant("check", "--offline", with_key(from_table(), place, key, value)).ok()


@pytest.mark.parametrize("place", [READER[:-1], (*READER, "connection", 0)])
def test_so_does_one_that_also_stands_in_its_right_place(decant, place):
    described = with_key(with_key(from_table(), READER, "where"), place, "where")

    decant("check", "--offline", described).ok()


@pytest.mark.parametrize(
    ("site", "words"),
    [
        ('{"hideValue": true}', "hideValues"),
        ('{"setting": {"roundMode": "UP", "onOverflw": "null"}}', "onOverflow"),
        ('{"common": {"column": {"timezone": "UTC"}}}', "timeZone"),
        ('{"parameter": {"streamwriter": {"nulFormat": ""}}}', "nullFormat"),
        ('{"parameter": {"streamwritter": {"nullFormat": ""}}}', "streamwriter"),
        ('{"hideValues": true, "hideValues": false}', "twice"),
    ],
)
def test_the_site_file_is_held_to_the_same(decant, tmp_path, site, words):
    (tmp_path / "site.json").write_text(site)

    result = decant.run(cards(), env={"DECANT_CONFIG": str(tmp_path / "site.json")})

    assert result.failed(words).stdout == ""


def repeating(first):
    return json.dumps(cards(), indent=1).replace('"paras"', f'{first}, "paras"')


@pytest.mark.parametrize(
    "first",
    ['"paras": ["4", "4"]', "'paras': null", r'"par\u0061s": 1 /* , */', '"columnIndex": 1'],
)
def test_one_key_with_two_values_stops_the_job(decant, first):
    assert decant.run(decant.job_file(repeating(first))).failed("twice", "line ").stdout == ""


@pytest.mark.parametrize("first", ['"paras": [ "0","4", ]', '"columnIndex":0', '"//": 1, "//": 2'])
def test_the_same_value_or_a_remark_may_be_repeated(decant, first):
    assert decant.run(decant.job_file(repeating(first))).ok().stdout == "************4444\n"


YAML = """
job:
  content:
    reader:
      name: streamreader
      parameter:
        sliceRecordCount: 1
        column:
          - &first {type: string, value: a}
          - <<: *first
            value: b
            value: %s
    writer: {name: streamwriter}
"""


def test_yaml_may_override_a_merged_key_but_not_its_own(decant):
    assert decant.run(decant.job_file(YAML % "b"), "--yaml").ok().stdout == "a\tb\n"
    decant.run(decant.job_file(YAML % "c"), "--yaml").failed('"value" is there twice', "line 12")


@pytest.mark.parametrize("place", [("common",), ("job", "setting"), READER])
def test_a_time_zone_that_would_have_no_effect_stops_the_job(decant, place):
    decant.run(with_key(cards(), place, "timeZone", "UTC"), "--datax").failed("timeZone", "common")
