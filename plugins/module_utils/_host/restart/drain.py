"""Find the moment at which each of a host's services can stop without harming a job, and restart it then."""

from __future__ import annotations

import time
from contextlib import ExitStack, suppress

from ..._errors import RolloutError
from ..._jobs import describe_jobs, jobs_of
from ..._records import Event, Job, Kind, Outcome, RestartArguments, RestartOrder, RestartResult
from ..helper.client import Helper
from ..layouts.base import Layout
from ..system import units
from .guards import Guards
from .service import Restart

# How long one call waits before it returns to say what it is waiting for.
SLICE_SECONDS = 10
POLL_SECONDS = 0.1
# A service that shares its wave with an API gets this long to be idle, and otherwise a later wave of its own.
GLANCE_SECONDS = 4
# Enough for calls in flight, without waiting on a job that the operator has given up.
GIVEN_UP_SECONDS = 10


def roll(layout: Layout, helper: Helper, arguments: RestartArguments) -> RestartResult:
    drain = _Drain(layout, helper, arguments)
    return drain.wait_idle() if arguments["only_wait"] else drain.run()


class _Drain:
    def __init__(self, layout: Layout, helper: Helper, arguments: RestartArguments) -> None:
        self._layout, self._helper, self._arguments = layout, helper, arguments
        self._orders, self._give_up = arguments["services"], arguments["give_up"]
        self._drain_timeout, self._start_timeout = arguments["drain_timeout"], arguments["start_timeout"]
        self._events: dict[Kind, Event] = arguments["progress"] or {
            order["kind"]: {"began": time.time(), "outcome": None} for order in self._orders
        }
        self._guards = Guards(helper)
        self._restarts: list[Restart] = []
        self._jobs: dict[Kind, list[Job]] = {}
        self._next_look = time.time()

    def run(self) -> RestartResult:
        pause_at = self._begin()
        with ExitStack() as overrides:
            try:
                while self._waiting or self._restarts:
                    if self._waiting and time.time() >= self._next_look:
                        self._start(self._secure(self._idle(self._waiting)), overrides)
                        self._leave_the_busy()
                    self._advance()
                    if self._waiting and not self._restarts and time.time() > pause_at:
                        return {"progress": self._events, "pending": self._reasons(self._waiting)}
                    time.sleep(POLL_SECONDS)
            except RolloutError:
                self._see_the_stops_through()
                raise
        outcomes = {event["outcome"] for event in self._events.values()}
        return {
            "events": self._events,
            "has_failure": "failed" in outcomes,
            "changed": not outcomes <= {"busy", "deferred"},
            "notice": "\n".join(line for event in self._events.values() for line in event.get("warnings", {}).values()),
        }

    def wait_idle(self) -> RestartResult:
        """Wait until all the services are idle at once. They stay cordoned for the restart that follows."""
        pause_at = self._begin()
        while busy := self._busy(self._orders):
            if time.time() > min(event["began"] for event in self._events.values()) + self._arguments["wait_seconds"]:
                for order in self._orders:
                    self._leave(order, "busy")
                return {"events": {order["kind"]: self._events[order["kind"]] for order in busy}}
            if time.time() > pause_at:
                return {"progress": self._events, "pending": self._reasons(busy)}
            time.sleep(max(POLL_SECONDS, self._next_look - time.time()))
        return {"changed": False}

    def _begin(self) -> float:
        """Cordon, and say when this call's slice ends."""
        for order in self._waiting:
            if order["cordon"]:
                self._helper.cordon(order["row_hosts"][0])
        return time.time() + SLICE_SECONDS

    @property
    def _waiting(self) -> list[RestartOrder]:
        events = [(order, self._events[order["kind"]]) for order in self._orders]
        return [order for order, event in events if not event["outcome"] and "signalled" not in event]

    def _busy(self, orders: list[RestartOrder]) -> list[RestartOrder]:
        asked = time.time()
        draining = [order for order in orders if order["drain"]]
        running = self._helper.jobs([order["kind"] for order in draining])
        for order in draining:
            self._jobs[order["kind"]] = jobs_of(order["kind"], order["row_hosts"], running, self._give_up)
        # The look may scan a large table, so it gets at most a fifth of the time.
        self._next_look = time.time() + 4 * (time.time() - asked)
        return [order for order in draining if self._jobs[order["kind"]]]

    def _idle(self, orders: list[RestartOrder]) -> list[RestartOrder]:
        busy = self._busy(orders) if orders else []
        return [order for order in orders if order not in busy]

    def _secure(self, idle: list[RestartOrder]) -> list[RestartOrder]:
        """Stop new work from arriving, and keep the services that are still idle once none can."""
        if any(order["table_lock_until"] for order in idle) and not self._guards.lock_table():
            idle = [order for order in idle if not order["table_lock_until"]]
        diverted = [order for order in idle if self._divert(order)]
        secured = self._idle(diverted)
        for order in diverted:
            if order not in secured:
                self._guards.end_diversion(order["kind"])
        return secured

    def _divert(self, order: RestartOrder) -> bool:
        kind = order["kind"]
        if kind == "api" or not self._layout.pid(kind):
            return True
        event = self._events[kind]
        if not (problem := self._guards.divert(order)):
            event.pop("bus_lost", None)
        elif time.time() > event.setdefault("bus_lost", time.time()) + self._start_timeout:
            raise RolloutError(
                f"RabbitMQ cannot be used, so cinder-{kind} was not stopped. Once it is healthy, run again. {problem}"
            )
        return not problem

    def _start(self, orders: list[RestartOrder], overrides: ExitStack) -> None:
        if not orders:
            return
        names = self._layout.config.units
        gentle = {names[one["kind"]]: self._layout.gentle_stop(one["kind"], self._stop_seconds(one)) for one in orders}
        overrides.enter_context(units.overridden(gentle))
        ready = [Restart(self._layout, self._helper, one, self._events[one["kind"]], self._arguments) for one in orders]
        guarded = self._guards.unbroken(ready)
        for restart in ready:
            if restart in guarded:
                restart.begin()
                self._restarts.append(restart)
            else:
                # Work may have slipped in since the last look, so it starts over.
                self._guards.end_diversion(restart.kind)

    def _stop_seconds(self, order: RestartOrder) -> int:
        kind = order["kind"]
        jobs = jobs_of(kind, order["row_hosts"], self._helper.jobs([kind]), []) if self._give_up else []
        if jobs and all(job["id"] in self._give_up for job in jobs):
            return GIVEN_UP_SECONDS
        # Only a volume service can have work that its last idle check did not see.
        return self._start_timeout + (self._drain_timeout if kind == "volume" else 0)

    def _advance(self) -> None:
        self._guards.watch(self._restarts)
        for restart in self._restarts:
            restart.advance()
            if not restart.is_stopping:
                self._guards.end_diversion(restart.kind)
            if restart.event["outcome"] == "serving":
                self._uncordon(restart.order)
                self._helper.mark({restart.order["stale_mark"]: None})
        self._restarts = [restart for restart in self._restarts if not restart.event["outcome"]]
        if not any(restart.needs_lock for restart in self._restarts):
            self._guards.unlock_table()

    def _see_the_stops_through(self) -> None:
        """The run is failing, yet a service that is stopping still needs its diversion and its unit's override."""
        deadline = time.time() + self._start_timeout + self._drain_timeout
        while time.time() < deadline:
            stopping = {restart.kind: restart for restart in self._restarts if restart.is_stopping}
            with suppress(RolloutError):
                self._guards.unlock_table()
                for kind in self._events.keys() - stopping.keys():
                    self._guards.end_diversion(kind)
            if not stopping:
                return
            for restart in stopping.values():
                with suppress(RolloutError):
                    restart.advance()
            time.sleep(POLL_SECONDS)

    def _leave_the_busy(self) -> None:
        for order in self._waiting:
            waited = time.time() - self._events[order["kind"]]["began"]
            if waited > (GLANCE_SECONDS if order["deferrable"] else self._arguments["wait_seconds"]):
                self._leave(order, "deferred" if order["deferrable"] else "busy")

    def _leave(self, order: RestartOrder, outcome: Outcome) -> None:
        kind = order["kind"]
        self._events[kind].update({"outcome": outcome, "ended": time.time(), "jobs": self._jobs.get(kind, [])})
        self._uncordon(order)

    def _uncordon(self, order: RestartOrder) -> None:
        if order["kind"] == "backup":
            self._helper.uncordon(order["row_hosts"][0])

    def _reasons(self, orders: list[RestartOrder]) -> str:
        waiting = [(order["kind"], self._jobs.get(order["kind"], [])) for order in orders]
        return "; ".join(
            f"cinder-{kind} waits for {describe_jobs(jobs) or 'a gap in the requests'}" for kind, jobs in waiting
        )
