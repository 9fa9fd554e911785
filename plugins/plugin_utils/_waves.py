"""Which services restart together, and what protects each."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..module_utils._common import Json, some
from ._cloud import Service
from ._goal import Goal

SCHEDULERS, WORKERS, APIS = ("scheduler",), ("volume", "backup"), ("api",)


def restart_waves(goal: Goal, services: list[Service], activate: list[str]) -> list[Json]:
    """`activate` names hosts to switch even if none of their services restarts."""
    # Schedulers that honour the cordon are wanted while the backup services restart: they come first, or stay last.
    losing_addon = not goal.has_addon and any(service.seen["addon"] for service in goal.cloud.of_kind("scheduler"))
    stages = (WORKERS, SCHEDULERS, APIS) if losing_addon or goal.needs_downtime else (SCHEDULERS, WORKERS, APIS)
    waves = []
    switched: set[str] = set()
    for kinds in stages:
        todo = [service for service in services if service.kind in kinds]
        for members, covered in split(todo, goal.cloud.of_kind(*kinds)):
            orders = {service: _order(goal, service, service in covered) for service in members}
            waves.append(_wave(goal, orders, covered, [s.host for s in members if s.host not in switched]))
            switched.update(service.host for service in members)
    alone = [host for host in activate if host not in switched]
    return ([_wave(goal, {}, set(), alone)] if alone else []) + waves


def stop_waves(goal: Goal) -> list[Json]:
    """For a stop-and-start: each kind stops once nothing that feeds it is left."""
    waves = []
    for kind in ("api", "backup", "volume", "scheduler"):
        members = [service for service in goal.cloud.of_kind(kind) if service.seen["running"]]
        stop = {"verb": "stop", "cordon": False, "hold_until": None}
        orders = {service: {**_order(goal, service, False), **stop} for service in members}
        waves += [_wave(goal, orders, set(members), [])] if members else []
    return waves


def split(todo: list[Service], everyone: list[Service]) -> list[tuple[list[Service], set[Service]]]:
    """Group the services into waves. With each wave come those of its members that have a stand-in.

    A wave leaves half of the working members of every duty, so there are two waves however large the fleet.
    Services that are down go first, since restarting them adds a stand-in.
    """
    working = {service for service in everyone if service.working}
    remaining = sorted(todo, key=lambda service: service in working)
    waves = []
    while remaining:
        size = Counter(group for service in working for group in _groups(service))
        left = Counter(size)
        recovering: set[str] = set()
        members, postponed = [], []
        for service in remaining:
            groups = _groups(service)
            if service not in working:
                recovering.update(() if service.withheld else groups)
            elif all(
                left[group] > size[group] // 2 and (size[group] > 1 or group not in recovering) for group in groups
            ):
                left.subtract(groups)
            else:
                postponed.append(service)
                continue
            members.append(service)
        waves.append((members, {service for service in members if all(left[duty] for duty in service.duties)}))
        working.update(service for service in members if not service.withheld)
        remaining = postponed
    return waves


def put_back(orders: list[Json], events: Json) -> list[Json]:
    """The orders that return a wave's failed services to their old code, which may be stock."""
    return [
        {
            **order,
            "drain": "answered" in events[order["kind"]],
            "hold_until": "answering" if order["kind"] in ("scheduler", "backup") else None,
        }
        for order in orders
        if events[order["kind"]]["outcome"] == "failed"
    ]


def _groups(service: Service) -> list[str]:
    # Counting the kind too keeps a bad release from taking down every unclustered backend at once.
    return [service.kind, *service.duties]


def _order(goal: Goal, service: Service, covered: bool) -> Json:
    # Disabling the only backup service of a zone would fail requests that could have waited.
    cordon = service.kind == "backup" and covered and not _shares_a_row(goal, service)
    hold_until = None
    if service.kind == "backup":
        # Stock code fails a backup that reaches it while it starts. The add-on spares it.
        hold_until = "stopped" if cordon and goal.has_addon else "answering"
    elif service.kind == "scheduler" and not goal.has_addon:
        hold_until = "answering"
    order = {
        "kind": service.kind,
        "verb": "restart",
        "row_hosts": service.seen["row_hosts"],
        "grace": service.seen["grace"],
        "stale_mark": service.stale_mark,
        "cordon": cordon,
        "hold_until": hold_until,
        "drain": bool(service.seen["running"] and (service.kind == "volume" or hold_until)),
    }
    if service.kind == "scheduler" and hold_until:
        order["backup_hosts"] = goal.cloud.live_backup_hosts
    return order


def _shares_a_row(goal: Goal, service: Service) -> bool:
    return any(goal.cloud.backup_row_users[host] > 1 for host in service.seen["row_hosts"])


def _wave(goal: Goal, orders: dict[Service, Json], covered: set[Service], activate: list[str]) -> Json:
    by_host, by_kind = defaultdict(list), defaultdict(list)
    for service, order in orders.items():
        by_host[service.host].append(order)
        by_kind[service.kind].append(service.host)
    servers = {
        service.host: goal.cloud.settings[service.host]["haproxy_server"] for service in orders if service.servers
    }
    titles = [f"cinder-{kind} on {some(hosts)}" for kind, hosts in by_kind.items()]
    return {
        "title": "; ".join(titles) or f"switch the code on {some(activate)}",
        "hosts": dict(by_host),
        "activate": list(dict.fromkeys(activate)),
        "servers": servers,
        "drain_servers": [servers[service.host] for service in orders if service.servers and service in covered],
        "pauses": sorted(
            {duty for service in orders if service.working and service not in covered for duty in service.duties}
        ),
    }
