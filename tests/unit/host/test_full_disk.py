"""Each writer of files, when the kernel refuses the bytes."""

import errno
import resource
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import addon, dump
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.packages import apt, maintainer_scripts
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import files, units


@contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def enter(manager):
    with manager:
        pass


def fill_packages(directory):
    apt._fill(directory / "26", {}, lambda _changes, debs: (debs / "cinder.deb").write_text("package"))


def layout(directory):
    config = SimpleNamespace(addon_root=directory, addon_files={"a.py": "pass"}, run={"id": "run"})
    return SimpleNamespace(config=config, user=None, dump_shell=lambda: ["true"])


HELPER = SimpleNamespace(client_options=lambda: {"options": {}, "database": "", "tls": "off", "files": {}})
WRITERS = {
    "a new file": lambda directory: files.put(directory / "new", "text"),
    "a changed file": lambda directory: files.put(directory / "old", "text"),
    "a unit's override": lambda _directory: enter(units.overridden({"u": "text"})),
    "the add-on": lambda directory: addon.stage(layout(directory), None, {"build": "build"}),
    "the dump": lambda directory: dump.write(layout(directory), HELPER, {"directory": directory}),
    "packages": fill_packages,
    "policy-rc.d": lambda directory: enter(maintainer_scripts.refusing(directory / "old")),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_the_error_names_the_file_and_nothing_is_left(writer, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "RUNTIME", tmp_path)
    monkeypatch.setattr(units, "systemctl", lambda *_: "Id=u.service\nLoadState=loaded\nActiveState=active")
    (tmp_path / "old").write_text("as it was")
    with pytest.raises(RolloutError, match=rf"Cannot write {tmp_path}/.*too large.*run again"), no_room():
        WRITERS[writer](tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "as it was"}


def test_a_full_disk_has_its_remedy():
    with pytest.raises(RolloutError, match=r"/etc/x: No space.* Free some space"), files.writing(Path("/etc/x")):
        raise OSError(errno.ENOSPC, "No space left on device")
