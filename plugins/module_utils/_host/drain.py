"""Find the moment at which services can be stopped without harming a job, and restart them then."""

from __future__ import annotations

import time

from .._common import Json, describe_jobs, jobs_of
from .agent import Agent
from .restart import Restart
from .site import Site

# How long one call waits before it returns to say what it is waiting for.
SLICE_SECONDS = 10
POLL_SECONDS = 0.2


def roll(
    site: Site,
    agent: Agent,
    services: list[Json],
    expect: Json,
    give_up: list[str],
    drain_timeout: int,
    start_timeout: int,
    progress: Json,
) -> Json:
    """Work on the services for a while. `progress` is the last call's answer, and holds an event for each."""
    events = progress or {service["kind"]: {"began": time.time(), "outcome": None} for service in services}
    deadline = min(event["began"] for event in events.values()) + drain_timeout
    pause_at = time.time() + SLICE_SECONDS
    waiting = [service for service in services if events[service["kind"]]["outcome"] is None]
    for service in waiting:
        if service["cordon"]:
            agent("cordon", host=service["row_hosts"][0])
    while True:
        asked = time.time()
        jobs = _jobs(agent, waiting, give_up)
        query_seconds = time.time() - asked
        if idle := _secure(agent, [service for service in waiting if not jobs[service["kind"]]], give_up):
            restarts = [Restart(site, agent, service, expect, give_up, start_timeout) for service in idle]
            for restart in Restart.together(restarts, agent, drain_timeout):
                events[restart.kind].update(restart.event)
                _uncordon(agent, restart.service, restart.event["outcome"])
                if restart.event["outcome"] == "serving":
                    agent("mark", marks={restart.service["stale_mark"]: None})
            waiting = [service for service in waiting if service not in idle]
        elif time.time() > deadline:
            for service in waiting:
                events[service["kind"]].update(outcome="busy", ended=time.time(), jobs=jobs[service["kind"]])
                _uncordon(agent, service, "busy")
            waiting = []
        elif time.time() > pause_at:
            reasons = [f"cinder-{kind} waits for {describe_jobs(found)}" for kind, found in jobs.items() if found]
            return {"progress": events, "pending": "; ".join(reasons) or "waiting for a gap between requests"}
        if not waiting:
            return _result(events)
        time.sleep(max(POLL_SECONDS, 4 * query_seconds))


def _jobs(agent: Agent, services: list[Json], give_up: list[str]) -> dict[str, list[Json]]:
    """A service that is not running cannot be harmed, and its jobs cannot end until it starts."""
    running = agent("jobs", kinds=[service["kind"] for service in services if service["drain"]])
    return {
        service["kind"]: jobs_of(service["kind"], service["row_hosts"], running, give_up) if service["drain"] else []
        for service in services
    }


def _secure(agent: Agent, idle: list[Json], give_up: list[str]) -> list[Json]:
    """Hold new backup requests, and keep the services that are still idle once none can arrive."""
    guarded = [service for service in idle if service["hold_until"]]
    unguarded = [service for service in idle if service not in guarded]
    if not guarded:
        return idle
    # A job's last writes follow the one that ends it, and must not run into the hold.
    time.sleep(POLL_SECONDS)
    if not agent("hold_backups"):
        return unguarded
    jobs = _jobs(agent, guarded, give_up)
    safe = [service for service in guarded if not jobs[service["kind"]]]
    if not safe:
        agent("release_backups")
    return unguarded + safe


def _uncordon(agent: Agent, service: Json, outcome: str) -> None:
    if service["kind"] == "backup" and outcome != "failed":
        agent("uncordon", host=service["row_hosts"][0])


def _result(events: Json) -> Json:
    outcomes = {
        outcome: [kind for kind, event in events.items() if event["outcome"] == outcome]
        for outcome in ("serving", "busy", "failed")
    }
    return {"events": events, "outcomes": outcomes, "changed": len(outcomes["busy"]) < len(events)}
