"""What HAProxy knows of its servers."""

from __future__ import annotations

import csv

from lab import hosts, topology
from lab.options import Options
from lab.topology import Host


def servers(balancer: Host = topology.INFRA) -> list[dict[str, str]]:
    socket = Options.of_running_lab().layout.balancer_socket
    table = hosts.ssh(balancer, "socat", "-", socket, stdin="show stat -1 4 -1\n")
    return list(csv.DictReader(table.removeprefix("# ").splitlines()))


def healthy(backend: str, balancer: Host = topology.INFRA) -> set[str]:
    """The servers that are up and passed their last check. A server starts as up, before any check."""
    return {
        row["svname"]
        for row in servers(balancer)
        if (row["pxname"], row["status"], row["check_status"]) == (backend, "UP", "L7OK")
    }
