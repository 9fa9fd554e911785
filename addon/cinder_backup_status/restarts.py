"""Keeps backups from being lost while services restart, and records which services have the add-on."""

from __future__ import annotations

import functools
import logging
import threading
from typing import Any

from cinder_backup_status import drivers, jobs, model, rules, scope, store
from cinder_backup_status.volumes import Stock

LOG = logging.getLogger(__name__)

# By then a request that was queued at the service's start has been taken, or is lost.
QUEUE_GRACE_SECONDS = 600

# The managers in this process, by binary and host.
MANAGERS: dict[tuple[str, str], Any] = {}


def manager_init(binary: str, stock: Stock, self: Any, *args: Any, **kwargs: Any) -> None:
    scope.runs_drivers |= binary == "cinder-volume"
    stock(self, *args, **kwargs)
    MANAGERS[binary, self.host] = self


scheduler_init = functools.partial(manager_init, "cinder-scheduler")
volume_init = functools.partial(manager_init, "cinder-volume")
backup_init = functools.partial(manager_init, "cinder-backup")


def service_save(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> Any:
    """Marks each write to this service's own row. The mark goes first, so the service never looks stock."""
    manager = MANAGERS.get((self.get("binary"), self.get("host")))
    if manager is not None:
        self.updated_at = now = store.now()
        before_copy = drivers.rules_for(manager.driver).before_copy if self.binary == "cinder-volume" else None
        store.leave_mark(model.engine(), self.id, now, before_copy)
    return stock(self, *args, **kwargs)


# cinder-backup


def cleanup_one_backup(stock: Stock, self: Any, ctxt: Any, backup: Any) -> None:
    """At its start a service fails its unfinished jobs. One that it never began is still in its queue."""

    def clean(backup: Any) -> None:
        restoring = backup.status == "restoring" and backup.restore_volume_id
        job = jobs.Job(rules.RESTORING, backup, backup.restore_volume_id) if restoring else jobs.Job.of_backup(backup)
        if backup.status not in store.JOB_KINDS:
            job.release_leftover()
        with scope.within(scope.WRITER, job.take_write if backup.status in store.JOB_KINDS else None):
            stock(self, ctxt, backup)

    def clean_if_lost() -> None:
        with backup.as_read_deleted():
            backup.refresh()
        if _not_begun(backup):
            clean(backup)

    if not _not_begun(backup):
        clean(backup)
        return
    LOG.info("Backup %s was not begun; leaving it to its queued request.", backup.id)
    timer = threading.Timer(QUEUE_GRACE_SECONDS, clean_if_lost)
    timer.daemon = True
    timer.start()


def _not_begun(backup: Any) -> bool:
    return backup.status == "creating" and not backup.service
