"""Cinder's NFS driver with real qemu-img, on a directory that stands for the mounted share."""

import subprocess
from pathlib import Path
from unittest import mock

import pytest
from harness.cloud import OLD
from oslo_concurrency import processutils

SHARE = "localhost:/volumes"


def unprivileged(*command, run_as_root=None, root_helper=None, **options):
    return processutils.execute(*command, **options)


@pytest.fixture
def share(cloud, tmp_path):
    from cinder import privsep
    from cinder.volume.drivers import nfs

    manager = cloud.volume_manager
    driver = nfs.NfsDriver(execute=unprivileged, configuration=manager.configuration, host=manager.host, db=manager.db)
    driver.set_initialized()
    driver.base = str(tmp_path)
    with (
        mock.patch.multiple(
            driver,
            _execute=unprivileged,
            _ensure_shares_mounted=mock.DEFAULT,
            _check_snapshot_support=mock.DEFAULT,
            _find_share=lambda _: SHARE,
            _get_mount_point_for_share=lambda _: str(tmp_path),
            # Cloning a volume that is in use needs Nova's help, and is not what is tested here.
            create_cloned_volume=lambda *_: {"provider_location": SHARE},
        ),
        mock.patch.object(manager, "driver", driver),
        mock.patch.object(privsep.sys_admin_pctxt, "client_mode", False),
        mock.patch("cinder.utils.execute", unprivileged),
    ):
        cloud.heartbeat()
        yield Path(tmp_path)
    cloud.heartbeat()


def qemu_io(image, command):
    return subprocess.run(["qemu-io", "-f", "qcow2", "-c", command, image], capture_output=True, check=True, text=True)


@pytest.mark.parametrize("backup", [None, "get_backup_device", "continue_backup"])
def test_a_snapshot_is_not_merged_under_a_guest_that_is_being_moved(cloud, share, backup):
    volume = cloud.volume()
    snapshot = cloud.snapshot(volume)
    cloud.attach(volume)
    overlay = share / f"volume-{volume}.{snapshot}"
    qemu_io(overlay, "write -P 0x5a 0 4k")
    server, destination = cloud.show(volume)["attachments"][0]["server_id"], {"connector": {"host": "destination"}}
    if backup == "get_backup_device":
        # The lock refuses a new move, but not the rest of one that has begun.
        moving = cloud.reserve(volume, server)
        cloud.start_backup(volume, until=backup)
        cloud.try_detach(volume)
        cloud.call("PUT", f"/attachments/{moving}", {"attachment": destination}, version=OLD)
    else:
        if backup:
            cloud.start_backup(volume, until=backup)
        cloud.reserve(volume, server, **destination)
    assert cloud.bus.errors == []

    cloud.call("DELETE", f"/snapshots/{snapshot}", version=OLD)
    cloud.bus.cast(cloud.bus.take("delete_snapshot"))
    assert ["attaching" in str(error) for error in cloud.bus.errors] == [True]
    assert "verification failed" not in qemu_io(overlay, "read -P 0x5a 0 4k").stdout
