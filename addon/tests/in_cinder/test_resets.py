"""An administrator resets a volume or a backup while its job runs."""

import contextvars
import threading
from unittest import mock

import pytest
from harness.cloud import OLD
from harness.driver import FileDriver

COPYING = "continue_backup"


def while_the_driver_works(cloud, method, meanwhile):
    """Runs the waiting job, and interrupts it once."""
    work = getattr(cloud.backup_manager.service, method)

    def interrupted(*args, **kwargs):
        contextvars.Context().run(meanwhile)
        return work(*args, **kwargs)

    with mock.patch.object(cloud.backup_manager.service, method, interrupted):
        cloud.bus.run()


def reset_backup(cloud, backup):
    cloud.call("POST", f"/backups/{backup}/action", {"os-reset_status": {"status": "error"}})
    cloud.bus.cast(cloud.bus.take("reset_status"))


@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize("how", ["unset", "reset", "unset and set again"])
def test_a_backup_whose_volume_was_taken_away_ends_in_error(either_cloud, attached, how):
    cloud, real = either_cloud, "in-use" if attached else "available"
    volume = cloud.volume(attached)
    backup = cloud.start_backup(volume, until=COPYING)

    def take_it_away():
        if how == "reset":
            assert cloud.action(volume, "os-reset_status", {"status": real}, version=OLD).status_int == 202
        else:
            assert cloud.action(volume, "os-unset_backup_status").status_int == 202
        if how == "unset and set again":
            cloud.action(volume, "os-set_backup_status", {"backup_status": "backing-up"})

    while_the_driver_works(cloud, "backup", take_it_away)
    ended = cloud.backup(backup)
    assert (ended["status"], "reset the volume" in ended["fail_reason"]) == ("error", True)
    assert cloud.state(volume) == (real, "backing-up" if how == "unset and set again" else None)
    assert cloud.sql("SELECT id FROM volumes WHERE NOT deleted") == [(volume,)]
    cloud.call("DELETE", f"/backups/{backup}")
    cloud.bus.run()
    assert cloud.quota("backups") == (0, 0)


def test_a_stock_api_frees_the_volume_that_is_being_read_and_a_server_takes_it(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    backup = cloud.start_backup(volume, until=COPYING)
    with mock.patch.object(FileDriver, "remove_export") as remove_export:
        while_the_driver_works(cloud, "backup", lambda: (cloud.store(volume, status="available"), cloud.attach(volume)))
    assert (cloud.backup(backup)["status"], cloud.state(volume)) == ("error", ("in-use", None))
    remove_export.assert_not_called()


def test_a_backup_that_is_reset_keeps_its_volume_until_its_job_ends(cloud):
    volume = cloud.volume()
    backup = cloud.start_backup(volume, until=COPYING)
    seen = []

    def reset():
        reset_backup(cloud, backup)
        seen.extend([cloud.state(volume), cloud.try_attach(volume).status_int])

    with mock.patch.object(FileDriver, "remove_export") as remove_export:
        while_the_driver_works(cloud, "backup", reset)
    assert "reset to error" in cloud.backup(backup)["fail_reason"]
    assert (seen, remove_export.call_count) == ([("available", "backing-up"), 400], 1)
    assert (cloud.backup(backup)["status"], cloud.state(volume)) == ("error", ("available", "error_backing-up"))


def test_a_snapshots_backup_that_is_reset_releases_the_snapshot_at_its_end(cloud):
    volume = cloud.volume()
    snapshot = cloud.snapshot(volume)
    backup = cloud.start_backup(volume, until=COPYING, snapshot_id=snapshot)
    while_the_driver_works(cloud, "backup", lambda: reset_backup(cloud, backup))
    assert cloud.backup(backup)["status"] == "error"
    assert cloud.call("GET", f"/snapshots/{snapshot}")["snapshot"]["status"] == "available"


def test_a_reset_backup_stays_with_its_host_whose_restart_frees_the_volume(cloud):
    volume = cloud.volume()
    backup = cloud.start_backup(volume, until=COPYING)
    cloud.bus.queue.clear()
    with (
        mock.patch.dict(cloud.bus.managers, {("cinder-backup", "other"): cloud.backup_manager}),
        mock.patch("cinder.backup.api.API._get_any_available_backup_service", return_value="other"),
    ):
        reset_backup(cloud, backup)
    assert cloud.sql("SELECT host, status FROM backups WHERE NOT deleted") == [("one", "error")]
    with mock.patch.object(threading, "Timer"):
        cloud.backup_manager = cloud.start("backup", "one", service_name="backup")
    assert cloud.state(volume) == ("available", "error_backing-up")


def test_a_backup_that_was_never_begun_leaves_a_lost_host_when_it_is_reset(cloud):
    backup = cloud.try_backup(cloud.volume()).json["backup"]["id"]
    cloud.sql("UPDATE backups SET host = 'lost'")
    reset_backup(cloud, backup)
    assert cloud.sql("SELECT host FROM backups WHERE NOT deleted") == [("one",)]


def test_a_restore_whose_volume_was_taken_away_does_not_leave_it_available(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    cloud.try_restore(cloud.start_backup(volume), volume)
    while_the_driver_works(cloud, "restore", lambda: cloud.action(volume, "os-unset_backup_status"))
    assert cloud.stored(volume) == ("error", None)


def test_an_old_client_that_resets_a_failed_extend_leaves_the_backup_alone(cloud):
    volume = cloud.volume(attached=True)
    backup = cloud.start_backup(volume, until=COPYING)
    with mock.patch.object(FileDriver, "extend_volume", side_effect=OSError):
        cloud.try_extend(volume)
        cloud.bus.run(until=COPYING)
    assert cloud.old_status(volume) == "error_extending"
    cloud.action(volume, "os-reset_status", {"status": "in-use"}, version=OLD)
    assert (cloud.state(volume), cloud.try_backup(volume).status_int) == (("in-use", "backing-up"), 400)
    cloud.bus.run()
    assert (cloud.stored(volume), cloud.backup(backup)["status"]) == (("in-use", None), "available")
