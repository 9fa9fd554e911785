"""What a backup holds of its volume on each kind of volume driver."""

from __future__ import annotations

from typing import NamedTuple

from cinder_backup_status.rules import NOTHING, SIZE, VOLUME


class Driver(NamedTuple):
    """What a backup holds of an in-use volume, at each stage, on one kind of volume driver."""

    before_copy: str = SIZE
    over_clone: str = NOTHING
    over_snapshot: str = NOTHING


# By the name of any class that the driver inherits from.
DRIVERS = {
    # Cloning goes through a snapshot that Nova takes on the one attachment.
    "RemoteFSDriver": Driver(before_copy=VOLUME),
    # Makes no copy: the backup connects to the volume itself.
    "TatlinCommonVolumeDriver": Driver(before_copy=VOLUME),
    # LVM cannot resize an active origin that has a snapshot.
    "LVMVolumeDriver": Driver(over_snapshot=SIZE),
    # Chooses its own device, but the Ceph backup driver reads a snapshot of it.
    "RBDDriver": Driver(),
}
# Any other driver that chooses the backup's device in its own way.
UNKNOWN_DRIVER = Driver(before_copy=VOLUME, over_snapshot=SIZE)


def rules_for(driver: object) -> Driver:
    lineage = type(driver).__mro__
    chooses_device = sum("get_backup_device" in vars(each) for each in lineage) != 1
    known = (DRIVERS[each.__name__] for each in lineage if each.__name__ in DRIVERS)
    return next(known, UNKNOWN_DRIVER if chooses_device else Driver())
