"""Find the moment at which each of a host's services can stop without harming a job, and restart it then."""

from __future__ import annotations

import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any

from .._common import Json, RolloutError, describe_jobs, jobs_of
from . import proof, units
from .agent import Agent
from .restart import Restart
from .site import Site

# How long one call waits before it returns to say what it is waiting for.
SLICE_SECONDS = 10
POLL_SECONDS = 0.1
# A service that shares its wave with an API gets this long to be idle, and otherwise a later wave of its own.
GLANCE_SECONDS = 4
# A job's last writes follow the one that ends it, and must not run into the hold.
LAST_WRITES_SECONDS = 0.3
# Backup requests wait in the API meanwhile, and HTTP clients give up after about a minute.
LONGEST_HOLD_SECONDS = 40
# Enough for calls in flight, without waiting on a job that the operator has given up.
GIVEN_UP_SECONDS = 10
LOST_DIVERSION = (
    "While cinder-{kind} on {host} was stopping, the run lost its connection to RabbitMQ ({cause}). "
    "A request of that moment may be lost: look for volumes and backups that stay `creating` or `deleting`."
)
LOST_LOCK = (
    "The lock on the backups table ended before cinder-{kind} on {host} had restarted ({cause}). "
    "A backup that was requested just then may have failed: look for backups in `error`."
)


def roll(site: Site, agent: Agent, only_wait: bool, **arguments: Any) -> Json:
    drain = _Drain(site, agent, **arguments)
    return drain.settle() if only_wait else drain.run()


