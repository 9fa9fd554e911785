"""Claims, their release, and jobs that fail, are reset, or meet a restart."""

import threading
from unittest import mock

import pytest
from harness.cloud import OLD
from harness.driver import FileDriver, path_of

COPYING = "continue_backup"


def snapshot_status(cloud, snapshot):
    return cloud.call("GET", f"/snapshots/{snapshot}")["snapshot"]["status"]


@pytest.mark.parametrize(("attached", "real"), [(False, "available"), (True, "in-use")])
def test_behind_a_shut_gate_rows_are_written_as_stock_writes_them(cloud, attached, real):
    cloud.command("gate", "shut")
    columns = "status, previous_status, backup_status, backup_status_owner"
    volume = cloud.volume(attached)
    cloud.start_backup(volume, until=COPYING)
    assert cloud.stored(volume, columns) == ("backing-up", real, None, None)
    assert (cloud.try_attach(volume).status_int, cloud.try_extend(volume).status_int) == (400, 400)
    cloud.bus.run()
    assert cloud.stored(volume, columns) == (real, "backing-up", None, None)
    with mock.patch.object(cloud.backup_manager.service, "backup", side_effect=OSError):
        cloud.start_backup(volume)
    assert cloud.stored(volume, columns) == (real, "error_backing-up", None, None)


@pytest.mark.parametrize("meanwhile", [{"status": "backing-up"}, {"status": "in-use"}, {"size": 2}])
def test_a_claim_that_loses_gives_its_quota_back(either_cloud, meanwhile):
    from cinder import quota

    cloud, reserve = either_cloud, quota.QUOTAS.reserve
    volume = cloud.volume()

    def reserve_slowly(*args, **kwargs):
        cloud.store(volume, **meanwhile)
        return reserve(*args, **kwargs)

    with mock.patch.object(quota.QUOTAS, "reserve", reserve_slowly):
        assert cloud.try_backup(volume).status_int == 400
    assert (cloud.quota("backups"), cloud.call("GET", "/backups")["backups"]) == ((0, 0), [])
    assert cloud.stored(volume) == (meanwhile.get("status", "available"), None)


def test_a_migration_status_refuses_a_backup_only_behind_an_open_gate(cloud):
    cloud.store(volume := cloud.volume(), migration_status="migrating")
    assert "stale migration_status" in cloud.try_backup(volume).text
    cloud.command("gate", "shut")
    assert cloud.backup(cloud.start_backup(volume))["status"] == "available"


def test_a_request_that_fails_after_its_claim_releases_it(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    backup = cloud.start_backup(volume)
    with mock.patch.object(cloud.bus, "queue", mock.Mock(append=mock.Mock(side_effect=OSError))):
        assert cloud.try_backup(volume).status_int == 500
        assert cloud.stored(volume) == ("available", None)
        assert cloud.try_restore(backup, volume).status_int == 500
        assert cloud.stored(volume) == ("available", None)
    assert sorted(each["status"] for each in cloud.call("GET", "/backups/detail")["backups"]) == ["available", "error"]


@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize("late_step", ["create_backup", COPYING])
def test_a_reset_job_that_comes_late_leaves_its_successors_claim(cloud, attached, late_step):
    volume = cloud.volume(attached)
    assert cloud.try_backup(volume).status_int == 202
    cloud.bus.cast(cloud.bus.take("create_backup"))
    cloud.bus.run(until=late_step)
    late = cloud.bus.take(late_step)
    cloud.action(volume, "os-unset_backup_status")
    successor = cloud.start_backup(volume, until=COPYING)
    cloud.bus.cast(late)
    assert cloud.show(volume)["backup_status_owner"] == successor
    assert len(cloud.bus.errors) == 1
    cloud.bus.run()
    assert (cloud.state(volume)[1], cloud.backup(successor)["status"]) == (None, "available")


def test_a_reset_restore_that_comes_late_does_not_write_into_its_successors_volume(cloud):
    volume = cloud.volume()
    first, second = cloud.start_backup(cloud.volume()), cloud.start_backup(volume)
    original = path_of(volume).read_bytes()
    cloud.try_restore(first, volume)
    late = cloud.bus.take("restore_backup")
    cloud.action(volume, "os-reset_status", {"status": "available"}, version=OLD)
    cloud.try_restore(second, volume)
    cloud.bus.cast(late)
    assert (cloud.state(volume)[1], cloud.backup(first)["status"]) == ("restoring-backup", "available")
    assert path_of(volume).read_bytes() == original


def test_incremental_backups_restore_right(either_cloud):
    cloud = either_cloud
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume)
    path_of(volume).write_bytes(b"y" * 1024)
    incremental = cloud.start_backup(volume, incremental=True)
    target = cloud.volume(backup_id=incremental)
    assert cloud.stored(target) == ("creating", None)  # creating from a backup claims nothing
    cloud.bus.run()
    assert cloud.stored(target) == ("available", None)
    assert (cloud.backup(incremental)["is_incremental"], path_of(target).read_bytes()) == (True, b"y" * 1024)


