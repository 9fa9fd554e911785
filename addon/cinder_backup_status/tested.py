"""The fingerprints of each definition in the tested releases of Cinder. `make fingerprints` writes this."""

FINGERPRINTS: dict[str, dict[str, str]] = {
    "cinder.api.openstack.wsgi": {
        "Request.set_api_version_request": "970c067689",
        "Resource._process_stack": "6640143394",
        "Resource.dispatch": "07282a96d4",
    },
    "cinder.api.v2.views.volumes": {
        "ViewBuilder._get_volume_status": "- 8d4585d96d",
        "ViewBuilder.detail": "- 53c335db1a 8ea330bbb5",
        "ViewBuilder.summary": "- bfce5da0e3",
    },
    "cinder.api.v2.volumes": {
        "VolumeController._get_volumes": "- efd442fb02",
    },
    "cinder.api.v3.attachments": {
        "AttachmentsController.complete": "4f131d2f36 d895b4ddfb",
        "AttachmentsController.delete": "85f8ce9703",
    },
    "cinder.api.v3.views.volumes": {
        "ViewBuilder._get_volume_status": "- 8d4585d96d",
        "ViewBuilder.detail": "239fe94fc8 43dce82e94",
        "ViewBuilder.summary": "- bfce5da0e3",
    },
    "cinder.api.v3.volumes": {
        "VolumeController._get_volumes": "e1ddf752b2",
        "VolumeController._process_volume_filtering": "1d5420e289 e86d039e8b",
    },
    "cinder.backup.api": {
        "API.create": "354d07a68c",
        "API.reset_status": "8d388b6951",
        "API.restore": "76fccb39c7 dbd6ddbd7e",
    },
    "cinder.backup.chunkeddriver": {
        "ChunkedBackupDriver._restore_v1": "d1f626e33d d2f14e5824",
        "ChunkedBackupDriver.delete_object": "80ec6545f2",
        "ChunkedBackupDriver.get_container_entries": "6973167dea",
        "ChunkedBackupDriver.get_object_reader": "8dbd13459a",
        "ChunkedBackupDriver.get_object_writer": "fb084cbbcc",
    },
    "cinder.backup.driver": {
        "BackupDriver.backup": "3fce52473f",
    },
    "cinder.backup.drivers.ceph": {
        "CephBackupDriver._backup_rbd": "0e0267a090 8364af8425",
        "CephBackupDriver._full_backup": "29c53463c2 60c00e9893",
        "CephBackupDriver._rbd_diff_transfer": "b114538463",
        "CephBackupDriver.backup": "e7949027d7",
    },
    "cinder.backup.drivers.posix": {
        "PosixBackupDriver.delete_object": "b9956e4ecf",
        "PosixBackupDriver.get_container_entries": "4840eaf69f",
        "PosixBackupDriver.get_object_reader": "29a520bd08",
        "PosixBackupDriver.get_object_writer": "db63805a0a",
    },
    "cinder.backup.manager": {
        "BackupManager.__init__": "6ddf3e3c8e 79e85e2bf7",
        "BackupManager._cleanup_one_backup": "9de272951b",
        "BackupManager._cleanup_one_volume": "736bb0fff4",
        "BackupManager._detach_device": "7fdeaec47e",
        "BackupManager._finish_backup": "018b8a6f6b 6df756f447",
        "BackupManager.continue_backup": "7e41e78667 922c97908d b8c98b54e5",
        "BackupManager.create_backup": "36da599493 39a0621d84 aceea94e29",
        "BackupManager.restore_backup": "39d4705640",
    },
    "cinder.backup.rpcapi": {
        "BackupAPI.continue_backup": "a4fece23ff",
    },
    "cinder.context": {
        "RequestContext.authorize": "c619d51a3a",
    },
    "cinder.db.api": {
        "_conditional_update": "- c1a9297175",
        "backup_create": "74a68924a5 a710f0b743",
        "backup_update": "2af4b8aa42 9b261c6838",
        "conditional_update": "95f76ccb55 f491a80e77",
        "get_engine": "- 1e2032cd10",
        "volume_attached": "531ddca32f 76d73d69dc",
        "volume_detached": "3173917be8 4a93751467",
        "volume_update": "2c72d7b424 7932c16f2b",
        "volumes_update": "524fd7a600 f691a8b215",
    },
    "cinder.db.base": {
        "Base.__init__": "0c06e651e7 bc53e90164",
    },
    "cinder.db.sqlalchemy.api": {
        "_conditional_update": "- 17b7d23d08",
        "backup_create": "- a710f0b743",
        "backup_update": "- 2af4b8aa42",
        "conditional_update": "- 95f76ccb55",
        "get_engine": "- 1e2032cd10",
        "volume_attached": "- 531ddca32f",
        "volume_detached": "- 4a93751467",
        "volume_update": "- 7932c16f2b",
        "volumes_update": "- f691a8b215",
    },
    "cinder.group.api": {
        "API._validate_remove_volumes": "0410860407",
        "API.delete": "583751fbbe",
    },
    "cinder.manager": {
        "Manager.__init__": "2eb0e42615",
        "PeriodicTasks.__init__": "8a144531e3",
        "SchedulerDependentManager.__init__": "72a5c161c1",
        "SizedThreadPoolManager.__init__": "- c0c77ae753",
        "ThreadPoolManager.__init__": "1c1f761d3a bc0dc1a92c",
    },
    "cinder.objects.backup": {
        "Backup.create": "eb14d3df67",
        "Backup.save": "bcdbce8e39",
    },
    "cinder.objects.service": {
        "Service.save": "68a0528ba3",
    },
    "cinder.objects.volume": {
        "Volume._from_db_object": "28dcc184a7",
        "Volume._obj_from_primitive": "59d1487ba4",
        "Volume.save": "4b7ca9f719",
    },
    "cinder.policy": {
        "init": "b5a2bcf1d7 bb1a8ca46c",
    },
    "cinder.rpc": {
        "RPCAPI.__init__": "dab26401ea",
        "RPCAPI.determine_obj_version_cap": "22e3fd5723 f628624059",
        "RPCAPI.determine_rpc_version_cap": "bf0173b67e de3c373a76",
    },
    "cinder.scheduler.host_manager": {
        "HostManager._list_backup_services": "7a2ff6d300",
        "HostManager.get_backup_host": "bdc577f8c6",
    },
    "cinder.scheduler.manager": {
        "SchedulerManager.__init__": "31dca65320",
        "SchedulerManager.create_backup": "82b0a1b38a",
    },
    "cinder.volume.api": {
        "API.attach": "d7be6fdec5",
        "API.attachment_update": "b40b57663f",
        "API.calculate_resource_count": "fe91a01d36",
        "API.get_all": "4a4326f357",
        "API.initialize_connection": "3cce83fcac",
        "API.reimage": "62fdb057c5 67ba12bb9d",
    },
    "cinder.volume.driver": {
        "BaseVD._get_backup_volume_temp_snapshot": "96ce2a2d27",
        "BaseVD._get_backup_volume_temp_volume": "b22142efd0",
    },
    "cinder.volume.manager": {
        "VolumeManager.__init__": "32215ea781 65852669f5",
        "VolumeManager.get_backup_device": "8a1f446b1c",
    },
    "cinder.volume.rpcapi": {
        "VolumeAPI.remove_export": "cf0e2c9bbc",
    },
}
