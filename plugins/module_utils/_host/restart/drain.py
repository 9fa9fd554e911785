"""Find the moment at which each of a host's services can stop without harming a job, and restart it then."""

from __future__ import annotations

import signal
import time
from contextlib import ExitStack, suppress

from ..._errors import RolloutError
from ..._jobs import describe_jobs, jobs_of
from ..._records import Event, Job, Kind, Outcome, RestartArguments, RestartOrder, RestartResult, ServiceRow
from ..helper.client import Helper
from ..layouts.base import Layout
from ..system import units
from .guards import Guards
from .service import Restart
from .stand_ins import Lookout

# How long one call waits before it returns to say what it is waiting for. Only a live controller calls again.
SLICE_SECONDS = 5
# A stop that was due within the slice may still begin this long after it, if a server was slow.
OVERTIME_SECONDS = 20
POLL_SECONDS = 0.1
# Idle services wait this long for each other, since every change of their units costs a reload of systemd.
GATHER_SECONDS = 1
# A service that shares its wave with an API gets this long to be idle, or to find its stand-ins, and otherwise a later
# wave of its own.
GLANCE_SECONDS, STAND_IN_GLANCE_SECONDS = 4, 15
# Enough for calls in flight, without waiting on a job that the operator has given up.
GIVEN_UP_SECONDS = 10


