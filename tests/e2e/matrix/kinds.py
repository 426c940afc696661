"""The column types of each system, with their edge values.

A kind's `family` says how values.py reads the text that the system itself gives for a value.
"""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Kind:
    type: str  # as a user declares it
    family: str
    values: tuple
    element: "Kind | None" = None
    arrow: pa.DataType | None = None
    # Like some other kind in all that decant sees, so it meets only its own kind and text.
    minor: bool = False
    # It may count a value that only its spelling tells from the source's.
    wary: bool = False
    only: str | None = None  # "source" or "target"

    def __repr__(self):
        return self.type


def kind(type, family, *values, **more):
    return Kind(type, family, values, **more)


NINES = "9" * 38
UUID = "123e4567-e89b-12d3-a456-426655440000"
# What plain text may say, for every type that reads text.
TEXTS = (
    *("", " a ", "abc", "A", "b,a", "東京🙂", "a\\b'\"c", "x" * 70, "t", "0", "1", "-1", "007"),
    *("00001010", "24", "2024", "1.239", "1e3", f"{NINES}.5", "NaN", "2031-07-09", "25:00:00"),
    *("01:02:03.0000005", "2031-07-09 01:02:03.1234567", "2031-07-09T01:02:03Z", "1.01 years"),
    *("{" + UUID.upper() + "}", '{"b": 1, "a": 0.12345678901234567890}', '{"a": 1, "a": 2}'),
    *("[1, 2]", "{1.239,NULL}", '{"2031-07-09 12:00"}', "(1.239,a)", "2001:DB8:0::1"),
    *("(0.12345678901234567890,2)", '["2031-07-09 12:00",2031-07-11)', "a=>1,a=>2"),
)


def texts(*values):
    """Literals for servers that give a backslash no meaning."""
    return tuple("'" + value.replace("'", "''") + "'" for value in values)


def array(element, *values, type=None, **more):
    return kind(type or f"{element.type}[]", "array", *values, element=element, **more)


POSTGRES_SETUP = """
    CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION cube;
    CREATE EXTENSION ltree; CREATE EXTENSION seg;
    CREATE TYPE mood AS ENUM ('abc', 'A', '1');
    CREATE TYPE priced AS (amount numeric(5,2), unit text);
    CREATE DOMAIN cents AS numeric(5,2);
"""
# These take no text, so nothing can be copied into them.
POSTGRES_INTERNAL = {
    *("pg_node_tree", "pg_ndistinct", "pg_dependencies", "pg_mcv_list", "gtsvector"),
    *("pg_brin_bloom_summary", "pg_brin_minmax_multi_summary", "ghstore", "ltree_gist"),
}


