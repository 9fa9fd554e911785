"""Remove what a trial that failed, or was killed, has left.

Only what has the trial's name and its metadata, in the trial's own project, is taken for the trial's.
"""

from __future__ import annotations

from .._api.errors import CloudError
from .._names import TRIAL_NAME
from .._records import Json
from .cinder import METADATA, Cinder, Resource, WorkFailed


def sweep(cinder: Cinder) -> list[str]:
    """Answers with what could not be removed, and why."""
    left = []
    for remove in (_backups, _volumes):
        try:
            left += remove(cinder)
        except CloudError as error:
            left.append(str(error))
    return left


def sweep_specs(cinder: Cinder) -> None:
    """Not while APIs are being tried, since each has one of these for a moment."""
    for specs in cinder.get("qos-specs")["qos_specs"]:
        if specs["name"].startswith(TRIAL_NAME) and specs["specs"] == METADATA:
            cinder.delete(f"qos-specs/{specs['id']}")


def _backups(cinder: Cinder) -> list[str]:
    backups = _ours(cinder, "backup")
    for backup in backups:
        if backup["status"] not in ("available", "error"):
            cinder.post(f"backups/{backup['id']}/action", {"os-reset_status": {"status": "error"}})
    return _removed(cinder, "backup", backups)


def _volumes(cinder: Cinder) -> list[str]:
    # Whoever has attached one to a server may have put data on it.
    volumes = [volume for volume in _ours(cinder, "volume") if not volume["attachments"]]
    for volume in volumes:
        for attachment in cinder.get(f"attachments?volume_id={volume['id']}")["attachments"]:
            if not attachment["instance"]:
                cinder.delete(f"attachments/{attachment['id']}")
        if volume["status"] not in ("available", "error"):
            cinder.post(f"volumes/{volume['id']}/action", {"os-reset_status": {"status": "error"}})
    return _removed(cinder, "volume", volumes, "?cascade=true&force=true")


def _ours(cinder: Cinder, resource: Resource) -> list[Json]:
    listed = cinder.get(f"{resource}s/detail?name={TRIAL_NAME}")[f"{resource}s"]
    return [one for one in listed if one["name"] == TRIAL_NAME and METADATA.items() <= one["metadata"].items()]


def _removed(cinder: Cinder, resource: Resource, found: list[Json], query: str = "") -> list[str]:
    left = []
    for one in found:
        try:
            cinder.remove(resource, [one["id"]], query)
        except (CloudError, WorkFailed) as error:
            left.append(str(error))
    return left
