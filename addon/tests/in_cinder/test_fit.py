"""Cinders that differ from the tested ones. Each is a patched copy, run in a process of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import cinder_backup_status

BASE = "cinder.volume.driver:BaseVD"
ASK = """
import json
from cinder_backup_status import cli, drivers
answer, code = cli.fit()
from cinder.volume.drivers import lvm, nfs
class Site(nfs.NfsDriver.__mro__[-3]):
    pass
Site.__abstractmethods__ = frozenset()
classes = {"lvm": lvm.LVMVolumeDriver, "nfs": nfs.NfsDriver, "site": Site}
holds = {name: drivers.rules_for(object.__new__(cls)) for name, cls in classes.items()}
print(json.dumps({**answer, "code": code, **holds}))
"""
HELD = ["volume", "volume", "volume"]


@pytest.fixture
def patched(tmp_path):
    def ask(*edits):
        copy = tmp_path / "cinder"
        ignored = shutil.ignore_patterns("tests", "locale")
        shutil.copytree(Path(find_spec("cinder").origin).parent, copy, copy_function=os.symlink, ignore=ignored)
        for name, pattern, replacement in edits:
            text, count = re.subn(pattern, replacement, (copy / name).read_text())
            assert count, pattern
            (copy / name).unlink()
            (copy / name).write_text(text)
        path = f"{tmp_path}:{Path(cinder_backup_status.__file__).parents[1]}"
        output = subprocess.check_output([sys.executable, "-B", "-c", ASK], env={**os.environ, "PYTHONPATH": path})
        answer = json.loads(output)
        assert (answer["fits"], answer["code"]) == (True, 0)
        return answer

    return ask


def test_a_tested_release_raises_no_alarm_even_with_other_comments_and_docstrings(patched):
    answer = patched(("volume/driver.py", r'"""Return a volume to do backup\.', '# Patched.\n\n        """Reworded.'))
    assert answer["untested"] == [], "After a change to HOOKS, run `make fingerprints`."
    assert (answer["lvm"], answer["site"]) == (["size", "nothing", "size"], ["volume", "size", "volume"])


def test_a_changed_copy_condition_is_named_and_holds_every_volume(patched):
    answer = patched(("volume/driver.py", 'previous_status == "in-use"', 'volume.attach_status == "attached"'))
    assert answer["untested"] == [
        f"{BASE}._get_backup_volume_temp_{copy} has changed. "
        "A backup that depends on it holds its volume to the end, as on stock Cinder."
        for copy in ("snapshot", "volume")
    ]
    assert answer["lvm"] == answer["nfs"] == HELD


def test_a_renamed_base_class_is_named_and_its_drivers_are_held(patched):
    answer = patched(("volume/drivers/remotefs.py", r"\bRemoteFSDriver\b", "SharedFileDriver"))
    assert "cinder.volume.drivers.remotefs:RemoteFSDriver is missing." in answer["untested"]
    assert (answer["nfs"], answer["site"], answer["lvm"]) == (HELD, HELD, ["size", "nothing", "size"])


def test_other_patches_are_named_and_change_no_hold(patched):
    def add_a_line(function):
        return rf"(?s)\n    def {function}\(.*?:\n", r"\g<0>        patched = True\n"

    answer = patched(
        ("backup/manager.py", *add_a_line("_finish_backup")), ("volume/drivers/lvm.py", *add_a_line("extend_volume"))
    )
    assert answer["untested"] == [
        "cinder.backup.manager:BackupManager._finish_backup has changed.",
        "cinder.volume.drivers.lvm:LVMVolumeDriver.extend_volume has changed.",
    ]
    assert answer["lvm"] == ["size", "nothing", "size"]
