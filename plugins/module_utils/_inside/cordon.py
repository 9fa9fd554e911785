"""Keep new backups, restores and deletes from choosing a backup service, for as long as somebody wants that."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from typing import Callable

RENEW_SECONDS = 1
# From the end of one task to the start of the next. If none comes, the controller is gone.
LINGER_SECONDS = 6


class Cordon:
    """Nothing on a server ends a cordon, so a thread does, and keeps trying while the database is away.

    Until then it renews it: the service's own report undoes half of it, and another helper may have lifted it.
    """

    def __init__(self, impose: Callable[[], None], lift: Callable[[], None]) -> None:
        self._impose, self._lift = impose, lift
        self._until = float("inf")
        self._turn = threading.Lock()
        self.lifted = threading.Event()
        threading.Thread(target=self._keep, daemon=True).start()

    def keep(self) -> bool:
        """For the task that is beginning. False if it is too late."""
        with self._turn:
            if time.monotonic() < self._until:
                self._until = float("inf")
            return time.monotonic() < self._until

    def linger(self) -> None:
        self._until = min(self._until, time.monotonic() + LINGER_SECONDS)

    def end(self) -> None:
        self._until = 0
        self.apply()

    def apply(self) -> None:
        with self._turn:
            if time.monotonic() < self._until:
                self._impose()
            elif not self.lifted.is_set():
                self._lift()
                self.lifted.set()

    def _keep(self) -> None:
        while not self.lifted.wait(RENEW_SECONDS):
            with suppress(Exception):
                self.apply()
