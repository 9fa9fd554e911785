"""Whether a rollout has a point of no return. It has one only where the old code really cannot run again."""

from __future__ import annotations

from ...module_utils._names import binary
from ...module_utils._records import Pin, ServiceRow
from ...module_utils._text import some
from .._input.releases import numbers, raises_versions
from .goal import Goal


def no_return(goal: Goal) -> str:
    """Why nothing can be rolled back once `unpin` has begun. Empty if that stays possible."""
    if goal.rolling_back:
        return ""
    # Once a host has switched, the old code's migrations can no longer be listed.
    if goal.rollout and (recorded := goal.rollout.get("no_return")):
        return recorded
    if goal.committed:
        return "the pins were lifted"
    if goal.changes_release and (reason := _raised_versions(goal) or _new_migrations(goal)):
        return reason
    if not goal.wants_schema and goal.cloud.database["addon"]["schema"] != "absent":
        return "the add-on's columns are dropped"
    return ""


def in_words(goal: Goal) -> str:
    unsure = "" if goal.target or not goal.changes_release else " That is certain once the release is staged."
    if goal.rolling_back:
        return ""
    if reason := no_return(goal):
        where = "has been passed" if goal.committed else "is in the step unpin"
        return f"The point of no return {where}: {reason}.{unsure}"
    return f"There is no point of no return: the old code can run again, so a rollback works after Done too.{unsure}"


def pins(goal: Goal) -> list[Pin]:
    """One row for each kind at the versions that it spoke, if the target speaks any others."""
    return _lowest(goal.cloud.rows) if _raised_versions(goal) else []


def _raised_versions(goal: Goal) -> str:
    if not (target := goal.target):
        expected = goal.release and raises_versions(numbers(goal.old_version)[0], goal.release.major)
        return "the release is expected to raise an RPC version" if expected else ""
    raised: dict[str, None] = {}
    for row in _lowest(goal.cloud.database["rows"]):
        if row["rpc"] != (rpc := target["rpc"][row["binary"]]):
            raised[f"{row['binary']}'s RPC version rises from {row['rpc']} to {rpc}"] = None
        if row["objects"] != target["objects"]:
            raised[f"the object version rises from {row['objects']} to {target['objects']}"] = None
    return ", and ".join(raised)


def _new_migrations(goal: Goal) -> str:
    if not goal.target:
        return ""
    old, new = next(iter(goal.cloud.hosts.values()))["active"]["migrations"], goal.target["migrations"]
    if old is None or new is None:
        return "the release's data migrations cannot be listed, so the old code may not read what they write"
    added = sorted(set(new) - set(old))
    return f"the old code may not read the data after the migration {some(added)}" if added else ""


def _lowest(everyone: list[ServiceRow]) -> list[Pin]:
    lowest: list[Pin] = []
    for name in map(binary, ("scheduler", "volume", "backup")):
        if rows := [row for row in everyone if row["binary"] == name and row["rpc"] and row["objects"]]:
            rpc = min((str(row["rpc"]) for row in rows), key=numbers)
            objects = min((str(row["objects"]) for row in rows), key=numbers)
            lowest.append({"binary": name, "zone": rows[0]["zone"], "rpc": rpc, "objects": objects})
    return lowest
