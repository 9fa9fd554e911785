"""The day-2 modules at 100,000 volumes, each run timed as a whole `ansible-playbook`."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench import labs, seed
from bench.results import Figure, timed
from lab import haproxy, paths
from support.hosts import CHECKOUT, TOOLS

SMALL, LARGE = 10_000, 100_000
EVERY = 100
# The baselines that are too slow to run whole.
SDK_SAMPLE = 3000
CLI_SAMPLE = 3


class Run(NamedTuple):
    seconds: float
    megabytes: float
    requests: int
    found: Any


def measure(repeats: int) -> Iterator[Figure]:
    labs.with_addon()
    labs.UNUSED.unlink()
    labs.enlarge_database()
    yield from _repair(repeats)
    yield from _info(repeats)
    yield from _set(repeats)


def _repair(repeats: int) -> Iterator[Figure]:
    def dry_runs(marked: set[str], times: int) -> list[Run]:
        runs = [_play("repair") for _ in range(times)]
        assert all(set(run.found) == marked for run in runs), (len(runs[0].found), len(marked))
        return runs

    seed.add(1, SMALL)
    marked = seed.mark(SMALL, EVERY)
    dry_runs(marked, 1)  # The APIs reconnect to the database.
    small = dry_runs(marked, repeats)
    seed.add(SMALL + 1, LARGE)
    healthy = dry_runs(marked, 1)
    large = dry_runs(seed.mark(LARGE, EVERY), repeats)
    for name, unit, field in (
        (f"`backup_status_repair`, dry run, {LARGE:,} volumes", "s", "seconds"),
        ("Its largest process", "MB", "megabytes"),
    ):
        ours, theirs = ([getattr(run, field) for run in runs] for runs in (large, small))
        yield Figure(name, unit, ours, theirs, f"{SMALL:,}", cost=LARGE / SMALL)
    name = f"Its requests, with {LARGE - SMALL:,} more healthy volumes"
    yield Figure(name, "requests", [healthy[0].requests], [small[0].requests], "without them", cost=1)


def _info(repeats: int) -> Iterator[Figure]:
    marked = seed.mark(LARGE, EVERY)
    statuses = {"statuses": seed.BACKUP_STATUSES}
    pairs = [(_play("info", **statuses), _play("sdk", **statuses)) for _ in range(repeats)]
    assert all(run.found == len(marked) for pair in pairs for run in pair), pairs
    ours, theirs = ([run.seconds for run in runs] for runs in zip(*pairs))
    yield Figure(f"`backup_status_info`, 1% of {LARGE:,} volumes", "s", ours, theirs, "openstacksdk", faster=2)

    whole, fixed = _play("info"), _play("sdk", most=0)
    samples = [_play("sdk", most=SDK_SAMPLE) for _ in range(repeats)]
    assert whole.found == seed.count("TRUE") and {run.found for run in samples} == {SDK_SAMPLE}
    scaled = [fixed.seconds + (run.seconds - fixed.seconds) * LARGE / SDK_SAMPLE for run in samples]
    yield Figure(f"`backup_status_info`, all {LARGE:,}", "s", [whole.seconds], scaled, "openstacksdk, scaled", faster=3)


def _set(repeats: int) -> Iterator[Figure]:
    ours, theirs = [], []
    for _ in range(repeats):
        marked = sorted(seed.mark(LARGE, EVERY))
        theirs.append(timed(_clear_by_hand, marked[:CLI_SAMPLE])[0] / CLI_SAMPLE * len(marked))
        assert seed.count(f"status IN {seed.BACKUP_STATUSES}") == len(marked) - CLI_SAMPLE
        seed.mark(LARGE, EVERY)
        run = _play("clear", volumes=marked)
        assert (run.found, seed.count(f"status IN {seed.BACKUP_STATUSES} OR backup_status > ''")) == (len(marked), 0)
        ours.append(run.seconds)
    name = f"`backup_status`, clearing {LARGE // EVERY:,} volumes"
    yield Figure(name, "s", ours, theirs, "`openstack volume set`, scaled", faster=20)


def _clear_by_hand(volumes: list[str]) -> None:
    for volume in volumes:
        argv = [str(TOOLS / "openstack"), "volume", "set", "--state", "available", volume]
        subprocess.run(argv, env=_environment(), check=True)


def _play(tag: str, **variables: object) -> Run:
    argv = [str(TOOLS / "ansible-playbook"), str(labs.PLAYBOOKS / "day2.yml"), "-t", tag, "-e", json.dumps(variables)]
    with tempfile.NamedTemporaryFile("w") as log:
        before = _requests()
        process = subprocess.Popen(
            argv, cwd=CHECKOUT, env=_environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        seconds, (_, code, usage) = timed(os.wait4, process.pid, 0)
        output = Path(log.name).read_text()
    assert code == 0, output[-4000:]
    words = output.partition("found:")[2].partition(":end")[0].split()
    return Run(seconds, usage.ru_maxrss / 1024, _requests() - before, words if tag == "repair" else int(words[0]))


def _environment() -> dict[str, str]:
    return {**os.environ, "OS_CLIENT_CONFIG_FILE": str(paths.CLOUDS), "OS_CLOUD": "lab", "no_proxy": "*"}


def _requests() -> int:
    return sum(int(row["stot"]) for row in haproxy.servers() if row["pxname"] == "cinder_api")
