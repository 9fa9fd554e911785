"""What a backup holds of its volume follows from the device that it really reads."""

from __future__ import annotations

from typing import Any

from cinder.message import message_field

from cinder_backup_status import drivers, options, rules, scope
from cinder_backup_status.jobs import JOB, Job
from cinder_backup_status.volumes import Stock

CEPH_BACKUP_DRIVER = "cinder.backup.drivers.ceph.CephBackupDriver"


# cinder-volume


def get_backup_device(stock: Stock, self: Any, ctxt: Any, backup: Any, *args: Any, **kwargs: Any) -> Any:
    """Stock Cinder tells nobody if this fails."""
    job = Job.of_backup(backup)
    self.configuration.append_config_values(options.BACKEND)
    copying = scope.Copying(job.volume_id, self.configuration.backup_from_temporary_copy, self.driver)
    try:
        with scope.within(scope.COPYING, copying if job.claims else None):
            return stock(self, ctxt, backup, *args, **kwargs)
    except Exception as error:
        job.fail(ctxt, error)
        self.message_api.create(
            ctxt,
            action=message_field.Action.BACKUP_CREATE,
            resource_type=message_field.Resource.VOLUME_BACKUP,
            resource_uuid=backup.id,
            detail=message_field.Detail.BACKUP_CREATE_DRIVER_ERROR,
        )
        raise


def hand_over(stock: Stock, self: Any, ctxt: Any, backup: Any, backup_device: Any) -> Any:
    """Sets the hold before the backup service is told to read the device."""
    if (copying := scope.COPYING.get()) and (hold := _hold_over(backup_device, backup, copying)):
        Job.of_backup(backup).hold(hold)
    return stock(self, ctxt, backup, backup_device)


def _hold_over(device: Any, backup: Any, copying: scope.Copying) -> str | None:
    device_id = device.device_obj.id
    if device_id == copying.volume_id:
        # The Ceph backup driver may take a snapshot of its own. Its hooks below tell.
        return None if backup.service == CEPH_BACKUP_DRIVER else rules.VOLUME
    if device_id != backup.get("temp_snapshot_id" if device.is_snapshot else "temp_volume_id"):
        return rules.VOLUME  # not a copy that Cinder knows of
    known = drivers.rules_for(copying.driver)
    return known.over_snapshot if device.is_snapshot else known.over_clone


# cinder-backup


def rbd_diff_transfer(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """The Ceph backup driver calls this right after it has taken its snapshot of an RBD image."""
    job = JOB.get()
    if job and job.reads_volume and kwargs.get("src_snap"):
        job.reads_volume = False
        job.hold(rules.NOTHING)
    return stock(self, *args, **kwargs)


def ceph_full_backup(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """It calls this instead to read any other device as it is."""
    job = JOB.get()
    if job and job.reads_volume:
        job.hold(rules.VOLUME)
    return stock(self, *args, **kwargs)
