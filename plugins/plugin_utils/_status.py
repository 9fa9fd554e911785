"""The cloud's present state in one table, with what is down and what has drifted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..module_utils._common import Json, binary, describe_jobs, duration, jobs_of
from ._cloud import Cloud, Service

UNKNOWN_DATABASE: Json = {
    "addon": {"gate": "unknown", "schema": "unknown"},
    "marks": {"journey": {"state": "unknown"}},
    "rows": [],
    "jobs": [],
    "down_time": 0,
}


def build(
    cloud: Cloud, findings: list[Json] | None, now: str, unseen: Mapping[str, list[str]], errors: Sequence[str]
) -> Json:
    """`findings` are the repair's, and `unseen` has the kinds of service on each host that gave no survey."""
    services = [_service(cloud, service) for service in cloud.services]
    unknown = {"state": "unknown", "version": None, "rpc": None, "addon": None}
    services += [{"host": host, "service": binary(kind), **unknown} for host in unseen for kind in unseen[host]]
    addon, journey, lock = cloud.database["addon"], cloud.marks.get("journey"), cloud.marks.get("lock")
    return {
        "format": 1,
        "time": now,
        "services": services,
        "pins": [{key: row[key] for key in ("binary", "rpc", "objects")} for row in cloud.pins],
        "gate": addon["gate"],
        "schema": addon["schema"],
        "rollout": journey["state"] if journey else "none",
        "locked_by": lock and lock["who"],
        "jobs": cloud.database["jobs"],
        "stuck": None if findings is None else [finding for finding in findings if finding["stuck"]],
        "unproven": [finding for finding in findings or () if finding.get("command") and not finding["stuck"]],
        "drift": _drift(cloud),
        "down": [f"{row['service']} on {row['host']} is down." for row in services if row["state"] == "down"],
        "errors": list(errors),
    }


def problems(status: Json) -> list[str]:
    """Why the playbook fails, or nothing."""
    drift = [*status["drift"], "The upgrade playbook puts this right."] if status["drift"] else []
    return [*status["errors"], *status["down"], *drift]


def lines(status: Json) -> list[str]:
    table = [["HOST", "SERVICE", "STATE", "CINDER", "RPC", "ADD-ON"]]
    table += [
        [row[key] or "-" for key in ("host", "service", "state", "version", "rpc", "addon")]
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


def _service(cloud: Cloud, service: Service) -> Json:
    # A stock backup service sends no heartbeat while it writes a chunk.
    has_work = service.seen["running"] and jobs_of(service.kind, service.seen["row_hosts"], cloud.database["jobs"], [])
    states = (
        ("busy" if has_work else "down", not service.alive),
        ("cordoned", service.cordoned),
        ("disabled", service.withheld),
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
    addon, journey = cloud.database["addon"], cloud.marks.get("journey", {})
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
    if "lock" not in cloud.marks:
        drift += [
            f"{service.name} was left out of service by a rollout." for service in cloud.services if service.cordoned
        ]
        drift += ["A pin is left over."] if cloud.pins else []
        drift += ["A rollout was left unfinished."] if journey.get("state") in ("open", "committed") else []
    return drift
