"""A folder on local disk as the contract's store."""

import shutil

from e2e.contract.suite import Store
from harness import orc_writer, snapshot, text_lines


class Folder(Store):
    def __init__(self, path, flags=()):
        self.path, self.flags = path, flags

    def writer(self, reload):
        mode = "truncate" if reload else "append"
        return orc_writer(self.path, ["id bigint"], fileType="text", writeMode=mode)

    def reset(self, rows):
        shutil.rmtree(self.path)
        self.path.mkdir()
        (self.path / "part__old").write_text("".join(f"{row}\n" for row in rows))

    def rows(self):
        return sorted(map(int, text_lines(self.path)))

    def leftovers(self):
        """Staging whose owner had not yet signed it is empty, and goes when its lease lapses."""
        files = snapshot(self.path).items()
        return [name for name, data in files if name[0] == "." and data and "key" not in name]

    def finish_pending(self, decant):
        if (self.path / ".decant-journal").exists():
            decant("recover", self.path).ok()
