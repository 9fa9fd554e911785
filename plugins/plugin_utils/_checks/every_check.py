"""Every reason not to start. All checks run, and each finding carries its remedy."""

from __future__ import annotations

from typing import Callable

from .._plan.goal import Goal
from .._records import Check, Steps
from . import cloud, hosts, trial
from .finding import Finding, Findings
from .release import release

CHECKS: dict[str, Callable[[Goal, Steps], Findings]] = {
    "inventory": cloud.inventory,
    "API access": cloud.api,
    "lock": cloud.lock,
    "release": release,
    "services": cloud.services,
    "redundancy": cloud.redundancy,
    "load balancer": cloud.load_balancer,
    "disk": hosts.disk,
    "dump": hosts.dump,
    "jobs": cloud.jobs,
    "trial": trial.can_work,
    "pins": cloud.pins,
    "add-on fit": cloud.addon,
    "drop-in": hosts.drop_in,
    "layout": hosts.layout,
}


def run(goal: Goal, steps: Steps) -> list[Check]:
    return [
        {"name": name, "level": finding.level, "message": finding.message, "remedy": finding.remedy}
        for name, check in CHECKS.items()
        for finding in list(check(goal, steps)) or [Finding("pass", "", "")]
    ]
