"""Cinder's real API, managers, database and posix backup driver, loaded through the real drop-in."""

import contextlib
import io
import json
import logging
import sys
import uuid
from pathlib import Path
from unittest import mock

import sqlalchemy as sa
from oslo_config import cfg

import cinder_backup_status
from cinder_backup_status import cli

CONF = cfg.CONF
DROP_IN = Path(cinder_backup_status.__file__).with_name("drop_in.conf")
ETC = Path(sys.prefix) / "etc/cinder"
OLD = "volume 3.71"
NEW = "volume 3.71, backup-status 1.0"
MEMBER = "member,reader"
SERVICE_TOKEN = {"X-Service-Token": "nova", "X-Service-Roles": "service"}
CONFIG = """
[DEFAULT]
host = one
state_path = {home}
transport_url = fake:/
resource_query_filters_file = {etc}/resource_filters.json
backup_driver = cinder.backup.drivers.posix.PosixBackupDriver
backup_posix_path = {home}/backups
backup_compression_algorithm = none
service_down_time = 86400
use_default_quota_class = false
quota_volumes = -1
quota_snapshots = -1
quota_gigabytes = -1
quota_backups = -1
quota_backup_gigabytes = -1
quota_groups = -1
[backend_defaults]
volume_driver = harness.driver.FileDriver
[database]
connection = {database}
sqlite_synchronous = false
max_pool_size = 20
[oslo_concurrency]
lock_path = {home}
[backup_status]
backup_service_wait = 0
"""


