"""A private bridge, and a namespace on it for each host. No host has a route out."""

from __future__ import annotations

import json
from ipaddress import IPv4Network
from pathlib import Path

from lab.shell import LabError, run
from lab.topology import BRIDGE, CONTROLLER_ADDRESS, SUBNET, Host


def require_free_subnet() -> None:
    refuse_overlap(json.loads(run("ip", "-4", "-json", "route")))


def refuse_overlap(routes: list[dict[str, str]]) -> None:
    for route in routes:
        if route.get("dev") != BRIDGE and route["dst"] != "default" and IPv4Network(route["dst"]).overlaps(SUBNET):
            raise LabError(
                f"The lab's subnet {SUBNET} overlaps this machine's route to {route['dst']}. "
                "Choose a free /24, as in `export LAB_SUBNET=172.29.87.0/24`."
            )


def create_bridge() -> None:
    # A fixed address: a bridge otherwise borrows a port's, and changes it when that host is unplugged.
    run("ip", "link", "add", BRIDGE, "address", _mac(1), "type", "bridge")
    run("ip", "address", "add", f"{CONTROLLER_ADDRESS}/{SUBNET.prefixlen}", "dev", BRIDGE)
    run("ip", "link", "set", BRIDGE, "up")


def remove_bridge() -> None:
    _delete_link(BRIDGE)


def namespace_path(host: Host) -> Path:
    return Path("/run/netns", host.namespace)


def plug(host: Host) -> None:
    run("ip", "netns", "add", host.namespace)
    peer = ("peer", "eth0", "address", _mac(host.number), "netns", host.namespace)
    run("ip", "link", "add", host.link, "type", "veth", *peer)
    run("ip", "link", "set", host.link, "master", BRIDGE, "up")
    inside = f"address add {host.address}/{SUBNET.prefixlen} dev eth0\nlink set eth0 up\nlink set lo up\n"
    run("ip", "-netns", host.namespace, "-batch", "-", stdin=inside)


def unplug(host: Host) -> None:
    _delete_link(host.link)
    if namespace_path(host).exists():
        run("ip", "netns", "delete", host.namespace)


def _delete_link(name: str) -> None:
    if Path("/sys/class/net", name).exists():
        run("ip", "link", "delete", name)


def _mac(number: int) -> str:
    return f"02:00:00:00:00:{number:02x}"
