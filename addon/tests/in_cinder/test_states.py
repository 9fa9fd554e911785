"""What each state allows, through the API."""

import uuid
from unittest import mock

import pytest
from harness.cloud import OLD
from harness.driver import path_of

BEFORE_COPY, COPYING = "get_backup_device", "continue_backup"


def enter(cloud, state, volume):
    """Returns the backup that is responsible."""
    if state in ("before copy", "copy taken", "reading the volume"):
        return cloud.start_backup(volume, until=BEFORE_COPY if state == "before copy" else COPYING)
    if state == "error_backing-up":
        with mock.patch.object(cloud.backup_manager.service, "backup", side_effect=OSError):
            return cloud.start_backup(volume)
    backup = cloud.start_backup(volume)
    assert cloud.try_restore(backup, volume).status_int == 202
    if state == "error_restoring":
        with mock.patch.object(cloud.backup_manager.service, "restore", side_effect=OSError):
            cloud.bus.run()
    return backup


def legacy_attach(cloud, volume):
    steps = {
        "os-reserve": {},
        "os-initialize_connection": {"connector": {"host": "compute"}},
        "os-attach": {"instance_uuid": str(uuid.uuid4()), "mountpoint": "/dev/vdb"},
    }
    return [cloud.action(volume, name, body, version=OLD).status_int < 300 for name, body in steps.items()]


def legacy_detach(cloud, volume):
    steps = {"os-begin_detaching": {}, "os-terminate_connection": {"connector": {"host": "compute"}}, "os-detach": {}}
    return [cloud.action(volume, name, body, version=OLD).status_int < 300 for name, body in steps.items()]


# State: in use at the start, backup_status, stored status, old clients see, attach, extend.
TABLE = {
    "before copy": (True, "backing-up", "in-use", "backing-up", True, False),
    "copy taken": (True, "backing-up", "in-use", "backing-up", True, True),
    "reading the volume": (False, "backing-up", "backing-up", "backing-up", False, False),
    "restoring-backup": (False, "restoring-backup", "restoring-backup", "restoring-backup", False, False),
    "error_restoring": (False, "error_restoring", "error_restoring", "error_restoring", False, False),
    "error_backing-up": (True, "error_backing-up", "in-use", "in-use", True, True),
}


@pytest.mark.parametrize("state", TABLE)
def test_the_table(cloud, state):
    attached, value, stored, old, may_attach, may_extend = TABLE[state]
    volume = cloud.volume(attached)
    backup = enter(cloud, state, volume)
    real = "in-use" if attached else "available"
    assert cloud.state(volume) == (real, value)
    assert cloud.show(volume)["backup_status_owner"] == backup
    assert cloud.stored(volume) == (stored, value)
    assert cloud.old_status(volume) == old

    if attached:
        assert cloud.try_live_migrate(volume).status_int == 200
        assert cloud.try_detach(volume).status_int == 200
        assert cloud.state(volume) == ("available", value)
    assert legacy_attach(cloud, volume) == [may_attach] * 3
    assert legacy_detach(cloud, volume) == [may_attach, True, True]  # letting go is never refused
    attach, extend = cloud.try_attach(volume), cloud.try_extend(volume)
    assert (attach.status_int, extend.status_int) == (200 if may_attach else 400, 202 if may_extend else 400)
    assert all(backup in each.text for each in (attach, extend) if each.status_int == 400)
    assert cloud.state(volume) == ("extending" if may_extend else real, value)


def refusable_requests(cloud, volume, spare_backup, snapshot):
    other_type = cloud.call("POST", "/types", {"volume_type": {"name": uuid.uuid4().hex}})["volume_type"]["id"]
    return {
        "delete": lambda: cloud.request("DELETE", f"/volumes/{volume}?cascade=true"),
        "forced delete": lambda: cloud.request("DELETE", f"/volumes/{volume}?force=true&cascade=true"),
        "backup": lambda: cloud.try_backup(volume),
        "restore": lambda: cloud.try_restore(spare_backup, volume),
        "retype": lambda: cloud.action(volume, "os-retype", {"new_type": other_type}),
        "revert": lambda: cloud.action(volume, "revert", {"snapshot_id": snapshot}),
        "reimage": lambda: cloud.action(volume, "os-reimage", {"image_id": str(uuid.uuid4())}),
        "transfer": lambda: cloud.request("POST", "/volume-transfers", {"transfer": {"volume_id": volume}}),
        "snapshot": lambda: cloud.request("POST", "/snapshots", {"snapshot": {"volume_id": volume}}),
        "clone": lambda: cloud.request("POST", "/volumes", {"volume": {"source_volid": volume}}),
        "upload": lambda: cloud.action(volume, "os-volume_upload_image", {"image_name": "image"}),
    }


