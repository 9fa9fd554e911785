"""One service's restart, from the stop signal to the proof that the right code serves."""

from __future__ import annotations

import time
from typing import get_args

from ..._errors import RolloutError
from ..._jobs import jobs_of
from ..._records import Event, Outcome, Phase, RestartArguments, RestartOrder
from ..helper.client import Helper
from ..layouts.base import Layout
from ..system import logs, processes, units
from . import proof

PHASES = get_args(Phase)
# A stop that takes longer is waiting for work, not for a listener.
WAKING_SECONDS = 3
LATE_JOB_POLL_SECONDS = 0.5


class Restart:
    """It records its moments and its outcome in the event."""

    def __init__(
        self, layout: Layout, helper: Helper, order: RestartOrder, event: Event, arguments: RestartArguments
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
        self._rows = proof.rows(helper, order)
        self._probe = proof.Probe(helper, layout.config, order)
        configured = helper.log_file(self.kind, layout.config_args(self.kind))
        self._log = logs.Log(self._old.name, time.time(), sorted(layout.log_files(self.kind, configured)))
        self._frozen = False
        self._phase: Phase = "stopping"
        self._invocation = ""
        self._heartbeats: dict[str, int] = {}

    @property
    def needs_lock(self) -> bool:
        until = self.order["table_lock_until"]
        return bool(until) and PHASES.index(self._phase) < PHASES.index(until)

    @property
    def is_stopping(self) -> bool:
        return self._phase == "stopping"

    def begin(self) -> None:
        self.event["signalled"] = time.time()
        if self.order["verb"] == "restart" and self._old.running and self._layout.recycle(self.kind):
            self._note_stop()
            return
        if self._old.state in ("failed", "activating"):  # A crash loop uses up the unit's start limit.
            units.systemctl("reset-failed", self._old.name)
        # systemd owns the job from here on, so the service comes back even if this process dies.
        units.systemctl(self.order["verb"], "--no-block", self._old.name)

    def advance(self) -> None:
        # Asking systemd ten times a second would take a core from the services that are starting.
        if not (self._unit.running and processes.is_alive(self._unit.pid)):
            self._unit = units.show(self._old.name)
        if self._phase == "stopping":
            self._await_stop()
        elif problem := self._problem():
            self._fail(problem)
        elif self._phase == "stopped":
            self._await_answer()
        elif self._heartbeats.items().isdisjoint(proof.heartbeats(self._helper, self.order).items()):
            self._finish("serving")

    def _await_stop(self) -> None:
        unit, waited = self._unit, time.time() - self.event["signalled"]
        if self._old.pid and unit.pid == self._old.pid:
            if self._rows and waited < WAKING_SECONDS:
                self._helper.wake(self.kind, self._rows)
            if self.kind == "volume" and waited >= self.order["grace"] / 2:
                self._let_a_late_job_finish()
        elif unit.state != "deactivating" and (unit.invocation != self._old.invocation or not unit.has_job):
            self._note_stop()

    def _note_stop(self) -> None:
        self.event["stopped"], self._phase, self._invocation = time.time(), "stopped", self._unit.invocation
        if self.order["cordon"]:
            # If it fails to start, backups must not pile up in its queue: stock code would fail them.
            self._helper.report_down(self._rows)
        if self.order["verb"] == "stop":
            self._finish("stopped")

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
        if time.time() - self.event["stopped"] <= self._timeout:
            return None
        if self._phase == "stopped":
            return f"it did not answer within {self._timeout} s"
        return f"it sent no heartbeat within {self._timeout} s, so its driver probably failed to start"

    def _await_answer(self) -> None:
        if not (heard := self._probe.poll()):
            return
        self.event["answered"] = time.time()
        loaded = self._layout.loaded(self.kind)
        found, wanted = (loaded["location"], loaded["addon"]), (self._expect["location"], self._expect["addon"])
        if found != wanted:
            self._fail(f"it runs {_code(*found)}, not {_code(*wanted)}; check its unit and the drop-in")
            return
        if self.kind == "scheduler" and self.order["table_lock_until"]:
            self._await_backup_reports()
        if heard == "working":
            self._finish("serving")
        else:
            self._heartbeats, self._phase = proof.heartbeats(self._helper, self.order), "answering"

    def _await_backup_reports(self) -> None:
        """A stock scheduler fails every backup until the backup services have answered its request for reports.

        Each of them has that request before this call, and the scheduler has their reports before the next.
        """
        self._helper.answer([("backup", host) for host in self.order["backup_hosts"]])
        proof.silent(self._helper, [self.order])

    def _fail(self, problem: str) -> None:
        self.event.update({"problem": problem, "log": self._log.cause()})
        self._finish("failed")

    def _finish(self, outcome: Outcome) -> None:
        self.event.update({"outcome": outcome, "ended": time.time()})
        if outcome == "serving":
            pid = self._layout.pid(self.kind)
            self.event["processes"] = processes.identities(pid, with_workers=self.kind != "api")
        self._phase = "done"


def _code(location: str | None, addon: str | None) -> str:
    return f"{location} " + (f"with add-on {addon}" if addon else "without the add-on")
