"""Names that the controller, the hosts and the helper agree on. Some are stored in Cinder's database."""

from __future__ import annotations

from ._records import Kind

KINDS: tuple[Kind, ...] = ("scheduler", "volume", "backup", "api")
MARKS_TABLE = "rollout_cinder_marks"
PIN_HOST = "rollout-cinder-pin"
TRIAL_NAME = "rollout-cinder-canary"
# How many of a trial's errands run at once. Each needs some quota.
SIDE_BY_SIDE = 4
CORDON_REASON = "rollout.cinder: draining for a restart. Run the playbook again to finish."


def binary(kind: str) -> str:
    return f"cinder-{kind}"