@pytest.mark.parametrize("state", ["before copy", "copy taken", "reading the volume", "restoring-backup"])
def test_a_running_job_refuses_the_rest_and_is_named(cloud, state):
    volume = cloud.volume()
    spare_backup, snapshot = cloud.start_backup(volume), cloud.snapshot(volume)
    if TABLE[state][0]:
        cloud.attach(volume)
    backup = enter(cloud, state, volume)
    if TABLE[state][0]:
        cloud.try_detach(volume)  # now nothing but the backup is in the way

    def check(requests):
        for name, send in requests.items():
            response = send()
            assert response.status_int in (400, 409), name
            assert backup in response.text, name

    check(refusable_requests(cloud, volume, spare_backup, snapshot))
    cloud.sql("UPDATE snapshots SET deleted = TRUE")
    cloud.store(volume, host="two@files#files")
    check(
        {
            "force-delete": lambda: cloud.action(volume, "os-force_delete"),
            "unmanage": lambda: cloud.action(volume, "os-unmanage"),
            "migrate": lambda: cloud.action(volume, "os-migrate_volume", {"host": "one@files#files"}),
        }
    )
    renamed = cloud.call("PUT", f"/volumes/{volume}", {"volume": {"name": "new", "metadata": {"a": "b"}}})["volume"]
    assert (renamed["name"], renamed["backup_status"]) == ("new", TABLE[state][1])
    assert cloud.state(volume) == ("available", TABLE[state][1])


def test_group_delete_is_refused_during_a_backup(cloud):
    volume = cloud.volume()
    group = cloud.group(volume)
    backup = cloud.start_backup(volume, until=COPYING)

    def delete():
        return cloud.request("POST", f"/groups/{group}/action", {"delete": {"delete-volumes": True}})

    refused = delete()
    assert (refused.status_int, backup in refused.text) == (400, True)
    cloud.bus.run()
    assert delete().status_int == 202
    assert cloud.state(volume) == ("deleting", None)


def test_a_volume_is_not_removed_from_its_group_during_a_backup(cloud):
    volume = cloud.volume(attached=True)
    group = cloud.group(volume)
    backup = cloud.start_backup(volume, until=COPYING)
    refused = cloud.request("PUT", f"/groups/{group}", {"group": {"remove_volumes": volume}})
    assert (refused.status_int, backup in refused.text) == (400, True)
    cloud.bus.run()
    assert cloud.call("GET", f"/groups/{group}")["group"]["status"] == "available"


@pytest.mark.parametrize("leftover", [{}, {"connector": {"host": "compute"}}, "attached"])
@pytest.mark.parametrize("form", ["split", "migrated", "copied"])
def test_a_leftover_attachment_does_not_change_how_a_backup_leaves_the_volume(cloud, configure, leftover, form):
    volume = cloud.volume()
    cloud.start_backup(volume)  # registers the option
    configure("backup_from_temporary_copy", form == "copied", "files")
    cloud.attach(volume) if leftover == "attached" else cloud.reserve(volume, **leftover)
    cloud.action(volume, "os-reset_status", {"status": "available"}, version=OLD)
    cloud.command("gate", "shut" if form == "migrated" else "open")
    cloud.start_backup(volume, until=COPYING)
    cloud.command("gate", "open")
    cloud.command("migrate")
    assert cloud.state(volume) == ("available", "backing-up")
    cloud.bus.run()
    assert cloud.stored(volume) == ("available", None)


def test_a_failed_restore_can_be_deleted_but_not_backed_up(cloud):
    volume = cloud.volume()
    enter(cloud, "error_restoring", volume)
    assert cloud.try_backup(volume).status_int == 400
    cloud.call("DELETE", f"/volumes/{volume}")
    assert cloud.state(volume) == ("deleting", None)
    cloud.bus.run()
    assert cloud.request("GET", f"/volumes/{volume}").status_int == 404


