"""Jobs that look dead and are not. These come after the stuck ones, since they need every backup service."""

import time
import uuid

import pytest

from day2.stall import stalled_backup
from day2.tools import module, openstack, service_state, wait_until
from support import checksum, on_host, write_random
from support.rollout import Playbook

SERVICE_DOWN_TIME = 60


def repair(volume_id, **word):
    return module("backup_status_repair", volumes=[volume_id], min_age=0, second_look_after=0, **word)


def assert_left_alone(cloud, volume_id):
    """Returns the codes of repair's findings."""
    result = repair(volume_id)
    assert not result["changed"]
    assert all(found["command"] and not found["stuck"] for found in result["findings"])
    module("backup_status", volumes=[volume_id], state="absent", fails=True)
    body = {"attachment": {"volume_uuid": volume_id, "instance_uuid": str(uuid.uuid4())}}
    assert cloud.request("POST", "/attachments", body).status_code == 400
    return [found["code"] for found in result["findings"]]


def test_a_service_that_is_busy_with_a_chunk_keeps_its_job(cloud, addon):
    volume_id = cloud.create_volume()
    with stalled_backup(cloud, volume_id) as (backup_id, host):
        if addon:
            deadline = time.monotonic() + SERVICE_DOWN_TIME + 10
            while time.monotonic() < deadline:
                assert service_state(cloud, host) == "up"
                time.sleep(2)
        else:
            wait_until(lambda: service_state(cloud, host) == "down", "the busy service reads down")
            preflight = Playbook("upgrade", "--check").finish()
            assert preflight.code == 0, preflight.output
            assert f"It may be busy with backup {backup_id}" in preflight.output
        assert assert_left_alone(cloud, volume_id) == ([] if addon else ["host_silent"])
    cloud.wait_for_backup(backup_id)
    wait_until(lambda: service_state(cloud, host) == "up", "the service reports again")
    assert checksum(cloud.restore(backup_id)) == checksum(volume_id)


def test_a_backup_that_was_reset_and_then_deleted_keeps_its_volume(cloud, addon, backup_status):
    volume_id = cloud.create_volume()
    with stalled_backup(cloud, volume_id) as (backup_id, _host):
        cloud.call("POST", f"/backups/{backup_id}/action", {"os-reset_status": {"status": "error"}})
        wait_until(lambda: cloud.backup(backup_id)["status"] == "error", "the backup is reset")
        assert assert_left_alone(cloud, volume_id) == ["job_unknown"]
        if addon:
            assert "may still be running" in openstack("volume", "backup", "status", "unset", volume_id, fails=True)
        cloud.delete_backup(backup_id)
        assert assert_left_alone(cloud, volume_id) == ["job_unknown"]
    wait_until(lambda: backup_status(volume_id) != "backing-up", "the job frees its volume")


def test_a_backup_requested_in_upper_case_keeps_its_volume(cloud):
    volume_id = cloud.create_volume()
    with stalled_backup(cloud, volume_id.upper()) as (backup_id, _host):
        assert assert_left_alone(cloud, volume_id) == []
        assert module("backup_status_info", volumes=[volume_id])["volumes"][0]["backup_status_owner"] == backup_id
    cloud.wait_for_backup(backup_id)


@pytest.mark.parametrize("word", ["abandon", "force"])
def test_a_mistaken_word_frees_the_volume_and_the_addon_fails_the_backup(cloud, addon, backup_status, word):
    volume_id = cloud.create_volume()
    with stalled_backup(cloud, volume_id) as (backup_id, host):
        if word == "abandon":
            repair(volume_id, abandon=[backup_id])
        else:
            module("backup_status", volumes=[volume_id], state="absent", force=True)
        assert backup_status(volume_id) is None
        write_random(volume_id, 32)
        began = time.time() - 1
    if addon:
        # The reset has made it `error` already, so only the service can say that the job has come to its end.
        log = f"journalctl --unit cinder-backup --since @{began:.0f}"
        wait_until(lambda: "InvalidBackup" in on_host(host, log), "the job fails")
        assert cloud.backup(backup_id)["status"] == "error"
    else:
        # The limit that the manual gives for stock Cinder.
        wait_until(lambda: cloud.backup(backup_id)["status"] == "available", "stock Cinder calls it good")
