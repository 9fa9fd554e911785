"""One service's restart, from the stop signal to the proof that the right code serves."""

from __future__ import annotations

import time

from .._common import Json, RolloutError, jobs_of
from . import logs, processes, proof, units
from .agent import Agent
from .site import Site

PHASES = ("stopping", "stopped", "answering", "done")
# A stop that takes longer is waiting for work, not for a listener.
WAKING_SECONDS = 3


class Restart:
    def __init__(self, site: Site, agent: Agent, service: Json, expect: Json, give_up: list[str], timeout: int) -> None:
        self.service, self.kind = service, service["kind"]
        self.event: Json = {}
        self._site, self._agent, self._expect, self._give_up, self._timeout = site, agent, expect, give_up, timeout
        self._old = self._unit = units.show(site.units[self.kind])
        self._old_pid = site.store.pid(self.kind)
        self._rows = proof.rows(agent, service)
        self._probe = proof.Probe(agent, site, service)
        configured = agent("log_file", kind=self.kind, config_args=site.store.config_args(self.kind))
        self._log = logs.Log(self._old.name, time.time(), sorted(site.store.log_files(self.kind, configured)))
        self._frozen = False
        self._phase = "stopping"
        self._invocation = ""
        self._heartbeats: dict[str, int] = {}

    @property
    def needs_hold(self) -> bool:
        until = self.service["hold_until"]
        return bool(until) and PHASES.index(self._phase) < PHASES.index(until)

    @property
    def is_stopping(self) -> bool:
        return self._phase == "stopping"

    def begin(self, event: Json) -> None:
        """From here on, the restart records its moments and its outcome in the event."""
        self.event = event
        self.event["signalled"] = time.time()
        if self.service["verb"] == "restart" and self._old.running and self._site.store.recycle(self.kind):
            self._note_stop()
            return
        if self._old.state in ("failed", "activating"):  # A crash loop uses up the unit's start limit.
            units.systemctl("reset-failed", self._old.name)
        # systemd owns the job from here on, so the service comes back even if this process dies.
        units.systemctl(self.service["verb"], "--no-block", self._old.name)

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
        elif self._heartbeats.items().isdisjoint(proof.heartbeats(self._agent, self.service).items()):
            self._finish("serving")

    def _await_stop(self) -> None:
        unit = self._unit
        if self._old.pid and unit.pid == self._old.pid:
            if self._rows and time.time() - self.event["signalled"] < WAKING_SECONDS:
                self._agent("wake", kind=self.kind, rows=self._rows)
            self._shelter_late_job()
        elif unit.state != "deactivating" and (unit.invocation != self._old.invocation or not unit.has_job):
            self._note_stop()

    def _note_stop(self) -> None:
        self.event["stopped"], self._phase, self._invocation = time.time(), "stopped", self._unit.invocation
        if self.service["cordon"]:
            # If it fails to start, backups must not pile up in its queue: stock code would fail them.
            self._agent("report_down", rows=self._rows)
        if self.service["verb"] == "stop":
            self._finish("stopped")

    def _shelter_late_job(self) -> None:
        """Let a job that arrived during the stop outlast graceful_shutdown_timeout.

        At that timeout cinder-volume's parent process exits and takes its workers along. Frozen, it cannot.
        """
        if self.kind != "volume" or time.time() - self.event["signalled"] < self.service["grace"] / 2:
            return
        workers = processes.descendants(self._old_pid)
        if workers and self._may_have_a_job():
            self._frozen = self._frozen or units.freeze(self._old_pid, workers)
        elif self._frozen:
            units.thaw(self._old_pid)
            self._frozen = False
        time.sleep(0.5)

    def _may_have_a_job(self) -> bool:
        try:
            running = self._agent("jobs", kinds=["volume"])
        except RolloutError:
            return True
        return bool(jobs_of("volume", self.service["row_hosts"], running, self._give_up))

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
        loaded = self._site.store.loaded(self.kind)
        if any(loaded[key] != self._expect[key] for key in ("location", "addon")):
            self._fail(f"it runs {_code(loaded)}, not {_code(self._expect)}; check its unit and the drop-in")
            return
        if self.kind == "scheduler" and self.service["hold_until"]:
            self._await_backup_reports()
        if heard == "working":
            self._finish("serving")
        else:
            self._heartbeats, self._phase = proof.heartbeats(self._agent, self.service), "answering"

    def _await_backup_reports(self) -> None:
        """A stock scheduler fails every backup until the backup services have answered its request for reports.

        Each of them has that request before this call, and the scheduler has their reports before the next.
        """
        proof.silent(self._agent, [{"kind": "backup", "row_hosts": self.service["backup_hosts"]}])
        proof.silent(self._agent, [self.service])

    def _fail(self, problem: str) -> None:
        self._finish("failed", problem=problem, log=self._log.cause())

    def _finish(self, outcome: str, **details: str) -> None:
        self.event.update(outcome=outcome, ended=time.time(), **details)
        self._phase = "done"


def _code(code: Json) -> str:
    return f"{code['location']} " + (f"with add-on {code['addon']}" if code["addon"] else "without the add-on")
