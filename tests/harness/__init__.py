"""What the end-to-end tests share. docs/testing.md describes it."""

from .conda import conda_env, need_micromamba
from .files import data_files, orc_rows, read_orc, snapshot, text_lines
from .java import classpath, java
from .jobs import (
    job,
    orc_reader,
    orc_writer,
    plugin,
    reader_columns,
    stream_reader,
    stream_writer,
    text_reader,
    text_writer,
    writer_columns,
)
from .paths import ROOT
from .program import Decant, Result, Running, wait_until

__all__ = [
    "ROOT",
    "Decant",
    "Result",
    "Running",
    "classpath",
    "conda_env",
    "data_files",
    "java",
    "job",
    "need_micromamba",
    "orc_reader",
    "orc_rows",
    "orc_writer",
    "plugin",
    "read_orc",
    "reader_columns",
    "snapshot",
    "stream_reader",
    "stream_writer",
    "text_lines",
    "text_reader",
    "text_writer",
    "wait_until",
    "writer_columns",
]
