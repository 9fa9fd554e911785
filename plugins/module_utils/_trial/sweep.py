"""Remove what a trial that failed, or was killed, has left.

Only what has the trial's name and its metadata, in the trial's own project, is taken for the trial's.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from .._api.errors import CloudError
from .._names import TRIAL_NAME
from .._records import Json
from .cinder import GONE, METADATA, Cinder, Resource, WorkFailed

DELETABLE = ("available", "error")
RESET_SECONDS = 2


def sweep(cinder: Cinder) -> list[str]:
    """Answers with what could not be removed, and why."""
    left: list[str] = []

    @contextmanager
    def noting_failure() -> Iterator[None]:
        try:
            yield
        except (CloudError, WorkFailed) as error:
            left.append(str(error))

    removers: dict[Resource, Callable[[Cinder, Json], None]] = {"backup": _remove_backup, "volume": _remove_volume}
    for resource, remove in removers.items():
        with noting_failure():
            for one in _ours(cinder, resource):
                with noting_failure():
                    remove(cinder, one)
    return left


def sweep_specs(cinder: Cinder) -> None:
    """Not while APIs are being tried, since each has one of these for a moment."""
    for specs in cinder.get("qos-specs")["qos_specs"]:
        if specs["name"].startswith(TRIAL_NAME) and specs["specs"] == METADATA:
            cinder.delete(f"qos-specs/{specs['id']}")


def _remove_backup(cinder: Cinder, backup: Json) -> None:
    action = f"backups/{backup['id']}/action"
    if backup["status"] not in DELETABLE:
        # A backup service does the reset, a moment later, and ignores it for a backup that none has begun.
        cinder.post(action, {"os-reset_status": {"status": "error"}})
        if cinder.at_rest("backup", backup["id"], RESET_SECONDS)["status"] not in (*DELETABLE, GONE):
            cinder.post(action, {"os-force_delete": {}})
            cinder.expect("backup", [backup["id"]], GONE)
    cinder.remove("backup", [backup["id"]])


def _remove_volume(cinder: Cinder, volume: Json) -> None:
    # Whoever has attached it to a server may have put data on it.
    if volume["attachments"]:
        return
    for attachment in cinder.get(f"attachments?volume_id={volume['id']}")["attachments"]:
        if not attachment["instance"]:
            cinder.delete(f"attachments/{attachment['id']}")
    if volume["status"] not in DELETABLE:
        cinder.post(f"volumes/{volume['id']}/action", {"os-reset_status": {"status": "error"}})
    cinder.remove("volume", [volume["id"]], "?cascade=true&force=true")


def _ours(cinder: Cinder, resource: Resource) -> list[Json]:
    listed = cinder.get(f"{resource}s/detail?name={TRIAL_NAME}")[f"{resource}s"]
    return [one for one in listed if one["name"] == TRIAL_NAME and METADATA.items() <= one["metadata"].items()]
