"""The classes that the drop-in names. Asking for one loads the add-on for that service.

They are made on demand so that each service imports only its own part of Cinder.
"""

from __future__ import annotations

import functools

from oslo_utils import importutils

from cinder_backup_status import hooks

STOCK = {
    "API": ("cinder-api", "cinder.volume.api"),
    "SchedulerManager": ("cinder-scheduler", "cinder.scheduler.manager"),
    "VolumeManager": ("cinder-volume", "cinder.volume.manager"),
    "BackupManager": ("cinder-backup", "cinder.backup.manager"),
}


@functools.cache
def __getattr__(name: str) -> type:
    if name not in STOCK:
        raise AttributeError(name)
    binary, module = STOCK[name]
    hooks.load(binary)
    stock = importutils.import_class(f"{module}.{name}")
    return type(stock)(name, (stock,), {"__module__": __name__})
