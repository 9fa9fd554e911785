"""Every reason not to start. All checks run, and each finding carries its remedy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable, NamedTuple

from ..module_utils._common import Json, describe_jobs, duration, lock_refusal, some
from . import _balancers
from ._goal import Goal
from ._releases import SUPPORTED, numbers

MEBIBYTE = 2**20
RELEASE_BYTES, ADDON_BYTES = 1024 * MEBIBYTE, 10 * MEBIBYTE
# Clocks differ, and a job may be queued just before its service starts.
STRANDED_MARGIN_SECONDS = 60


class Finding(NamedTuple):
    level: str
    message: str
    remedy: str


Findings = Iterator[Finding]


def run_all(goal: Goal, steps: Json) -> list[Json]:
    results = []
    for name, check in CHECKS.items():
        findings = list(check(goal, steps)) or [Finding("pass", "", "")]
        results += [{"name": name, **finding._asdict()} for finding in findings]
    return results


def _fail(message: str, remedy: str) -> Finding:
    return Finding("fail", message, remedy)


def _warn(message: str, remedy: str) -> Finding:
    return Finding("warn", message, remedy)


def inventory(goal: Goal, steps: Json) -> Findings:
    if goal.run["left_out"]:
        yield _fail(f"--limit leaves out {some(goal.run['left_out'])}.", "Drop --limit: the run must see every host.")
    widest = max((len(wave["hosts"]) for wave in steps["rolling_restart"]["waves"]), default=0)
    if goal.run["forks"] < widest:
        yield _warn(f"A wave has {widest} hosts, which would take turns.", f"Pass --forks {widest}.")


def api(goal: Goal, _steps: Json) -> Findings:
    seen = goal.run["api"]
    if error := seen.get("error"):
        # An unfinished rollout may be why the API is down, and must stay able to finish or to go back.
        excused = goal.journey and seen["transient"]
        yield (_warn if excused else _fail)(
            f"The cloud cannot be used. {error}", "The cloud is named by rollout_cloud."
        )
    elif seen and {row["host"] for row in goal.cloud.rows}.isdisjoint(seen["hosts"]):
        yield _fail("The API and the inventory's hosts belong to different clouds.", "Correct rollout_cloud or -i.")


def lock(goal: Goal, _steps: Json) -> Findings:
    holder = goal.cloud.marks.get("lock")
    if holder and holder["id"] not in (goal.run["id"], goal.run["dead_run"]):
        yield (_warn if goal.run["check_mode"] else _fail)(*lock_refusal(holder))


def release(goal: Goal, _steps: Json) -> Findings:
    if goal.rolling_back:
        yield from _way_back(goal)
        return
    in_place = {survey["active"]["version"] for survey in goal.cloud.hosts.values()}
    in_place.update(service.seen["version"] for service in goal.cloud.services if service.seen["version"])
    versions = {goal.old_version, *in_place}
    oldest, newest = min(versions, key=numbers), max(versions, key=numbers)
    old, target = numbers(oldest)[0], goal.release
    if old < min(SUPPORTED) or (old > max(SUPPORTED) and not goal.settings["allow_untested_release"]):
        yield _fail(f"The cloud runs Cinder {oldest}.", f"Only {min(SUPPORTED)} to {max(SUPPORTED)} are supported.")
    elif target is None:
        if len({numbers(version)[0] for version in in_place}) > 1:
            yield _fail(f"The cloud runs both {oldest} and {newest}.", f"Set rollout_release to {numbers(newest)[0]}.")
    elif numbers(newest)[: len(target.parts)] > target.parts:
        remedy = (
            "Use the rollback playbook."
            if goal.journey and not goal.committed
            else f"Set rollout_release to {numbers(newest)[0]}, or unset it."
        )
        yield _fail(f"The cloud already runs {newest}, and {target.name} is older.", remedy)
    elif goal.journey and old < numbers(newest)[0] < target.major:
        yield _fail(
            f"The upgrade to {newest} is not finished.", f"Run with rollout_release={numbers(newest)[0]} first."
        )
    elif goal.needs_downtime:
        yield from _stop_and_start(goal, old)
    elif target.major > old + 1:
        yield _fail(f"Cinder cannot go from {old} to {target.major} in one step.", f"Upgrade to {old + 1} first.")
    installs = [install for host in goal.cloud.hosts if (install := goal.install(host))]
    if wrong := target and [install for install in installs if not target.admits(install["version"])]:
        yield _fail(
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
        yield _fail(message, f"Upgrade to {old + 1} first, with no downtime, or set rollout_allow_downtime.")
    elif jobs and not goal.journey:
        yield _fail(
            f"{message} The API would stay down until these end: {describe_jobs(jobs)}.", "Run again once they have."
        )
    else:
        yield _warn(message, "Announce the outage. Attached volumes keep working.")


def _way_back(goal: Goal) -> Findings:
    journey = goal.cloud.marks.get("journey")
    if journey and journey["state"] != "open":
        remedy = "Run the upgrade playbook to finish it. " if journey["state"] == "committed" else ""
        remedy += "To take only the add-on out, run the upgrade playbook with rollout_addon_state=absent."
        yield _fail(
            f"The rollout that {journey['by']} began at {journey['since']} is past its point of no return.", remedy
        )


def services(goal: Goal, _steps: Json) -> Findings:
    cloud = goal.cloud
    for service in cloud.services:
        seen = service.seen
        if not seen["exists"]:
            yield _fail(f"{service.host} has no unit {seen['unit']}.", "Correct the inventory group, or rollout_units.")
        elif not service.alive and not goal.journey:
            remedy = "Repair it, or take it out of the inventory and the services table."
            if service.kind == "api" and seen["running"]:
                url = cloud.settings[service.host]["api_url"]
                remedy = f"Repair it, or correct rollout_api_url ({url}) and, for TLS, rollout_api_ca_cert."
            yield _fail(f"{service.name} is down.", remedy)
        elif not service.alive:
            yield _warn(f"{service.name} is down.", "This run starts it, if it is stopped.")
        elif not seen["version"] and not goal.journey:
            yield _fail(
                f"No Cinder is loaded in {seen['unit']} on {service.host}.", "Check rollout_units and rollout_layout."
            )
        elif len(service.rows) < len(seen["row_hosts"]):
            names = some(seen["row_hosts"])
            yield _fail(
                f"{service.name} is not in the services table as {names}.",
                "Check its configuration, or set rollout_config_args.",
            )
    for row in cloud.rows:
        name, remove = f"{row['binary']} {row['host']}", f"cinder-manage service remove {row['binary']} {row['host']}"
        if not row["rpc"] or not row["objects"]:
            yield _fail(f"{name} has no version, which stops every service from starting.", f"Run `{remove}`.")
        elif (row["binary"], row["host"]) not in cloud.inventoried and not goal.run["left_out"]:
            state = f"was last heard from {duration(row['silent_for'])} ago"
            group = row["binary"].replace("-", "_")
            yield _fail(
                f"{name} {state}, and is not in the inventory. It would hold the old versions, even if disabled.",
                f"Add its host to the group {group} or, if it is gone for good, run `{remove}`.",
            )


def redundancy(goal: Goal, steps: Json) -> Findings:
    paused = sorted({duty for wave in steps["rolling_restart"]["waves"] for duty in wave["pauses"]})
    if goal.needs_downtime:
        return
    if "the API" in paused:
        yield _warn(
            "There is one working API, so requests fail while it restarts.", "Add a second, or announce the gap."
        )
    if waiting := [duty for duty in paused if duty != "the API"]:
        yield _warn(f"Nothing stands in for {some(waiting)}.", "Its requests will pause for the restart, then go on.")


def load_balancer(goal: Goal, steps: Json) -> Findings:
    if not any(service.kind == "api" for service in goal.moving) and not steps["unpin"]["waves"]:
        return
    if not goal.run["left_out"]:
        yield from map(Finding._make, _balancers.findings(goal.cloud))


def disk(goal: Goal, steps: Json) -> Findings:
    database_host, *_others = goal.cloud.hosts
    needs = [(host, "release", RELEASE_BYTES) for host in steps["stage"]["release_hosts"]]
    needs += [(host, "addon", ADDON_BYTES) for host in steps["stage"]["addon_hosts"]]
    needs += [(database_host, "dump", goal.cloud.database["server"]["size"])] if steps["pin"]["dump"] else []
    for host, purpose, size in needs:
        if (free := goal.cloud.hosts[host]["free"][purpose]) < size:
            yield _fail(
                f"{host} has {free // MEBIBYTE} MiB free for the {purpose}.",
                f"Make room for {-(-size // MEBIBYTE)} MiB.",
            )
    if steps["pin"]["dump"] and not goal.cloud.hosts[database_host]["can_dump"]:
        yield _fail(
            f"{database_host} has no mysqldump.", "Install it, or take your own dump and set rollout_dump=false."
        )


def jobs(goal: Goal, _steps: Json) -> Findings:
    moving = {(service.kind, host) for service in goal.moving for host in service.seen["row_hosts"]}
    ages: dict[tuple[str, str], float] = {}
    for service in goal.cloud.services:
        for host in service.seen["row_hosts"] if service.seen["running"] else ():
            ages[service.kind, host] = max(ages.get((service.kind, host), 0), service.seen["age"])
    stranded, slow = [], []
    for job in goal.cloud.database["jobs"]:
        owners = [(job["kind"], host) for host in job["hosts"] or ()]
        if job["id"] in goal.settings["give_up"] or not moving.intersection(owners, ages):
            continue
        # A starting service resumes deletes, so one of those can be older than its process.
        if job["status"] != "deleting" and all(
            job["age"] > ages.get(owner, 0) + STRANDED_MARGIN_SECONDS for owner in owners
        ):
            stranded.append(job)
        elif job["age"] > goal.settings["drain_timeout"]:
            slow.append(job)
    if stranded:
        yield _fail(
            f"No running process can have begun these, so they would block the drain: {describe_jobs(stranded)}.",
            "Reset them (the repair playbook does, for backups), "
            f"or pass -e rollout_give_up={','.join(job['id'] for job in stranded[:50])}",
        )
    if slow:
        yield _warn(
            f"These may outlast the drain: {describe_jobs(slow)}.",
            "Raise rollout_drain_timeout, or name them in rollout_give_up.",
        )


def pins(goal: Goal, _steps: Json) -> Findings:
    if goal.cloud.pins and not goal.journey:
        yield _warn("A pin is left over from an earlier rollout.", "The upgrade playbook lifts it in its unpin step.")


def addon(goal: Goal, _steps: Json) -> Findings:
    for problem in goal.run["misfits"] or ():
        yield _fail(
            f"The add-on does not fit the target: {problem}",
            "Use a newer collection, or set rollout_addon_state=absent.",
        )


def drop_in(goal: Goal, _steps: Json) -> Findings:
    ours = goal.run["drop_in_options"]
    hosts_by_problem: dict[tuple[str, str], dict[str, None]] = {}
    for service in goal.moving:
        for found in service.seen["site_options"]:
            names_addon = any(value.startswith("cinder_backup_status.") for value in found["values"])
            if goal.has_addon and not goal.rolling_back:
                in_the_way = _disagrees(found, service.seen["site_options"], ours[found["option"]])
            else:
                in_the_way = names_addon and not goal.has_addon
            if in_the_way:
                hosts_by_problem.setdefault((found["file"], found["option"]), {})[service.host] = None
    for (file, option), hosts in hosts_by_problem.items():
        setting = f"{file} on {some(list(hosts))} sets {option}"
        if goal.has_addon:
            yield _fail(f"{setting}, which the add-on needs.", "Remove that line, if the site can do without it.")
        else:
            yield _fail(
                f"{setting} to the add-on, which is to go.", "Remove that line, and from your deployment tool too."
            )
    deaf = [
        service.name
        for service in goal.moving
        if not service.seen["reads_drop_in"] and set(ours) - {found["option"] for found in service.seen["site_options"]}
    ]
    if deaf and goal.has_addon and not goal.rolling_back:
        yield _fail(
            f"The drop-in would not be read by {some(deaf)}.", "Set rollout_drop_in_dir to the services' --config-dir."
        )


def _disagrees(found: Json, everything: list[Json], ours: list[str]) -> bool:
    if len(ours) == 1:
        return bool(found["values"] != ours)
    # The API's extensions add up across files. The drop-in names the standard set, which a site may have left out.
    return not any(ours[0] in other["values"] for other in everything if other["option"] == found["option"])


def layout(goal: Goal, _steps: Json) -> Findings:
    restarting = {(service.host, service.kind) for service in goal.moving}
    hosts_by_finding: dict[Finding, list[str]] = {}
    for host, survey in goal.cloud.hosts.items():
        applies = {"switch": survey["active"]["location"] != goal.code[host]["location"], "addon": goal.has_addon}
        for found in survey["obstacles"]:
            if applies.get(found["on"], (host, found["on"]) in restarting):
                hosts_by_finding.setdefault(Finding(found["level"], found["message"], found["remedy"]), []).append(host)
        if goal.wants_other_code(host) and not survey["target_location"]:
            data = goal.cloud.settings[host]["layout_data"]
            remedy = data.get("target_remedy", f"Set rollout_{data['target_variable']}.")
            lacking = _fail(f"Nothing says where Cinder {goal.settings['release']} is.", remedy)
            hosts_by_finding.setdefault(lacking, []).append(host)
    for finding, hosts in hosts_by_finding.items():
        yield finding._replace(message=f"On {some(hosts)}: {finding.message}")


CHECKS: dict[str, Callable[[Goal, Json], Findings]] = {
    "inventory": inventory,
    "API access": api,
    "lock": lock,
    "release": release,
    "services": services,
    "redundancy": redundancy,
    "load balancer": load_balancer,
    "disk": disk,
    "jobs": jobs,
    "pins": pins,
    "add-on fit": addon,
    "drop-in": drop_in,
    "layout": layout,
}
