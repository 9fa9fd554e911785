"""A small Cinder client. It never retries, so that no failure is hidden."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from typing import Any

from openstack.config import OpenStackConfig
from requests import Response

from lab import paths
from lab.options import Options

STOCK_VERSION = "volume 3.71"
ADDON_VERSION = "volume 3.71, backup-status 1.0"
REQUEST_TIMEOUT = 120
POLL_INTERVAL = 0.4

Resource = dict[str, Any]


class ApiError(Exception):
    def __init__(self, response: Response) -> None:
        self.status = response.status_code
        self.body = response.text
        request_id = response.headers.get("x-openstack-request-id", "no request id")
        super().__init__(f"{response.request.method} {response.url}: {self.status} {self.body} ({request_id})")


class JobFailed(Exception):
    """A volume or backup ended in an error, or did not get where it should in time."""


class Cloud:
    """One account of the lab: `lab`, `lab-member` or `lab-nova`. With `addon`, it asks for the add-on's API version.

    Its requests take turns among the ways in to the API, unless `endpoint` names one.
    """

    def __init__(self, name: str = "lab", *, addon: bool = False, job_timeout: float = 300, endpoint: str = "") -> None:
        self.session = OpenStackConfig(config_files=[str(paths.CLOUDS)], load_envvars=False).get_one(name).get_session()
        self.session.session.trust_env = False  # The machine's HTTP proxy cannot reach the lab.
        self.version = ADDON_VERSION if addon else STOCK_VERSION
        self.job_timeout = job_timeout
        self._endpoints = itertools.cycle([endpoint] if endpoint else Options.of_running_lab().endpoints)

    def request(self, method: str, path: str, json: object = None, *, version: str = "", **extra: Any) -> Response:
        """Send one request, and return the response whatever its status."""
        headers = {"OpenStack-API-Version": version or self.version, **extra.pop("headers", {})}
        return self.session.request(
            next(self._endpoints) + path,
            method,
            json=json,
            headers=headers,
            raise_exc=False,
            timeout=REQUEST_TIMEOUT,
            **extra,
        )

    def call(self, method: str, path: str, json: object = None, **extra: Any) -> Any:
        """Send one request, and return its parsed body or raise ApiError."""
        response = self.request(method, path, json, **extra)
        if not response.ok:
            raise ApiError(response)
        return response.json() if response.content else None

    def volume(self, volume_id: str) -> Resource:
        return self.call("GET", f"/volumes/{volume_id}")["volume"]

    def backup(self, backup_id: str) -> Resource:
        return self.call("GET", f"/backups/{backup_id}")["backup"]

    def volume_action(self, volume_id: str, action: str, **arguments: object) -> Any:
        return self.call("POST", f"/volumes/{volume_id}/action", {action: arguments})

    def create_volume(self, size: int = 1, **fields: object) -> str:
        volume_id = self.call("POST", "/volumes", {"volume": {"size": size, **fields}})["volume"]["id"]
        self.wait_for_volume(volume_id, status="available")
        return volume_id

    def delete_volume(self, volume_id: str) -> None:
        self._delete("volume", volume_id)

    def start_backup(self, volume_id: str, **fields: object) -> str:
        """Ask for a backup, of an attached volume too, and return at once."""
        body = {"backup": {"volume_id": volume_id, "force": True, **fields}}
        return self.call("POST", "/backups", body)["backup"]["id"]

    def create_backup(self, volume_id: str, **fields: object) -> str:
        backup_id = self.start_backup(volume_id, **fields)
        self.wait_for_backup(backup_id)
        return backup_id

    def restore(self, backup_id: str, volume_id: str | None = None) -> str:
        """Restore into the given volume or a new one, wait for the end, and return the volume."""
        body = {"restore": {"volume_id": volume_id} if volume_id else {}}
        restored = self.call("POST", f"/backups/{backup_id}/restore", body)["restore"]["volume_id"]
        self.wait_for_volume(restored, status="available")
        self.wait_for_backup(backup_id)
        return restored

    def delete_backup(self, backup_id: str) -> None:
        self._delete("backup", backup_id)

    def wait_for_volume(self, volume_id: str, **expected: object) -> Resource:
        """Wait until the volume's fields have these values, as in `status="in-use", size=2`."""
        return self._wait("volume", volume_id, lambda found: found is not None and expected.items() <= found.items())

    def wait_for_backup(self, backup_id: str) -> Resource:
        """Wait until the backup is available."""
        return self._wait("backup", backup_id, lambda found: found is not None and found["status"] == "available")

    def wait_until_copying(self, backup_id: str) -> Resource:
        """Wait until a backup to files has begun to read its volume, which is when it names its container."""
        return self._wait("backup", backup_id, lambda found: found is not None and bool(found["container"]))

    def _delete(self, kind: str, resource_id: str) -> None:
        self.call("DELETE", f"/{kind}s/{resource_id}")
        self._wait(kind, resource_id, lambda found: found is None)

    def _wait(self, kind: str, resource_id: str, arrived: Callable[[Resource | None], bool]) -> Resource:
        began = time.monotonic()
        while not arrived(found := self._find(kind, resource_id)):
            if found is None:
                raise JobFailed(f"{kind} {resource_id} is gone")
            state = f"{kind} {resource_id} is {found['status']}"
            if str(found["status"]).startswith("error"):
                raise JobFailed(f"{state}: {found.get('fail_reason') or 'no reason given'}")
            if (waited := time.monotonic() - began) > self.job_timeout:
                raise JobFailed(f"{state} after {waited:.0f} s")
            time.sleep(POLL_INTERVAL)
        return found or {}

    def _find(self, kind: str, resource_id: str) -> Resource | None:
        try:
            return self.call("GET", f"/{kind}s/{resource_id}")[kind]
        except ApiError as error:
            if error.status == 404:
                return None
            raise
