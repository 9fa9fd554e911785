"""The lab's state, read without the collection's help."""

from __future__ import annotations

import csv
import re
from typing import Any

from support.cloud import Cloud
from support.hosts import on_host, sql

HOSTS = ("cinder1", "cinder2", "cinder3")
UNITS = ("cinder-api", "cinder-scheduler", "cinder-volume", "cinder-backup")
# One line a unit: its name, its start, the release that it has mapped, and the add-on build that it has open.
PROCESSES = rf"""for unit in {" ".join(UNITS)}; do
    main=$(systemctl show -P MainPID $unit)
    dirs=$(for pid in $main $(cat /proc/$main/task/*/children 2>/dev/null); do echo /proc/$pid; done)
    release=$(for dir in $dirs; do grep -ho 'releases/[0-9]*' $dir/maps 2>/dev/null; done | sort -u | paste -sd+)
    build=$(for dir in $dirs; do readlink $dir/fd/*; done | grep -om1 '[^/]*/cinder_backup_status/')
    echo $unit $(systemctl show -P InvocationID $unit | grep . || echo -) ${{release:--}} ${{build:--}}
done"""
SHOW_SERVERS = """python3 -c 'import socket; s = socket.socket(socket.AF_UNIX); s.connect("/run/haproxy/admin.sock")
s.sendall(b"show stat -1 4 -1\\n"); print(s.makefile().read()[2:])'"""


def processes() -> dict[tuple[str, str], dict[str, Any]]:
    return {
        (host, unit): {
            "start": start,
            "release": release.removeprefix("releases/"),
            "addon": None if build == "-" else build.split("/")[0],
        }
        for host in HOSTS
        for unit, start, release, build in map(str.split, on_host(host, PROCESSES).splitlines())
    }


def balancer() -> dict[str, str]:
    rows = csv.DictReader(on_host("infra", SHOW_SERVERS).splitlines())
    return {row["svname"]: row["status"].split()[0] for row in rows if row["pxname"] == "cinder_api"}


def schema() -> str:
    return re.sub(r" AUTO_INCREMENT=\d+", "", on_host("infra", "mysqldump --no-data --compact cinder"))


def pins() -> dict[str | None, tuple[str | None, str | None]]:
    rows = sql("SELECT * FROM services WHERE deleted = 0 AND host NOT LIKE 'cinder%'")
    return {row["binary"]: (row["rpc_current_version"], row["object_current_version"]) for row in rows}


def caps(what: str = "RPC") -> set[str]:
    """The cap, `RPC` or `objects`, that each live caller of cinder-volume chose last."""
    script = f"""for unit in cinder-api cinder-scheduler cinder-backup; do
        journalctl -o cat _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID $unit) |
            grep -o 'selected cinder-volume {what} version [0-9.]*' | tail -n 1 | grep . || echo none
    done"""
    return {line.split()[-1] for host in HOSTS for line in on_host(host, script).splitlines()}


def marks() -> set[str | None]:
    exists = sql("SHOW TABLES LIKE 'rollout_cinder_marks'")
    return {row["name"] for row in sql("SELECT name FROM rollout_cinder_marks")} if exists else set()


def fingerprint() -> object:
    """Everything that a run which changes nothing must leave as it is."""
    files = [
        on_host(host, "find /opt /etc/cinder /var/backups -maxdepth 3 -printf '%p %l\\n' | sort") for host in HOSTS
    ]
    return processes(), balancer(), schema(), files, sql("SELECT id, disabled, deleted FROM services")


def assert_settled(release: int, *, addon: bool) -> None:
    """One release everywhere, nothing disabled, drained, pinned or locked, and a backup that works."""
    found = processes()
    assert {(seen["release"], bool(seen["addon"])) for seen in found.values()} == {(str(release), addon)}, found
    assert len({seen["addon"] for seen in found.values()}) == 1, found
    assert balancer() == dict.fromkeys(HOSTS, "UP"), balancer()
    assert not (disabled := sql("SELECT host FROM services WHERE disabled AND NOT deleted")), disabled
    assert marks() <= {"journey"}, marks()
    for host in HOSTS:
        left = on_host(host, "find /run/systemd/system /etc/cinder/cinder.conf.d -type f").split()
        assert len(left) == addon, left
    cloud = Cloud(addon=True)
    assert not cloud.call("GET", "/volumes?name=rollout-cinder-canary")["volumes"]
    volume = cloud.create_volume()
    backup = cloud.start_backup(volume)
    during = cloud.volume(volume)
    # Split only behind an open gate.
    expected = ("available", "backing-up") if addon else ("backing-up", None)
    assert (during["status"], during.get("backup_status")) == expected, during
    cloud.wait_for_backup(backup)
    cloud.delete_backup(backup)
    cloud.delete_volume(volume)
