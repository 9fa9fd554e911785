"""In the scheduler: a backup goes to a service that can take it, and waits a while for one if need be."""

from __future__ import annotations

import time
from contextvars import ContextVar
from typing import Any

from cinder import context, exception, objects
from cinder.backup import rpcapi as backup_rpcapi
from cinder.volume import volume_utils

from cinder_backup_status import scope
from cinder_backup_status.jobs import POLL_SECONDS
from cinder_backup_status.options import CONF
from cinder_backup_status.volumes import Stock

# A zone, and with backup_use_same_host the one host in it that will do.
Place = tuple["str | None", "str | None"]

# When a place was first and last found to have no backup service.
OUTAGES: dict[Place, tuple[float, float]] = {}
LAST_RESORT: ContextVar[bool | None] = ContextVar("last_resort", default=None)


def _backup_services() -> Any:
    return objects.ServiceList.get_all_by_topic(context.get_admin_context(), "cinder-backup")


def list_backup_services(stock: Stock, self: Any, *args: Any, **kwargs: Any) -> list[str]:
    """Stock Cinder trusts capability reports for ever, even from a service that is disabled or dead."""
    serving = {each.host for each in _backup_services() if not each.disabled and (each.is_up or LAST_RESORT.get())}
    return [host for host in stock(self, *args, **kwargs) if host in serving]


def get_backup_host(stock: Stock, self: Any, volume: Any, availability_zone: Any, *args: Any, **kwargs: Any) -> str:
    """Waits while a service that could take the backup is alive, but cordoned or not heard from yet."""
    zone = self.get_az(volume, availability_zone)
    only = volume_utils.extract_host(volume.host, "host") if volume and CONF.backup_use_same_host else None
    deadline = time.monotonic() + CONF.backup_status.backup_service_wait
    while True:
        try:
            host = stock(self, volume, availability_zone, *args, **kwargs)
        except exception.ServiceNotFound:
            hopeful = [
                each
                for each in _backup_services()
                if each.is_up and zone in (None, each.availability_zone) and only in (None, each.host)
            ]
        else:
            OUTAGES.pop((zone, only), None)
            return host
        if not hopeful or not _worth_waiting((zone, only)) or time.monotonic() >= deadline:
            # A silent service may only be busy. The request waits in its queue, as on stock Cinder.
            with scope.within(LAST_RESORT, True):
                return stock(self, volume, availability_zone, *args, **kwargs)
        if not all(each.disabled for each in hopeful):
            backup_rpcapi.BackupAPI().publish_service_capabilities(context.get_admin_context())
        time.sleep(POLL_SECONDS)


def _worth_waiting(place: Place) -> bool:
    """A place's backups share one deadline too, or a burst would keep every scheduler thread for long."""
    now, patience = time.monotonic(), CONF.backup_status.backup_service_wait
    began, last_seen = OUTAGES.get(place, (now, now))
    if now - last_seen > patience + 2 * POLL_SECONDS:
        began = now
    OUTAGES[place] = began, now
    return now - began < patience
