"""Nova rebuilds a server only if its volumes read in-use, and destroys the guest before it asks for the reimage."""

import uuid

import pytest
from harness.cloud import OLD, SERVICE_TOKEN

COPYING = "continue_backup"


def nova_sees(cloud, volume):
    return cloud.show(volume, version="volume 3.0", headers=SERVICE_TOKEN)["status"]


@pytest.mark.parametrize("cause", ["extend", "live_migrate", "the option"])
def test_nova_reads_backing_up_while_other_old_clients_read_in_use(cloud, configure, cause):
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=COPYING)
    if cause == "the option":
        configure("old_clients_see_real_status", True, "backup_status")
    else:
        getattr(cloud, f"try_{cause}")(volume)
        cloud.bus.run(until=COPYING)
    assert (cloud.old_status(volume), nova_sees(cloud, volume)) == ("in-use", "backing-up")
    assert cloud.call("GET", "/volumes?status=in-use", version=OLD, headers=SERVICE_TOKEN)["volumes"] == []
    cloud.bus.run()
    assert nova_sees(cloud, volume) == "in-use"


@pytest.mark.parametrize(("sender", "left"), [(SERVICE_TOKEN, "in-use"), ({}, "reserved")])
def test_a_rebuild_that_a_backup_overtook_can_be_tried_again(cloud, sender, left):
    volume = cloud.volume(attached=True)
    backup = cloud.start_backup(volume, until=COPYING)
    cloud.reserve(volume, cloud.show(volume)["attachments"][0]["server_id"])
    cloud.try_detach(volume)
    reimage = {"image_id": str(uuid.uuid4()), "reimage_reserved": True}
    assert cloud.action(volume, "os-reimage", reimage, version=OLD, headers=sender).status_int == 400
    cloud.bus.run()
    assert (nova_sees(cloud, volume), cloud.backup(backup)["status"]) == (left, "available")
