"""The committers' contract, on a partition that the commit must also register."""

import shutil

import pytest

from e2e.contract.folders import Folder
from e2e.contract.suite import ServerContract
from harness import text_lines


class Partitions(Folder):
    """The old rows are in a partition that a reload replaces; an append makes a new one."""

    stride = 2

    def __init__(self, hive):
        self.hive, self.table = hive, hive.create("id bigint", "dt string")
        super().__init__(self.table.folder)

    def writer(self, reload):
        mode, day = ("truncate", "old") if reload else ("append", "new")
        return self.table.writer(writeMode=mode, partition=f"dt={day}")

    def reset(self, rows):
        for name in self.table.partitions():
            self.hive.client.drop_partition_by_name("default", self.table.name, name, False)
        shutil.rmtree(self.path)
        self.path.mkdir()
        self.table.add_partition("dt=old", "".join(f"{row}\n" for row in rows))

    def rows(self):
        folders = [self.path / name for name in self.table.partitions()]
        return sorted(int(line) for folder in folders for line in text_lines(folder))

    def finish_pending(self, decant):
        if (self.path / ".decant-journal").exists():
            decant("recover", self.path, "-o", f"metastoreUri={self.hive.uri}").ok()


class TestHiveTable(ServerContract):
    @pytest.fixture
    def store(self, hive):
        return Partitions(hive)
