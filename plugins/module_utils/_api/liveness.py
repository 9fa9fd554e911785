"""Tells a dead job from one that is running, queued or slow. Pure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from .model import Job, Service, age

DEFAULT_MIN_AGE = 300
DEFAULT_STALLED_AFTER = 24 * 3600
HEARTBEAT_ALLOWANCE = timedelta(seconds=60)

RUNNING, QUEUED, STALLED, DEAD = "running", "queued", "stalled", "dead"


@dataclass(frozen=True)
class Patience:
    min_age: int = DEFAULT_MIN_AGE
    stalled_after: int = DEFAULT_STALLED_AFTER
    abandon: frozenset[str] = frozenset()


def cloud_time(controller_time: datetime, services: Iterable[Service]) -> datetime:
    """Now, but no later than the heartbeats allow: a controller's fast clock must not make things look old."""
    heartbeats = [service.heard_at for service in services if service.up and service.heard_at]
    return min(controller_time, max(heartbeats) + HEARTBEAT_ALLOWANCE) if heartbeats else controller_time


def job_state(job: Job, now: datetime, patience: Patience) -> str:
    """Only a lost host or the operator's word makes a job dead. Age alone proves nothing."""
    seconds = age(job.since, now)
    if seconds >= patience.min_age:
        if job.id in patience.abandon or host_is_lost(job, now, patience):
            return DEAD
        if seconds >= patience.stalled_after or host_is_down(job) or awaits_device(job):
            return STALLED
    return RUNNING if job.picked_up else QUEUED


def host_is_down(job: Job) -> bool:
    return job.scheduled and not (job.service and job.service.up)


def host_is_lost(job: Job, now: datetime, patience: Patience) -> bool:
    # A busy service can miss heartbeats for a while and carry on.
    heard_at = job.service.heard_at if job.service else None
    return host_is_down(job) and (heard_at is None or age(heard_at, now) >= patience.min_age)


def awaits_device(job: Job) -> bool:
    return job.operation == "backup" and job.picked_up and not job.has_container