def _postgres():
    def one(type, family, *values, **more):
        is_wary = family in ("other", "zoned time")
        return kind(type, family, *texts(*values), wary=is_wary, **more)

    def minor(type, family, *values):
        return one(type, family, *values, minor=True)

    stamps = ("0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "2031-07-09 01:02:03.5")
    scalars = [
        one("boolean", "boolean", "t", "f"),
        one("smallint", "integer", "-32768", "32767", "1"),
        one("integer", "integer", "-2147483648", "2147483647", "20310709", "10"),
        one("bigint", "integer", str(-(2**63)), str(2**63 - 1), "1941325323", "1941325323001"),
        one("real", "float", "3.4028235e38", "1e-40", "0.1", "NaN", "-Infinity", "-0"),
        one("double precision", "double", "1.7976931348623157e308", "1e-320", "1.005", "NaN"),
        one("numeric(18,2)", "decimal", "9999999999999999.99", "-0.01", "2000000.25", "NaN"),
        one("numeric(38,0)", "decimal", NINES, "5"),
        one("numeric(5,-2)", "decimal", "9999900", "-100"),
        one("numeric(65,30)", "decimal", f"{'9' * 65}e-30", "-1e-30"),
        one("numeric", "decimal", "1e300", "1.500", "-Infinity"),
        one("money", "decimal", "-92233720368547758.08", "0.01"),
        one("text", "text", *TEXTS),
        one("character varying(3)", "text", "東京🙂", "a "),
        one("character(3)", "padded", "a", "abc"),
        one("name", "text", "abc", "x" * 63),
        one('"char"', "text", "x"),
        one("mood", "text", "abc", "1"),
        one("xml", "text", '<a b="1">&amp;</a>'),
        one("oid", "counter", "4294967295", "1"),
        one("bytea", "binary", "", r"\x00ff5c27", "abc", "\\x" + UUID.replace("-", "")),
        one("date", "date", "0001-01-01", "9999-12-31", "2031-07-09", "infinity"),
        one("time without time zone", "time", "00:00:00", "23:59:59.999999", "24:00:00"),
        one("timestamp without time zone", "timestamp", *stamps, "0044-03-15 12:00 BC"),
        one("timestamp(0) without time zone", "timestamp", "2031-07-09 01:02:03"),
        one("timestamp with time zone", "instant", "1900-01-01Z", "2031-07-09 01:02:03.00045-05"),
        one("time with time zone", "zoned time", "23:59:59.999999-15:59", "12:00:00+08"),
        one("interval", "interval", "1 mon -2 days 03:04:05.000006", "25:00:00.5", "01:02:03"),
        one("interval(0)", "interval", "-01:02:03"),
        one("bit(1)", "bit string", "1", "0"),
        one("bit(8)", "bit string", "00001010", "11111111"),
        one("bit varying", "bit string", "", "0010", "1" * 70),
        one("uuid", "uuid", UUID),
        one("json", "json", '{"a": 1,  "a": [null]}', '["a", null]', "5", "{}"),
        one("jsonb", "json", f'{{"n": {NINES}.10, "s": "\\""}}', "[1.239]", '"a"'),
        one("inet", "network address", "192.0.2.1", "2001:db8::1", "192.0.2.1/24"),
        one("cidr", "network address", "192.0.2.0/24"),
        one("point", "other", "(1,2)", "(0.1,1e-300)"),
        one("int4range", "other", "[1,2)", "empty"),
        one("daterange", "other", "[2031-07-09,infinity)"),
        one("tsvector", "other", "a:1A fat:2"),
        one("priced", "other", '(1.23,"a b")', "(,)"),
        one("cents", "decimal", "-999.99"),
        one("hstore", "other", "a=>1"),
        one("cube", "other", "(1,2)"),
        minor("citext", "text", "Abc"),
        minor("refcursor", "text", "abc"),
        *(minor(name, "counter", "4294967295") for name in ("xid", "cid", "xid8")),
        minor("macaddr", "other", "08:00:2b:01:02:03"),
        minor("macaddr8", "other", "08:00:2b:01:02:03:04:05"),
        minor("line", "other", "{1,2,3}"),
        *(minor(name, "other", "((0.1,2),(3,4))") for name in ("lseg", "box", "path", "polygon")),
        minor("circle", "other", "<(1,2),0.1>"),
        *(minor(name, "other", "(1,3]") for name in ("int8range", "numrange")),
        *(minor(name, "other", "[2031-07-09 01:02:03.5,)") for name in ("tsrange", "tstzrange")),
        *(minor(f"{n}multirange", "other", "{[1,2),[5,7)}") for n in ("int4", "int8", "num")),
        *(minor(f"{n}multirange", "other", "{[2031-07-09,)}") for n in ("date", "ts", "tstz")),
        *(minor(name, "other", "1 2") for name in ("int2vector", "oidvector")),
        *(minor(name, "other", "10:20:10,14") for name in ("txid_snapshot", "pg_snapshot")),
        *(minor(name, "other", "a.b") for name in ("ltree", "lquery")),
        *(minor(name, "other", "a & b") for name in ("tsquery", "ltxtquery")),
        minor("tid", "other", "(1,2)"),
        minor("pg_lsn", "other", "16/B374D848"),
        minor("jsonpath", "other", "$.a[0]"),
        minor("aclitem", "other", "pg_monitor=r/pg_monitor"),
        minor("seg", "other", "1.5 .. 2.5"),
        minor("regclass", "other", "pg_type"),
        minor("regtype", "other", "integer"),
        minor("regproc", "other", "now"),
        minor("regprocedure", "other", "abs(integer)"),
        minor("regoper", "other", "||/"),
        minor("regoperator", "other", "+(integer,integer)"),
        minor("regconfig", "other", "english"),
        minor("regdictionary", "other", "simple"),
        minor("regnamespace", "other", "public"),
        minor("regrole", "other", "pg_monitor"),
        minor("regcollation", "other", '"C"'),
    ]
    major = {
        "integer": texts("{}", "{{1,2},{NULL,4}}", "[0:1]={5,6}"),
        "text": texts(r'{"a,b","NULL",NULL,"\"\\",""}', "{a,b}", "{b,a,a}", "{1.239}"),
        **dict.fromkeys(("boolean", "numeric(18,2)", "double precision", "bytea", "date"), ()),
        **dict.fromkeys(("timestamp with time zone", "cents", "uuid", "jsonb", "interval"), ()),
    }
    arrays = [
        array(
            element,
            *major.get(element.type, ()),
            *(
                f"ARRAY[{value}::{element.type}, NULL]"
                for value in element.values[: 0 if element.type == "text" else None]
            ),
            minor=element.type not in major,
            wary=element.wary or element.family in ("binary", "instant", "json", "interval"),
        )
        for element in scalars
        # An array of these two is read as an array of their own elements.
        if not element.type.endswith(("int2vector", "oidvector"))
    ]
    return scalars + arrays


def _mysql(mariadb):
    def one(type, family, *values, **more):
        return kind(type, family, *texts(*values), **more)

    def minor(type, family, *values):
        return kind(type, family, *values, minor=True)

    def shape(type, text):
        return minor(type, "binary", f"ST_GeomFromText('{text}')")

    stamps = ("0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "2031-07-09 01:02:03.5")
    line, ring = "(0 0,1 1)", "((0 0,0 1,1 1,0 0))"
    own = [
        one("uuid", "uuid", UUID),
        one("inet6", "network address", "2001:db8::1"),
        one("inet4", "network address", "192.0.2.1"),
    ]
    return [
        one("tinyint", "integer", "-128", "127", "1"),
        one("tinyint unsigned", "integer", "255"),
        one("smallint", "integer", "-32768", "32767"),
        one("mediumint", "integer", "-8388608", "8388607"),
        one("int", "integer", "-2147483648", "2147483647", "20310709"),
        one("int unsigned", "integer", "4294967295"),
        one("bigint", "integer", str(-(2**63)), str(2**63 - 1), "1941325323001"),
        one("bigint unsigned", "integer", str(2**64 - 1), "0"),
        one("year", "year", "1901", "2024", "2155", "0000"),
        kind("bit(1)", "bit number", "1", "0"),
        kind("bit(8)", "bit number", "10", "53", "255"),
        kind("bit(64)", "bit number", str(2**64 - 1), "1"),
        one("float", "float", "3.402823e38", "1.17549435e-38", "1234567.875", "0.1"),
        one("double", "double", "1.7976931348623157e308", "1e-320", "0.1"),
        one("float(12,2)", "fixed point", "2000000.25", "0.1", "-12345.67"),
        one("double(10,3)", "fixed point", "1234567.891", "1.14", "-0.01"),
        one("decimal(18,2)", "decimal", "9999999999999999.99", "-0.01", "0"),
        one("decimal(6,2) unsigned", "decimal", "9999.99"),
        one("decimal(65,30)", "decimal", f"{'9' * 35}.{'9' * 30}", f"-0.{1:030}"),
        one("longtext", "text", *TEXTS),
        one("varchar(3)", "text", "東京🙂", "a "),
        one("varchar(9) character set latin1", "text", "é", minor=True),
        one("char(3)", "text", "é", "abc"),
        *(minor(type, "text", "'東京'") for type in ("tinytext", "text", "mediumtext")),
        one("enum('abc','a','2','1')", "text", "abc", "1"),
        one("set('a','b','1')", "set", "", "a,b", "1"),
        kind("longblob", "binary", "''", "x'00ff5c27090a'", "'abc'"),
        kind("binary(16)", "binary", f"x'{UUID.replace('-', '')}'"),
        kind("varbinary(3)", "binary", "x'0100'"),
        *(minor(type, "binary", "x'00ff'") for type in ("tinyblob", "blob", "mediumblob")),
        one("date", "date", "0001-01-01", "9999-12-31", "2031-07-09", "0000-00-00", "2020-00-15"),
        one("time(6)", "hours", "23:59:59.999999", "25:00:00", "-838:59:59", "-00:00:00.5"),
        one("time", "hours", "00:00:00", "838:59:59"),
        one("datetime(6)", "timestamp", *stamps),
        one("datetime", "timestamp", "2031-07-09 01:02:03", "0000-00-00 00:00:00"),
        one("timestamp(6) null", "instant", "1970-01-02", "2038-01-18 03:14:07.999999"),
        one("json", "json", '{"b": 1.10,  "a": [null]}', '["a", "b"]', "[1.239]", "5", "{}"),
        shape("geometry", "POINT(0.1 2)"),
        shape("point", "POINT(0.1 2)"),
        shape("linestring", f"LINESTRING{line}"),
        shape("polygon", f"POLYGON{ring}"),
        shape("multipoint", f"MULTIPOINT{line}"),
        shape("multilinestring", f"MULTILINESTRING({line})"),
        shape("multipolygon", f"MULTIPOLYGON({ring})"),
        shape("geometrycollection", "GEOMETRYCOLLECTION(POINT(1 2))"),
        *(own if mariadb else []),
    ]


SQLITE = [
    kind("integer", "integer", str(-(2**63)), str(2**63 - 1), "1941325323001", "1.5", "x'31'"),
    kind("real", "double", "1.7976931348623157e308", "0.1", "9e999", "3", "'seven'"),
    kind("numeric", "decimal", "1e300", "0.1", str(2**63 - 1)),
    kind("decimal(18,2)", "decimal", "9999999999999.99", "-0.01", "1.239"),
    kind("boolean", "boolean", "0", "1", "2"),
    kind("text", "text", *texts(*TEXTS)),
    kind("varchar(1)", "text", "'longer than it says'"),
    # A type that SQLite does not know prefers numbers.
    kind("json", "text", "'[1, 2]'", "'007'", wary=True),
    kind("blob", "binary", "x''", "x'00ff5c27'", f"x'{UUID.replace('-', '')}'"),
    kind("date", "date", "'0001-01-01'", "'9999-12-31'", "'2031-07-09 12:00:00'", "20310709"),
    kind("time", "time", "'00:00:00'", "'23:59:59.999999999'"),
    kind("datetime", "timestamp", "'2031-07-09 01:02:03.123456789'", "1941325323"),
]


def _files(parquet):
    def one(type, family, arrow, *values, **more):
        return kind(type, family, *values, arrow=arrow, **more)

    def of(element, *values):
        arrow = pa.list_(element.arrow)
        return array(element, *values, type=f"array<{element.type}>", arrow=arrow)

    def decimals(precision, scale, *values):
        arrow = pa.decimal128(precision, scale)
        return one(f"decimal({precision},{scale})", "decimal", arrow, *map(Decimal, values))

    nanos = (1941325323_123456789, -(2 * 10**18), 0)
    days = (date(1583, 1, 1), date(9999, 12, 31), date(2031, 7, 9))
    instants = pa.timestamp("ns", "UTC")
    scalars = [
        truth := one("boolean", "boolean", pa.bool_(), True, False),
        one("tinyint", "integer", pa.int8(), -128, 127, 1),
        one("smallint", "integer", pa.int16(), -32768, 32767),
        whole := one("int", "integer", pa.int32(), -(2**31), 2**31 - 1, 20310709),
        one("bigint", "integer", pa.int64(), -(2**63), 2**63 - 1, 1941325323001),
        one("float", "float", pa.float32(), 3.4028235e38, 1e-40, 0.1, float("nan")),
        real := one("double", "double", pa.float64(), 1e308, 1e-320, -0.0, float("inf")),
        amount := decimals(18, 3, "999999999999999.999", "-0.01", "1.239"),
        decimals(38, 10, f"{NINES}e-10", "1e-10"),
        text := one("string", "text", pa.string(), *TEXTS),
        one("varchar(3)", "text", pa.string(), only="target", wary=True),
        one("char(3)", "padded", pa.string(), only="target", wary=True),
        data := one("binary", "binary", pa.binary(), b"", b"\0\xff\\'", bytes(range(16))),
        day := one("date", "date", pa.date32(), *days),
        one("timestamp", "timestamp", pa.timestamp("ns"), *nanos),
        instant := one("timestamp with local time zone", "instant", instants, *nanos),
    ]
    record = pa.struct({"a": pa.int32(), "b": pa.string()})
    nested = [
        wholes := of(whole, [], [1, None, -(2**31)]),
        of(wholes, [[1, 2], [None, 4]], [[1], [2, 3]], [[]], [None]),
        of(text, ["a,b", "NULL", None, '"\\', ""], ["a", "b"], ["b", "a", "a"], ["1.239"]),
        *(of(e, *([v, None] for v in e.values)) for e in (truth, real, amount, data, day, instant)),
        one("map<string,int>", "map", pa.map_(pa.string(), pa.int32()), [("a", 1), ("b", None)]),
        one("struct<a:int,b:string>", "struct", record, {"a": 1, "b": None}),
    ]
    foreign = [
        one("INT(8, unsigned)", "integer", pa.uint8(), 255),
        one("INT(32, unsigned)", "integer", pa.uint32(), 2**32 - 1),
        one("INT(64, unsigned)", "integer", pa.uint64(), 2**64 - 1),
        one("DECIMAL(50,10)", "decimal", pa.decimal256(50, 10), Decimal(f"{'9' * 50}e-10")),
        one("FIXED_LEN_BYTE_ARRAY(16)", "binary", pa.binary(16), bytes(range(16))),
        one("TIME(NANOS)", "time", pa.time64("ns"), 0, 86399_999999999),
        one("TIME(MILLIS)", "time", pa.time32("ms"), 86399_999),
        one("TIMESTAMP(MILLIS)", "timestamp", pa.timestamp("ms"), 253402300799_999),
    ]
    return scalars + nested + ([replace(k, only="source") for k in foreign] if parquet else [])


POSTGRES = _postgres()
MYSQL, MARIADB = _mysql(mariadb=False), _mysql(mariadb=True)
ORC, PARQUET = _files(parquet=False), _files(parquet=True)
CSV = [kind("text", "text", *TEXTS)]
