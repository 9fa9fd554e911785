"""Whether the cloud can go from its release to the goal's, or back."""

from __future__ import annotations

from ...module_utils._jobs import describe_jobs
from .._input.releases import SUPPORTED, numbers
from .._plan.goal import Goal
from .._records import Steps
from .finding import Findings, fail, warn


def release(goal: Goal, _steps: Steps) -> Findings:
    if goal.rolling_back:
        yield from _way_back(goal)
        return
    in_place = {survey["active"]["version"] for survey in goal.cloud.hosts.values()}
    in_place.update(service.seen["version"] for service in goal.cloud.services if service.seen["version"])
    versions = {goal.old_version, *in_place}
    oldest, newest = min(versions, key=numbers), max(versions, key=numbers)
    old, target = numbers(oldest)[0], goal.release
    if old < min(SUPPORTED) or (old > max(SUPPORTED) and not goal.settings["allow_untested_release"]):
        yield fail(f"The cloud runs Cinder {oldest}.", f"Only {min(SUPPORTED)} to {max(SUPPORTED)} are supported.")
    elif target is None:
        if len({numbers(version)[0] for version in in_place}) > 1:
            yield fail(f"The cloud runs both {oldest} and {newest}.", f"Set rollout_release to {numbers(newest)[0]}.")
    elif numbers(newest)[: len(target.parts)] > target.parts:
        remedy = (
            "Use the rollback playbook."
            if goal.rollout and not goal.committed
            else f"Set rollout_release to {numbers(newest)[0]}, or unset it."
        )
        yield fail(f"The cloud already runs {newest}, and {target.name} is older.", remedy)
    elif goal.rollout and old < numbers(newest)[0] < target.major:
        yield fail(f"The upgrade to {newest} is not finished.", f"Run with rollout_release={numbers(newest)[0]} first.")
    elif goal.needs_downtime:
        yield from _stop_and_start(goal, old)
    elif target.major > old + 1:
        yield fail(f"Cinder cannot go from {old} to {target.major} in one step.", f"Upgrade to {old + 1} first.")
    installs = [install for host in goal.cloud.hosts if (install := goal.install(host))]
    if wrong := target and [install for install in installs if not target.admits(install["version"])]:
        yield fail(
            f"{wrong[0]['location']} holds Cinder {wrong[0]['version']}.",
            "Correct the target or rollout_release, or move that copy away.",
        )


def _stop_and_start(goal: Goal, old: int) -> Findings:
    message = f"Going from {old} to {old + 2} skips a release, so all of Cinder must stop meanwhile."
    jobs = [
        job
        for job in goal.cloud.database["jobs"]
        if job["kind"] == "backup" and job["id"] not in goal.settings["give_up"]
    ]
    if not goal.settings["allow_downtime"]:
        yield fail(message, f"Upgrade to {old + 1} first, with no downtime, or set rollout_allow_downtime.")
    elif jobs and not goal.rollout:
        yield fail(
            f"{message} The API would stay down until these end: {describe_jobs(jobs)}.", "Run again once they have."
        )
    else:
        yield warn(message, "Announce the outage. Attached volumes keep working.")


def _way_back(goal: Goal) -> Findings:
    rollout = goal.cloud.last_rollout
    if rollout and rollout["state"] != "open":
        remedy = "Run the upgrade playbook to finish it. " if rollout["state"] == "committed" else ""
        remedy += "To take only the add-on out, run the upgrade playbook with rollout_addon_state=absent."
        yield fail(
            f"The rollout that {rollout['by']} began at {rollout['since']} is past its point of no return.", remedy
        )
