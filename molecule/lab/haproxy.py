"""What HAProxy knows of its servers."""

from __future__ import annotations

import csv

from lab import hosts, topology
from lab.options import Options
from lab.topology import Host


def servers(balancer: Host = topology.INFRA) -> list[dict[str, str]]:
    return [row for row in proxies_and_servers(balancer) if row["svname"] not in ("FRONTEND", "BACKEND")]


def proxies_and_servers(balancer: Host = topology.INFRA) -> list[dict[str, str]]:
    socket = Options.of_running_lab().socket(balancer)
    table = hosts.ssh(balancer, "socat", "-", socket, stdin="show stat\n")
    return list(csv.DictReader(table.removeprefix("# ").splitlines()))


def api_servers(options: Options) -> dict[str, list[dict[str, str]]]:
    """Each API host's servers, in every backend of every HAProxy."""
    found: dict[str, list[dict[str, str]]] = {}
    for balancer in options.balancers:
        suffixes = options.backends(balancer)
        for row in servers(balancer):
            if row["pxname"] in suffixes:
                found.setdefault(row["svname"].removesuffix(suffixes[row["pxname"]]), []).append(row)
    return found


def is_healthy(server: dict[str, str]) -> bool:
    """Up, and its last check passed. A server starts as up, before any check."""
    return (server["status"], server["check_status"]) == ("UP", "L7OK")


def healthy(backend: str) -> set[str]:
    return {row["svname"] for row in servers() if row["pxname"] == backend and is_healthy(row)}
