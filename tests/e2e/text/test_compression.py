"""Compressed text, against Python's codecs and Hadoop's."""

import bz2
import gzip
import io
import random
import zipfile
import zlib

import pyarrow
import pytest

from e2e.text.texts import hive_reader, hive_writer, only_bytes
from harness import data_files, text_writer


def make_rows():
    """Enough for several blocks of each of Hadoop's codecs."""
    rng = random.Random(5)
    return [[str(i), f"转账 {rng.getrandbits(200):x}"] for i in range(13_000)]


ROWS = make_rows()
TEXT = "".join(f"{number},{memo}\n" for number, memo in ROWS).encode()
COLUMNS = {"id": "int", "memo": "string"}


def zipped(**entries):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in entries.items():
            writer.writestr(name, content)
    return archive.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        (name,) = archive.namelist()
        return archive.read(name)


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "deflate": zlib.compress,
    "zstd": lambda content: pyarrow.compress(content, "zstd", asbytes=True),
    "lz4": lambda content: pyarrow.compress(content, "lz4", asbytes=True),
}
UNPACKERS = {
    "gzip": gzip.decompress,
    "bzip2": bz2.decompress,
    "zip": unzipped,
    "zstd": lambda content: pyarrow.decompress(content, len(TEXT), "zstd", asbytes=True),
}


@pytest.mark.parametrize("codec", PACKERS)
def test_every_member_is_read(copier, codec):
    pack = PACKERS[codec]
    copier.read(pack(TEXT[:1001]) + pack(b"") + pack(TEXT[1001:]), compress=codec).ok()
    assert copier.rows == ROWS


def test_every_file_in_a_zip_is_read_with_its_header(copier):
    entries = {"a.csv": "id\n1", "more/": "", "more/b.csv": "\ufeffid\n2\n", "__MACOSX/._a": "\0"}
    copier.read(zipped(**entries), compress="zip", skipHeader=True).ok()
    assert copier.rows == [["1"], ["2"]]


@pytest.mark.parametrize("codec", [*PACKERS, "zip"])
def test_a_file_that_is_cut_off_fails(copier, codec):
    content = PACKERS[codec](TEXT) if codec in PACKERS else zipped(a=TEXT)
    copier.read(content[:-3], compress=codec).failed(f"{codec} data", copier.source)
    assert data_files(copier.target) == []


def test_a_wrong_checksum_fails(copier):
    content = bytearray(gzip.compress(TEXT))
    content[-6] ^= 1
    copier.read(content, compress="gzip").failed("damaged")


def test_compression_is_named_and_never_guessed(copier):
    copier.read(gzip.compress(TEXT)).failed('"compress": "gzip"')


@pytest.mark.parametrize("codec", UNPACKERS)
def test_python_unpacks_what_we_write(copier, target, codec):
    copier.write(ROWS, text_writer(target, compress=codec)).ok()
    assert UNPACKERS[codec](only_bytes(target)) == TEXT
    assert "." not in data_files(target)[0].name


def test_gzip_of_many_blocks_is_one_member_and_about_as_small_as_gzips(copier, target):
    rng = random.Random(6)
    rows = [[str(i), f"{rng.getrandbits(30)}.{rng.getrandbits(50)}"] for i in range(60_000)]
    text = "".join(f"{number},{amount}\n" for number, amount in rows).encode()
    copier.write(rows, hive_writer(target, COLUMNS, fieldDelimiter=",", compress="gzip")).ok()

    first_member = zlib.decompressobj(wbits=31)
    assert first_member.decompress(only_bytes(target)) == text
    assert first_member.eof and not first_member.unused_data
    assert len(only_bytes(target)) <= 1.08 * len(gzip.compress(text, 6))


def hadoop_codec(spark, class_name):
    hadoop = spark._jvm.org.apache.hadoop
    return hadoop.util.ReflectionUtils.newInstance(
        spark._jvm.java.lang.Class.forName(class_name), spark._jsc.hadoopConfiguration()
    )


# Hadoop itself has no LZO, and its Zstandard needs a native library. DataX uses aircompressor too.
HADOOP_CODECS = {
    "gzip": "org.apache.hadoop.io.compress.GzipCodec",
    "bzip2": "org.apache.hadoop.io.compress.BZip2Codec",
    "deflate": "org.apache.hadoop.io.compress.DefaultCodec",
    "hadoop-snappy": "org.apache.hadoop.io.compress.SnappyCodec",
    "lz4": "org.apache.hadoop.io.compress.Lz4Codec",
    "zstd": "io.airlift.compress.zstd.ZstdCodec",
    "lzo": "io.airlift.compress.lzo.LzopCodec",
    "lzo_deflate": "io.airlift.compress.lzo.LzoCodec",
}


def pour(stream):
    # Hadoop packs a write that is larger than its buffer as one block of several chunks.
    for part in (TEXT[:100], TEXT[100:400_000], TEXT[400_000:]):
        stream.write(part)
    stream.close()


@pytest.mark.parametrize("name", HADOOP_CODECS)
def test_we_read_hadoops_codecs_by_name_or_suffix(spark, copier, tmp_path, name):
    codec = hadoop_codec(spark, HADOOP_CODECS[name])
    path = tmp_path / f"000000_0{codec.getDefaultExtension()}"
    pour(codec.createOutputStream(spark._jvm.java.io.FileOutputStream(str(path))))

    copier.export(hive_reader(path, fieldDelimiter=",")).ok()
    assert copier.rows == ROWS
    copier.read(path.read_bytes(), compress=name).ok()
    assert copier.rows == ROWS
    copier.read(path.read_bytes()[:-3], compress=name).failed("cut off")


def test_we_read_framed_snappy(spark, copier, tmp_path):
    path = tmp_path / "framed"
    file = spark._jvm.java.io.FileOutputStream(str(path))
    pour(spark._jvm.org.xerial.snappy.SnappyFramedOutputStream(file))
    copier.export(hive_reader(path, fieldDelimiter=",", compress="framing-snappy")).ok()
    assert copier.rows == ROWS


@pytest.mark.parametrize("name", ["gzip", "bzip2", "deflate", "hadoop-snappy", "lz4", "zstd"])
def test_hadoop_reads_what_we_write(spark, copier, target, name):
    copier.write(ROWS, hive_writer(target, COLUMNS, fieldDelimiter=",", compress=name)).ok()

    (path,) = data_files(target)
    codec = hadoop_codec(spark, HADOOP_CODECS[name])
    assert path.suffix == codec.getDefaultExtension()
    stream = codec.createInputStream(spark._jvm.java.io.FileInputStream(str(path)))
    assert spark._jvm.org.apache.commons.io.IOUtils.toByteArray(stream) == TEXT
    stream.close()
