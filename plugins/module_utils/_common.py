"""What the controller, the hosts and the code inside Cinder all agree on."""

from __future__ import annotations

import re
from typing import Any

Json = dict[str, Any]

KINDS = ("scheduler", "volume", "backup", "api")
MARKS_TABLE = "rollout_cinder_marks"
PIN_HOST = "rollout-cinder-pin"
CORDON_REASON = "rollout.cinder: draining for a restart. Run the playbook again to finish."
SECRET_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|fixed|private)[_-]?key)\w*"


class RolloutError(Exception):
    """Stops the run. The message names the cause and the remedy."""


def binary(kind: str) -> str:
    return f"cinder-{kind}"


def scrub(text: str) -> str:
    """Hide the passwords that servers like to log."""
    text = re.sub(r"(?<=://)\S+@", "***@", text)
    text = re.sub(r"(?i)\b(Basic|Bearer) [\w+/=.-]{12,}", r"\1 ***", text)
    return re.sub(rf"""(?i)({SECRET_NAME}['"]?\s*[=:]\s*|--{SECRET_NAME} )(?:'[^']*'|"[^"]*"|\S+)""", r"\1***", text)


def last_lines(text: str, count: int = 15) -> str:
    """The end of a program's output. Of a Python traceback, only the error says anything to an operator."""
    text = re.sub(r"(?m)^Traceback \(most recent call last\):\n(?: .*\n)+|(?s:^\[SQL: .*?sqlalche\.me\S*)", "", text)
    return "\n".join(scrub(line)[:400] for line in text.strip().splitlines()[-count:])


def jobs_of(kind: str, row_hosts: list[str], jobs: list[Json], given_up: list[str]) -> list[Json]:
    """The jobs that a restart of this service could harm. A job without hosts may be on any."""
    return [
        job
        for job in jobs
        if job["kind"] == kind
        and job["id"] not in given_up
        and (job["hosts"] is None or not set(row_hosts).isdisjoint(job["hosts"]))
    ]


def describe_jobs(jobs: list[Json]) -> str:
    named = [f"{job['resource']} {job['id']} ({job['status']}, unchanged for {duration(job['age'])})" for job in jobs]
    return some(named, 5)


def duration(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def lock_refusal(holder: Json) -> tuple[str, str]:
    return (
        f"Another run holds the lock: {holder['action']} by {holder['who']}, "
        f"process {holder['pid']}, since {holder['since']}.",
        f"Let it finish. If it is dead, its lock lapses in {holder['remaining'] + 1} s.",
    )
