"""The cloud as the survey found it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from ...module_utils._names import CORDON_REASON, PIN_HOST, binary
from ...module_utils._records import (
    BalancerServer,
    BalancerSurvey,
    Code,
    DatabaseSurvey,
    Holder,
    HostSurvey,
    Kind,
    LoadedCode,
    Marks,
    SeenService,
    ServiceRow,
)
from .._records import Fleet, Rollout, Settings, Survey

ROLLOUT_MARK = "journey"
WORKERS: tuple[Kind, ...] = ("volume", "backup")


class PlacedServer(BalancerServer):
    balancer: str


@dataclass(frozen=True, eq=False)
class Service:
    host: str
    kind: Kind
    seen: SeenService
    rows: list[ServiceRow]
    servers: list[PlacedServer]
    down_time: int
    # Set while the operator's own hook has this API out of its load balancer.
    hooked_out: bool

    @property
    def name(self) -> str:
        return f"{binary(self.kind)} on {self.host}"

    @property
    def stale_mark(self) -> str:
        return f"stale:{self.kind}:{self.host}"

    @property
    def proof_mark(self) -> str:
        return proof_mark(self.kind, self.host)

    @cached_property
    def alive(self) -> bool:
        if not self.seen["running"]:
            return False
        if self.kind == "api":
            return bool(self.seen["answers"])
        return all(row["silent_for"] <= self.down_time for row in self.rows)

    @cached_property
    def cordoned(self) -> bool:
        """Taken out of service by a run that did not finish."""
        disabled = any(row["disabled_reason"] == CORDON_REASON for row in self.rows)
        return disabled or self.hooked_out or any(server["drained_by_us"] for server in self.servers)

    @cached_property
    def kept_out(self) -> bool:
        """Taken out of service by the operator or a health check, which a restart will not undo."""
        return any(row["disabled"] and row["disabled_reason"] != CORDON_REASON for row in self.rows) or any(
            not server["up"] and not server["drained_by_us"] and self.alive for server in self.servers
        )

    @cached_property
    def working(self) -> bool:
        return self.alive and not self.cordoned and not self.kept_out

    @cached_property
    def duties(self) -> list[str]:
        """What this service provides. Services with the same duty stand in for each other."""
        if self.kind == "volume":
            return [f"volume backend {row['cluster'] or row['host']}" for row in self.rows]
        if self.kind == "backup" and self.seen["same_host_backups"]:
            return [f"backups of the volumes on {row['host']}" for row in self.rows]
        if self.kind == "backup":
            return [f"backups in zone {row['zone']}" for row in self.rows]
        return ["scheduling" if self.kind == "scheduler" else "the API"]

    def runs(self, code: Code) -> bool:
        return bool(self.seen["running"]) and same_code(self.seen, code)


@dataclass(frozen=True)
class Cloud:
    settings: Mapping[str, Settings]
    hosts: Mapping[str, HostSurvey]
    database: DatabaseSurvey
    balancers: Mapping[str, BalancerSurvey]

    @cached_property
    def marks(self) -> Marks:
        return dict(self.database["marks"])

    @property
    def last_rollout(self) -> Rollout | None:
        return cast("Rollout | None", self.marks.get(ROLLOUT_MARK))

    @property
    def lock_holder(self) -> Holder | None:
        return cast("Holder | None", self.marks.get("lock"))

    @cached_property
    def rows(self) -> list[ServiceRow]:
        return [row for row in self.database["rows"] if row["host"] != PIN_HOST]

    @cached_property
    def pins(self) -> list[ServiceRow]:
        return [row for row in self.database["rows"] if row["host"] == PIN_HOST]

    @cached_property
    def services(self) -> list[Service]:
        rows = {(row["binary"], row["host"]): row for row in self.rows}
        servers: dict[str, list[PlacedServer]] = defaultdict(list)
        for host, balancer in self.balancers.items():
            for server in balancer["servers"]:
                servers[server["name"]].append({**server, "balancer": host})
        return [
            Service(
                host=host,
                kind=kind,
                seen=seen,
                rows=[rows[binary(kind), name] for name in seen["row_hosts"] if (binary(kind), name) in rows],
                servers=servers[self.settings[host]["haproxy_server"]] if kind == "api" else [],
                down_time=self.database["down_time"],
                hooked_out=kind == "api" and hook_mark(host) in self.marks,
            )
            for host, survey in self.hosts.items()
            for kind, seen in survey["services"].items()
        ]

    @cached_property
    def inventoried(self) -> set[tuple[str, str]]:
        """The binary and host of each row that a host of the inventory accounts for."""
        return {(binary(service.kind), host) for service in self.services for host in service.seen["row_hosts"]}

    def of_kind(self, *kinds: str) -> list[Service]:
        return [service for service in self.services if service.kind in kinds]


def surveyed(fleet: Fleet, surveys: Mapping[str, Survey], database: DatabaseSurvey) -> Cloud:
    found = {host: surveys[host] for host in fleet["hosts"]}
    return Cloud(
        settings={host: context["settings"] for host, context in fleet["hosts"].items()},
        hosts={host: survey["cinder"] for host, survey in found.items() if "cinder" in survey},
        database=database,
        balancers={host: survey["balancer"] for host, survey in found.items() if "balancer" in survey},
    )


def proof_mark(kind: Kind, host: str) -> str:
    return f"proven:{kind}:{host}"


def hook_mark(host: str) -> str:
    return f"drained:{host}"


def same_code(one: Code | LoadedCode, other: Code) -> bool:
    return (one["location"], one["addon"]) == (other["location"], other["addon"])
