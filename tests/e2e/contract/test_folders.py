"""The contract, on local disk. The other targets' tests lie beside their servers' other tests."""

import pytest

from e2e.contract.folders import Folder
from e2e.contract.suite import Contract, Load
from harness import stream_writer


class TestFolder(Contract):
    @pytest.fixture
    def store(self, target):
        return Folder(target)


class TestResumedFolder(Contract):
    @pytest.fixture
    def store(self, target):
        return Folder(target, ["--resume"])


class OneFile(Folder):
    def writer(self, reload):
        return stream_writer(path=self.path, fileName="part__old")


class TestStreamWriter(Contract):
    @pytest.fixture
    def load(self, decant, target, tmp_path):
        return Load(decant, OneFile(target), tmp_path, reload=True)
