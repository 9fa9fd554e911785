"""Users who keep working while the cloud is upgraded."""

from __future__ import annotations

import itertools
import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from lab.options import Options
from support.cloud import ApiError, Cloud
from support.hosts import checksum, write_random
from support.nova import Nova
from support.tally import Failure, Tally


class CountedCloud(Cloud):
    def __init__(self, requests: Tally, job_timeout: float = 300) -> None:
        super().__init__("lab-member", job_timeout=job_timeout)
        self._requests = requests
        self._deleted: set[str] = set()

    def call(self, method: str, path: str, json: object = None, **extra: Any) -> Any:
        with self._requests.attempt(method):
            try:
                answer = super().call(method, path, json, **extra)
            except ApiError as error:
                if not (error.status == 404 and path in self._deleted):
                    raise
                gone = error
            else:
                if method == "DELETE":
                    self._deleted.add(path)
                return answer
        raise gone  # The right answer about something deleted, so not a failed request.


class Load:
    """`with Load() as load: ...`, then `assert not load.failures`.

    `requests` counts every HTTP request, polls included, and `jobs` every operation from its request to its end.
    Nothing is retried: a user whose cycle fails leaves its resources for inspection and starts a new cycle.
    Leaving the block waits for the cycles in flight.
    """

    def __init__(
        self,
        *,
        readers: int = 1,
        volume_users: int = 1,
        backup_users: int = 1,
        backup_megabytes: int = 8,
        pause: float = 0.5,
        max_seconds: float = 1800,
        job_timeout: float = 300,
    ) -> None:
        self.requests = Tally()
        self.jobs = Tally()
        self._backup_megabytes = backup_megabytes
        self._pause = pause
        self._max_seconds = max_seconds
        self._zones = itertools.cycle(Options.of_running_lab().zones.values())
        self._stopping = threading.Event()
        self._leaving = threading.Event()
        self._last_jobs: dict[Cloud, float] = {}
        cycles = [self._read] * readers + [self._use_volume] * volume_users + [self._back_up] * backup_users
        clouds = [CountedCloud(self.requests, job_timeout) for _ in cycles]
        self._threads = [
            threading.Thread(target=self._repeat, args=(cycle, Nova(cloud)), daemon=True)
            for cycle, cloud in zip(cycles, clouds)
        ]

    def __enter__(self) -> Load:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def leave(self) -> None:
        """Each user ends the job in flight and begins no other, which may leave a cycle's resources behind."""
        self._leaving.set()
        self._stopping.set()

    def give_up(self, begun_before: float = math.inf) -> None:
        """Leave, and count the jobs in flight that began before a moment as failed, at their next poll."""
        self.leave()
        for cloud, began in list(self._last_jobs.items()):
            if began <= begun_before:
                cloud.job_timeout = 0

    @property
    def failures(self) -> list[Failure]:
        return self.requests.failures + self.jobs.failures

    def summary(self) -> str:
        jobs = ", ".join(f"{count} {kind}" for kind, count in sorted(self.jobs.attempts.items()))
        return (
            f"{self.requests.total} requests, {len(self.requests.failures)} failed, "
            f"the slowest {self.requests.slowest:.1f} s; "
            f"{self.jobs.total} jobs ({jobs}), {len(self.jobs.failures)} failed"
        )

    def _repeat(self, cycle: Callable[[Nova], None], nova: Nova) -> None:
        deadline = time.monotonic() + self._max_seconds
        while not self._stopping.is_set() and time.monotonic() < deadline:
            with suppress(Exception):  # Every step runs inside a tally, which has kept the failure.
                cycle(nova)
            self._stopping.wait(self._pause)

    def _job(self, cloud: Cloud, kind: str) -> AbstractContextManager[None]:
        if self._leaving.is_set():
            raise InterruptedError
        self._last_jobs[cloud] = time.time()
        return self.jobs.attempt(kind)

    def _read(self, nova: Nova) -> None:
        for path in ("/volumes/detail?limit=10", "/backups/detail?limit=10"):
            nova.cloud.call("GET", path)

    def _use_volume(self, nova: Nova) -> None:
        cloud, job = nova.cloud, partial(self._job, nova.cloud)
        with job("create"):
            volume = cloud.create_volume(name="load", availability_zone=next(self._zones))
        with job("attach"):
            attachment = nova.attach(volume)
            cloud.wait_for_volume(volume, status="in-use")
        with job("detach"):
            nova.detach(attachment)
            cloud.wait_for_volume(volume, status="available")
        with job("delete"):
            cloud.delete_volume(volume)

    def _back_up(self, nova: Nova) -> None:
        """Back up an available volume, then the same one attached, which goes through a temporary clone."""
        cloud, job = nova.cloud, partial(self._job, nova.cloud)
        with job("create"):
            volume = cloud.create_volume(name="load", availability_zone=next(self._zones))
            write_random(volume, self._backup_megabytes)
        with job("backup"):
            first = cloud.create_backup(volume)
            cloud.wait_for_volume(volume, status="available")
        with job("attach"):
            attachment = nova.attach(volume)
        with job("backup"):
            second = cloud.create_backup(volume)
            cloud.wait_for_volume(volume, status="in-use")
        with job("detach"):
            nova.detach(attachment)
        with job("restore"):
            restored = cloud.restore(second)
            if len({checksum(copy, self._backup_megabytes) for copy in (volume, restored)}) != 1:
                raise AssertionError(f"Backup {second} restored other bytes than volume {volume} has.")
        for backup in (second, first):
            with job("backup delete"):
                cloud.delete_backup(backup)
        for copy in (volume, restored):
            with job("delete"):
                cloud.delete_volume(copy)