class Cloud:
    def __init__(self, home, database=None, stock=False):
        from cinder import objects

        objects.register_all()
        from cinder import coordination, rpc
        from cinder.api.middleware import auth, fault
        from cinder.api.v3 import router
        from cinder.common import config  # noqa: F401
        from cinder.db import migration

        from harness.bus import Bus

        self.config = home / "cinder.conf"
        database = database or f"sqlite:///{home}/cinder.sqlite"
        self.config.write_text(CONFIG.format(home=home, etc=ETC, database=database))
        (home / "backups").mkdir()
        CONF([], project="cinder", default_config_files=[str(self.config), *([] if stock else [str(DROP_IN)])])
        logging.getLogger("cinder_backup_status").setLevel(logging.INFO)
        self.engine = sa.create_engine(database)
        migration.db_sync()
        self.command("db", "sync")  # stock Cinder ignores it
        rpc.init(CONF)
        coordination.COORDINATOR.start()
        self.bus = Bus()
        # These would leave the process: they ask the host about its initiators, Nova, Glance and Keystone.
        mock.patch("cinder.volume.volume_utils.brick_get_connector_properties", return_value={}).start()
        mock.patch("cinder.compute.nova.API.extend_volume").start()
        mock.patch("cinder.compute.nova.API.reimage_volume").start()
        glance = mock.Mock(show=lambda _, image: {"id": image, "status": "active", "size": 1, "properties": {}})
        mock.patch("cinder.image.glance.get_default_image_service", return_value=glance).start()
        mock.patch("cinder.image.glance.get_remote_image_service", side_effect=lambda _, image: (glance, image)).start()
        mock.patch("cinder.volume.volume_utils.copy_image_to_volume").start()
        mock.patch("cinder.volume.api.API.is_service_request", return_value=True).start()

        self.services = {}
        self.scheduler = self.start("scheduler", "one")
        self.scheduler._startup_delay = False
        self.volume_manager = self.start("volume", "one@files", service_name="files")
        self.start("volume", "two@files", service_name="files")
        self.sql("UPDATE services SET disabled = TRUE WHERE host = 'two@files'")
        self.backup_manager = self.start("backup", "one", service_name="backup")
        self.app = fault.FaultWrapper(auth.CinderKeystoneContext(router.APIRouter()))
        self.project = uuid.uuid4().hex

    def start(self, kind, host, **options):
        from cinder import context, service

        process = service.Service.create(host=host, binary=f"cinder-{kind}", **options)
        manager, admin = process.manager, context.get_admin_context()
        self.services[kind, host] = process
        self.bus.managers[f"cinder-{kind}", host] = manager
        if kind == "volume":
            manager.driver.check_for_setup_error()
            manager.driver.set_initialized()
            manager.service_id = process.origin_service_id
            manager.stats["pools"] = {}
        if kind == "backup":
            manager.is_initialized = True
            manager._cleanup_incomplete_backup_operations(admin)
        if kind != "scheduler":
            manager.publish_service_capabilities(admin)
        return manager

    def heartbeat(self):
        from cinder import service

        for process in self.services.values():
            service.Service.service_id = process.origin_service_id
            process.report_state()

    def command(self, *words, code=0):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            actual = cli.main(["--config-file", str(self.config), *words])
        assert actual == code, out.getvalue()
        return json.loads(out.getvalue())

    def sql(self, statement, **values):
        with self.engine.begin() as connection:
            result = connection.execute(sa.text(statement), values)
            return result.all() if result.returns_rows else None

    def stored(self, volume, columns="status, backup_status"):
        return tuple(self.sql(f"SELECT {columns} FROM volumes WHERE id = :id", id=volume)[0])

    def store(self, volume, **values):
        assignments = ", ".join(f"{column} = :{column}" for column in values)
        self.sql(f"UPDATE volumes SET {assignments} WHERE id = :id", id=volume, **values)

    # The API

    def request(self, method, path, body=None, version=NEW, roles="admin,member,reader", headers=()):
        import webob

        request = webob.Request.blank(path, method=method, base_url="http://localhost/v3")
        request.headers.update(
            {"X-User-Id": "someone", "X-Project-Id": self.project, "X-Roles": roles, "OpenStack-API-Version": version}
        )
        request.headers.update(headers)
        if body is not None:
            request.content_type, request.body = "application/json", json.dumps(body).encode()
        return request.get_response(self.app)

    def call(self, *args, **kwargs):
        response = self.request(*args, **kwargs)
        assert response.status_int < 300, response.text
        return response.json if response.body else None

    def action(self, volume, name, arguments=None, **kwargs):
        return self.request("POST", f"/volumes/{volume}/action", {name: arguments or {}}, **kwargs)

    def show(self, volume, **kwargs):
        return self.call("GET", f"/volumes/{volume}", **kwargs)["volume"]

    def state(self, volume):
        shown = self.show(volume)
        return shown["status"], shown["backup_status"]

    def old_status(self, volume):
        return self.show(volume, version=OLD)["status"]

    def backup(self, backup):
        return self.call("GET", f"/backups/{backup}")["backup"]

    def volume(self, attached=False, **fields):
        volume = self.call("POST", "/volumes", {"volume": {"size": 1, **fields}})["volume"]["id"]
        for _ in ("scheduler", "volume"):
            self.bus.cast(self.bus.take("create_volume"))
        if attached:
            self.attach(volume)
        return volume

    def snapshot(self, volume):
        snapshot = self.call("POST", "/snapshots", {"snapshot": {"volume_id": volume}})["snapshot"]["id"]
        for _ in ("scheduler", "volume"):
            self.bus.cast(self.bus.take("create_snapshot"))
        return snapshot

    def group(self, volume):
        group_type = self.call("POST", "/group_types", {"group_type": {"name": uuid.uuid4().hex}})["group_type"]["id"]
        body = {"group": {"group_type": group_type, "volume_types": ["__DEFAULT__"]}}
        group = self.call("POST", "/groups", body)["group"]["id"]
        self.bus.run()
        self.call("PUT", f"/groups/{group}", {"group": {"add_volumes": volume}})
        self.bus.run()
        return group

    def reserve(self, volume, server=None, **fields):
        """The first call of an attach. Returns the attachment."""
        body = {"volume_uuid": volume, "instance_uuid": server or str(uuid.uuid4()), **fields}
        return self.call("POST", "/attachments", {"attachment": body}, version=OLD)["attachment"]["id"]

    def try_attach(self, volume, server=None):
        body = {"volume_uuid": volume, "instance_uuid": server or str(uuid.uuid4()), "connector": {"host": "compute"}}
        response = self.request("POST", "/attachments", {"attachment": body}, version=OLD)
        if response.status_int == 200:
            path = f"/attachments/{response.json['attachment']['id']}/action"
            self.call("POST", path, {"os-complete": None}, version=OLD)
        return response

    def attach(self, volume, server=None):
        response = self.try_attach(volume, server)
        assert response.status_int == 200, response.text

    def try_detach(self, volume):
        attachment = self.show(volume)["attachments"][0]["attachment_id"]
        return self.request("DELETE", f"/attachments/{attachment}", version=OLD)

    def try_live_migrate(self, volume):
        source = self.show(volume)["attachments"][0]
        response = self.try_attach(volume, source["server_id"])
        if response.status_int == 200:
            return self.request("DELETE", f"/attachments/{source['attachment_id']}", version=OLD)
        return response

    def try_extend(self, volume):
        return self.action(volume, "os-extend", {"new_size": self.show(volume)["size"] + 1}, version=OLD)

    def try_backup(self, volume, **fields):
        return self.request("POST", "/backups", {"backup": {"volume_id": volume, "force": True, **fields}})

    def start_backup(self, volume, until=None, **fields):
        """Runs the backup up to the step `until`, or to its end."""
        response = self.try_backup(volume, **fields)
        assert response.status_int == 202, response.text
        self.bus.run(until=until)
        return response.json["backup"]["id"]

    def try_restore(self, backup, volume):
        return self.request("POST", f"/backups/{backup}/restore", {"restore": {"volume_id": volume}})

    def quota(self, resource):
        usage = self.call("GET", f"/os-quota-sets/{self.project}?usage=true")["quota_set"][resource]
        return usage["in_use"], usage["reserved"]

    def clear(self, gate):
        """An empty cloud, as far as the next test can tell."""
        self.project = uuid.uuid4().hex
        self.bus.queue.clear()
        self.bus.errors.clear()
        self.sql("UPDATE volumes SET deleted = TRUE WHERE NOT deleted")
        self.sql("UPDATE backups SET deleted = TRUE WHERE NOT deleted")
        self.sql("UPDATE backup_status_gate SET is_open = :open", open=gate == "open")