def test_the_backup_of_a_snapshot_leaves_the_volume_to_another_job(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    snapshot = cloud.snapshot(volume)
    cloud.start_backup(volume, until=COPYING)
    held = cloud.bus.take(COPYING)
    backup = cloud.start_backup(volume, snapshot_id=snapshot)
    assert (cloud.backup(backup)["status"], snapshot_status(cloud, snapshot)) == ("available", "available")
    assert cloud.state(volume) == ("available", "backing-up")
    cloud.bus.cast(held)
    assert cloud.state(volume) == ("available", None)


def test_a_failure_to_make_the_copy_ends_the_backup(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    snapshot = cloud.snapshot(volume)
    with mock.patch.object(FileDriver, "_get_backup_volume_temp_volume", side_effect=OSError("pool is full")):
        backups = [cloud.start_backup(volume, snapshot_id=snapshot), cloud.start_backup(volume)]
    for backup in map(cloud.backup, backups):
        assert (backup["status"], backup["fail_reason"]) == ("error", "pool is full")
    assert (cloud.stored(volume)[0], snapshot_status(cloud, snapshot)) == ("available", "available")
    assert {each["resource_uuid"] for each in cloud.call("GET", "/messages")["messages"]} >= set(backups)


def test_a_backup_that_cannot_be_scheduled_releases_what_it_marked(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    snapshot = cloud.snapshot(volume)
    backup = cloud.start_backup(volume, snapshot_id=snapshot, availability_zone="nowhere")
    assert (cloud.backup(backup)["status"], snapshot_status(cloud, snapshot)) == ("error", "available")
    assert cloud.stored(volume) == ("available", None)
    cloud.start_backup(volume, availability_zone="nowhere")
    is_open = cloud.command("status")["gate"] == "open"
    assert cloud.stored(volume) == ("available", "error_backing-up" if is_open else None)


def test_a_starting_backup_service_fails_begun_jobs_and_spares_queued_ones(either_cloud):
    cloud = either_cloud
    begun, restoring, queued, lost = cloud.volume(attached=True), cloud.volume(), cloud.volume(), cloud.volume()
    restored = cloud.start_backup(restoring)
    backups = [cloud.start_backup(begun, until=COPYING)]
    cloud.try_restore(restored, restoring)
    for volume in (lost, queued):
        cloud.bus.queue.clear()
        backups.append(cloud.try_backup(volume).json["backup"]["id"])
        cloud.bus.cast(cloud.bus.take("create_backup"))

    with mock.patch.object(threading, "Timer") as timer:
        cloud.backup_manager = cloud.start("backup", "one", service_name="backup")
    cloud.bus.run()
    assert [cloud.backup(each)["status"] for each in backups] == ["error", "creating", "available"]
    assert (cloud.old_status(begun), cloud.state(restoring)[1]) == ("in-use", "error_restoring")
    for call in timer.call_args_list:
        call.args[1]()
    assert [cloud.backup(each)["status"] for each in backups] == ["error", "error", "available"]
    assert (cloud.old_status(lost), cloud.stored(queued)) == ("available", ("available", None))


def test_a_spared_request_waits_for_the_driver(cloud, configure):
    configure("backup_service_wait", 60, "backup_status")
    volume, manager = cloud.volume(), cloud.backup_manager
    with mock.patch.object(manager, "is_working", side_effect=[False, False, True, True]):
        assert cloud.backup(cloud.start_backup(volume))["status"] == "available"


@pytest.fixture
def outside_cinder_volume(one_cloud):
    with mock.patch("cinder_backup_status.scope.runs_drivers", False):
        yield


def test_the_volume_object_has_the_field_and_sends_what_stock_sends(cloud, outside_cinder_volume):
    from cinder import context, objects

    volume = cloud.volume(attached=True)
    admin = context.get_admin_context()
    assert objects.Volume.get_by_id(admin, volume).backup_status is None
    cloud.start_backup(volume, until=COPYING)
    loaded = objects.Volume.get_by_id(admin, volume)
    assert (loaded.status, loaded.previous_status, loaded.backup_status) == ("backing-up", "in-use", "backing-up")
    assert not {"status", "previous_status"} & loaded.obj_what_changed()
    sent = loaded.obj_to_primitive()
    assert set(sent["versioned_object.data"]) <= set(objects.Volume.fields) - {"backup_status"}
    assert objects.Volume.obj_from_primitive(sent, admin).backup_status == "backing-up"


def test_conditional_update_is_right_for_either_form(either_cloud, outside_cinder_volume):
    from cinder import context, objects

    cloud = either_cloud
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=COPYING)
    loaded = objects.Volume.get_by_id(context.get_admin_context(), volume)
    conditions = {
        "backing-up": True,
        "in-use": False,
        ("available", "in-use", None): False,
        loaded.Not("backing-up"): False,
        loaded.Not("in-use"): True,
    }
    for condition, matches in conditions.items():
        assert loaded.conditional_update({"display_name": "x"}, {"status": condition}) == matches, condition
