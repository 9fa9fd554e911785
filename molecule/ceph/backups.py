"""A Ceph-to-Ceph backup, caught in the middle."""

from __future__ import annotations

from lab.shell import wait_for
from support import Cloud, on_host


def start_and_wait_for_snapshot(cloud: Cloud, volume: str, **fields: object) -> str:
    """Start a backup, and return once Ceph has the snapshot that fixes its bytes."""
    backup = cloud.start_backup(volume, **fields)
    wait_for("the backup's snapshot", lambda: backup in on_host("infra", f"rbd snap ls volumes/volume-{volume}"), 60)
    return backup
