"""Cinder's API, as the operator's variables name it."""

from __future__ import annotations

from ..module_utils._api.connection import VolumeApi, connect
from ..module_utils._api.errors import CloudError, InvalidInput, Unavailable, Unreachable, WrongCredentials
from ..module_utils._records import Json
from ..module_utils._trial.cinder import Cinder
from ..module_utils._trial.volumes import every_type
from ._records import ApiAccess, Settings, TrialAccess

# Each quota, and what the API's `limits` call it.
QUOTAS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "snapshots": ("maxTotalSnapshots", "totalSnapshotsUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    "backups": ("maxTotalBackups", "totalBackupsUsed"),
    "backup_gigabytes": ("maxTotalBackupGigabytes", "totalBackupGigabytesUsed"),
}


def log_in(settings: Settings) -> VolumeApi:
    return connect({"cloud": settings["cloud"], "clouds_file": settings["clouds_file"]})


def log_in_for_trial(settings: Settings) -> VolumeApi:
    return _in_trial_project(log_in(settings), settings)


def as_the_trial_uses(api: VolumeApi, settings: Settings) -> Cinder:
    def request(method: str, path: str, body: Json | None) -> Json:
        return api.request(method, path, json=body, addon=False).body or {}

    return Cinder(request, settings["start_timeout"])


def try_access(settings: Settings) -> ApiAccess:
    """Whether the API can be used as an administrator."""
    try:
        api = log_in(settings)
        # From microversion 3.49 on, this call waits for a scheduler.
        answer = api.request("GET", "os-services", microversion="3.0", retries=1)
    except CloudError as error:
        return {"error": str(error), "transient": isinstance(error, (Unavailable, Unreachable))}
    access: ApiAccess = {"hosts": [service["host"] for service in answer.body["services"]]}
    try:
        access["trial"] = _trial_access(as_the_trial_uses(_in_trial_project(api, settings), settings), settings)
    except (Unavailable, Unreachable):
        pass  # An unfinished rollout may be the cause, and must stay able to go back.
    except CloudError as error:
        access["trial"] = {"error": str(error)}
    return access


def _in_trial_project(api: VolumeApi, settings: Settings) -> VolumeApi:
    if not (project := settings["trial_project"]) or project in api.own_project():
        return api
    found = [row["id"] for row in api.projects_named(project)]
    if len(found) > 1:
        raise InvalidInput(f"Several projects are named {project!r}. Give its id instead.")
    try:
        return api.in_project(found[0] if found else project)
    except WrongCredentials:
        raise InvalidInput(
            f"Keystone gives no token for {project!r}. Check that the project exists, and that the user has the admin "
            "role in it. An application credential works only in its own project."
        ) from None


def _trial_access(cinder: Cinder, settings: Settings) -> TrialAccess:
    # Only an administrator may ask this, as only one may do the trial's work.
    cinder.get("qos-specs?limit=1")
    limits = cinder.get("limits")["limits"]["absolute"]
    named = settings["canary_volume_type"]
    types = {word for one in (every_type(cinder) if named else []) for word in (one["id"], one["name"])}
    return {
        "room": {name: limits[most] - limits[used] for name, (most, used) in QUOTAS.items() if limits[most] >= 0},
        "missing_types": [name for name in named if name not in types],
    }
