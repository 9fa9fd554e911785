"""Which services restart together, and what protects each."""

from __future__ import annotations

from collections import Counter, defaultdict

from ...module_utils._names import KINDS, binary
from ...module_utils._records import RestartOrder
from ...module_utils._text import some
from .._records import Wave
from .cloud import WORKERS, Service, hook_mark
from .goal import Goal
from .orders import restart_orders, stop_orders

# A wave's members, and those of them that have a stand-in.
Grouping = tuple[list[Service], set[Service]]


def restart_waves(goal: Goal, services: list[Service], activate: list[str]) -> list[Wave]:
    """`activate` names hosts to switch even if none of their services restarts."""
    waves = []
    switched: set[str] = set()
    stock = {
        service for service in goal.cloud.of_kind("scheduler") if service.seen["running"] and not service.seen["addon"]
    }
    for kinds in _stages(goal):
        todo = [service for service in services if service.kind in kinds]
        # No API or scheduler waits hours behind a backup. What is busy gets waves of its own afterwards.
        hurried = any(service.kind not in WORKERS for service in todo)
        for members, covered in split(todo, goal.cloud.services, goal.replaced_in_place):
            orders = restart_orders(goal, members, covered, hurried=hurried, cordon_works=goal.has_addon and not stock)
            waves.append(_wave(goal, orders, covered, [s.host for s in members if s.host not in switched]))
            switched.update(service.host for service in members)
            stock.difference_update(members)
    alone = [host for host in activate if host not in switched]
    return ([_wave(goal, {}, set(), alone)] if alone else []) + waves


def refresh_waves(goal: Goal, services: list[Service]) -> list[Wave]:
    """Restarts on the same code, for the version caps."""
    groups = split(services, goal.cloud.services, set())
    return [
        _wave(goal, restart_orders(goal, members, covered, cordon_works=goal.has_addon), covered, [])
        for members, covered in groups
    ]


def stop_waves(goal: Goal) -> list[Wave]:
    """For a stop-and-start: each kind stops once nothing that feeds it is left."""
    waves = []
    for kind in ("api", "backup", "volume", "scheduler"):
        members = [service for service in goal.cloud.of_kind(kind) if service.seen["running"]]
        waves += [_wave(goal, stop_orders(goal, members), set(members), [])] if members else []
    return waves


def split(todo: list[Service], everyone: list[Service], whole: set[str]) -> list[Grouping]:
    """Group the services into waves.

    A wave leaves half of the working members of every duty, so there are two waves however large the fleet.
    Services that are down go first, since restarting them adds a stand-in. Hosts in `whole` are never divided.
    """
    working = {service for service in everyone if service.working}
    bundles = defaultdict(list)
    for service in todo:
        bundles[service.host, service.host in whole or service.kind].append(service)
    remaining = sorted(bundles.values(), key=working.issuperset)
    waves = []
    while remaining:
        size = Counter(group for service in working for group in _groups(service))
        left = Counter(size)
        recovering: set[str] = set()
        members, postponed = [], []
        for bundle in remaining:
            taken = [group for service in bundle if service in working for group in _groups(service)]
            if all(left[group] > size[group] // 2 and (size[group] > 1 or group not in recovering) for group in taken):
                left.subtract(taken)
                down = [service for service in bundle if service not in working and not service.kept_out]
                recovering.update(group for service in down for group in _groups(service))
                members += bundle
            else:
                postponed.append(bundle)
        waves.append((members, {service for service in members if all(left[duty] for duty in service.duties)}))
        working.update(service for service in members if not service.kept_out)
        remaining = postponed
    return waves


def _stages(goal: Goal) -> list[tuple[str, ...]]:
    """The kinds of service that share waves. The pin lets old and new code talk in any order."""
    if goal.needs_downtime:
        return [WORKERS, ("scheduler",), ("api",)]
    # Schedulers that honour the cordon stay until the backup services have restarted.
    losing_addon = not goal.has_addon and any(service.seen["addon"] for service in goal.cloud.of_kind("scheduler"))
    return [WORKERS, ("scheduler", "api")] if losing_addon and not goal.replaced_in_place else [KINDS]


def _groups(service: Service) -> list[str]:
    # Counting the kind too keeps a bad release from taking down every unclustered backend at once.
    return [service.kind, *service.duties]


def _wave(goal: Goal, orders: dict[Service, RestartOrder], covered: set[Service], activate: list[str]) -> Wave:
    by_host = defaultdict(list)
    for service, order in orders.items():
        by_host[service.host].append(order)
    settings = goal.cloud.settings
    apis = [service for service in orders if service.kind == "api"]
    servers = {api.host: settings[api.host]["haproxy_server"] for api in apis if api.servers}
    hooked = [api for api in apis if settings[api.host]["balancer_drain_tasks"] and (api in covered or api.hooked_out)]
    return {
        "title": _title(list(orders)) or f"switch the code on {some(activate)}",
        "is_canary": False,
        "hosts": dict(by_host),
        "activate": {host: "in place" if host in goal.replaced_in_place else "beside" for host in activate},
        "servers": servers,
        "drain_servers": {api.host: servers[api.host] for api in apis if api.servers and api in covered},
        "alive_apis": [api.host for api in apis if api.alive],
        "hooks": {api.host: hook_mark(api.host) for api in hooked},
        "pauses": sorted(
            {duty for service in orders if service.working and service not in covered for duty in service.duties}
        ),
    }


def _title(members: list[Service]) -> str:
    names_by_hosts = defaultdict(list)
    for kind in KINDS:
        if hosts := [service.host for service in members if service.kind == kind]:
            names_by_hosts[some(hosts)].append(binary(kind))
    return "; ".join(f"{', '.join(names)} on {hosts}" for hosts, names in names_by_hosts.items())
