"""What Cinder's and Keystone's APIs answer, as far as the modules read it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict, Union

Filters = Mapping[str, Union[str, int, None]]  # A request's query. None leaves a parameter out.


class Row(TypedDict):
    id: str


class DatedRow(Row):
    name: str | None
    created_at: str
    updated_at: str | None


_ShownByPolicy = TypedDict(
    "_ShownByPolicy", {"os-vol-tenant-attr:tenant_id": str, "os-vol-host-attr:host": str}, total=False
)


class _ShownSometimes(_ShownByPolicy, total=False):
    # With the add-on:
    backup_status: str | None
    backup_status_since: str | None
    backup_status_owner: str | None


class VolumeRow(_ShownSometimes):
    id: str
    name: str | None
    created_at: str
    updated_at: str | None
    status: str | None
    size: int
    attachments: list[object]  # The add-on's overview leaves them out.
    consumes_quota: bool


class SnapshotRow(DatedRow):
    status: str
    volume_id: str
    consumes_quota: bool


class BackupRow(DatedRow):
    status: str
    volume_id: str
    snapshot_id: str | None
    availability_zone: str | None
    container: str | None
    fail_reason: str | None


class AttachmentRow(Row):
    status: str
    volume_id: str


class ServiceRow(TypedDict):
    host: str
    zone: str
    state: str
    status: str
    updated_at: str | None


class ProjectRow(Row):
    domain_id: str
