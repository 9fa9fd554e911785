"""Which steps a playbook's --tags and --skip-tags choose.

Ansible cannot choose them, since one task takes all the steps: that way it prints nothing for a step with no work.
"""

from __future__ import annotations

from collections.abc import Collection

from .._plan.steps import ORDER

TAGS = {
    "upgrade": ("preflight", *ORDER, "report"),
    "rollback": ("preflight", "pin", *ORDER[ORDER.index("rolling_restart") :], "report"),
    "status": (),
}


def chosen(playbook: str, inherited: Collection[str], only: Collection[str], skipped: Collection[str]) -> list[str]:
    """As Ansible would choose, if each step had its own tag and those that an importing playbook gave it."""
    everything = () if "never" in inherited else ("all", "tagged")
    return [
        step
        for step in TAGS[playbook]
        if {step, *inherited, *everything}.intersection(only)
        and {step, *inherited, "all", "tagged"}.isdisjoint(skipped)
    ]
