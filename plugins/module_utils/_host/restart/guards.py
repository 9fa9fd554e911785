"""What a drain has put between its services and new work: a backup service's cordon, and a diversion for each."""

from __future__ import annotations

import socket
import time

from ..._records import Kind, RestartOrder, ServiceRow
from ..helper.client import Helper
from . import proof, stand_ins
from .service import Restart

# An API that chose the service just before the cordon has written that down by then.
CORDON_SETTLES_SECONDS = 0.3


class Guards:
    def __init__(self, helper: Helper) -> None:
        self._helper = helper
        self._diverted: dict[Kind, tuple[list[ServiceRow], list[ServiceRow]]] = {}
        # An earlier task's cordon may still be there.
        self._is_cordoned: bool | None = None
        self._cordoned_at = 0.0

    def cordon(self, order: RestartOrder, rows: list[ServiceRow]) -> bool:
        """True once no new job can choose the service, or if it is not to be cordoned."""
        if not order["cordon"]:
            return True
        if not self._is_cordoned:
            for row in proof.own_rows(order, rows):
                self._helper.cordon(row)
            self._is_cordoned, self._cordoned_at = True, time.time()
        return time.time() >= self._cordoned_at + CORDON_SETTLES_SECONDS

    def uncordon(self, order: RestartOrder) -> None:
        if order["kind"] == "backup" and self._is_cordoned is not False:
            self._helper.uncordon(order["row_hosts"][0])
            self._is_cordoned = False

    def divert(self, order: RestartOrder, rows: list[ServiceRow]) -> str | None:
        """Answers with what went wrong, if anything."""
        own, peers = proof.own_rows(order, rows), stand_ins.peers(order, rows)
        if not (problem := self._helper.divert(order["kind"], own, peers, False)):
            self._diverted[order["kind"]] = own, peers
        return problem

    def follow(self, restart: Restart) -> None:
        """Divert as much as the restart needs now. A helper that replaces a killed one takes over here."""
        if not restart.needs_diversion:
            self.end_diversion(restart.kind)
        elif restart.kind in self._diverted:
            self._helper.divert(restart.kind, *self._diverted[restart.kind], not restart.is_stopping)

    def end_diversion(self, kind: Kind) -> None:
        if self._diverted.pop(kind, None):
            self._helper.end_guard(kind)

    def unbroken(self, restarts: list[Restart]) -> list[Restart]:
        """Those whose diversions have been in force all the time since they were taken."""
        lapses = self._helper.lapses()
        return [one for one in restarts if one.kind not in lapses]

    def watch(self, restarts: list[Restart]) -> None:
        """The helper takes a lost diversion again at once. The operator hears what may have happened in between."""
        lapses = self._helper.lapses() if self._diverted else {}
        for restart in restarts:
            if restart.kind in lapses:
                restart.event.setdefault("warnings", {})[restart.kind] = (
                    f"While cinder-{restart.kind} on {socket.gethostname()} was restarting, the run lost its "
                    f"connection to RabbitMQ ({lapses[restart.kind]}). A request of that moment may be lost: look for "
                    "volumes and backups that stay `creating` or `deleting`."
                )
