"""The lab's state, read without the collection's help."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import requests

from lab import haproxy, topology
from lab.options import Options
from support.cloud import Cloud
from support.hosts import on_host, sql

# Those of the default lab.
HOSTS = ("cinder1", "cinder2", "cinder3")
UNITS = ("cinder-api", "cinder-scheduler", "cinder-volume", "cinder-backup")


def hosts() -> list[str]:
    return [host.name for host in Options.of_running_lab().cinder_hosts]


def _for_each_service(script: str, but: str = "") -> list[tuple[str, str]]:
    """Run a script with $service and $unit set, for each service on each host. Returns hosts and their lines."""
    options = Options.of_running_lab()
    lines = []
    for host in options.cinder_hosts:
        services = [service for service in options.services(host) if service != but]
        whole = "".join(f"service={name} unit={options.layout.unit_on(host, name)}\n{script}\n" for name in services)
        lines += [(host.name, line) for line in on_host(host.name, whole).splitlines()]
    return lines


def processes() -> dict[tuple[str, str], dict[str, Any]]:
    """By host and binary: the unit's start, the release that it has loaded, and the add-on build that it has open."""
    layout = Options.of_running_lab().layout
    script = f"""main=$({layout.main_pid_probe})
        dirs=$(for pid in $main $(cat /proc/$main/task/*/children); do echo /proc/$pid; done)
        release=$({{ {layout.release_probe}; }} | sort -u | paste -sd+)
        build=$({layout.addon_probe})
        echo cinder-$service $(systemctl show -P InvocationID $unit | grep . || echo -) ${{release:--}} ${{build:--}}"""
    found = {}
    for host, line in _for_each_service(script):
        binary, start, release, build = line.split()
        addon = None if build == "-" else build.split("/")[0]
        found[host, binary] = {"start": start, "release": release, "addon": addon}
    return found


def balancer() -> dict[str, str]:
    """Each API's state. Where backends disagree it reads as, say, MAINT+UP."""
    servers = haproxy.api_servers(Options.of_running_lab())
    return {name: "+".join(sorted({row["status"].split()[0] for row in rows})) for name, rows in servers.items()}


def api_is_healthy(host: str) -> bool:
    """At its own address, whatever HAProxy makes of it."""
    with requests.Session() as session, suppress(requests.RequestException):
        session.trust_env = False  # The machine's HTTP proxy cannot reach the lab.
        return session.get(f"http://{topology.BY_NAME[host].address}:8776/healthcheck", timeout=1).ok
    return False


def schema() -> str:
    return re.sub(r" AUTO_INCREMENT=\d+", "", on_host("infra", "mysqldump --no-data --compact cinder"))


def pins() -> dict[str | None, tuple[str | None, str | None]]:
    rows = sql("SELECT * FROM services WHERE deleted = 0 AND host NOT LIKE 'cinder%'")
    return {row["binary"]: (row["rpc_current_version"], row["object_current_version"]) for row in rows}


def caps(what: str = "RPC") -> set[str]:
    """The cap, `RPC` or `objects`, that each live caller of cinder-volume chose last."""
    script = f"""{Options.of_running_lab().layout.log_probe} |
        grep -o 'selected cinder-volume {what} version [0-9.]*' | tail -n 1 | grep . || echo none"""
    return {line.split()[-1] for _, line in _for_each_service(script, but="volume")}


def marks() -> set[str | None]:
    exists = sql("SHOW TABLES LIKE 'rollout_cinder_marks'")
    return {row["name"] for row in sql("SELECT name FROM rollout_cinder_marks")} if exists else set()


def fingerprint() -> object:
    """Everything that a run which changes nothing must leave as it is."""
    files = [on_host(host, Options.of_running_lab().layout.files_probe) for host in hosts()]
    return processes(), balancer(), schema(), files, sql("SELECT id, disabled, deleted FROM services")


def assert_settled(release: int | str, *, addon: bool) -> None:
    """One release everywhere, nothing disabled, drained, pinned or locked, and a backup that works."""
    options = Options.of_running_lab()
    found = processes()
    assert {(seen["release"], bool(seen["addon"])) for seen in found.values()} == {(str(release), addon)}, found
    assert len({seen["addon"] for seen in found.values()}) == 1, found
    assert balancer() == {host.name: "UP" for host in options.hosts_of("api") if options.balancers}, balancer()
    assert not (disabled := sql("SELECT host FROM services WHERE disabled AND NOT deleted")), disabled
    assert marks() <= {"journey"}, marks()
    for host in options.cinder_hosts:
        left = on_host(host.name, options.layout.leftovers_probe).splitlines()
        assert len(left) == addon * options.layout.leftovers(options.services(host)), left
    cloud = Cloud(addon=True)
    assert not cloud.call("GET", "/volumes?name=rollout-cinder-canary")["volumes"]
    volume = cloud.create_volume()
    if options.hosts_of("backup"):
        _assert_backs_up(cloud, volume, addon)
    else:
        assert ("backup_status" in cloud.volume(volume)) == addon
    cloud.delete_volume(volume)


def _assert_backs_up(cloud: Cloud, volume: str, addon: bool) -> None:
    backup = cloud.start_backup(volume)
    during = cloud.volume(volume)
    # Split only behind an open gate.
    expected = ("available", "backing-up") if addon else ("backing-up", None)
    assert (during["status"], during.get("backup_status")) == expected, during
    cloud.wait_for_backup(backup)
    cloud.delete_backup(backup)
