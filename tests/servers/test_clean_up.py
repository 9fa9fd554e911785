"""The start of a real cinder-backup: what makes it pass over its clean-up, and what tells it from its twin."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart.clean_up import Skip
from rabbitmq import until

WITHOUT_ITS_SHARE = "cinder.backup.drivers.nfs.NFSBackupDriver"
UNFINISHED = {"creating": "backing-up", "restoring": "restoring-backup"}


@pytest.fixture
def site(config_args, tmp_path, insert):
    (tmp_path / "locks").mkdir()
    (tmp_path / "backup.conf").write_text(
        f"""[DEFAULT]
host = real
state_path = {tmp_path}
backup_driver = cinder.backup.drivers.posix.PosixBackupDriver
backup_posix_path = {tmp_path}
[oslo_concurrency]
lock_path = $state_path/locks
"""
    )
    owner = {"user_id": "u", "project_id": "p"}
    for status, volume_status in UNFINISHED.items():
        uuid = str(uuid4())
        insert("volume_types", id=uuid, name=uuid)
        insert(
            "volumes", id=uuid, status=volume_status, previous_status="available", size=1, volume_type_id=uuid, **owner
        )
        insert("backups", id=uuid, status=status, host="real", volume_id=uuid, restore_volume_id=uuid, **owner)
    return [*config_args, "--config-file", str(tmp_path / "backup.conf")]


@contextmanager
def started(helper, site, pid_file, twins=0, heard="working"):
    program = Path(sys.executable).with_name("cinder-backup")
    with subprocess.Popen([program, *site], start_new_session=True) as service:
        try:
            pid_file.with_suffix(".new").write_text(str(service.pid))
            pid_file.with_suffix(".new").replace(pid_file)
            until(lambda: service.poll() is not None or helper.probe("backup", "real", twins) == heard, 180)
            assert service.poll() is None
            until(lambda: helper.answer([("backup", "real")]) == [True])
            yield
        finally:
            service.kill()
            helper.let_go()


def statuses(helper):
    found = helper._database.rows("SELECT b.status, v.status AS its FROM backups b JOIN volumes v USING (id)")
    return {row["status"]: row["its"] for row in found}


def test_one_start_spares_what_is_unfinished_and_the_next_does_not(helper, site, tmp_path):
    pid_file = tmp_path / "pid"
    pid_file.write_text("0")
    skip = Skip(helper.lock_path(site), lambda: int(pid_file.read_text()), 200)
    try:
        with started(helper, site, pid_file):
            assert statuses(helper) == UNFINISHED
            [target] = [link.readlink() for link in (tmp_path / "locks").iterdir()]
    finally:
        was_in_place = skip.end()
    assert was_in_place and not target.exists() and not list((tmp_path / "locks").iterdir())
    with started(helper, site, pid_file):
        assert statuses(helper) == {"error": "available", "available": "error_restoring"}


def test_a_real_twin_does_not_pass_for_a_new_process(helper, site, tmp_path):
    (tmp_path / "broken.conf").write_text(f"[DEFAULT]\nbackup_driver = {WITHOUT_ITS_SHARE}\n")
    broken, pid_file = [*site, "--config-file", str(tmp_path / "broken.conf")], tmp_path / "pid"
    with started(helper, site, pid_file):
        helper.let_go()
        with started(helper, broken, pid_file, twins=1, heard="answering"):
            for _look in range(20):
                assert helper.probe("backup", "real", 1) == "answering"
                time.sleep(0.1)
        with started(helper, site, pid_file, twins=1):
            until(lambda: helper.listeners("backup", "real", True, 3) == 2)
