"""Whether the run sees the whole cloud, has it to itself, and finds it healthy."""

from __future__ import annotations

from ...module_utils._jobs import describe_jobs, jobs_of
from ...module_utils._text import duration, lock_refusal, some
from .._plan.cloud import Service
from .._plan.goal import Goal
from .._records import Steps
from . import balancers
from .finding import Finding, Findings, fail, warn

# Clocks differ, and a job may be queued just before its service starts.
STRANDED_MARGIN_SECONDS = 60


def inventory(goal: Goal, steps: Steps) -> Findings:
    if goal.start["left_out"]:
        cause, remedy = ("The play", "Add to its hosts") if goal.start["is_role"] else ("--limit", "Drop --limit")
        yield fail(f"{cause} leaves out {some(goal.start['left_out'])}.", f"{remedy}: the run must see every host.")
    widest = max((len(wave["hosts"]) for wave in steps["rolling_restart"]["waves"]), default=0)
    if goal.start["forks"] < widest:
        yield warn(f"A wave has {widest} hosts, which would take turns.", f"Pass --forks {widest}.")


def api(goal: Goal, _steps: Steps) -> Findings:
    seen = goal.known["api"]
    if error := seen.get("error"):
        # An unfinished rollout may be why the API is down, and must stay able to finish or to go back.
        excused = goal.rollout and seen["transient"]
        yield (warn if excused else fail)(f"The cloud cannot be used. {error}", "The cloud is named by rollout_cloud.")
    elif seen and {row["host"] for row in goal.cloud.rows}.isdisjoint(seen["hosts"]):
        yield fail("The API and the inventory's hosts belong to different clouds.", "Correct rollout_cloud or -i.")


def lock(goal: Goal, _steps: Steps) -> Findings:
    holder = goal.cloud.lock_holder
    if holder and holder["id"] not in (goal.start["run"]["id"], goal.known["dead_run"]):
        yield (warn if goal.start["dry_run"] else fail)(*lock_refusal(holder))


def services(goal: Goal, _steps: Steps) -> Findings:
    cloud = goal.cloud
    yield from _lost_proofs(goal)
    for service in cloud.services:
        seen = service.seen
        if not seen["exists"]:
            yield fail(f"{service.host} has no unit {seen['unit']}.", "Correct the inventory group, or rollout_units.")
        elif not service.alive and seen["running"] and service.kind != "api":
            yield _silent(goal, service)
        elif not service.alive and not goal.rollout:
            remedy = "Repair it, or take it out of the inventory and the services table."
            if service.kind == "api" and seen["running"]:
                url = cloud.settings[service.host]["api_url"]
                remedy = f"Repair it, or correct rollout_api_url ({url}) and, for TLS, rollout_api_ca_cert."
            yield fail(f"{service.name} is down.", remedy)
        elif not service.alive:
            yield warn(f"{service.name} is down.", "This run starts it, if it is stopped.")
        elif not seen["version"] and not goal.rollout:
            yield fail(
                f"No Cinder is loaded in {seen['unit']} on {service.host}.", "Check rollout_units and rollout_layout."
            )
        elif len(service.rows) < len(seen["row_hosts"]):
            names = some(seen["row_hosts"])
            yield fail(
                f"{service.name} is not in the services table as {names}.",
                "Check its configuration, or set rollout_config_args.",
            )
    for row in cloud.rows:
        name, remove = f"{row['binary']} {row['host']}", f"cinder-manage service remove {row['binary']} {row['host']}"
        if not row["rpc"] or not row["objects"]:
            yield fail(f"{name} has no version, which stops every service from starting.", f"Run `{remove}`.")
        elif (row["binary"], row["host"]) not in cloud.inventoried and not goal.start["left_out"]:
            state = f"was last heard from {duration(row['silent_for'])} ago"
            group = row["binary"].replace("-", "_")
            yield fail(
                f"{name} {state}, and is not in the inventory. It would hold the old versions, even if disabled.",
                f"Add its host to the group {group} or, if it is gone for good, run `{remove}`.",
            )


def _lost_proofs(goal: Goal) -> Findings:
    """A process that ends by itself after it was proven is the mark of a bad release."""
    for service in goal.exited:
        what = f"{service.name} has {'started again' if service.seen['running'] else 'stopped'} since it was proven"
        if goal.was_proven_by_this_run(service):
            yield fail(f"{what}.", "Find out why. Then run again, or go back.")
        else:
            yield warn(f"{what}.", "If you did not do that, read its log first.")


def _silent(goal: Goal, service: Service) -> Finding:
    """Its process runs, but sends no heartbeat. A stock backup service sends none while it writes a chunk."""
    silence = duration(max(row["silent_for"] for row in service.rows))
    state = f"{service.name} is running, but has sent no heartbeat for {silence}"
    if work := jobs_of(service.kind, service.seen["row_hosts"], goal.cloud.database["jobs"], []):
        return warn(f"{state}. It may be busy with {describe_jobs(work)}.", "Leave it running: the run waits for jobs.")
    return (warn if goal.rollout else fail)(
        f"{state}.",
        "Read its log. It may be cut off from the database, or busy with a job that was reset, which a restart loses.",
    )


def redundancy(goal: Goal, steps: Steps) -> Findings:
    paused = sorted({duty for wave in steps["rolling_restart"]["waves"] for duty in wave["pauses"]})
    if goal.needs_downtime:
        return
    if "the API" in paused:
        yield warn(
            "There is one working API, so requests fail while it restarts.", "Add a second, or announce the gap."
        )
    if waiting := [duty for duty in paused if duty != "the API"]:
        yield warn(f"Nothing stands in for {some(waiting)}.", "Its requests will pause for the restart, then go on.")


def load_balancer(goal: Goal, steps: Steps) -> Findings:
    if not any(service.kind == "api" for service in goal.moving) and not steps["unpin"]["waves"]:
        return
    if not goal.start["left_out"]:
        yield from balancers.findings(goal.cloud)


def jobs(goal: Goal, _steps: Steps) -> Findings:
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
        ids = ",".join(job["id"] for job in stranded[:50])
        backups = ",".join(job["id"] for job in stranded[:50] if job["resource"] == "backup")
        how = f" (for backups, the repair playbook with -e rollout_repair_abandon={backups})" if backups else ""
        yield fail(
            f"No running process can have begun these, so they would block the drain: {describe_jobs(stranded)}.",
            f"Reset them{how}, or pass -e rollout_give_up={ids}",
        )
    if slow:
        yield warn(
            f"These may outlast the drain: {describe_jobs(slow)}.",
            "Raise rollout_drain_timeout, or name them in rollout_give_up.",
        )


def pins(goal: Goal, _steps: Steps) -> Findings:
    if goal.cloud.pins and not goal.rollout:
        yield warn("A pin is left over from an earlier rollout.", "The upgrade playbook lifts it in its unpin step.")


def addon(goal: Goal, _steps: Steps) -> Findings:
    fit = goal.known["fit"]
    for problem in fit["misfits"] if fit else ():
        yield fail(
            f"The add-on does not fit the target: {problem}",
            "Use a newer collection, or set rollout_addon_state=absent.",
        )
