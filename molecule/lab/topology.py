"""The lab's hosts and their addresses."""

from __future__ import annotations

import os
from dataclasses import dataclass
from ipaddress import IPv4Network
from pathlib import Path

from lab import paths

SUBNET = IPv4Network(os.environ.get("LAB_SUBNET", "10.213.87.0/24"))
CONTROLLER_ADDRESS = SUBNET[1]
BRIDGE = "rclab"
SERVICES = ("api", "scheduler", "volume", "backup")


@dataclass(frozen=True)
class Host:
    name: str
    number: int
    role: str

    @property
    def address(self) -> str:
        return str(SUBNET[self.number])

    @property
    def namespace(self) -> str:
        return f"{paths.NAME}-{self.name}"

    @property
    def link(self) -> str:
        return f"{BRIDGE}-{self.name}"

    @property
    def directory(self) -> Path:
        return paths.STATE / self.name

    @property
    def root(self) -> Path:
        return self.directory / "root"


INFRA = Host("infra", 10, "infra")
CINDER = [Host(f"cinder{n}", 10 + n, "cinder") for n in range(1, 7)]
GALERA = [Host(f"db{n}", 20 + n, "galera") for n in (1, 2, 3)]
SECOND_BALANCER = Host("lb2", 30, "balancer")
BY_NAME = {host.name: host for host in (INFRA, *CINDER, *GALERA, SECOND_BALANCER)}

# The services of each Cinder host, where they do not all run everything.
PLACEMENTS = {
    "spread": [["api", "scheduler"]] * 2 + [["volume"]] * 2 + [["backup"]] * 2,
    "all-in-one": [["api", "scheduler", "volume"]],
}
# In a spread lab: the zone of each volume backend, and of the backup service that is not in the first.
ZONES = {"lab": "nova", "lab-west": "west"}
WEST_BACKUP_HOST = CINDER[5]
# As a container engine keeps a named volume.
VOLUME_SOCKET = "/var/lib/docker/volumes/haproxy_socket/_data/haproxy.sock"
