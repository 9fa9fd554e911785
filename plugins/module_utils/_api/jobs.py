"""Lists the backup jobs in flight.

A backup's host, driver and restore target are in no response, but an administrator can filter on them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .client import Cinder
from .model import BACKING_UP, OPERATIONS, RESTORING, Job, Service, Volume, canonical_id, parse_time
from .parallel import in_parallel

_IN_FLIGHT = {"status~": "ing"}  # Also matches error_deleting.
_NOT_NULL = "_"  # As a LIKE pattern.
# Only a backup's own service writes these: at its start, or in refusing to begin. A reset writes no reason.
_END_OF_JOB = ("incomplete backup reset on manager restart", "Create backup aborted")


def backup_services(cinder: Cinder) -> list[Service]:
    # From 3.49 this call asks a scheduler, and hangs when none runs.
    answer = cinder.api.request("GET", "os-services", params={"binary": "cinder-backup"}, microversion="3.0")
    return [Service.parse(row) for row in answer.body["services"]]


def jobs_in_flight(cinder: Cinder, services: Sequence[Service]) -> list[Job]:
    """Restores come without their target: see `with_restore_targets`."""
    # In this order, a job that starts or ends meanwhile is never taken for one whose host was removed.
    scheduled = cinder.backup_ids({**_IN_FLIGHT, "host~": _NOT_NULL})
    asked = services if scheduled else []
    per_host = in_parallel(lambda service: cinder.backup_ids({**_IN_FLIGHT, "host": service.host}), asked)
    service_of = {backup_id: service for service, ids in zip(asked, per_host) for backup_id in ids}
    picked_up = cinder.backup_ids({**_IN_FLIGHT, "service~": _NOT_NULL}) if scheduled else set()
    return [
        Job(
            id=row["id"],
            name=row["name"],
            status=row["status"],
            since=parse_time(
                row["created_at"] if row["status"] == "creating" else row["updated_at"] or row["created_at"]
            ),
            volume_id=None if row["status"] == "restoring" else canonical_id(row["volume_id"]),
            snapshot_id=row["snapshot_id"] and canonical_id(row["snapshot_id"]),
            zone=row["availability_zone"],
            scheduled=row["id"] in scheduled,
            service=service_of.get(row["id"]),
            picked_up=row["id"] in picked_up,
            has_container=bool(row["container"]),
        )
        for row in cinder.backups(_IN_FLIGHT)
        if row["status"] in OPERATIONS
    ]


def with_restore_targets(cinder: Cinder, jobs: Sequence[Job], volumes: Iterable[Volume]) -> list[Job]:
    """Fill in the target of each restore that writes to one of these volumes."""
    if not any(lacks_target(job) for job in jobs):
        return list(jobs)
    candidates = [volume.id for volume in volumes if volume.backup_status == RESTORING or volume.status == "creating"]
    sources = in_parallel(lambda volume_id: cinder.backup_ids({"restore_volume_id": volume_id}), candidates)
    target_of = {backup_id: volume_id for volume_id, ids in zip(candidates, sources) for backup_id in ids}
    return [replace(job, volume_id=target_of.get(job.id)) if lacks_target(job) else job for job in jobs]


def ended_owners(cinder: Cinder, jobs: Sequence[Job], volumes: Iterable[Volume]) -> set[str]:
    """The failed backups that still own a mark, as a service without the add-on leaves them on a split row."""
    owners = {volume.owner for volume in volumes if volume.owner and volume.backup_status == BACKING_UP}
    asked = owners - {job.id for job in jobs}
    answers = in_parallel(lambda owner: cinder.backups({"id": owner, "status": "error"}), asked)
    return {row["id"] for rows in answers for row in rows if (row["fail_reason"] or "").startswith(_END_OF_JOB)}


def lacks_target(job: Job) -> bool:
    return job.operation == "restore" and job.volume_id is None
