"""One wrecked cloud, repaired step by step. The tests run in this order."""

import re
import shlex
import uuid

import pytest

from day2.tools import module, openstack, wait_until
from day2.wreck import LOST_HOST
from support import ansible_playbook, checksum, sql, write_random

IMPATIENT = {"min_age": 2, "second_look_after": 1}


@pytest.fixture(scope="module")
def wreck(killed_services):
    killed_services.start_healthy_jobs()
    return killed_services


def repair(wreck, **arguments):
    return module("backup_status_repair", volumes=list(wreck.volumes.values()), **{**IMPATIENT, **arguments})


def stored_states():
    return sql(" UNION ".join(f"SELECT id, status FROM {table}" for table in ("volumes", "snapshots", "backups")))


def test_a_silent_host_is_only_reported(wreck):
    before = stored_states()
    result = repair(wreck)
    assert {found["code"] for found in result["findings"]} == {"host_silent", "awaiting_device"}
    assert not result["changed"]
    assert stored_states() == before


def test_the_dry_run_finds_every_stuck_state_and_changes_nothing(wreck):
    volumes, backups = wreck.volumes, wreck.backups
    before = stored_states()
    result = repair(wreck, check_mode=True, abandon_hosts=[LOST_HOST])
    assert {found["id"]: (found["code"], found["target"]) for found in result["findings"]} == {
        volumes["available"]: ("orphaned", "available"),
        backups["available"]: ("dead_backup", "error"),
        volumes["in_use"]: ("orphaned", "in-use"),
        backups["in_use"]: ("dead_backup", "error"),
        wreck.snapshot: ("orphaned", "available"),
        backups["of_snapshot"]: ("dead_backup", "error"),
        volumes["mid_restore"]: ("interrupted_restore", "error_restoring"),
        backups["mid_restore"]: ("dead_restore", "available"),
        volumes["from_backup"]: ("interrupted_restore", "error"),
        backups["from_backup"]: ("dead_restore", "available"),
        backups["mid_delete"]: ("dead_delete", "error"),
        volumes["never_picked_up"]: ("orphaned", "available"),
        backups["never_picked_up"]: ("never_picked_up", None),
        backups["mid_clone"]: ("awaiting_device", None),
    }
    assert {(job["volume_id"], job["host"]) for job in result["jobs"] if job["state"] == "running"} == {
        (volumes["healthy_backup"], "cinder1"),
        (volumes["healthy_restore"], "cinder2"),
    }
    assert result["changed"]
    assert stored_states() == before


def test_the_printed_command_repairs_the_lost_hosts_jobs(wreck, cloud, backup_status):
    report = ansible_playbook("rollout.cinder.repair", "--check", "-e", "rollout_repair_min_age=2").stdout
    (command,) = set(re.findall(r"(?m)^ +ansible-playbook (.*abandon_hosts.*)$", report))
    output = ansible_playbook(*shlex.split(command), "-e", "rollout_repair_second_look_after=1").stdout
    assert "the operator abandoned cinder3" in output
    volumes, backups = wreck.volumes, wreck.backups
    for name, status in {"available": "available", "in_use": "in-use", "never_picked_up": "available"}.items():
        assert (cloud.volume(volumes[name])["status"], backup_status(volumes[name])) == (status, None)
    assert len(cloud.volume(volumes["in_use"])["attachments"]) == 1
    assert wreck.snapshot_status() == "available"
    assert backup_status(volumes["mid_restore"]) == "error_restoring"
    assert cloud.volume(volumes["from_backup"])["status"] == "error"
    for name in ("available", "in_use", "of_snapshot", "mid_delete"):
        assert cloud.backup(backups[name])["status"] == "error"
    for name in ("mid_restore", "from_backup"):
        assert cloud.backup(backups[name])["status"] == "available"


def test_running_jobs_are_named_as_owners_and_guard_their_volumes(wreck):
    names = ("healthy_backup", "healthy_restore")
    ids = [wreck.volumes[name] for name in names]
    listed = module("backup_status_info", volumes=ids)["volumes"]
    assert [(volume["backup_status"], volume["backup_status_owner"]) for volume in listed] == [
        ("backing-up", wreck.backups["healthy_backup"]),
        ("restoring-backup", wreck.backups["healthy_restore"]),
    ]
    clone = f"backup-vol-{ids[0]}"
    backup, restore, copy = module("backup_status", volumes=[*ids, clone], state="absent", fails=True)["volumes"]
    assert wreck.backups["healthy_backup"] in backup["msg"]
    assert wreck.backups["healthy_restore"] in restore["msg"]
    assert "temporary clone" in copy["msg"]


def test_a_second_run_changes_nothing(wreck):
    assert not repair(wreck, abandon_hosts=[LOST_HOST])["changed"]


def test_a_half_restored_volume_cannot_be_attached(wreck, cloud):
    body = {"attachment": {"volume_uuid": wreck.volumes["mid_restore"], "instance_uuid": str(uuid.uuid4())}}
    assert cloud.request("POST", "/attachments", body).status_code == 400


def test_a_backup_whose_clone_was_killed_ends_only_when_abandoned(wreck, cloud, backup_status):
    volume_id, backup_id = wreck.volumes["mid_clone"], wreck.backups["mid_clone"]
    assert backup_status(volume_id) == "backing-up"
    assert repair(wreck, abandon=[backup_id])["changed"]
    assert (cloud.volume(volume_id)["status"], backup_status(volume_id)) == ("in-use", None)
    assert cloud.backup(backup_id)["status"] == "error"
    assert not repair(wreck, abandon=[backup_id])["changed"]


def test_the_remedies_clear_what_the_module_cannot(wreck):
    def left():
        findings = repair(wreck, check_mode=True, abandon_hosts=[LOST_HOST])["findings"]
        return [found for found in findings if found["code"] != "failed_restore"]

    findings = left()
    assert "never_picked_up" in {found["code"] for found in findings}
    for finding in findings:
        for command in re.findall(r"`openstack ([^`]+)`", finding["remedy"]):
            openstack(*shlex.split(command))
    wait_until(lambda: not left(), "no finding is left", timeout=30)


def test_the_healthy_jobs_end_with_the_right_bytes(wreck, cloud):
    volumes, backups = wreck.volumes, wreck.backups
    cloud.wait_for_backup(backups["healthy_restore"])  # With the add-on, the volume reads available throughout.
    assert wreck.digest("healthy_restore") == wreck.digest_before_restore
    cloud.wait_for_backup(backups["healthy_backup"])
    cloud.wait_for_volume(volumes["healthy_backup"], status="in-use")
    assert checksum(cloud.restore(backups["healthy_backup"])) == checksum(volumes["healthy_backup"])


def test_the_word_about_a_host_is_refused_once_it_is_back(wreck):
    wreck.bring_the_host_back()
    assert "reads up" in repair(wreck, abandon_hosts=[LOST_HOST], fails=True)["msg"]


def test_a_backup_that_another_host_reset_still_serves_as_a_parent(wreck, cloud):
    volume_id = wreck.volumes["source_of_new"]
    write_random(volume_id, 1)
    wreck.shorten("source_of_new")
    assert checksum(cloud.restore(cloud.create_backup(volume_id, incremental=True))) == checksum(volume_id)
