"""The start-up clean-up of a real cinder-backup, and what makes it pass over that."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart.clean_up import Skip
from rabbitmq import until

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
    for number, (status, volume_status) in enumerate(UNFINISHED.items()):
        uuid = f"00000000-0000-0000-0000-00000000000{number}"
        insert("volume_types", id=uuid, name=status)
        insert(
            "volumes", id=uuid, status=volume_status, previous_status="available", size=1, volume_type_id=uuid, **owner
        )
        insert("backups", id=uuid, status=status, host="real", volume_id=uuid, restore_volume_id=uuid, **owner)
    return [*config_args, "--config-file", str(tmp_path / "backup.conf")]


@contextmanager
def started(helper, site, pid_file):
    program = Path(sys.executable).with_name("cinder-backup")
    with subprocess.Popen([program, *site], start_new_session=True) as service:
        try:
            pid_file.with_suffix(".new").write_text(str(service.pid))
            pid_file.with_suffix(".new").replace(pid_file)
            until(lambda: service.poll() is not None or helper.probe("backup", "real", 0) == "working", 180)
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
