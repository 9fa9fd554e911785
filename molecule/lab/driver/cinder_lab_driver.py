"""Volumes as sparse files in a directory that every Cinder host sees."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from cinder.volume import driver
from oslo_concurrency import processutils
from oslo_utils import units

DIRECTORY = Path("/srv/shared/volumes")


def _path(resource: Any) -> Path:
    return DIRECTORY / resource.name


class FileDriver(driver.VolumeDriver):
    VERSION = "1.0"
    SUPPORTS_ACTIVE_ACTIVE = True

    def check_for_setup_error(self) -> None:
        DIRECTORY.stat()

    def get_volume_stats(self, refresh: bool = False) -> dict[str, Any]:
        return {
            "volume_backend_name": "lab",
            "vendor_name": "rollout.cinder",
            "driver_version": self.VERSION,
            "storage_protocol": "local",
            "total_capacity_gb": 100_000,
            "free_capacity_gb": 100_000,
            "reserved_percentage": 0,
            "multiattach": True,
        }

    def create_volume(self, volume: Any) -> None:
        _path(volume).touch()
        self.extend_volume(volume, volume.size)

    def extend_volume(self, volume: Any, new_size: int) -> None:
        os.truncate(_path(volume), new_size * units.Gi)

    def create_cloned_volume(self, volume: Any, source: Any) -> None:
        processutils.execute("cp", "--sparse=always", _path(source), _path(volume))
        self.extend_volume(volume, volume.size)

    def create_snapshot(self, snapshot: Any) -> None:
        processutils.execute("cp", "--sparse=always", _path(snapshot.volume), _path(snapshot))

    def delete_volume(self, volume: Any) -> None:
        _path(volume).unlink(missing_ok=True)

    create_volume_from_snapshot = create_cloned_volume
    delete_snapshot = delete_volume

    def initialize_connection(self, volume: Any, connector: Any, **kwargs: Any) -> dict[str, Any]:
        return {"driver_volume_type": "local", "data": {"device_path": str(_path(volume))}}

    def terminate_connection(self, volume: Any, connector: Any, **kwargs: Any) -> None:
        # A restore truncates the file and skips trailing zeros, which leaves it shorter than the volume.
        with suppress(FileNotFoundError):
            if _path(volume).stat().st_size < volume.size * units.Gi:
                self.extend_volume(volume, volume.size)

    def create_export(self, context: Any, volume: Any, connector: Any = None) -> None:
        """A file needs no export."""

    ensure_export = remove_export = create_export
