"""What a backup holds follows from the device that it got, and a stored lock outlasts Cinder's other writes."""

from unittest import mock

import pytest
from harness.cloud import OLD
from harness.driver import FileDriver

BEFORE_COPY, COPYING = "get_backup_device", "continue_backup"
CEPH = "cinder.backup.drivers.ceph.CephBackupDriver"


def hold(cloud, volume):
    return cloud.stored(volume, "backup_status_hold")[0]


def load(volume):
    from cinder import context, objects

    return objects.Volume.get_by_id(context.get_admin_context(), volume)


def device_is(volume):
    return mock.patch.object(FileDriver, "get_backup_device", lambda *_: (load(volume), False))


def test_a_cautious_driver_holds_the_volume_until_the_copy_is_taken(cloud, driver_holds):
    driver_holds(before_copy="volume")
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=BEFORE_COPY)
    assert cloud.state(volume) == ("in-use", "backing-up")
    assert cloud.try_live_migrate(volume).status_int == 400
    cloud.bus.run(until=COPYING)
    assert cloud.try_live_migrate(volume).status_int == 200


def test_a_backend_that_has_not_said_what_it_does_is_held(cloud):
    cloud.store(volume := cloud.volume(attached=True), host="unheard-of@files#files")
    assert cloud.try_backup(volume).status_int == 202
    assert hold(cloud, volume) == "volume"


@pytest.mark.parametrize("device", ["the volume itself", "an unrecorded copy"])
def test_a_driver_that_was_expected_to_copy_and_did_not_is_held_to_the_end(cloud, driver_holds, device):
    driver_holds()
    volume = cloud.volume(attached=True)
    with device_is(volume if device == "the volume itself" else cloud.volume()):
        backup = cloud.start_backup(volume, until=COPYING)
    assert (cloud.try_live_migrate(volume).status_int, cloud.try_extend(volume).status_int) == (400, 400)
    assert cloud.stored(volume) == ("backing-up", "backing-up")
    cloud.bus.run()
    assert (cloud.stored(volume), cloud.backup(backup)["status"]) == (("in-use", None), "available")


@pytest.mark.parametrize("snapshot", [False, True])
def test_no_extend_over_a_copy_that_the_driver_ties_to_the_volume(cloud, configure, driver_holds, snapshot):
    driver_holds(over_clone="nothing" if snapshot else "size", over_snapshot="size" if snapshot else "nothing")
    configure("backup_use_temp_snapshot", snapshot, "backend_defaults")
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=COPYING)
    assert (cloud.try_live_migrate(volume).status_int, cloud.try_extend(volume).status_int) == (200, 400)


@pytest.mark.parametrize(("is_rbd", "holds"), [(True, ["size", "nothing"]), (False, ["volume"])])
def test_the_ceph_backup_driver_frees_the_volume_only_over_its_own_snapshot(cloud, driver_holds, is_rbd, holds):
    from cinder.backup.drivers import ceph

    driver_holds()
    volume, seen = cloud.volume(attached=True), []

    def note_hold(*_):
        seen.append(hold(cloud, volume))
        return 0, ""

    def back_up(_self, backup, _file):
        driver = object.__new__(ceph.CephBackupDriver)
        driver.db, driver.context, driver.rbd = cloud.backup_manager.db, backup._context, mock.MagicMock()
        driver._ceph_backup_user = driver._ceph_backup_conf = driver._ceph_backup_pool = "backup"
        driver.rbd_stripe_unit = driver.rbd_stripe_count = 0
        driver._get_rbd_support, driver._full_rbd_backup = lambda: (False, 0), lambda *_: (None, True)
        driver._piped_execute = driver._transfer_data = note_hold
        image = mock.Mock(rbd_user="u", rbd_pool="p", rbd_conf="c", rbd_image=mock.Mock(create_snap=note_hold))
        with mock.patch.object(ceph, "rbd_driver"), mock.patch.object(ceph, "linuxrbd"):
            return driver.backup(backup, image if is_rbd else mock.Mock(spec=["seek"]), backup_metadata=False)

    with (
        device_is(volume),
        mock.patch.object(cloud.backup_manager, "driver_name", CEPH),
        mock.patch.object(cloud.backup_manager.service, "backup", back_up),
    ):
        cloud.start_backup(volume)
    assert (cloud.bus.errors, seen, cloud.stored(volume)) == ([], holds, ("in-use", None))


def test_a_deleted_servers_attachment_goes_and_the_lock_stays(cloud, driver_holds):
    driver_holds(before_copy="volume")
    volume = cloud.volume(attached=True)
    backup = cloud.start_backup(volume, until=BEFORE_COPY)
    assert cloud.try_detach(volume).status_int == 200
    assert (cloud.stored(volume), cloud.state(volume)) == (("backing-up", "backing-up"), ("available", "backing-up"))
    assert cloud.try_attach(volume).status_int == 400
    cloud.bus.run()
    assert (cloud.stored(volume), cloud.show(volume)["attachments"]) == (("available", None), [])
    assert cloud.backup(backup)["status"] == "available"


def test_a_move_that_began_before_the_lock_ends_under_it_in_the_drivers_sight(cloud, driver_holds):
    driver_holds(before_copy="volume")
    volume = cloud.volume(attached=True)
    path = "/attachments/" + cloud.reserve(volume, cloud.show(volume)["attachments"][0]["server_id"])
    cloud.start_backup(volume, until=BEFORE_COPY)
    calls = {
        "reserved": lambda: cloud.try_detach(volume),
        "attaching": lambda: cloud.call("PUT", path, {"attachment": {"connector": {"host": "other"}}}),
        "backing-up": lambda: cloud.call("POST", f"{path}/action", {"os-complete": None}),
    }
    for driver_sees, send in calls.items():
        send()
        assert (load(volume).status, cloud.stored(volume)) == (driver_sees, ("backing-up", "backing-up"))
    cloud.bus.run()
    assert cloud.stored(volume) == ("in-use", None)


def test_a_leftover_attachment_cannot_connect_while_the_volume_itself_is_read(cloud):
    volume = cloud.volume()
    path = f"/attachments/{cloud.reserve(volume)}"
    cloud.action(volume, "os-reset_status", {"status": "available"}, version=OLD)
    cloud.start_backup(volume, until=COPYING)
    assert cloud.request("PUT", path, {"attachment": {"connector": {"host": "compute"}}}).status_int == 400
    assert cloud.request("POST", f"{path}/action", {"os-complete": None}).status_int == 400
    assert cloud.action(volume, "os-reset_status", {"attach_status": "detached"}).status_int == 202
    assert cloud.stored(volume) == ("backing-up", "backing-up")


@pytest.mark.parametrize(("attached", "real"), [(False, "available"), (True, "in-use")])
def test_a_failover_and_a_failback_that_writes_back_what_it_saw(cloud, attached, real):
    volume = cloud.volume(attached)
    backup = cloud.start_backup(volume, until=COPYING)
    loaded = load(volume)
    for status, shown in (("error", "error"), (loaded.status, real)):
        loaded.status = status
        loaded.save()
        assert cloud.state(volume) == (shown, "backing-up")
    cloud.bus.run()
    assert (cloud.stored(volume), cloud.backup(backup)["status"]) == ((real, None), "available")
