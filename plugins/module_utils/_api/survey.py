"""Gathers what the diagnosis needs, in a number of requests that does not grow with the healthy volumes."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from .attachments import implied_statuses
from .client import Cinder
from .diagnosis import Survey
from .jobs import backup_services, ended_owners, jobs_in_flight, lacks_target, with_restore_targets
from .model import BACKING_UP, BACKUP_STATUSES, CLONE_PREFIX, TEMPORARY_SNAPSHOT_PREFIX, Service, Snapshot
from .parallel import in_parallel
from .rows import Filters
from .volumes import backup_status_filter, literal, search


def take_survey(cinder: Cinder, named_hosts: Collection[str]) -> Survey:
    """A job whose service has been removed shows its host only if that is one of `named_hosts`."""
    now = cinder.api.now()
    services = backup_services(cinder)
    listed = {service.host.lower() for service in services}
    removed = [Service(host, up=False, heard_at=None) for host in sorted(named_hosts) if host not in listed]
    # Jobs first. One that starts later leaves a young mark; one that ends later is still here to explain its mark.
    jobs = jobs_in_flight(cinder, [*services, *removed])
    volume_filters: list[Filters] = [
        backup_status_filter(cinder, BACKUP_STATUSES),
        {"consumes_quota": False, "name~": CLONE_PREFIX},
        # Stock Cinder ends a backup by writing back a remembered status, which can be stale or null.
        {"status": "in-use", "attach_status": "detached"},
        {"status": literal(None)},
    ]
    snapshot_filters: list[Filters] = [
        {"status": BACKING_UP},
        {"consumes_quota": False, "name~": TEMPORARY_SNAPSHOT_PREFIX},
    ]
    found = {volume.id: volume for each in in_parallel(partial(search, cinder), volume_filters) for volume in each}
    volumes = list(found.values())
    snapshot_rows = {row["id"]: row for rows in in_parallel(cinder.snapshots, snapshot_filters) for row in rows}
    snapshots = [Snapshot.parse(row) for row in snapshot_rows.values()]

    jobs = with_restore_targets(cinder, jobs, volumes)
    if any(lacks_target(job) for job in jobs):
        # A volume that is being created from a backup carries no mark.
        new = [volume for volume in search(cinder, {"status": "creating"}) if volume.id not in found]
        jobs = with_restore_targets(cinder, jobs, new)
        volumes += new
    implied, ended = implied_statuses(cinder, volumes), ended_owners(cinder, jobs, volumes)
    return Survey(now, cinder.addon, services, jobs, volumes, snapshots, implied, ended)
