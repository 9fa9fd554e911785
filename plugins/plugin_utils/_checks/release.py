"""Whether the cloud can go from its release to the goal's, or back."""

from __future__ import annotations

from ...module_utils._jobs import describe_jobs
from ...module_utils._text import some
from .._input.releases import SUPPORTED, numbers
from .._plan.goal import Goal, is_reversible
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
            if is_reversible(goal.cloud.last_rollout)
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
    if not (rollout := goal.cloud.last_rollout):
        return
    name = f"The rollout that {rollout['by']} began at {rollout['since']}"
    removal = "To take only the add-on out, run the upgrade playbook with rollout_addon_state=absent."
    if not is_reversible(rollout):
        cause = f": {reason}" if (reason := rollout.get("no_return")) else ""
        finish = "Run the upgrade playbook to finish it. " if rollout["state"] == "committed" else ""
        yield fail(f"{name} is past its point of no return{cause}.", finish + removal)
        return
    known, active = rollout["before"]["hosts"], {host: one["active"] for host, one in goal.cloud.hosts.items()}
    origins = [(old["location"], old["addon"]) for old in known.values()]
    if newer := [
        host for host, now in active.items() if host not in known and (now["location"], now["addon"]) not in origins
    ]:
        yield fail(
            f"{name} did not know {some(newer)}, so there is no old code there to go back to.",
            "Stop Cinder there, and take it out of the inventory and the services table first.",
        )
    # The key names each location that the rollout led to.
    elif rollout["state"] == "finished" and (
        moved := [host for host, now in active.items() if f"{now['location']}+" not in rollout["key"]]
    ):
        yield fail(
            f"{name} is not the last change: something else has since put {some(moved)} on other code.",
            f"Undo that with the tool that did it. {removal}",
        )
