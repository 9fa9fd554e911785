"""What HAProxy knows of its servers."""

from __future__ import annotations

import csv

from lab import hosts, topology


def healthy(backend: str) -> set[str]:
    """The servers that are up and passed their last check. A server starts as up, before any check."""
    table = hosts.ssh(topology.INFRA, "socat", "-", "/run/haproxy/admin.sock", stdin="show stat\n")
    return {
        row["svname"]
        for row in csv.DictReader(table.splitlines())
        if (row["# pxname"], row["status"], row["check_status"]) == (backend, "UP", "L7OK")
    }
