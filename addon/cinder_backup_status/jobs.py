"""In the scheduler and the managers: a job's steps follow the form of its row, and release only its own claim."""

from __future__ import annotations

import contextlib
import logging
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from cinder import exception, objects

from cinder_backup_status import model, rules, scope, store
from cinder_backup_status.options import CONF
from cinder_backup_status.volumes import Stock

LOG = logging.getLogger(__name__)

POLL_SECONDS = 0.5


@dataclass
class Job:
    """One step of a backup or a restore. Steps run in different processes, and share only the row."""

    kind: str
    backup: Any
    volume_id: str
    succeeded: bool = False
    ended: bool = False
    reads_volume: bool = False  # the volume itself, and no copy of it
    began_available: bool = False

    def __post_init__(self) -> None:
        self.volume_id = self.volume_id.lower()  # stock Cinder passes it on as the user typed it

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

    def end(self, status: str = rules.ERROR_RESTORING) -> rules.Row | None:
        """Releases the volume, once. Returns the row as it was, if the job looked at it."""
        owner, now, before = self.backup.id, store.now(), None
        if self.ended:
            return None
        if self.kind == rules.RESTORING:
            before = self._change(lambda row: rules.restore_ended(row, owner, status, now))
        elif self.claims and not self._evicted():
            before = self._change(lambda row: rules.backup_ended(row, owner, not self.succeeded, now))
        self.ended = True
        return before

    def succeed(self) -> None:
        """Ends a backup that has all its data, or raises if that data cannot be trusted."""
        if self.backup.status == "error":
            # The reset has deleted its temporary copy, if it had one.
            raise exception.InvalidBackup(reason="The backup was reset to error while it ran.")
        self.succeeded = True
        before = self.end()
        # After the release, so that no reset can come between this look and the end.
        freed = self.reads_volume and self.began_available and not self.holds(before)
        if self.claims and (freed or self._evicted()):
            raise exception.InvalidBackup(reason=store.EVICTED)

    def release_leftover(self) -> None:
        """A backup that was reset keeps its claim until its job ends. This one's job has ended with its process."""
        row = store.read(model.engine(), self.volume_id)
        if row and row.claim == self.kind and row.owner == self.backup.id:
            self.end()

    def holds(self, row: rules.Row | None) -> bool:
        return row is not None and rules.holds(row, self.kind, self.backup.id)

    def begin(self) -> None:
        """A job that was reset while it waited must not run under its successor's claim."""
        if self.kind == rules.BACKING_UP and self._evicted():
            raise exception.InvalidBackup(reason=store.EVICTED)
        row = store.read(model.engine(), self.volume_id) if self.claims else None
        if row is None or row.claim != self.kind or row.owner == self.backup.id:
            return
        rival = rules.rival(row, self.kind, self.backup.id)
        if rival and not store.has_finished(model.engine(), rival):
            raise exception.InvalidVolume(reason=f"The volume was reset, and backup {rival} has claimed it since.")
        self._change(lambda row: rules.adopted(row, self.kind, self.backup.id, finished=rival))

    def hold(self, hold: str) -> None:
        """Failing to free the volume costs only convenience. Failing to lock it must stop the backup."""
        if not self.claims:
            return
        try:
            self._change(lambda row: rules.with_hold(row, self.backup.id, hold))
        except Exception:
            if hold == rules.VOLUME:
                raise
            LOG.exception("Volume %s stays held until backup %s ends.", self.volume_id, self.backup.id)

    def fail(self, context: Any, error: BaseException) -> None:
        """Finishes what Cinder's own error handling has left, if anything."""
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

    def _evicted(self) -> bool:
        return store.was_evicted(model.engine(), self.backup.id)

    def _change(self, event: Any) -> rules.Row | None:
        return store.change(model.engine(), self.volume_id, event)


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


# cinder-backup


def create_backup(stock: Stock, self: Any, context: Any, backup: Any) -> Any:
    # A request that waited in the queue through a restart comes before the driver is ready, and Cinder would fail it.
    deadline = time.monotonic() + CONF.backup_status.backup_service_wait
    while not self.is_working() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    with step(Job.of_backup(backup), context) as job:
        job.begin()
        return stock(self, context, backup)


def continue_backup(stock: Stock, self: Any, context: Any, backup: Any, backup_device: Any) -> Any:
    with step(Job.of_backup(backup), context) as job:
        job.reads_volume = not backup_device.is_snapshot and backup_device.device_obj.id == job.volume_id
        job.began_available = job.reads_volume and backup_device.device_obj.previous_status != "in-use"
        return stock(self, context, backup, backup_device)


def finish_backup(stock: Stock, self: Any, context: Any, backup: Any, volume: Any, updates: Any) -> Any:
    job = JOB.get()
    if job and backup.status in ("deleting", "deleted"):
        job.succeeded = True  # the user has cancelled it, which is no failure
    elif job:
        try:
            job.succeed()
        except exception.InvalidBackup as error:
            # The driver finds the data by its updates when the backup is deleted.
            backup.update({**(updates or {}), "fail_reason": error.msg})
            backup.save()
            job.release_snapshot(context)
            raise
    # Cinder takes the size from the volume, which may have grown since the quota was charged and the copy taken.
    return stock(self, context, backup, volume, {"size": backup.size, **(updates or {})} if backup.size else updates)


def remove_export(stock: Stock, self: Any, ctxt: Any, volume: Any, *args: Any, **kwargs: Any) -> Any:
    """A job that no longer locks the volume must not take away the export of a server that has attached it."""
    job = JOB.get()
    if job and volume.id == job.volume_id:
        row = store.read(model.engine(), volume.id)
        if row and row.settled != "available" and not (row.status == job.kind and job.holds(row)):
            return None
    return stock(self, ctxt, volume, *args, **kwargs)


def restore_backup(
    stock: Stock, self: Any, context: Any, backup: Any, volume_id: str, *args: Any, **kwargs: Any
) -> Any:
    with step(Job(rules.RESTORING, backup, volume_id), context) as job:
        job.begin()
        return stock(self, context, backup, volume_id, *args, **kwargs)
