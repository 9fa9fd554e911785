"""What a drain has put between its services and new work: the table lock, and a diversion for each."""

from __future__ import annotations

import socket
import time

from ..._records import Kind, RestartOrder
from ..helper.client import Helper
from . import proof
from .service import Restart

# A job's last writes follow the one that ends it, and must not run into the lock.
LAST_WRITES_SECONDS = 0.3
# Backup requests wait in the API meanwhile, and HTTP clients give up after about a minute.
LONGEST_LOCK_SECONDS = 40


class Guards:
    def __init__(self, helper: Helper) -> None:
        self._helper = helper
        self._diverted: set[Kind] = set()
        self._lock_ends: float | None = None

    def lock_table(self) -> bool:
        """False while it is locked for other services, so that it is never locked for longer than one may need."""
        if self._lock_ends:
            return False
        time.sleep(LAST_WRITES_SECONDS)
        if self._helper.lock_backups(LONGEST_LOCK_SECONDS):
            self._lock_ends = time.time() + LONGEST_LOCK_SECONDS
        return bool(self._lock_ends)

    def unlock_table(self) -> None:
        if self._lock_ends:
            self._lock_ends = None
            self._helper.end_guard("lock")

    def divert(self, order: RestartOrder) -> str | None:
        """Answers with what went wrong, if anything."""
        if not (problem := self._helper.divert(order["kind"], proof.rows(self._helper, order))):
            self._diverted.add(order["kind"])
        return problem

    def end_diversion(self, kind: Kind) -> None:
        if kind in self._diverted:
            self._diverted.remove(kind)
            self._helper.end_guard(kind)

    def unbroken(self, restarts: list[Restart]) -> list[Restart]:
        """Those whose guards have been in force all the time since they were taken."""
        lapses = self._helper.lapses()
        return [one for one in restarts if one.kind not in lapses and not (one.needs_lock and "lock" in lapses)]

    def watch(self, restarts: list[Restart]) -> None:
        """The helper takes a lost guard again at once. The operator hears what may have happened in between."""
        lapses = self._helper.lapses() if self._diverted or self._lock_ends else {}
        if self._lock_ends and time.time() > self._lock_ends:
            lapses["lock"] = f"it lasts {LONGEST_LOCK_SECONDS} s at most"
            self.unlock_table()
        for restart in restarts:
            service = f"cinder-{restart.kind} on {socket.gethostname()}"
            if restart.kind in lapses:
                restart.event.setdefault("warnings", {})[restart.kind] = (
                    f"While {service} was stopping, the run lost its connection to RabbitMQ ({lapses[restart.kind]}). "
                    "A request of that moment may be lost: look for volumes and backups that stay `creating` or "
                    "`deleting`."
                )
            if restart.needs_lock and "lock" in lapses:
                restart.event.setdefault("warnings", {})["lock"] = (
                    f"The lock on the backups table ended before {service} had restarted ({lapses['lock']}). "
                    "A backup that was requested just then may have failed: look for backups in `error`."
                )
