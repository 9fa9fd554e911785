"""Work in flight, and which services may be doing it."""

from __future__ import annotations

from collections import defaultdict
from typing import Literal, TypedDict

from .._names import TRIAL_NAME
from .._records import Job, Kind
from . import services
from .database import Database

# A scheduler places a backup within seconds. One that has waited longer will never be placed.
SCHEDULING_SECONDS = 120
AGE = "COALESCE(TIMESTAMPDIFF(SECOND, COALESCE(job.updated_at, job.created_at), UTC_TIMESTAMP()), 0) AS age"
# What a failed trial has left stuck must not hold up the put-back, or the next run.
A_USERS = f"NOT job.display_name <=> '{TRIAL_NAME}'"
BACKUP_WORK = f"""SELECT 'backup' AS resource, id, status, host, {AGE} FROM backups job
    WHERE deleted = 0 AND {A_USERS} AND status IN ('creating', 'restoring', 'deleting')"""
WORKER = """(SELECT services.host FROM workers JOIN services ON services.id = workers.service_id
    WHERE workers.resource_id = job.id AND workers.status = job.status LIMIT 1) AS worker"""
VOLUME_WORK = f"""
    SELECT 'volume' AS resource, id, host, cluster_name, {AGE}, {WORKER},
        IF(migration_status IN ('starting', 'migrating', 'completing'), 'migrating', status) AS status
    FROM volumes job WHERE deleted = 0 AND {A_USERS} AND (
        status IN ('creating', 'deleting', 'downloading', 'uploading', 'extending', 'retyping', 'reverting',
                   'managing', 'unmanaging')
        OR migration_status IN ('starting', 'migrating', 'completing'))
    UNION ALL
    SELECT 'snapshot', job.id, volumes.host, volumes.cluster_name, {AGE}, {WORKER}, job.status
    FROM snapshots job JOIN volumes ON volumes.id = job.volume_id
    WHERE job.deleted = 0 AND {A_USERS} AND job.status IN ('creating', 'deleting')
    UNION ALL
    SELECT 'group', id, host, cluster_name, {AGE}, NULL, status
    FROM `groups` job WHERE deleted = 0 AND status IN ('creating', 'deleting', 'updating')"""


class _Work(TypedDict):
    """A row of those queries. The last two columns are only in that for volumes."""

    resource: Literal["backup", "volume", "snapshot", "group"]
    id: str
    status: str
    age: int
    host: str | None
    cluster_name: str | None
    worker: str | None


def running(database: Database, kinds: list[Kind]) -> list[Job]:
    jobs = _backup_work(database) if {"scheduler", "backup"}.intersection(kinds) else []
    return jobs + (_volume_work(database) if "volume" in kinds else [])


def count_recent(database: Database, seconds: int) -> int:
    """Of every kind, placed or not."""
    work: list[_Work] = database.rows(BACKUP_WORK) + database.rows(VOLUME_WORK)
    return sum(row["age"] < seconds for row in work)


def _backup_work(database: Database) -> list[Job]:
    work: list[_Work] = database.rows(BACKUP_WORK)
    return [
        _job(row, "backup", [row["host"]]) if row["host"] else _job(row, "scheduler", None)
        for row in work
        if row["host"] or (row["status"] == "creating" and row["age"] < SCHEDULING_SECONDS)
    ]


def _volume_work(database: Database) -> list[Job]:
    members = defaultdict(list)
    for service in services.rows(database):
        if service["cluster"]:
            members[service["cluster"]].append(service["host"])

    def candidates(row: _Work) -> list[str]:
        # Only some operations record their worker. Any member of the cluster may be doing the others.
        if row["worker"]:
            return [row["worker"]]
        return members.get(_backend(row["cluster_name"])) or [_backend(row["host"])]

    work: list[_Work] = database.rows(VOLUME_WORK)
    return [_job(row, "volume", candidates(row)) for row in work if row["host"]]


def _backend(pool: str | None) -> str:
    return (pool or "").partition("#")[0]


def _job(row: _Work, kind: Kind, hosts: list[str] | None) -> Job:
    return Job(id=row["id"], resource=row["resource"], status=row["status"], age=row["age"], kind=kind, hosts=hosts)
