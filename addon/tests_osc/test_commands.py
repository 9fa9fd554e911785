import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from osc_lib.exceptions import CommandError
from requests import Response

from cinder_backup_status_osc import commands
from cinder_backup_status_osc.client import Client


def volume(volume_id, backup_status=None, owner=None, **fields):
    state = {"backup_status": backup_status, "backup_status_since": None, "backup_status_owner": owner}
    return {"id": volume_id, "name": None, "status": "in-use", **state, **fields}


class BlockStorage:
    """Serves one volume a page."""

    def __init__(self, *volumes, version="volume 3.71, backup-status 1.0", backup="creating"):
        self.volumes, self.version, self.backup = {one["id"]: one for one in volumes}, version, backup
        self.queries, self.posts = [], []

    def find_volume(self, name_or_id, **options):
        return SimpleNamespace(id=name_or_id)

    def get(self, path, params=None, headers=None):
        if path.startswith("/backups/"):
            return self.answer({"backup": {"status": self.backup}})
        if path != "/volumes/detail":
            return self.answer({"volume": self.volumes[path.rpartition("/")[2]]})
        self.queries.append(params)
        page = [one for one in self.volumes.values() if one["id"] > (params["marker"] or "")][:1]
        return self.answer({"volumes": page, "volumes_links": page})

    def post(self, path, json, headers):
        self.posts.append((path, json))
        return self.answer({})

    def answer(self, body):
        response = Response()
        response.status_code, response._content = 200, json.dumps(body).encode()
        response.headers["OpenStack-API-Version"] = self.version
        return response


def run(kind, cloud, line):
    command = kind(SimpleNamespace(client_manager=SimpleNamespace(backup_status=Client(cloud))), None)
    return command.take_action(command.get_parser("openstack").parse_args(line.split()))


def test_list_reads_every_page_and_lets_the_server_filter():
    cloud = BlockStorage(volume("a", "backing-up"), volume("b"))
    _, rows = run(commands.ListBackupStatus, cloud, "--backup-status backing-up --backup-status none")
    assert [row[:4] for row in rows] == [["a", None, "in-use", "backing-up"], ["b", None, "in-use", None]]
    assert {query["backup_status"] for query in cloud.queries} == {"backing-up,none"}


def test_a_stock_cloud_is_not_shown_as_one_without_backups():
    with pytest.raises(CommandError, match="lacks the backup_status add-on"):
        run(commands.ListBackupStatus, BlockStorage(version="volume 3.71"), "--backup-status backing-up")


def test_set_expects_what_it_saw_and_skips_what_is_already_so():
    cloud = BlockStorage(volume("a"), volume("b", "error_restoring"))
    run(commands.SetBackupStatus, cloud, "--backup-status error_restoring a b")
    body = {"os-set_backup_status": {"backup_status": "error_restoring", "expected": None}}
    assert cloud.posts == [("/volumes/a/action", body)]


@pytest.mark.parametrize("backup", ["creating", "error", "available", "deleting"])
@pytest.mark.parametrize(
    "guarded",
    [
        volume("a", "backing-up", "job"),
        volume("a", "backing-up"),
        volume("a", "restoring-backup", "job"),
        volume("a", "error_restoring", "job"),
        volume("a", "error_backing-up", consumes_quota=False),
    ],
)
def test_a_risky_change_needs_force_and_does_not_stop_the_others(guarded, backup):
    cloud = BlockStorage(guarded, volume("b", "error_backing-up"), backup=backup)
    with pytest.raises(CommandError, match="1 of 2 volumes failed"):
        run(commands.UnsetBackupStatus, cloud, "a b")
    run(commands.UnsetBackupStatus, cloud, "--force a")
    assert [path for path, _ in cloud.posts] == ["/volumes/b/action", "/volumes/a/action"]


def test_a_failed_backups_mark_is_cleared_without_force():
    cloud = BlockStorage(volume("a", "error_backing-up", "job"), backup="error")
    run(commands.UnsetBackupStatus, cloud, "a")
    assert cloud.posts == [("/volumes/a/action", {"os-unset_backup_status": {"expected": "error_backing-up"}})]


def test_the_openstack_command_finds_the_plugin_without_cinder():
    line = [sys.executable, "-m", "openstackclient.shell", "help", "volume", "backup", "status", "set"]
    assert "--expected" in subprocess.run(line, capture_output=True, text=True, check=True).stdout
