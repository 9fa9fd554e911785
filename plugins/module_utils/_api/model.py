"""Volumes, snapshots, backup jobs and backup services, in the same shape with the add-on and without."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timezone

from .rows import ServiceRow, SnapshotRow, VolumeRow

BACKING_UP = "backing-up"
ERROR_BACKING_UP = "error_backing-up"
RESTORING = "restoring-backup"
ERROR_RESTORING = "error_restoring"
BACKUP_STATUSES = (BACKING_UP, ERROR_BACKING_UP, RESTORING, ERROR_RESTORING)
JOB_MARKS = (BACKING_UP, RESTORING)  # These say that a job has the volume.
PARTIAL_DATA = (RESTORING, ERROR_RESTORING)
NONE = "none"  # How options and filters spell "no backup status".

CLONE_PREFIX = "backup-vol-"
TEMPORARY_SNAPSHOT_PREFIX = "backup-snap-"
OPERATIONS = {"creating": "backup", "restoring": "restore", "deleting": "delete"}
# In the order of precedence that Cinder gives them.
STATUS_BY_ATTACHMENT = {
    "attached": "in-use",
    "attaching": "attaching",
    "detaching": "detaching",
    "reserved": "reserved",
}


@dataclass(frozen=True)
class Volume:
    id: str
    name: str | None
    status: str | None
    backup_status: str | None
    since: datetime  # When it got its backup status; without one, when it last changed.
    owner: str | None = None
    attached: bool = False
    copy_of: str | None = None  # For a backup's temporary clone, the volume that it copies.
    project_id: str | None = None
    size: int = 0
    host: str | None = None

    @classmethod
    def parse(cls, row: VolumeRow) -> Volume:
        status, backup_status, attached = row["status"], row.get("backup_status"), bool(row.get("attachments"))
        # Backwards compatibility: stock Cinder 25 to 29 has a single status. Goes with stock support.
        if status in BACKUP_STATUSES:
            status, backup_status = implied_status(["attached"] if attached else []), status
        return cls(
            id=row["id"],
            name=row["name"],
            status=status,
            backup_status=backup_status,
            since=parse_time(row.get("backup_status_since") or row["updated_at"] or row["created_at"]),
            owner=row.get("backup_status_owner"),
            attached=attached,
            copy_of=_source(row, CLONE_PREFIX),
            project_id=row.get("os-vol-tenant-attr:tenant_id"),
            size=row["size"],
            host=row.get("os-vol-host-attr:host"),
        )


@dataclass(frozen=True)
class Snapshot:
    id: str
    name: str | None
    status: str
    volume_id: str
    since: datetime
    temporary: bool = False

    @classmethod
    def parse(cls, row: SnapshotRow) -> Snapshot:
        since = parse_time(row["updated_at"] or row["created_at"])
        temporary = _source(row, TEMPORARY_SNAPSHOT_PREFIX) is not None
        return cls(row["id"], row["name"], row["status"], row["volume_id"], since, temporary)


@dataclass(frozen=True)
class Service:
    host: str
    up: bool
    heard_at: datetime | None
    enabled: bool = True
    zone: str | None = None

    @classmethod
    def parse(cls, row: ServiceRow) -> Service:
        heard_at = parse_time(row["updated_at"]) if row["updated_at"] else None
        return cls(row["host"], row["state"] == "up", heard_at, row["status"] == "enabled", row["zone"])


@dataclass(frozen=True)
class Job:
    """A backup that is being made, restored or deleted."""

    id: str
    name: str | None
    status: str
    since: datetime
    volume_id: str | None  # A restore's is its target, and None when no volume is marked as that.
    snapshot_id: str | None = None
    zone: str | None = None
    scheduled: bool = True
    service: Service | None = None  # None though scheduled: the host's service has been removed.
    picked_up: bool = True  # Until a backup service has, Cinder ignores a reset.
    has_container: bool = True  # Drivers name the container when they begin to copy.

    @property
    def operation(self) -> str:
        return OPERATIONS[self.status]

    @property
    def holds(self) -> str | None:
        """The id of the volume or snapshot that the job keeps marked."""
        if self.operation == "backup":
            return self.snapshot_id or self.volume_id
        return self.volume_id if self.operation == "restore" else None


def implied_status(attachment_statuses: Collection[str]) -> str:
    return next((status for key, status in STATUS_BY_ATTACHMENT.items() if key in attachment_statuses), "available")


def canonical_id(stored: str) -> str:
    """Stock Cinder stores a backup's volume and snapshot ids as its request spelt them."""
    return stored.lower()


def parse_time(text: str) -> datetime:
    """Cinder's times are UTC, and mostly do not say so."""
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def age(since: datetime, now: datetime) -> int:
    return max(0, int((now - since).total_seconds()))


def _source(row: VolumeRow | SnapshotRow, prefix: str) -> str | None:
    # Anyone can choose such a name, but only Cinder makes something that is outside the quota.
    name = row["name"] or ""
    return name.removeprefix(prefix) if row.get("consumes_quota") is False and name.startswith(prefix) else None
