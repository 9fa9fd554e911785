"""Keeps backups from being lost while services restart, and records which services have the add-on."""

from __future__ import annotations

import functools
import logging
import threading
import time
from typing import Any

from cinder import context as cinder_context
from cinder import exception, objects
from cinder.backup import rpcapi as backup_rpcapi

from cinder_backup_status import drivers, jobs, model, rules, scope, store
from cinder_backup_status.options import CONF
from cinder_backup_status.volumes import Stock

LOG = logging.getLogger(__name__)

POLL_SECONDS = 0.5
# By then a request that was queued at the service's start has been taken, or is lost.
QUEUE_GRACE_SECONDS = 600

# The managers in this process, by binary and host.
MANAGERS: dict[tuple[str, str], Any] = {}
# When a zone was first and last found to have no backup service.
OUTAGES: dict[str | None, tuple[float, float]] = {}


def manager_init(binary: str, stock: Stock, self: Any, *args: Any, **kwargs: Any) -> None:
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


# cinder-scheduler


def _live_backup_services() -> list[Any]:
    services = objects.ServiceList.get_all_by_topic(cinder_context.get_admin_context(), "cinder-backup")
    return [service for service in services if service.is_up]


def list_backup_services(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> list[str]:
    """Stock Cinder trusts capability reports for ever, even from a service that is disabled or dead."""
    serving = {service.host for service in _live_backup_services() if not service.disabled}
    return [host for host in stock(self, *args, **kwargs) if host in serving]


def get_backup_host(stock: Stock, self: Any, volume: Any, availability_zone: Any, *args: Any, **kwargs: Any) -> str:
    """Waits while a service that could take the backup is alive, but cordoned or not heard from yet."""
    zone = self.get_az(volume, availability_zone)
    while True:
        try:
            host = stock(self, volume, availability_zone, *args, **kwargs)
            break
        except exception.ServiceNotFound:
            hopeful = [each for each in _live_backup_services() if zone in (None, each.availability_zone)]
            if not hopeful or not _worth_waiting(zone):
                raise
        if not all(each.disabled for each in hopeful):
            backup_rpcapi.BackupAPI().publish_service_capabilities(cinder_context.get_admin_context())
        time.sleep(POLL_SECONDS)
    OUTAGES.pop(zone, None)
    return host


def _worth_waiting(zone: str | None) -> bool:
    """A zone's backups share one deadline. If each had its own, a burst would keep every scheduler thread for long."""
    now, patience = time.monotonic(), CONF.backup_status.backup_service_wait
    began, last_seen = OUTAGES.get(zone, (now, now))
    if now - last_seen > patience + 2 * POLL_SECONDS:
        began = now
    OUTAGES[zone] = began, now
    return now - began < patience


# cinder-backup


def cleanup_one_backup(stock: Stock, self: Any, ctxt: Any, backup: Any) -> None:
    """At its start a service fails its unfinished jobs. One that it never began is still in its queue."""

    def clean(backup: Any) -> None:
        restoring = backup.status == "restoring"
        job = jobs.Job(rules.RESTORING, backup, backup.restore_volume_id) if restoring else jobs.Job.of_backup(backup)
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
