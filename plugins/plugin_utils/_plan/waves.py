"""The waves that take a cloud to its goal."""

from __future__ import annotations

from collections import defaultdict

from ...module_utils._jobs import jobs_of
from ...module_utils._names import KINDS, binary
from ...module_utils._records import RestartOrder
from ...module_utils._text import some
from .._input.window import hosts_in_a_wave
from .._records import Wave
from .cloud import WORKERS, Service, hook_mark
from .goal import Goal
from .grouping import Grouper
from .orders import restart_orders, stop_orders


def restart_waves(goal: Goal) -> list[Wave]:
    """Without the services that this run has restarted already, or has left to their jobs."""
    cloud, outcomes = goal.cloud, goal.known["outcomes"]
    todo = [service for service in goal.moving if outcomes.get(service.name) not in ("serving", "busy")]
    busy = frozenset(service.host for service in todo if _has_a_job(goal, service))
    # Cinder is down during a jump, so there is nothing to spare, and nothing to try until it is all back.
    tried, most = (None, len(cloud.hosts)) if goal.needs_downtime else (goal.tried, _most_hosts(goal))
    grouper = Grouper(cloud.services, tried, most, goal.replaced_in_place)
    waves: list[Wave] = []
    switched: set[str] = set()
    for services, hurried in _stages(goal, todo):
        for members, covered, is_canary in grouper.waves(services, busy):
            # The rest of the fleet waits for every canary, so one that goes alone may as well wait for its jobs.
            waits = is_canary and not goal.rolling_back and all(one.kind in WORKERS for one in members)
            orders = restart_orders(goal, members, covered, hurried=hurried and not waits)
            wave = _wave(goal, orders, covered, [one.host for one in members if one.host not in switched])
            waves.append({**wave, "is_canary": is_canary})
            switched.update(service.host for service in members)
    moving = {service.host for service in goal.moving}
    alone = [host for host in goal.to_activate if host not in moving]
    return ([_wave(goal, {}, set(), alone)] if alone else []) + waves


def refresh_waves(goal: Goal, services: list[Service]) -> list[Wave]:
    """Restarts on the same code, for the version caps."""
    return [
        _wave(goal, restart_orders(goal, members, covered), covered, [])
        for members, covered, _ in Grouper(goal.cloud.services, None, _most_hosts(goal), set()).waves(services)
    ]


def stop_waves(goal: Goal) -> list[Wave]:
    """For a stop-and-start: each kind stops once nothing that feeds it is left."""
    waves = []
    for kind in ("api", "backup", "volume", "scheduler"):
        members = [service for service in goal.cloud.of_kind(kind) if service.seen["running"]]
        waves += [_wave(goal, stop_orders(goal, members), set(members), [])] if members else []
    return waves


def wave_name(wave: Wave, number: int, count: int) -> str:
    return f"wave {number} of {count}" + (" (canary)" if wave["is_canary"] else "")


def _stages(goal: Goal, todo: list[Service]) -> list[tuple[list[Service], bool]]:
    """The services that may share waves, and whether a busy one is passed over. The pin lets any order work."""
    if goal.needs_downtime:
        return [([one for one in todo if one.kind in kinds], False) for kinds in (WORKERS, ["scheduler"], ["api"])]
    # No API or scheduler waits hours behind a backup. What was busy gets waves of its own afterwards.
    tried = {service.kind for service in goal.tried if not service.kept_out}
    later = [
        service
        for service in todo
        if goal.known["outcomes"].get(service.name) == "deferred" and (service.kind in tried or goal.rolling_back)
    ]
    passed_over = set(later)
    first = [service for service in todo if service not in passed_over]
    return [(first, any(service.kind not in WORKERS for service in first)), (later, False)]


def _has_a_job(goal: Goal, service: Service) -> bool:
    return service.kind == "backup" and bool(
        jobs_of("backup", service.seen["row_hosts"], goal.cloud.database["jobs"], goal.settings["give_up"])
    )


def _most_hosts(goal: Goal) -> int:
    return hosts_in_a_wave(goal.settings["wave_size"], len(goal.cloud.hosts))


def _wave(goal: Goal, orders: dict[Service, RestartOrder], covered: set[Service], activate: list[str]) -> Wave:
    by_host = defaultdict(list)
    for service, order in orders.items():
        by_host[service.host].append(order)
    settings = goal.cloud.settings
    apis = [service for service in orders if service.kind == "api"]
    servers = {api.host: settings[api.host]["haproxy_server"] for api in apis if api.servers}
    others = [api for api in goal.cloud.of_kind("api") if api not in orders and not goal.needs_downtime]
    working = [api for api in others if api.working]
    hooked = [api for api in apis if settings[api.host]["balancer_drain_tasks"] and (api in covered or api.hooked_out)]
    return {
        "title": _title(list(orders)) or f"switch the code on {some(activate)}",
        "is_canary": False,
        "hosts": dict(by_host),
        "activate": {host: "in place" if host in goal.replaced_in_place else "beside" for host in activate},
        "servers": servers,
        "drain_servers": {api.host: servers[api.host] for api in apis if api.servers and api in covered},
        # If no other works now, the plan counts on one that an earlier wave mends.
        "stand_ins": [settings[api.host]["haproxy_server"] for api in working or others] if servers else [],
        "enough_stand_ins": (len(apis) + len(others) + 1) // 2 if working else 1,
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
