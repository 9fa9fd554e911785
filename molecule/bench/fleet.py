"""How the rollout grows with the number of hosts."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Iterator

from bench import labs
from bench.results import Figure, timed
from support.hosts import CHECKOUT
from support.rollout import upgrade

PLANNED_HOSTS = 1000


def planner(repeats: int) -> Iterator[Figure]:
    sys.path.append(str(CHECKOUT / "collections"))
    world = runpy.run_path(str(CHECKOUT / "tests/unit/rollout/conftest.py"))["World"]

    def plan(size: int) -> tuple[float, int]:
        seconds, made = timed(world(size).plan, release="26")
        assert not made["refusal"], made["refusal"]
        return seconds, len(made["steps"]["rolling_restart"]["waves"])

    large = [plan(PLANNED_HOSTS) for _ in range(repeats)]
    yield Figure(f"A plan for {PLANNED_HOSTS:,} hosts", "s", [seconds for seconds, _ in large], limit=1)
    yield Figure("Its restarts", "waves", [large[0][1]], [plan(3)[1]], "3 hosts", cost=1)


def growth(_repeats: int) -> Iterator[Figure]:
    seconds, waves = {}, {}
    for hosts in (3, 6):
        labs.up(25, 26, hosts=hosts)
        labs.stage()
        seconds[hosts], result = timed(upgrade)
        waves[hosts] = max(event["wave"] for event in result.report["timeline"])
        labs.check_upgraded()
    yield Figure("The restarts of 6 hosts, 25 to 26", "waves", [waves[6]], [waves[3]], "3 hosts", cost=1)
    yield Figure("Their window, on the same cores", "s", [seconds[6]], [seconds[3]], "3 hosts")
