"""The committers' contract, on HDFS."""

import pytest

from e2e.contract.suite import ServerContract, Store
from harness import orc_writer


class HdfsFolder(Store):
    # The NameNode's calls that change something.
    step_words = "create complete mkdirs rename delete"
    stride = 3

    def __init__(self, hdfs):
        self.hdfs, self.path = hdfs, hdfs.folder()

    def writer(self, reload):
        options = {"defaultFS": self.hdfs.url, "fileType": "text"}
        mode = "truncate" if reload else "append"
        return orc_writer(self.path, ["id bigint"], writeMode=mode, **options)

    def reset(self, rows):
        self.hdfs("dfs", "-rm", "-r", "-f", "-skipTrash", f"{self.path}/*")
        self.hdfs.put(f"{self.path}/part__old", rows)

    def rows(self):
        return sorted(map(int, self.hdfs.lines(self.path)))

    def leftovers(self):
        """Staging whose owner had not yet signed it is empty, and goes when its lease lapses."""
        entries = (line.split() for line in self.hdfs("dfs", "-ls", "-R", self.path).splitlines())
        names = (entry[-1].removeprefix(self.path) for entry in entries if entry[4] != "0")
        return [name for name in names if name.startswith("/.") and "key" not in name]

    def finish_pending(self, decant):
        if f"{self.path}/.decant-journal" in self.hdfs.tree(self.path):
            decant("recover", self.hdfs.url + self.path).ok()


class TestHdfs(ServerContract):
    @pytest.fixture
    def store(self, hdfs):
        return HdfsFolder(hdfs)
