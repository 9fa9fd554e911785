"""Tells a dead job from one that is running, queued or slow. Pure.

Nothing in the API proves that a job in flight is dead. A service that writes a large chunk, or is cut off from the
database, sends no heartbeat and works on. One whose row was removed works on too, and writes the row again.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from .model import Job, age

DEFAULT_MIN_AGE = 300
DEFAULT_STALLED_AFTER = 24 * 3600

RUNNING, QUEUED, STALLED, DEAD = "running", "queued", "stalled", "dead"


@dataclass(frozen=True)
class Patience:
    min_age: int = DEFAULT_MIN_AGE
    stalled_after: int = DEFAULT_STALLED_AFTER


@dataclass(frozen=True)
class Abandoned:
    """The operator's word that jobs are gone. All in lower case, since Cinder's database ignores case."""

    backups: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()
    volumes: frozenset[str] = frozenset()  # Only for a mark that no job in flight explains.

    def includes(self, job: Job) -> bool:
        on_named_host = job.service is not None and job.service.host.lower() in self.hosts
        return job.id in self.backups or (on_named_host and host_is_down(job))


def job_state(job: Job, now: datetime, patience: Patience, abandoned: Abandoned) -> str:
    seconds = age(job.since, now)
    if seconds >= patience.min_age:
        if abandoned.includes(job):
            return DEAD
        if seconds >= patience.stalled_after or host_is_down(job) or awaits_device(job):
            return STALLED
    return RUNNING if job.picked_up else QUEUED


def host_is_down(job: Job) -> bool:
    return job.scheduled and not (job.service and job.service.up)


def awaits_device(job: Job) -> bool:
    return job.operation == "backup" and job.picked_up and not job.has_container
