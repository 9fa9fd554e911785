import shutil

import pytest

import tree


class Copy:
    """A copy of the checkout, for a test to spoil."""

    def __init__(self, root):
        self.root = root
        for name in ("addon", "changelogs", "docs", "meta", "playbooks", "plugins", "roles", "tools"):
            shutil.copytree(tree.ROOT / name, root / name, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests*"))
        for name in ("galaxy.yml", "requirements.txt", "requirements.yml"):
            shutil.copy(tree.ROOT / name, root)

    def replace(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new))

    def write(self, path, text):
        (self.root / path).write_text(text)


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)
