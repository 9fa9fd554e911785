"""Which work in flight concerns a service."""

from __future__ import annotations

from ._records import Job
from ._text import duration, some


def jobs_of(kind: str, row_hosts: list[str], jobs: list[Job], given_up: list[str]) -> list[Job]:
    """The jobs that a restart of this service could harm. A job without hosts may be on any."""
    return [
        job
        for job in jobs
        if job["kind"] == kind
        and job["id"] not in given_up
        and (job["hosts"] is None or not set(row_hosts).isdisjoint(job["hosts"]))
    ]


def describe_jobs(jobs: list[Job]) -> str:
    named = [f"{job['resource']} {job['id']} ({job['status']}, unchanged for {duration(job['age'])})" for job in jobs]
    return some(named, 5)
