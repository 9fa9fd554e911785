"""What the modules return. Each module's RETURN describes the fields."""

from __future__ import annotations

from typing import TypedDict


class Diff(TypedDict):
    before: dict[str, str | None]
    after: dict[str, str | None]


class _Extras(TypedDict, total=False):
    failed: bool
    msg: str
    warnings: list[str]
    diff: Diff


class Result(_Extras):
    changed: bool
    addon: bool
    limitations: list[str]


class ListedVolume(TypedDict):
    id: str
    name: str | None
    status: str | None
    backup_status: str | None
    backup_status_since: str | None
    backup_status_age: int | None
    backup_status_owner: str | None
    temporary: bool
    project_id: str | None
    size: int
    host: str | None


class _Queried(TypedDict, total=False):
    result: object


class InfoResult(Result, _Queried):
    volumes: list[ListedVolume]
    missing: list[str]


class VolumeOutcome(TypedDict):
    id: str | None
    name: str | None
    status: str | None
    backup_status: str | None
    previous_backup_status: str | None
    changed: bool
    failed: bool
    msg: str | None


class SetResult(Result):
    volumes: list[VolumeOutcome]


class ReportedFinding(TypedDict):
    resource: str
    id: str
    name: str | None
    status: str | None
    volume_id: str | None
    age: int
    code: str
    diagnosis: str
    stuck: bool
    action: str
    target: str | None
    remedy: str | None
    command: str | None
    applied: bool
    error: str | None


class ReportedJob(TypedDict):
    id: str
    operation: str
    volume_id: str | None
    host: str | None
    age: int
    state: str


class RepairResult(Result):
    findings: list[ReportedFinding]
    jobs: list[ReportedJob]
