"""One service's restart, from the stop signal to the proof that the right code serves."""

from __future__ import annotations

import socket
import time

from ..._errors import RolloutError
from ..._jobs import jobs_of
from ..._names import binary
from ..._records import Event, Job, Outcome, Phase, RestartArguments, RestartOrder, ServiceRow
from ..helper.client import Helper
from ..layouts.base import Layout
from ..system import logs, processes, units
from . import clean_up, proof

# A stop that takes longer is waiting for work, not for a listener.
WAKING_SECONDS, WAKE_EVERY_SECONDS = 3, 0.25
LATE_JOB_POLL_SECONDS = 0.5
# How long requests are kept from a process that is slow to start. Its twins, or its peers, could be doing them.
LONGEST_HOLD_SECONDS = 60


class Restart:
    """It records its moments and its outcome in the event."""

    def __init__(
        self,
        layout: Layout,
        helper: Helper,
        order: RestartOrder,
        event: Event,
        arguments: RestartArguments,
        rows: list[ServiceRow],
    ) -> None:
        self.order, self.kind, self.event = order, order["kind"], event
        self._layout, self._helper = layout, helper
        self._expect, self._give_up, self._timeout = (
            arguments["expect"],
            arguments["give_up"],
            arguments["start_timeout"],
        )
        self._old = self._unit = units.show(layout.config.units[self.kind])
        self._old_pid = layout.pid(self.kind)
        self._rows = proof.own_rows(order, rows)
        self._probe = proof.Probe(helper, layout.config, order)
        config_args = layout.config_args(self.kind)
        configured = helper.log_file(self.kind, config_args)
        self._log = logs.Log(self._old.name, time.time(), sorted(layout.log_files(self.kind, configured)))
        self._lock_path = helper.lock_path(config_args) if self.kind == "backup" else None
        self._skip: clean_up.Skip | None = None
        self._frozen, self._next_waking = False, 0.0
        self._phase: Phase = "stopping"
        self._invocation = ""
        # The moment from which it has had a working RabbitMQ to answer by.
        self._audible = 0.0

    @property
    def is_stopping(self) -> bool:
        return self._phase == "stopping"

    @property
    def needs_diversion(self) -> bool:
        if self._phase == "stopping":
            return self.kind != "api"
        if self._phase == "done" or time.time() > self.event["stopped"] + LONGEST_HOLD_SECONDS:
            return False
        if self.kind == "volume":
            # Before it listens, it fails the jobs that are recorded under its name.
            return self._phase == "stopped" and self._has_twins
        # A backup service fails what reaches it before its driver is up.
        return self.kind == "backup" or self._is_stock_scheduler

    @property
    def _has_twins(self) -> bool:
        return any(self.order["twins"].values())

    @property
    def _is_stock_scheduler(self) -> bool:
        return self.kind == "scheduler" and not self._expect["addon"]

    def begin(self, unfinished: list[Job]) -> None:
        self.event["signalled"] = time.time()
        if self.order["verb"] == "restart" and self._old.running and self._layout.recycle(self.kind):
            self._note_stop()
            return
        if self._lock_path and self._should_skip_clean_up(unfinished):
            self._skip = clean_up.Skip(self._lock_path, lambda: self._layout.pid(self.kind), self._timeout)
        if self._old.state in ("failed", "activating"):  # A crash loop uses up the unit's start limit.
            units.systemctl("reset-failed", self._old.name)
        # systemd owns the job from here on, so the service comes back even if this process dies.
        units.systemctl(self.order["verb"], "--no-block", self._old.name)

    def _should_skip_clean_up(self, unfinished: list[Job]) -> bool:
        # Behind a cordon only incremental backups arrive, and the add-on spares those.
        if self.order["verb"] == "stop" or (self._expect["addon"] and self.order["cordon"]):
            return False
        if any(job["id"] in self._give_up for job in unfinished):
            return False
        return not unfinished or self._has_twins or self.order["never_served"]

    def advance(self) -> None:
        # Asking systemd ten times a second would take a core from the services that are starting.
        if not (self._unit.running and processes.is_alive(self._unit.pid)):
            self._unit = units.show(self._old.name)
        if self._phase == "stopping":
            self._await_stop()
        elif problem := self._problem():
            self._fail(problem)
        else:
            self._await_proof()

    def _await_stop(self) -> None:
        unit, waited = self._unit, time.time() - self.event["signalled"]
        if self._old.pid and unit.pid == self._old.pid:
            if self._rows and self._next_waking <= waited < WAKING_SECONDS:
                self._next_waking = waited + WAKE_EVERY_SECONDS
                self._helper.wake(self.kind, self._rows)
            if self.kind == "volume" and waited >= self.order["grace"] / 2:
                self._let_a_late_job_finish()
        elif unit.state != "deactivating" and (unit.invocation != self._old.invocation or not unit.has_job):
            self._note_stop()

    def _note_stop(self) -> None:
        self.event["stopped"], self._phase, self._invocation = time.time(), "stopped", self._unit.invocation
        self._audible = time.time()
        if self.order["verb"] == "stop":
            self._finish("stopped")
        elif self._has_twins:
            self._probe.poll()

    def _let_a_late_job_finish(self) -> None:
        """At graceful_shutdown_timeout cinder-volume's parent exits and takes its workers along. Frozen, it cannot."""
        workers = processes.descendants(self._old_pid)
        if workers and self._may_have_a_job():
            self._frozen = self._frozen or units.freeze(self._old_pid, workers)
        elif self._frozen:
            units.thaw(self._old_pid)
            self._frozen = False
        time.sleep(LATE_JOB_POLL_SECONDS)

    def _may_have_a_job(self) -> bool:
        try:
            running = self._helper.jobs(["volume"])
        except RolloutError:
            return True
        return bool(jobs_of("volume", self.order["row_hosts"], running, self._give_up))

    def _problem(self) -> str | None:
        if self._unit.invocation != self._invocation or (not self._unit.running and not self._unit.has_job):
            return "it exited while starting"
        self._allow_for_rabbitmq()
        if time.time() - self._audible <= self._timeout or self._phase == "working":
            return None
        if self._phase == "stopped":
            return f"it did not answer within {self._timeout} s"
        return f"it reported no working driver within {self._timeout} s, so its driver probably failed to start"

    def _allow_for_rabbitmq(self) -> None:
        """While RabbitMQ passes no messages, silence is not the service's fault."""
        if self.kind != "api" and (problem := self._helper.bus_problem()):
            if time.time() > self.event["stopped"] + self._timeout:
                raise RolloutError(
                    f"RabbitMQ cannot be used, so {binary(self.kind)} was restarted but not proven. "
                    f"Once it is healthy, run again. {problem}"
                )
            self._audible = time.time()

    def _await_proof(self) -> None:
        if not (heard := self._probe.poll()):
            return
        if self._phase == "stopped":
            self.event["answered"] = time.time()
            loaded = self._layout.loaded(self.kind)
            found, wanted = (loaded["location"], loaded["addon"]), (self._expect["location"], self._expect["addon"])
            if found != wanted:
                self._fail(f"it runs {_code(*found)}, not {_code(*wanted)}; check its unit and the drop-in")
                return
        self._phase = heard
        if heard == "working" and not (self._is_stock_scheduler and self.needs_diversion and self._lacks_reports()):
            self._finish("serving")

    def _lacks_reports(self) -> bool:
        """A stock scheduler fails every backup in a zone until a backup service there has reported to it."""
        down_time = self._helper.down_time()
        rows = [row for row in self._helper.rows() if row["binary"] == binary("backup")]
        live = [row for row in rows if not row["disabled"] and row["silent_for"] <= down_time]
        reported = self._helper.backups_reported()
        if {row["zone"] for row in live} - {row["zone"] for row in live if row["host"] in reported}:
            return True
        # It has those reports before this call.
        proof.silent(self._helper, [self.order])
        return False

    def _fail(self, problem: str) -> None:
        self.event.update({"problem": problem, "log": self._log.cause()})
        self._finish("failed")

    def _finish(self, outcome: Outcome) -> None:
        self.event.update({"outcome": outcome, "ended": time.time()})
        if self._skip and not self._skip.end() and outcome == "serving":
            self.event.setdefault("warnings", {})["clean_up"] = (
                f"cinder-backup on {socket.gethostname()} ran its start-up clean-up, since the run could not write in "
                f"its lock_path, {self._lock_path}. A backup or restore that was requested just then may have failed."
            )
        if outcome == "serving":
            pid = self._layout.pid(self.kind)
            self.event["processes"] = processes.identities(pid, with_workers=self.kind != "api")
        self._phase = "done"


def _code(location: str | None, addon: str | None) -> str:
    return f"{location} " + (f"with add-on {addon}" if addon else "without the add-on")
