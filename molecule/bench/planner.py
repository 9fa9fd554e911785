"""The planner alone, on the made-up survey of the unit tests."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Iterator

from bench.results import Figure, timed
from support.hosts import CHECKOUT

PLANNED_HOSTS = 1000


def measure(repeats: int) -> Iterator[Figure]:
    sys.path.append(str(CHECKOUT / "collections"))
    world = runpy.run_path(str(CHECKOUT / "tests/unit/rollout/conftest.py"))["World"]

    def plan(size: int) -> tuple[float, int]:
        seconds, made = timed(world(size).plan, release="26")
        assert not made["refusal"], made["refusal"]
        return seconds, len(made["steps"]["rolling_restart"]["waves"])

    large = [plan(PLANNED_HOSTS) for _ in range(repeats)]
    yield Figure(f"A plan for {PLANNED_HOSTS:,} hosts", "s", [seconds for seconds, _ in large], limit=1)
    yield Figure("Its restarts", "waves", [large[0][1]], [plan(3)[1]], "3 hosts", cost=1)
