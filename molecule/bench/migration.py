"""The add-on's ALTER and online migration at 1,000,000 volumes, while users rename those volumes through the API."""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench import labs, seed
from bench.results import Figure, timed
from lab import paths
from lab.shell import wait_for
from support import Cloud, on_host, sql
from support.hosts import CHECKOUT
from support.rollout import Playbook, upgrade

ROWS, EVERY = 1_000_000, 10
TO_SPLIT = ROWS // EVERY
SAMPLE = 2000
TRANSACTION_SECONDS = 3
# A killed run's round goes on for up to 20 s. At this pace, rows are left even after that.
PAUSE = 0.15
PYTHON = "PYTHONPATH=/srv/shared/bench /opt/cinder/current/bin/python"
# The command line, which then logs its own peak memory.
COMMAND = """import resource, sys
from cinder_backup_status import cli
cli.main()
print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"""


def measure(repeats: int) -> Iterator[Figure]:
    labs.up(29, 29)
    shutil.copytree(CHECKOUT / "addon/cinder_backup_status", paths.SHARED / "bench/cinder_backup_status")
    labs.enlarge_database()
    seed.add(1, ROWS)
    waits = [_alter() for _ in range(repeats)]
    yield Figure(f"The `ALTER` behind a transaction of {TRANSACTION_SECONDS} s: slowest write", "ms", waits, limit=1000)
    upgrade()

    runs, idiom = [], _idiom(repeats)
    for _ in range(repeats):
        seed.mark(ROWS, EVERY)
        os.sync()  # The seeding's writes would hold up the database's.
        with _renames() as writes:
            seconds, run = timed(_command, "migrate")
        assert (run["done"], run["remaining"], _split()) == (TO_SPLIT, 0, TO_SPLIT), run
        assert "rows done\n" in run["log"], "It showed no progress."
        runs.append({**run, "seconds": seconds, "write": max(writes)})
    taken = {key: [run[key] for run in runs] for key in ("seconds", "lock", "write", "megabytes")}
    name = f"Migrating {TO_SPLIT:,} of {ROWS:,} volumes"
    yield Figure(name, "s", taken["seconds"], idiom, "Cinder's idiom, scaled", faster=10)
    yield Figure("Its longest lock", "ms", taken["lock"], limit=100)
    yield Figure("The slowest API write beside it", "ms", taken["write"])
    seed.mark(ROWS, EVERY)
    tenth = _command(f"migrate --max-count {TO_SPLIT // 10}")
    yield Figure("Its peak memory", "MB", taken["megabytes"], [tenth["megabytes"]], "a tenth of the rows", cost=1.1)
    yield Figure("The playbook: throttled, killed, then resumed", "s", [timed(_through_the_playbook)[0]])


def _alter() -> float:
    """On stock Cinder. Returns the slowest write."""
    hold = f"BEGIN; SELECT id FROM volumes LIMIT 1; DO SLEEP({TRANSACTION_SECONDS}); COMMIT"
    sleeping = "SELECT 1 FROM information_schema.processlist WHERE state = 'User sleep'"
    with _renames() as writes, ThreadPoolExecutor() as pool:
        transaction = pool.submit(sql, hold)
        wait_for("the long transaction", lambda: sql(sleeping), interval=0.02)
        synced = _command("db sync")
        transaction.result()
    assert synced["changed"] and "A transaction holds" in synced["log"], synced
    assert _command("db drop --services-are-stock")["changed"]
    return max(writes)


def _idiom(repeats: int) -> list[float]:
    """Too slow to run whole. Its first rows are its quickest, since each batch searches past those that are done."""
    script, samples = Path(__file__).with_name("baselines").joinpath("orm_migration.py").read_text(), []
    for _ in range(repeats):
        seed.mark(ROWS, EVERY)
        with _renames():
            samples.append(float(on_host("cinder1", f"{PYTHON} - {SAMPLE}", script)))
        assert _split() >= SAMPLE
    return [seconds * TO_SPLIT / SAMPLE for seconds in samples]


def _through_the_playbook() -> None:
    with _renames():
        throttled = Playbook(migration_pause=PAUSE)
        throttled.wait_for(r"\d+ volumes left to migrate")
        throttled.kill()
        assert 0 < _split() < TO_SPLIT
        upgrade()
    assert _split() == TO_SPLIT


def _command(words: str) -> dict[str, Any]:
    log = on_host("cinder1", f"{PYTHON} - {words} 2>&1", COMMAND)
    *_, answer, peak = log.splitlines()
    assert "error" not in json.loads(answer), log
    lock = re.search(r"longest lock took (\d+) ms", log)
    return {**json.loads(answer), "log": log, "megabytes": int(peak.split()[1]) / 1024, "lock": lock and int(lock[1])}


def _split() -> int:
    return seed.count("backup_status IS NOT NULL")


@contextmanager
def _renames() -> Iterator[list[float]]:
    """One user, who renames a volume that is to be split and rests 20 ms. Yields each request's milliseconds."""
    cloud, stop, chooser = Cloud(), threading.Event(), random.Random()
    taken: list[float] = []

    def rename() -> float:
        volume = seed.volume_id(chooser.randrange(EVERY, ROWS + 1, EVERY))
        return 1000 * timed(cloud.call, "PUT", f"/volumes/{volume}", {"volume": {"name": str(chooser.random())}})[0]

    def keep_renaming() -> None:
        while not stop.wait(0.02):
            taken.append(rename())

    for _ in range(3):  # Each API's first request is slow.
        rename()
    with ThreadPoolExecutor() as pool:
        user = pool.submit(keep_renaming)
        try:
            yield taken
        finally:
            stop.set()
        user.result()
