"""In the scheduler and the managers: a job's steps follow the form of its row, and release only its own claim."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from cinder import exception, objects
from cinder.message import message_field

from cinder_backup_status import drivers, model, options, rules, scope, store
from cinder_backup_status.volumes import Stock

LOG = logging.getLogger(__name__)


@dataclass
class Job:
    """One step of a backup or a restore. Steps run in different processes, and share only the row."""

    kind: str
    backup: Any
    volume_id: str
    succeeded: bool = False
    ended: bool = False

    @classmethod
    def of_backup(cls, backup: Any) -> Job:
        return cls(rules.BACKING_UP, backup, backup.volume_id)

    @property
    def claims(self) -> bool:
        """The backup of a snapshot marks the snapshot, and has no business with the volume's status."""
        return self.kind == rules.RESTORING or not self.backup.snapshot_id

    def take_write(self, volume_id: str, values: dict[str, Any]) -> bool:
        """Cinder writes the volume's status only to end the job."""
        if volume_id == self.volume_id:
            self.end(values["status"])
        return volume_id == self.volume_id

    def end(self, status: str = rules.ERROR_RESTORING) -> None:
        owner, now = self.backup.id, store.now()
        if self.kind == rules.RESTORING:
            self._change(lambda row: rules.restore_ended(row, owner, status, now))
        elif self.claims:
            self._change(lambda row: rules.backup_ended(row, owner, not self.succeeded, now))
        self.ended = True

    def begin(self) -> None:
        """A job that was reset while it waited must not run under its successor's claim."""
        row = store.read(model.engine(), self.volume_id) if self.claims else None
        if row is None or row.claim != self.kind or row.owner == self.backup.id:
            return
        rival = rules.rival(row, self.kind, self.backup.id)
        if rival and not store.has_finished(model.engine(), rival):
            raise exception.InvalidVolume(reason=f"The volume was reset, and backup {rival} has claimed it since.")
        self._change(lambda row: rules.adopted(row, self.kind, self.backup.id, finished=rival))

    def loosen(self, hold: str) -> None:
        if not self.claims:
            return
        try:
            self._change(lambda row: rules.loosened(row, self.backup.id, hold))
        except Exception:
            LOG.exception("Volume %s stays held until backup %s ends.", self.volume_id, self.backup.id)

    def fail(self, context: Any, error: BaseException) -> None:
        """Finishes what Cinder's own error handling has left, if anything."""
        if not self.ended:
            self.end()
        stored = objects.Backup(context, id=self.backup.id)
        if self.kind == rules.RESTORING:
            still_ours = {"status": "restoring", "restore_volume_id": self.volume_id}
            stored.conditional_update({"status": "available"}, still_ours)
        elif stored.conditional_update({"status": "error", "fail_reason": str(error)[:255]}, {"status": "creating"}):
            self.release_snapshot(context)

    def release_snapshot(self, context: Any) -> None:
        if not self.claims:
            snapshot = objects.Snapshot(context, id=self.backup.snapshot_id)
            snapshot.conditional_update({"status": "available"}, {"status": "backing-up"})

    def _change(self, event: Any) -> None:
        store.change(model.engine(), self.volume_id, event)


JOB: ContextVar[Job | None] = ContextVar("job", default=None)


@contextlib.contextmanager
def step(job: Job, context: Any) -> Iterator[Job]:
    with scope.within(JOB, job), scope.within(scope.WRITER, job.take_write):
        try:
            yield job
        except Exception as error:
            try:
                job.fail(context, error)
            except Exception:
                LOG.exception("Could not record the failure of backup %s.", job.backup.id)
            raise


# cinder-scheduler


def schedule_backup(stock: Stock, self: Any, context: Any, backup: Any) -> Any:
    with step(Job.of_backup(backup), context) as job:
        result = stock(self, context, backup)
    if job.ended:
        job.release_snapshot(context)
    return result


# cinder-volume


def get_backup_device(stock: Stock, self: Any, ctxt: Any, backup: Any, *args: Any, **kwargs: Any) -> Any:
    """Stock Cinder tells nobody if this fails."""
    job = Job.of_backup(backup)
    try:
        with scope.within(scope.TO_COPY, job.volume_id if _wants_copy(self, job) else None):
            device = stock(self, ctxt, backup, *args, **kwargs)
    except Exception as error:
        job.fail(ctxt, error)
        self.message_api.create(
            ctxt,
            action=message_field.Action.BACKUP_CREATE,
            resource_type=message_field.Resource.VOLUME_BACKUP,
            resource_uuid=backup.id,
            detail=message_field.Detail.BACKUP_CREATE_DRIVER_ERROR,
        )
        raise
    if backup.get("temp_volume_id"):
        job.loosen(drivers.rules_for(self.driver).over_clone)
    elif backup.get("temp_snapshot_id"):
        job.loosen(drivers.rules_for(self.driver).over_snapshot)
    return device


def _wants_copy(manager: Any, job: Job) -> bool:
    manager.configuration.append_config_values(options.BACKEND)
    return job.claims and bool(manager.configuration.backup_from_temporary_copy)


# cinder-backup


def create_backup(stock: Stock, self: Any, context: Any, backup: Any) -> Any:
    with step(Job.of_backup(backup), context) as job:
        job.begin()
        return stock(self, context, backup)


def continue_backup(stock: Stock, self: Any, context: Any, backup: Any, *args: Any, **kwargs: Any) -> Any:
    with step(Job.of_backup(backup), context):
        return stock(self, context, backup, *args, **kwargs)


def finish_backup(stock: Stock, self: Any, context: Any, backup: Any, volume: Any, updates: Any) -> Any:
    job = JOB.get()
    if job:
        job.succeeded = True
    # Cinder takes the size from the volume, which may have grown since the quota was charged and the copy taken.
    return stock(self, context, backup, volume, {"size": backup.size, **(updates or {})} if backup.size else updates)


def rbd_diff_transfer(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """The Ceph backup driver calls this right after it has taken its snapshot of the volume."""
    job = JOB.get()
    if job and job.kind == rules.BACKING_UP and kwargs.get("src_snap"):
        job.loosen(rules.NOTHING)
    return stock(self, *args, **kwargs)


def restore_backup(
    stock: Stock, self: Any, context: Any, backup: Any, volume_id: str, *args: Any, **kwargs: Any
) -> Any:
    with step(Job(rules.RESTORING, backup, volume_id), context) as job:
        job.begin()
        return stock(self, context, backup, volume_id, *args, **kwargs)