@dataclass
class _Drain:
    site: Site
    agent: Agent
    services: list[Json]
    expect: Json
    give_up: list[str]
    drain_timeout: int
    start_timeout: int
    # An event for each service, carried from one call to the next.
    progress: Json
    _restarts: list[Restart] = field(default_factory=list)
    _jobs: dict[str, list[Json]] = field(default_factory=dict)
    _diverted: set[str] = field(default_factory=set)
    _next_look: float = 0
    _hold_ends: float | None = None

    def run(self) -> Json:
        pause_at = self._begin()
        with ExitStack() as overrides:
            try:
                while self._waiting or self._restarts:
                    if self._waiting and time.time() >= self._next_look:
                        self._start(self._secure(self._idle(self._waiting)), overrides)
                        self._leave_the_busy()
                    self._advance()
                    if self._waiting and not self._restarts and time.time() > pause_at:
                        return {"progress": self.progress, "pending": self._reasons(self._waiting)}
                    time.sleep(POLL_SECONDS)
            except RolloutError:
                self._see_the_stops_through()
                raise
        outcomes = {event["outcome"] for event in self.progress.values()}
        changed = bool(outcomes - {"busy", "deferred"})
        notice = "\n".join(line for event in self.progress.values() for line in event.get("warnings", {}).values())
        return {"events": self.progress, "has_failure": "failed" in outcomes, "changed": changed, "notice": notice}

    def settle(self) -> Json:
        """Wait until all the services are idle at once. They stay cordoned for the restart that follows."""
        pause_at = self._begin()
        while len(idle := self._idle(self.services)) < len(self.services):
            busy = [service for service in self.services if service not in idle]
            if time.time() > min(event["began"] for event in self.progress.values()) + self.drain_timeout:
                for service in self.services:
                    self._leave(service, "busy")
                return {"events": {service["kind"]: self.progress[service["kind"]] for service in busy}}
            if time.time() > pause_at:
                return {"progress": self.progress, "pending": self._reasons(busy)}
            time.sleep(max(POLL_SECONDS, self._next_look - time.time()))
        return {"changed": False}

    def _begin(self) -> float:
        """Cordon, and say when this call's slice ends."""
        self.progress = self.progress or {kind: {"began": time.time(), "outcome": None} for kind in self._kinds}
        for service in self._waiting:
            if service["cordon"]:
                self.agent("cordon", host=service["row_hosts"][0])
        return time.time() + SLICE_SECONDS

    @property
    def _kinds(self) -> list[str]:
        return [service["kind"] for service in self.services]

    @property
    def _waiting(self) -> list[Json]:
        events = [(service, self.progress[service["kind"]]) for service in self.services]
        return [service for service, event in events if not event["outcome"] and "signalled" not in event]

    def _idle(self, services: list[Json]) -> list[Json]:
        asked = time.time()
        draining = [service for service in services if service["drain"]]
        running = self.agent("jobs", kinds=[service["kind"] for service in draining])
        for service in draining:
            self._jobs[service["kind"]] = jobs_of(service["kind"], service["row_hosts"], running, self.give_up)
        # The look may scan a large table, so it gets at most a fifth of the time.
        self._next_look = time.time() + 4 * (time.time() - asked)
        return [service for service in services if not self._jobs.get(service["kind"])]

    def _secure(self, idle: list[Json]) -> list[Json]:
        """Stop new work from arriving, and keep the services that are still idle once none can."""
        if not self._hold([service for service in idle if service["hold_until"]]):
            idle = [service for service in idle if not service["hold_until"]]
        diverted = [service for service in idle if self._divert(service)]
        secured = self._idle(diverted) if diverted else []
        for service in diverted:
            if service not in secured:
                self._end_diversion(service)
        return secured

    def _hold(self, guarded: list[Json]) -> bool:
        if not guarded or self._hold_ends:
            return False
        time.sleep(LAST_WRITES_SECONDS)
        if self.agent("lock_backups", seconds=LONGEST_HOLD_SECONDS):
            self._hold_ends = time.time() + LONGEST_HOLD_SECONDS
        return bool(self._hold_ends)

    def _divert(self, service: Json) -> bool:
        kind = service["kind"]
        if kind == "api" or not self.site.store.pid(kind):
            return True
        event = self.progress[kind]
        if not (problem := self.agent("divert", kind=kind, rows=proof.rows(self.agent, service))):
            self._diverted.add(kind)
            event.pop("bus_lost", None)
        elif time.time() > event.setdefault("bus_lost", time.time()) + self.start_timeout:
            raise RolloutError(
                f"RabbitMQ cannot be used, so cinder-{kind} was not stopped. Once it is healthy, run again. {problem}"
            )
        return not problem

    def _end_diversion(self, service: Json) -> None:
        if service["kind"] in self._diverted:
            self._diverted.remove(service["kind"])
            self.agent("end_guard", name=service["kind"])

    def _start(self, services: list[Json], overrides: ExitStack) -> None:
        if not services:
            return
        patience = {service["kind"]: self._stop_seconds(service) for service in services}
        gentle = {self.site.units[kind]: self.site.store.gentle_stop(kind, wait) for kind, wait in patience.items()}
        overrides.enter_context(units.overridden(gentle))
        ready = [Restart(self.site, self.agent, one, self.expect, self.give_up, self.start_timeout) for one in services]
        lapses = self.agent("lapses")
        for restart in ready:
            if restart.service["kind"] in lapses or (restart.needs_hold and "lock" in lapses):
                # Work may have slipped in since the last look, so it starts over.
                self._end_diversion(restart.service)
            else:
                restart.begin(self.progress[restart.service["kind"]])
                self._restarts.append(restart)

    def _see_the_stops_through(self) -> None:
        """The run is failing, yet a service that is stopping still needs its diversion and its unit's override."""
        deadline = time.time() + self.start_timeout + self.drain_timeout
        while time.time() < deadline:
            stopping = [restart for restart in self._restarts if restart.is_stopping]
            with suppress(RolloutError):
                self._release_backups()
                for service in self.services:
                    if all(restart.service is not service for restart in stopping):
                        self._end_diversion(service)
            if not stopping:
                return
            for restart in stopping:
                with suppress(RolloutError):
                    restart.advance()
            time.sleep(POLL_SECONDS)

    def _stop_seconds(self, service: Json) -> int:
        kind = service["kind"]
        jobs = jobs_of(kind, service["row_hosts"], self.agent("jobs", kinds=[kind]), []) if self.give_up else []
        if jobs and all(job["id"] in self.give_up for job in jobs):
            return GIVEN_UP_SECONDS
        # Only a volume service can have work that its last idle check did not see.
        return self.start_timeout + (self.drain_timeout if kind == "volume" else 0)

    def _leave_the_busy(self) -> None:
        for service in self._waiting:
            waited = time.time() - self.progress[service["kind"]]["began"]
            if service["deferrable"] and waited > GLANCE_SECONDS:
                self._leave(service, "deferred")
            elif not service["deferrable"] and waited > self.drain_timeout:
                self._leave(service, "busy")

    def _leave(self, service: Json, outcome: str) -> None:
        kind = service["kind"]
        self.progress[kind].update(outcome=outcome, ended=time.time(), jobs=self._jobs.get(kind, []))
        self._uncordon(service)

    def _advance(self) -> None:
        self._watch_the_guards()
        for restart in self._restarts:
            restart.advance()
            if "stopped" in restart.event:
                self._end_diversion(restart.service)
            if restart.event["outcome"] == "serving":
                self._uncordon(restart.service)
                self.agent("mark", marks={restart.service["stale_mark"]: None})
        self._restarts = [restart for restart in self._restarts if not restart.event["outcome"]]
        if not any(restart.needs_hold for restart in self._restarts):
            self._release_backups()

    def _watch_the_guards(self) -> None:
        """The helper takes a lost guard again at once. The operator hears what may have happened in between."""
        lapses = self.agent("lapses") if self._diverted or self._hold_ends else {}
        if self._hold_ends and time.time() > self._hold_ends:
            lapses["lock"] = f"it lasts {LONGEST_HOLD_SECONDS} s at most"
            self._release_backups()
        for restart in self._restarts:
            kind = restart.service["kind"]
            for name, warning in ((kind, LOST_DIVERSION), ("lock", LOST_LOCK)):
                if name in lapses and (name == kind or restart.needs_hold):
                    text = warning.format(kind=kind, host=socket.gethostname(), cause=lapses[name])
                    restart.event.setdefault("warnings", {})[name] = text

    def _release_backups(self) -> None:
        if self._hold_ends:
            self._hold_ends = None
            self.agent("end_guard", name="lock")

    def _uncordon(self, service: Json) -> None:
        if service["kind"] == "backup":
            self.agent("uncordon", host=service["row_hosts"][0])

    def _reasons(self, services: list[Json]) -> str:
        waiting = [(service["kind"], self._jobs.get(service["kind"], [])) for service in services]
        return "; ".join(
            f"cinder-{kind} waits for {describe_jobs(jobs) or 'a gap in the requests'}" for kind, jobs in waiting
        )