def test_a_failed_backup_blocks_nothing_and_the_next_clears_it(cloud):
    volume = cloud.volume()
    enter(cloud, "error_backing-up", volume)
    assert cloud.state(volume) == ("available", "error_backing-up")
    cloud.snapshot(volume)
    cloud.start_backup(volume)
    assert cloud.stored(volume) == ("available", None)


@pytest.mark.parametrize("temporary_snapshot", [False, True])
def test_a_backup_keeps_its_size_and_bytes_when_the_volume_grows(cloud, configure, driver_holds, temporary_snapshot):
    configure("backup_use_temp_snapshot", temporary_snapshot, "backend_defaults")
    driver_holds(over_snapshot="nothing")
    volume = cloud.volume(attached=True)
    original = path_of(volume).read_bytes()
    backup = cloud.start_backup(volume, until=COPYING)
    assert cloud.try_extend(volume).status_int == 202
    cloud.bus.run(until=COPYING)
    path_of(volume).write_bytes(b"x" * 2048)
    assert (cloud.old_status(volume), cloud.show(volume)["size"]) == ("in-use", 2)
    cloud.bus.run()
    assert cloud.stored(volume) == ("in-use", None)
    assert (cloud.backup(backup)["size"], cloud.quota("backup_gigabytes")) == (1, (1, 0))

    target = cloud.volume()
    cloud.try_restore(backup, target)
    cloud.bus.run()
    assert cloud.stored(target) == ("available", None)
    assert path_of(target).read_bytes() == original


def test_a_volume_detached_before_the_copy_is_still_copied_and_ends_available(cloud):
    volume = cloud.volume(attached=True)
    backup = cloud.start_backup(volume, until=BEFORE_COPY)
    cloud.try_detach(volume)
    cloud.store(volume, previous_status=None)  # as a failed extend or upload leaves it
    cloud.bus.run(until=COPYING)
    assert cloud.sql("SELECT temp_volume_id FROM backups WHERE id = :id", id=backup)[0][0]
    cloud.bus.run()
    assert cloud.stored(volume, "status, previous_status, backup_status") == ("available", None, None)


def test_multiattach(cloud):
    body = {"volume_type": {"name": uuid.uuid4().hex, "extra_specs": {"multiattach": "<is> True"}}}
    volume = cloud.volume(attached=True, volume_type=cloud.call("POST", "/types", body)["volume_type"]["id"])
    cloud.start_backup(volume, until=COPYING)
    cloud.attach(volume)
    assert len(cloud.show(volume)["attachments"]) == 2
    cloud.try_detach(volume)
    cloud.bus.run()
    assert cloud.stored(volume) == ("in-use", None)


def test_old_clients_see_their_own_change_finish(cloud):
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=COPYING)
    assert cloud.try_attach(volume).status_int == 400
    assert cloud.old_status(volume) == "backing-up"
    cloud.try_detach(volume)
    assert cloud.old_status(volume) == "available"
    cloud.attach(volume)
    assert cloud.old_status(volume) == "in-use"
    cloud.bus.run()
    cloud.start_backup(volume, until=COPYING)
    assert cloud.old_status(volume) == "backing-up"


def test_option_old_clients_see_real_status(cloud, configure):
    configure("old_clients_see_real_status", True, "backup_status")
    attached, available = cloud.volume(attached=True), cloud.volume()
    for volume in (attached, available):
        cloud.start_backup(volume, until=BEFORE_COPY)
    assert (cloud.old_status(attached), cloud.old_status(available)) == ("in-use", "backing-up")
    assert [v["id"] for v in cloud.call("GET", "/volumes?status=in-use", version=OLD)["volumes"]] == [attached]


def test_option_backup_from_temporary_copy(cloud, configure):
    volume = cloud.volume()
    cloud.start_backup(volume)  # registers the option
    configure("backup_from_temporary_copy", True, "files")
    cloud.start_backup(volume, until=BEFORE_COPY)
    assert cloud.try_attach(volume).status_int == 400
    cloud.bus.run(until=COPYING)
    assert cloud.stored(volume) == ("available", "backing-up")
    cloud.attach(volume)
    cloud.bus.run()
    assert cloud.stored(volume) == ("in-use", None)
