"""The cloud's present state in one table, with what is down and what has drifted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict, cast

from ...module_utils._jobs import describe_jobs, jobs_of
from ...module_utils._names import binary
from ...module_utils._records import DatabaseSurvey, Job, Kind
from ...module_utils._text import duration
from .._plan.cloud import ROLLOUT_MARK, Cloud, Service

# Stands in where no host could read the database, so that the table still shows what runs.
UNKNOWN_DATABASE = cast(
    DatabaseSurvey,
    {
        "addon": {"gate": "unknown", "schema": "unknown"},
        "marks": {ROLLOUT_MARK: {"state": "unknown"}},
        "rows": [],
        "jobs": [],
        "down_time": 0,
    },
)


class RepairFinding(TypedDict):
    """What the table needs of a finding of backup_status_repair."""

    resource: str
    id: str
    age: int
    stuck: bool
    diagnosis: str
    remedy: str | None
    command: str | None


class ServiceState(TypedDict):
    host: str
    service: str
    state: str
    version: str | None
    rpc: str | None
    addon: str | None


class PinState(TypedDict):
    binary: str
    rpc: str | None
    objects: str | None


class Status(TypedDict):
    format: int
    time: str
    services: list[ServiceState]
    pins: list[PinState]
    gate: str
    schema: str
    rollout: str
    locked_by: str | None
    jobs: list[Job]
    stuck: list[RepairFinding] | None
    unproven: list[RepairFinding]
    drift: list[str]
    down: list[str]
    errors: list[str]


def build(
    cloud: Cloud,
    findings: list[RepairFinding] | None,
    now: str,
    unseen: Mapping[str, list[Kind]],
    errors: Sequence[str],
) -> Status:
    """`unseen` has the kinds of service on each host that gave no survey."""
    services = [_service(cloud, service) for service in cloud.services]
    services += [
        {"host": host, "service": binary(kind), "state": "unknown", "version": None, "rpc": None, "addon": None}
        for host, kinds in unseen.items()
        for kind in kinds
    ]
    addon, rollout, holder = cloud.database["addon"], cloud.last_rollout, cloud.lock_holder
    return {
        "format": 1,
        "time": now,
        "services": services,
        "pins": [{"binary": row["binary"], "rpc": row["rpc"], "objects": row["objects"]} for row in cloud.pins],
        "gate": addon["gate"],
        "schema": addon["schema"],
        "rollout": rollout["state"] if rollout else "none",
        "locked_by": holder["who"] if holder else None,
        "jobs": cloud.database["jobs"],
        "stuck": None if findings is None else [finding for finding in findings if finding["stuck"]],
        "unproven": [finding for finding in findings or () if finding["command"] and not finding["stuck"]],
        "drift": _drift(cloud),
        "down": [f"{row['service']} on {row['host']} is down." for row in services if row["state"] == "down"],
        "errors": list(errors),
    }


def problems(status: Status) -> list[str]:
    """Why the playbook fails, or nothing."""
    drift = [*status["drift"], "The upgrade playbook puts this right."] if status["drift"] else []
    return [*status["errors"], *status["down"], *drift]


def lines(status: Status) -> list[str]:
    table = [["HOST", "SERVICE", "STATE", "CINDER", "RPC", "ADD-ON"]]
    table += [
        [row["host"], row["service"], row["state"], row["version"] or "-", row["rpc"] or "-", row["addon"] or "-"]
        for row in status["services"]
    ]
    widths = [max(map(len, column)) for column in zip(*table)]
    pins = ", ".join(f"{row['binary']} {row['rpc']}/{row['objects']}" for row in status["pins"])
    none, nobody = ("unknown", "unknown") if status["gate"] == "unknown" else ("none", "nobody")
    return [
        f"As of {status['time']}",
        *("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in table),
        f"Gate: {status['gate']}   Schema: {status['schema']}   Pins: {pins or none}",
        f"Rollout: {status['rollout']}   Locked by: {status['locked_by'] or nobody}",
        f"Running jobs: {describe_jobs(status['jobs']) or none}",
        *(
            f"Stuck: {found['resource']} {found['id']} ({duration(found['age'])}). {found['diagnosis']}"
            for found in status["stuck"] or ()
        ),
        *([] if status["stuck"] else [f"Stuck: {'unknown' if status['stuck'] is None else 'none'}"]),
        *(
            f"Perhaps stuck: {found['resource']} {found['id']}. {found['diagnosis']} {found['remedy']} "
            f"To give that word: {found['command']}"
            for found in status["unproven"]
        ),
    ]


def _service(cloud: Cloud, service: Service) -> ServiceState:
    # A stock backup service sends no heartbeat while it writes a chunk.
    has_work = service.seen["running"] and jobs_of(service.kind, service.seen["row_hosts"], cloud.database["jobs"], [])
    states = (
        ("busy" if has_work else "down", not service.alive),
        ("cordoned", service.cordoned),
        ("disabled", service.kept_out),
        ("up", True),
    )
    return {
        "host": service.host,
        "service": binary(service.kind),
        "state": next(state for state, applies in states if applies),
        "version": service.seen["version"],
        "rpc": service.rows[0]["rpc"] if service.rows else None,
        "addon": service.seen["addon"],
    }


def _drift(cloud: Cloud) -> list[str]:
    addon, rollout = cloud.database["addon"], cloud.last_rollout
    drift = []
    if addon["gate"] == "open":
        stock = [service.name for service in cloud.services if service.alive and not service.seen["addon"]]
        stock += [
            f"{row['binary']} {row['host']}"
            for row in addon["stock_services"]
            if (row["binary"], row["host"]) not in cloud.inventoried
        ]
        drift += [f"{name} runs without the add-on behind an open gate." for name in stock]
    # While a run holds the lock, its pins and cordons are in use.
    if not cloud.lock_holder:
        drift += [
            f"{service.name} was left out of service by a rollout." for service in cloud.services if service.cordoned
        ]
        drift += ["A pin is left over."] if cloud.pins else []
        drift += ["A rollout was left unfinished."] if rollout and rollout["state"] in ("open", "committed") else []
    return drift
