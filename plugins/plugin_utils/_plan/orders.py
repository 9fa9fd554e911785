"""What protects each service of a wave while it restarts."""

from __future__ import annotations

from collections import defaultdict
from math import ceil

from ...module_utils._records import RestartOrder, StandIns
from .cloud import WORKERS, Service
from .goal import Goal


class _Others:
    """The services outside a wave, by duty and by name."""

    def __init__(self, everyone: list[Service], members: list[Service]) -> None:
        self._members = members
        self._by_duty: dict[str, list[tuple[Service, str]]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[Service]] = defaultdict(list)
        restarting = set(members)
        self._outside = [service for service in everyone if service not in restarting]
        for service in self._outside:
            for name in service.seen["row_hosts"]:
                self._by_name[service.kind, name].append(service)
            for duty, row in zip(service.duties, [] if service.kept_out else service.rows):
                self._by_duty[duty].append((service, row["host"]))

    def stand_ins(self, service: Service, covered: bool) -> list[StandIns]:
        found: list[StandIns] = []
        for duty in dict.fromkeys(service.duties):
            if others := self._by_duty[duty]:
                working = sum(other.working for other, _name in others)
                size = working + sum(member.working and duty in member.duties for member in self._members)
                # One that is down now may have been restarted by then.
                needed = max(min(working, ceil(size / 2)), covered) if service.alive else 0
                found.append({"duty": duty, "hosts": [name for _other, name in others], "needed": needed})
        return found

    def twins(self, service: Service) -> dict[str, int]:
        by_name = {name: twins for name in service.seen["row_hosts"] if (twins := self._by_name[service.kind, name])}
        if service.kind == "scheduler" and by_name:
            # A request to all that have its name goes to every scheduler, and an answer has no name.
            by_name = {name: [one for one in self._outside if one.kind == "scheduler"] for name in by_name}
        return {name: sum(bool(twin.seen["running"]) for twin in twins) for name, twins in by_name.items()}

    def listeners(self, service: Service) -> int:
        """Each of a backup service's workers listens. With one, there is no parent."""
        if service.kind != "backup":
            return 1
        family = [service, *(twin for name in service.seen["row_hosts"] for twin in self._by_name["backup", name])]
        return max(1, *(len(one.seen["processes"]) - 1 for one in family))


def restart_orders(
    goal: Goal, members: list[Service], covered: set[Service], *, hurried: bool = False
) -> dict[Service, RestartOrder]:
    others = _Others(goal.cloud.services, members)
    return {service: _order(goal, service, others, service in covered, hurried) for service in members}


def _order(goal: Goal, service: Service, others: _Others, covered: bool, hurried: bool) -> RestartOrder:
    twins = others.twins(service)
    return {
        "kind": service.kind,
        "verb": "restart",
        "row_hosts": service.seen["row_hosts"],
        "grace": service.seen["grace"],
        "stale_mark": service.stale_mark,
        # Disabling the only backup service of a zone, or a row that others use, would fail requests.
        "cordon": service.kind == "backup" and covered and not twins,
        "deferrable": hurried and service.kind in WORKERS and service.host not in goal.replaced_in_place,
        "drain": _drains(service.kind, twins, has_work=service.seen["running"]),
        "stand_ins": others.stand_ins(service, covered),
        "twins": twins,
        "listeners": others.listeners(service),
        "never_served": False,
    }


def _drains(kind: str, twins: dict[str, int], *, has_work: bool) -> bool:
    # A starting volume service fails the jobs of its twins.
    return kind in WORKERS and (has_work or (kind == "volume" and any(twins.values())))


def stop_orders(goal: Goal, members: list[Service]) -> dict[Service, RestartOrder]:
    orders = restart_orders(goal, members, set())
    for order in orders.values():
        order.update({"verb": "stop", "stand_ins": []})
    return orders


def back_order(order: RestartOrder, *, has_answered: bool) -> RestartOrder:
    """For a put-back, which waits for no stand-in: the code that it replaces is not to be trusted."""
    return {
        **order,
        "drain": _drains(order["kind"], order["twins"], has_work=has_answered),
        "deferrable": False,
        "stand_ins": [{**duty, "needed": 0} for duty in order["stand_ins"]],
        "never_served": not has_answered,
    }
