"""The second invariant: what users got, and what became of their jobs."""

from __future__ import annotations

import math
import os
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from chaos.allowance import LOSE_JOBS, Outage
from chaos.seeds import Fault
from lab import paths
from support import Cloud, Load, Nova, sql
from support.hosts import until
from support.rollout import Playbook

# A job that a fault has hit gets this long after everything is back, and is then taken for stranded.
GRACE_SECONDS = 10
UNFINISHED = "NOT deleted AND (status IN ('creating', 'deleting') OR status RLIKE '^(backing-up|restoring|error)')"


class Row(NamedTuple):
    kind: str
    id: str
    status: str


class LightLoad(Load):
    """Its backups are of one megabyte. Reading whole volumes would take one of two cores from the roll."""

    def _back_up(self, nova: Nova) -> None:
        cloud, job = nova.cloud, partial(self._job, nova.cloud)
        with job("create"):
            volume, data = cloud.create_volume(name="load"), os.urandom(2**20)
            file_of(volume).write_bytes(data)
        with job("backup"):
            backup = cloud.create_backup(volume)
            cloud.wait_for_volume(volume, status="available")
        with job("restore"):
            restored = cloud.restore(backup)
            with file_of(restored).open("rb") as copy:
                assert copy.read(len(data)) == data, f"Backup {backup} restored other bytes."
        with job("backup delete"):
            cloud.delete_backup(backup)
        for one in (volume, restored):
            with job("delete"):
                cloud.delete_volume(one)


def file_of(volume: str) -> Path:
    return paths.SHARED / "volumes" / f"volume-{volume}"


class Users:
    """A reader, a user of volumes and a user of backups."""

    def __init__(self, fault: Fault, job_timeout: float) -> None:
        self.loads: list[Load] = []
        self.stranded: list[Row] = []
        self._fault, self._job_timeout = fault, job_timeout
        self._project = Cloud("lab-member").session.get_project_id()
        self._since = self._spared_until = math.floor(time.time())
        self._stack = ExitStack()

    def __enter__(self) -> Users:
        self._come()
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        for load in self.loads:
            load.give_up() if failed else load.leave()
        self._stack.close()

    def go_on_after(self, outage: Outage) -> None:
        """Users who wait for a job that the fault has stranded would test nothing more, so others take their place."""
        if self._fault not in LOSE_JOBS:
            return
        self.loads[0].leave()
        # The database counts whole seconds.
        self._spared_until = math.ceil(time.time())
        time.sleep(self._spared_until - time.time())
        self._come()
        with suppress(AssertionError):
            until(lambda: not self._in_flight(self._since, self._spared_until), GRACE_SECONDS)
        self.stranded = self._in_flight(self._since, self._spared_until)
        self.loads[0].give_up(begun_before=outage.back)
        _clear(self.stranded)

    def lost_jobs(self) -> list[Row]:
        """Once the users have left."""
        with suppress(AssertionError):
            until(lambda: not self._in_flight(self._spared_until), self._job_timeout)
        return self._unfinished(self._spared_until)

    def _come(self) -> None:
        self.loads.append(self._stack.enter_context(LightLoad(pause=1, job_timeout=self._job_timeout)))

    def _in_flight(self, since: float, before: float | None = None) -> list[Row]:
        time.sleep(0.3)
        return [row for row in self._unfinished(since, before) if not row.status.startswith("error")]

    def _unfinished(self, since: float, before: float | None = None) -> list[Row]:
        age = "TIMESTAMPDIFF(SECOND, '1970-01-01', created_at)"
        where = f"project_id = '{self._project}' AND {UNFINISHED} AND {age} >= {since}"
        where += f" AND {age} < {before}" if before else ""
        both = [f"SELECT '{kind}' AS kind, id, status FROM {kind}s WHERE {where}" for kind in ("backup", "volume")]
        return [Row(*map(str, row.values())) for row in sql(" UNION ALL ".join(both))]


def _clear(stranded: list[Row]) -> None:
    """As an operator would: backups with the repair playbook, and then whatever it leaves by a reset."""
    cloud = Cloud()
    if backups := [row.id for row in stranded if row.kind == "backup"]:
        Playbook("repair", repair_abandon=",".join(backups), repair_min_age=0, repair_second_look_after=0).finish()
    for kind, one, status in stranded:
        if sql(f"SELECT id FROM {kind}s WHERE id = '{one}' AND status = '{status}' AND NOT deleted"):
            cloud.request("POST", f"/{kind}s/{one}/action", {"os-reset_status": {"status": "error"}})
            if kind == "backup":  # Cinder ignores the reset of a backup that no service has begun.
                cloud.request("POST", f"/backups/{one}/action", {"os-force_delete": {}})
