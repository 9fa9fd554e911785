"""A volume driver on small files: a KiB stands for a GiB."""

import os
import shutil
from pathlib import Path

from cinder.volume import driver
from oslo_config import cfg


def path_of(resource_id):
    return Path(cfg.CONF.state_path) / "volumes" / resource_id


class FileDriver(driver.VolumeDriver):
    def check_for_setup_error(self):
        path_of("").mkdir(exist_ok=True)

    def get_volume_stats(self, refresh=False):
        return {
            "volume_backend_name": "files",
            "vendor_name": "test",
            "driver_version": "1",
            "storage_protocol": "local",
            "total_capacity_gb": 10**7,
            "free_capacity_gb": 10**7,
            "reserved_percentage": 0,
            "multiattach": True,
        }

    def create_volume(self, volume):
        path_of(volume.id).write_bytes(os.urandom(1024 * volume.size))

    def extend_volume(self, volume, new_size):
        os.truncate(path_of(volume.id), 1024 * new_size)

    def create_cloned_volume(self, volume, source):
        shutil.copy(path_of(source.id), path_of(volume.id))

    def create_snapshot(self, snapshot):
        shutil.copy(path_of(snapshot.volume_id), path_of(snapshot.id))

    def delete_volume(self, volume):
        path_of(volume.id).unlink(missing_ok=True)

    def initialize_connection(self, volume, connector, **kwargs):
        return {"driver_volume_type": "local", "data": {"device_path": str(path_of(volume.id))}}

    def secure_file_operations_enabled(self):
        return True

    def nothing(self, *args, **kwargs):
        pass

    create_volume_from_snapshot = create_cloned_volume
    delete_snapshot = delete_volume
    initialize_connection_snapshot = initialize_connection
    create_export = ensure_export = remove_export = terminate_connection = nothing
    create_export_snapshot = remove_export_snapshot = terminate_connection_snapshot = nothing