def roll(layout: Layout, helper: Helper, arguments: RestartArguments) -> RestartResult:
    # A restart that has begun needs its guards, even if the controller hangs up.
    signal.signal(signal.SIGHUP, lambda *_: None)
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
        self._down = {one["kind"] for one in self._waiting if one["kind"] != "api" and not layout.pid(one["kind"])}
        self._down_time = helper.down_time()
        # From the last look.
        self._jobs: list[Job] = []
        self._rows: list[ServiceRow] = []
        self._hindrances: dict[Kind, str] = {}
        self._next_look = self._began = time.time()

    def run(self) -> RestartResult:
        pause_at = self._began + SLICE_SECONDS
        with ExitStack() as overrides:
            try:
                while self._restarts or (self._waiting and time.time() <= pause_at):
                    if time.time() > pause_at:
                        # The controller may be gone. Those that still wait get their turn in its next call.
                        self._uncordon(self._waiting)
                    elif self._waiting and time.time() >= self._next_look:
                        self._start(self._secure(self._gathered(self._ready(self._waiting))), overrides)
                        self._leave_the_busy()
                    self._advance()
                    time.sleep(POLL_SECONDS)
            except RolloutError:
                self._see_the_restarts_through()
                raise
        if self._waiting:
            return {"progress": self._events, "pending": self._reasons(self._waiting)}
        outcomes = {event["outcome"] for event in self._events.values()}
        return {
            "events": self._events,
            "has_failure": "failed" in outcomes,
            "obstacle": "\n".join(
                one["problem"] for one in self._events.values() if one["outcome"] == "deferred" and "problem" in one
            ),
            "changed": not outcomes <= {"busy", "deferred"},
            "notice": "\n".join(line for event in self._events.values() for line in event.get("warnings", {}).values()),
        }

    def wait_idle(self) -> RestartResult:
        """Wait until all the services are ready at once. They stay cordoned for the restart that follows."""
        while (ready := self._ready(self._orders)) != self._orders:
            busy = [order for order in self._orders if self._jobs_of(order)]
            if busy and self._waited(busy[0]) > self._arguments["wait_seconds"]:
                for order in self._orders:
                    self._leave(order, "busy")
                return {"events": {order["kind"]: self._events[order["kind"]] for order in busy}}
            if time.time() > self._began + SLICE_SECONDS:
                return {"progress": self._events, "pending": self._reasons([o for o in self._orders if o not in ready])}
            time.sleep(max(POLL_SECONDS, self._next_look - time.time()))
        return {"changed": False}

    @property
    def _waiting(self) -> list[RestartOrder]:
        events = [(order, self._events[order["kind"]]) for order in self._orders]
        return [order for order, event in events if not event["outcome"] and "signalled" not in event]

    def _look(self, orders: list[RestartOrder]) -> None:
        asked = time.time()
        self._jobs = self._helper.jobs([one["kind"] for one in orders if one["drain"] or one["kind"] == "backup"])
        self._rows = self._helper.rows()
        # The look may scan a large table, so it gets at most a fifth of the time.
        self._next_look = time.time() + 4 * (time.time() - asked)

    def _jobs_of(self, order: RestartOrder) -> list[Job]:
        """Those to wait for. A service that is down has none, but its start could harm those of its twins."""
        waits = order["drain"] and (order["kind"] not in self._down or any(order["twins"].values()))
        return jobs_of(order["kind"], order["row_hosts"], self._jobs, self._give_up) if waits else []

    def _ready(self, orders: list[RestartOrder]) -> list[RestartOrder]:
        """Those that are idle, and whose stand-ins are there. Only with its stand-ins is a service cordoned."""
        self._look(orders)
        ready = []
        for order in orders:
            jobs = self._jobs_of(order)
            gone = self._shortage(order, at_the_stop=False)
            is_guarded = not gone and self._guards.cordon(order, self._rows)
            # At first nobody has had the time to answer.
            if gone and time.time() > self._began + GATHER_SECONDS:
                self._guards.uncordon(order)
            if shortage := gone or (None if jobs else self._shortage(order, at_the_stop=True)):
                self._hinder(order, shortage)
            elif jobs or self._arguments["only_wait"]:
                self._unhinder(order)
            if is_guarded and not shortage and not jobs:
                ready.append(order)
        return ready

    def _shortage(self, order: RestartOrder, *, at_the_stop: bool) -> str | None:
        if order["kind"] in self._down:
            return None
        lookout = Lookout(self._helper, order, self._down_time)
        return lookout.shortage(self._rows, self._jobs, at_the_stop=at_the_stop)

    def _hinder(self, order: RestartOrder, shortage: str | None = None, bus_problem: str | None = None) -> None:
        kind = order["kind"]
        bus_problem = bus_problem or self._helper.bus_problem()
        self._hindrances[kind] = shortage if shortage and not bus_problem else "RabbitMQ"
        if time.time() <= self._events[kind].setdefault("hindered", time.time()) + self._start_timeout:
            return
        if bus_problem:
            raise RolloutError(
                f"RabbitMQ cannot be used, so cinder-{kind} was not stopped. "
                f"Once it is healthy, run again. {bus_problem}"
            )
        problem = (
            f"cinder-{kind} was not stopped: for {self._start_timeout} s it waited for {shortage}. "
            "A stand-in must be enabled, send heartbeats and answer calls. Bring it back, then run again."
        )
        if self._arguments["only_wait"]:
            raise RolloutError(problem)
        # Not raised: the host's other services may have restarted, and must still have their trial.
        self._leave(order, "deferred")
        self._events[kind]["problem"] = problem

    def _unhinder(self, order: RestartOrder) -> None:
        self._events[order["kind"]].pop("hindered", None)

    def _gathered(self, ready: list[RestartOrder]) -> list[RestartOrder]:
        idle = [order for order in self._waiting if not self._jobs_of(order)]
        return ready if ready == idle or time.time() > self._began + GATHER_SECONDS else []

    def _secure(self, ready: list[RestartOrder]) -> list[RestartOrder]:
        """Stop new work from arriving, and keep the services that are still idle once none can."""
        diverted = [order for order in ready if self._divert(order)]
        if diverted:
            self._look(self._waiting)
        for order in filter(self._jobs_of, diverted):
            self._guards.end_diversion(order["kind"])
        return [order for order in diverted if not self._jobs_of(order)]

    def _divert(self, order: RestartOrder) -> bool:
        problem = None if order["kind"] == "api" else self._guards.divert(order, self._rows)
        if problem and order["kind"] not in self._down:
            self._hinder(order, bus_problem=problem)
            return False
        self._unhinder(order)
        return True

    def _start(self, orders: list[RestartOrder], overrides: ExitStack) -> None:
        if not orders:
            return
        names = self._layout.config.units
        gentle = {names[one["kind"]]: self._layout.gentle_stop(one["kind"], self._stop_seconds(one)) for one in orders}
        overrides.enter_context(units.overridden(gentle))
        ready = [
            Restart(self._layout, self._helper, one, self._events[one["kind"]], self._arguments, self._rows)
            for one in orders
        ]
        guarded = self._guards.unbroken(ready) if time.time() < self._began + SLICE_SECONDS + OVERTIME_SECONDS else []
        for restart in ready:
            if restart in guarded:
                restart.begin(self._unfinished(restart.order))
                self._restarts.append(restart)
            else:
                # Work may have slipped in since the last look, so it starts over.
                self._guards.end_diversion(restart.kind)

    def _unfinished(self, order: RestartOrder) -> list[Job]:
        """What names a service that is about to stop: the jobs that were given up, or that nothing waited for."""
        return jobs_of(order["kind"], order["row_hosts"], self._jobs, [])

    def _stop_seconds(self, order: RestartOrder) -> int:
        jobs = self._unfinished(order)
        if jobs and all(job["id"] in self._give_up for job in jobs):
            return GIVEN_UP_SECONDS
        # Only a volume service can have work that its last idle check did not see.
        return self._start_timeout + (self._drain_timeout if order["kind"] == "volume" else 0)

    def _advance(self) -> None:
        self._guards.watch(self._restarts)
        for restart in self._restarts:
            restart.advance()
            self._guards.follow(restart)
            if restart.event["outcome"] == "serving":
                self._guards.uncordon(restart.order)
                self._helper.mark({restart.order["stale_mark"]: None})
        self._restarts = [restart for restart in self._restarts if not restart.event["outcome"]]

    def _see_the_restarts_through(self) -> None:
        """The run is failing, yet a restart that has begun still needs its diversion and its unit's override."""
        deadline = time.time() + self._start_timeout + self._drain_timeout
        with suppress(RolloutError):
            for order in self._waiting:
                self._guards.end_diversion(order["kind"])
            self._uncordon(self._waiting)
        while time.time() < deadline and (guarded := [one for one in self._restarts if one.needs_diversion]):
            for restart in guarded:
                with suppress(RolloutError):
                    restart.advance()
                with suppress(RolloutError):
                    self._guards.follow(restart)
            time.sleep(POLL_SECONDS)
        with suppress(RolloutError):
            self._uncordon(self._orders)

    def _leave_the_busy(self) -> None:
        for order in self._waiting:
            is_busy, waited = bool(self._jobs_of(order)), self._waited(order)
            if order["deferrable"] and waited > (GLANCE_SECONDS if is_busy else STAND_IN_GLANCE_SECONDS):
                self._leave(order, "deferred")
            elif is_busy and not order["deferrable"] and waited > self._arguments["wait_seconds"]:
                self._leave(order, "busy")

    def _waited(self, order: RestartOrder) -> float:
        return time.time() - self._events[order["kind"]]["began"]

    def _leave(self, order: RestartOrder, outcome: Outcome) -> None:
        self._events[order["kind"]].update({"outcome": outcome, "ended": time.time(), "jobs": self._jobs_of(order)})
        self._guards.uncordon(order)

    def _uncordon(self, orders: list[RestartOrder]) -> None:
        for order in orders:
            self._guards.uncordon(order)

    def _reasons(self, orders: list[RestartOrder]) -> str:
        def reason(order: RestartOrder) -> str:
            hindrance = self._hindrances.get(order["kind"]) if "hindered" in self._events[order["kind"]] else None
            return hindrance or describe_jobs(self._jobs_of(order)) or "its turn"

        return "; ".join(f"cinder-{order['kind']} waits for {reason(order)}" for order in orders)
