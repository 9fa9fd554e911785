"""The cloud's present state in one table, and what has drifted."""

from __future__ import annotations

from ..module_utils._common import Json, binary, describe_jobs, duration
from ._cloud import Cloud, Service


def build(cloud: Cloud, stuck: list[Json] | None) -> Json:
    addon, journey, lock = cloud.database["addon"], cloud.marks.get("journey"), cloud.marks.get("lock")
    return {
        "format": 1,
        "services": [_service(service) for service in cloud.services],
        "pins": [{key: row[key] for key in ("binary", "rpc", "objects")} for row in cloud.pins],
        "gate": addon["gate"],
        "schema": addon["schema"],
        "rollout": journey["state"] if journey else "none",
        "locked_by": lock and lock["who"],
        "jobs": cloud.database["jobs"],
        "stuck": stuck,
        "drift": _drift(cloud),
    }


def lines(status: Json) -> list[str]:
    table = [["HOST", "SERVICE", "STATE", "CINDER", "RPC", "ADD-ON"]]
    table += [
        [row[key] or "-" for key in ("host", "service", "state", "version", "rpc", "addon")]
        for row in status["services"]
    ]
    widths = [max(map(len, column)) for column in zip(*table)]
    pins = ", ".join(f"{row['binary']} {row['rpc']}/{row['objects']}" for row in status["pins"])
    return [
        *("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in table),
        f"Gate: {status['gate']}   Schema: {status['schema']}   Pins: {pins or 'none'}",
        f"Rollout: {status['rollout']}   Locked by: {status['locked_by'] or 'nobody'}",
        f"Running jobs: {describe_jobs(status['jobs']) or 'none'}",
        *(
            f"Stuck: {found['resource']} {found['id']} ({duration(found['age'])}). {found['diagnosis']}"
            for found in status["stuck"] or ()
        ),
        *([] if status["stuck"] else [f"Stuck: {'unknown' if status['stuck'] is None else 'none'}"]),
    ]


def _service(service: Service) -> Json:
    states = (("down", not service.alive), ("cordoned", service.cordoned), ("disabled", service.withheld), ("up", True))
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
