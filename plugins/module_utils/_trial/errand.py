"""One errand: real work, from an API through a scheduler to a backend and a backup service."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Callable
from urllib.parse import quote

from .._errors import RolloutError
from .._names import TRIAL_NAME
from .._records import BackupDoer, Errand, Kind
from . import volumes
from .cinder import Cinder, WorkFailed, WorkStuck

# A message gets past the steering only in the instant in which a user's is handed back.
ATTEMPTS = 6
# A backup reads a whole gigabyte, and may wait behind users' backups.
BACKUP_PATIENCE = 5
POOL_POLL_SECONDS = 0.5


class Runner:
    """`doing` says what it was at when it failed, and `suspects` which services do that.

    It `went_astray` if that work may have failed at a peer, which says nothing of the chosen processes.
    """

    def __init__(self, cinder: Cinder, errand: Errand, types: list[str], steered: Callable[[], list[str]]) -> None:
        """`steered` lists this errand's messages that have been steered so far, each as `kind.method`."""
        self._cinder, self._errand, self._types, self._steered = cinder, errand, types, steered
        self._volumes: list[str] = []
        self._backups: list[str] = []
        self._backend_names: set[str] = set()
        self.doing = ""
        self.suspects: tuple[Kind, ...] = ()
        self.went_astray = False

    def run(self) -> None:
        self._at("find", "scheduler", "volume")
        self._await_pools()
        self._at("create a volume on", "scheduler", "volume")
        self._insist(self._create, "scheduler.create_volume", "volume.create_volume")
        self._at("reserve a volume on", "api")
        self._reserve()
        if self._errand["takes_snapshot"]:
            self._at("take and delete a snapshot on", "scheduler", "volume")
            self._insist(
                self._snapshot, "scheduler.create_snapshot", "volume.create_snapshot", "volume.delete_snapshot"
            )
        if backup := self._errand["backup"]:
            self._back_up_and_restore(backup)
        self._at("delete a volume on", "volume")
        self._insist(self._delete, "volume.delete_volume")

    def _at(self, verb: str, *suspects: Kind) -> None:
        self.doing, self.suspects = f"{verb} the backend {self._errand['backend']}", suspects

    def _insist(self, step: Callable[[], object], *messages: str, is_done: Callable[[], bool] = lambda: True) -> None:
        """Repeat a step until the chosen processes have done it, and not their peers."""
        # Only a cluster has a queue that its members share.
        is_alone = self._errand["backend"] == self._errand["volume"]["row"]
        wanted = [message for message in messages if not (is_alone and message.startswith("volume."))]

        def was_theirs(sent: list[str], earlier: int) -> bool:
            steered = self._steered()[earlier:]
            return all(steered.count(message) >= self._errand["copies"] for message in sent) and is_done()

        for _attempt in range(ATTEMPTS):
            earlier = len(self._steered())
            try:
                step()
            except WorkFailed as error:
                # A failed step sends only its first request's messages. One that hangs is too slow to repeat.
                self.went_astray = not isinstance(error, WorkStuck) and not was_theirs(wanted[:2], earlier)
                raise
            if was_theirs(wanted, earlier):
                return
        raise RolloutError(f"It went to a peer {ATTEMPTS} times, so the new process is unproven. Check RabbitMQ.")

    def _await_pools(self) -> None:
        """A scheduler that has just started hears from the backends a moment later."""
        deadline = time.monotonic() + self._cinder.timeout
        while True:
            pools = self._cinder.get("scheduler-stats/get_pools?detail=true")["pools"]
            if ours := [pool for pool in pools if pool["name"].partition("#")[0] == self._errand["backend"]]:
                self._backend_names = {pool["capabilities"].get("volume_backend_name") for pool in ours} - {None}
                return
            if time.monotonic() > deadline:
                raise WorkFailed(f"After {self._cinder.timeout:.0f} s the scheduler still lists no pool of it.")
            time.sleep(POOL_POLL_SECONDS)

    def _likely_types(self) -> Iterator[str]:
        return volumes.likely_types(self._cinder, self._types, self._backend_names)

    def _create(self) -> None:
        self._cinder.remove("volume", self._volumes)
        self._volumes = volumes.create(self._cinder, self._likely_types(), self._errand["zone"], self._errand["copies"])

    def _delete(self) -> None:
        if not self._volumes:
            self._create()
        self._cinder.remove("volume", self._volumes)
        self._volumes = []

    def _reserve(self) -> None:
        cinder, first = self._cinder, self._volumes[:1]
        attachment = cinder.post("attachments", {"attachment": {"volume_uuid": first[0]}})["attachment"]
        cinder.expect("volume", first, "reserved")
        cinder.delete(f"attachments/{attachment['id']}")
        cinder.expect("volume", first, "available")

    def _snapshot(self) -> None:
        snapshots = [self._cinder.create("snapshot", volume_id=volume) for volume in self._volumes]
        self._cinder.expect("snapshot", snapshots, "available")
        self._cinder.remove("snapshot", snapshots)

    def _back_up_and_restore(self, doer: BackupDoer) -> None:
        def is_done() -> bool:
            its_own = self._cinder.get(f"backups?host={quote(doer['row'])}&name={TRIAL_NAME}")["backups"]
            return {backup["id"] for backup in its_own}.issuperset(self._backups)

        where = f"in the zone {doer['zone']}"
        self.doing, self.suspects = f"make a backup {where}", ("scheduler", "volume", "backup")
        self._insist(lambda: self._back_up(doer["zone"]), "scheduler.create_backup", is_done=is_done)
        self.doing, self.suspects = f"restore a backup {where}", ("volume", "backup")
        self._insist(self._restore, is_done=is_done)
        self.doing, self.suspects = f"delete a backup {where}", ("backup",)
        self._cinder.remove("backup", self._backups)

    def _back_up(self, zone: str) -> None:
        self._cinder.remove("backup", self._backups)
        self._backups = [self._cinder.create("backup", volume_id=one, availability_zone=zone) for one in self._volumes]
        self._await_backups()

    def _restore(self) -> None:
        for backup, volume in zip(self._backups, self._volumes):
            self._cinder.post(f"backups/{backup}/restore", {"restore": {"volume_id": volume}})
        self._await_backups()

    def _await_backups(self) -> None:
        self._cinder.expect("backup", self._backups, "available", BACKUP_PATIENCE * self._cinder.timeout)
        self._cinder.expect("volume", self._volumes, "available")
