"""What protects each service of a wave while it restarts."""

from __future__ import annotations

from typing import Literal

from ...module_utils._records import RestartOrder
from .cloud import WORKERS, Service
from .goal import Goal


def restart_orders(
    goal: Goal, members: list[Service], covered: set[Service], *, hurried: bool = False, cordon_works: bool = False
) -> dict[Service, RestartOrder]:
    restarting = set(members)
    standing = [service for service in goal.cloud.of_kind("backup") if service.working and service not in restarting]
    # One of each zone, for a stock scheduler to hear from before it takes a backup.
    backup_hosts = list({row["zone"]: row["host"] for service in standing for row in service.rows}.values())
    orders = {service: _order(goal, service, service in covered, cordon_works) for service in members}
    for service, order in orders.items():
        order["deferrable"] = hurried and service.kind in WORKERS and service.host not in goal.replaced_in_place
        if service.kind == "scheduler":
            order["backup_hosts"] = backup_hosts
    return orders


def _order(goal: Goal, service: Service, covered: bool, cordon_works: bool) -> RestartOrder:
    # Disabling the only backup service of a zone would fail requests that could have waited.
    cordon = service.kind == "backup" and covered and not _shares_a_row(goal, service)
    table_lock_until: Literal["stopped", "answering"] | None = None
    if service.kind == "backup":
        # Stock code fails a backup that reaches it while it starts, and stock schedulers ignore the cordon.
        table_lock_until = "stopped" if cordon and cordon_works else "answering"
    elif service.kind == "scheduler" and not goal.has_addon:
        table_lock_until = "answering"
    return {
        "kind": service.kind,
        "verb": "restart",
        "row_hosts": service.seen["row_hosts"],
        "grace": service.seen["grace"],
        "stale_mark": service.stale_mark,
        "cordon": cordon,
        "deferrable": False,
        "table_lock_until": table_lock_until,
        "drain": bool(service.seen["running"] and (service.kind == "volume" or table_lock_until)),
    }


def _shares_a_row(goal: Goal, service: Service) -> bool:
    return any(goal.cloud.backup_row_users[host] > 1 for host in service.seen["row_hosts"])


def stop_orders(goal: Goal, members: list[Service]) -> dict[Service, RestartOrder]:
    orders = restart_orders(goal, members, set())
    for order in orders.values():
        order.update({"verb": "stop", "cordon": False, "table_lock_until": None})
    return orders


def back_order(order: RestartOrder, *, has_answered: bool, deferrable: bool) -> RestartOrder:
    """For a put-back. The old code may be stock."""
    return {
        **order,
        "drain": order["kind"] != "api" and has_answered,
        "deferrable": deferrable,
        "table_lock_until": "answering" if order["kind"] in ("scheduler", "backup") else None,
    }
