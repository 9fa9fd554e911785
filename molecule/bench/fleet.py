"""Staging, a rollback, and twice the hosts: one run each, from 25 to 26."""

from __future__ import annotations

from collections.abc import Iterator

from bench import labs
from bench.results import Figure, timed
from support import observe
from support.rollout import rollback, upgrade


def measure(_repeats: int) -> Iterator[Figure]:
    labs.up(25, 26, prestaged=False)
    staging, staged = timed(labs.stage)
    assert [step["state"] for step in staged.report["steps"] if step["name"] == "stage"] == ["done"]
    yield Figure("`--tags stage`", "s", [staging])

    forward, _ = timed(upgrade, hold=True, expect="held")
    back, _ = timed(rollback)
    observe.assert_settled(25, addon=False)
    yield Figure("Rollback of a held fleet", "s", [back], [forward], "the way there")

    small_seconds, small_waves = _window()
    labs.up(25, 26, hosts=6)
    labs.stage()
    seconds, waves = _window()
    yield Figure("The restarts of 6 hosts", "waves", [waves], [small_waves], "3 hosts", cost=1)
    yield Figure("Their window, on the same cores", "s", [seconds], [small_seconds], "3 hosts")


def _window() -> tuple[float, int]:
    seconds, result = timed(upgrade)
    labs.check_upgraded()
    return seconds, len({event["wave"] for event in result.report["timeline"]})
