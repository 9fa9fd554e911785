"""Refuses the operator's word about a job where it names nothing, or the cloud contradicts it."""

from __future__ import annotations

from .client import Cinder
from .diagnosis import Survey
from .errors import InvalidInput
from .liveness import Abandoned
from .parallel import in_parallel
from .volumes import is_uuid


def check_word(cinder: Cinder, survey: Survey, abandoned: Abandoned) -> None:
    # A backup that was force-deleted shows only as the owner of its mark.
    in_sight = {job.id for job in survey.jobs} | {volume.owner for volume in survey.volumes}
    in_parallel(lambda backup_id: _check_backup(cinder, backup_id), sorted(abandoned.backups - in_sight))
    for host in sorted(abandoned.hosts):
        _check_host(cinder, survey, host)
    for job in survey.jobs:
        if job.holds and job.volume_id in abandoned.volumes and not abandoned.includes(job):
            raise InvalidInput(
                f"Backup {job.id} has a {job.operation} in flight on volume {job.volume_id}. `abandon_volumes` is for "
                "a volume whose job is unknown. If this job is gone, name the backup in `abandon`."
            )


def _check_backup(cinder: Cinder, backup_id: str) -> None:
    if not (is_uuid(backup_id) and cinder.backup_ids({"id": backup_id})):
        raise InvalidInput(f"No backup has the id {backup_id!r}. Give `abandon` the ids from the findings.")


def _check_host(cinder: Cinder, survey: Survey, host: str) -> None:
    service = next((each for each in survey.services if each.host.lower() == host), None)
    if service and service.up:
        raise InvalidInput(
            f"The backup service on {service.host} reads up, so it cannot be in `abandon_hosts`. If it has only just "
            "stopped, wait until it reads down. If one of its jobs is gone, name that backup in `abandon`."
        )
    if not service and not (host and cinder.get("backups", {"all_tenants": 1, "host": host, "limit": 1})["backups"]):
        known = ", ".join(sorted(each.host for each in survey.services)) or "none"
        raise InvalidInput(
            f"No backup service or backup has the host {host!r}. Correct `abandon_hosts`. The services are on: {known}."
        )
