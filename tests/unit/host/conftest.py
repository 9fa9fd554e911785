"""A host in simulated time, for the real drain and restart code: its systemd, its processes and its helper."""

from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.restart import (
    clean_up,
    drain,
    guards,
    proof,
    service,
)
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import processes, units

EPOCH, NEVER = 1000.0, float("inf")
NEW = {"location": "new", "addon": "b1"}
OLD_PID, NEW_PID, WORKER = 5001, 5002, 5003


@dataclass
class Service:
    """Seconds count from the signal, then from the stop, then from the first answer."""

    state: str = "active"
    stop: float = 1
    # Of the stop's end, in which the unit has no main process.
    cleanup: float = 0
    # Before systemd begins the job.
    queued: float = 0
    start: float = 2
    driver: float = 0
    crash: float = NEVER
    restarts_itself: bool = False
    in_web_server: bool = False
    workers_end: float = NEVER
    loads: tuple = ("new", "b1")
    signalled: float = NEVER
    verb: str = "restart"


class Host:
    def __init__(self):
        self.now, self.log, self.services = 0.0, [], {}
        self.config = SimpleNamespace(units={kind: kind for kind in ("api", "scheduler", "volume", "backup")})
        # Each is what happens from one moment until another.
        self.work, self.database_down, self.bus_down, self.lost = [], [], [], {}
        # By row of a stand-in: when it answers nothing, and what the services table says of it.
        self.silent, self.row = {}, {}
        self.look_takes, self.guards, self.is_cordoned = 0, {}, False
        self.reports_from, self.is_lock_path_writable, self.namesakes = 0, True, 1

    def add(self, kind, *, order=(), **behaviour):
        self.services[kind] = Service(**behaviour)
        self.services[kind].order = {
            "kind": kind,
            "verb": "restart",
            "row_hosts": [] if kind == "api" else ["c1"],
            "grace": 60,
            "stale_mark": f"stale:{kind}",
            "cordon": kind == "backup",
            "stand_ins": [] if kind == "api" else [{"duty": "its duty", "hosts": ["c2", "c3"], "needed": 2}],
            "twins": {},
            "listeners": 1,
            "never_served": False,
            "drain": kind in ("volume", "backup"),
            "deferrable": False,
            **dict(order),
        }

    def job(self, kind, begins, ends=NEVER, *, name="j1", host="c1"):
        job = {"id": name, "kind": kind, "hosts": [host], "resource": kind, "status": "creating", "age": 1}
        self.work.append((begins, ends, job))

    def call(self, **arguments):
        orders = [one.order for one in self.services.values()]
        limits = {"wait_seconds": 100, "drain_timeout": 100, "start_timeout": 30}
        limits |= {"give_up": [], "only_wait": False, "progress": {}}
        return drain.roll(self, self, {"services": orders, "expect": NEW, **limits, **arguments})

    def roll(self, **arguments):
        """As the controller does."""
        result = self.call(**arguments)
        while "pending" in result:
            assert not self.guards
            result = self.call(**{**arguments, "progress": result["progress"]})
        return result

    def did(self, *ignored):
        return [what for _when, what in self.log if what.split()[0] not in ("jobs", "wake", *ignored)]

    def times(self, wanted):
        return [when for when, what in self.log if what == wanted]

    def when(self, wanted):
        [moment] = self.times(wanted)
        return pytest.approx(moment, abs=0.25)

    def _note(self, what):
        self.log.append((self.now, what))

    def _during(self, spans):
        return any(begins <= self.now < ends for begins, ends in spans)

    def _query(self):
        if self._during(self.database_down):
            raise RolloutError("Cinder's database failed")

    def _since_stop(self, kind):
        one = self.services[kind]
        return self.now - one.signalled - one.queued - one.stop

    # The clock

    def time(self):
        return EPOCH + self.now

    def sleep(self, seconds):
        assert seconds > 0 and self.now < 400
        self.now += seconds

    # systemd and the processes

    def show(self, kind):
        one, since = self.services[kind], self._since_stop(kind)
        was_up = one.state == "active"
        if self.now < one.signalled + one.queued or one.in_web_server:
            return units.Unit(
                kind, True, one.state, OLD_PID * was_up, "old", "", self.now >= one.signalled and not one.in_web_server
            )
        if since < 0:
            return units.Unit(kind, True, "deactivating", OLD_PID * (was_up and since < -one.cleanup), "old", "", True)
        if one.verb == "stop":
            return units.Unit(kind, True, "inactive", 0, "old", "", False)
        if since < 0.3:
            return units.Unit(kind, True, "activating", 0, "new", "", True)
        if since < one.crash:
            return units.Unit(kind, True, "active", NEW_PID, "new", "", False)
        if one.restarts_itself:
            return units.Unit(kind, True, "active", NEW_PID + 9, "newer", "", False)
        return units.Unit(kind, True, "failed", 0, "new", "", False)

    def systemctl(self, verb, *words):
        self._note(f"{verb} {words[-1]}")
        if verb != "reset-failed":
            assert "--no-block" in words
            self.services[words[-1]].signalled, self.services[words[-1]].verb = self.now, verb

    @contextmanager
    def overridden(self, texts):
        self._note(f"override {' '.join(texts.values())}")
        try:
            yield
        finally:
            self._note("end_override")

    def freeze(self, parent, workers):
        assert (parent, workers) == (OLD_PID, [WORKER])
        self._note("freeze")
        return True

    def thaw(self, parent):
        assert parent == OLD_PID
        self._note("thaw")

    def journal(self, unit, _since):
        return f"ImportError: in {unit}"

    def skip(self, lock_path, _pid, _seconds):
        self._note(f"skip {lock_path}")
        return SimpleNamespace(end=lambda: self._note("end_skip") or self.is_lock_path_writable)

    def descendants(self, _pid):
        return [WORKER] if self.now < self.services["volume"].workers_end else []

    # The layout

    def pid(self, kind):
        return self.show(kind).pid

    def gentle_stop(self, kind, seconds):
        return f"{kind}={seconds}"

    def config_args(self, _kind):
        return []

    def log_files(self, _kind, _configured):
        return set()

    def loaded(self, kind):
        return dict(zip(("location", "addon"), self.services[kind].loads))

    def recycle(self, kind):
        if one := self.services[kind].in_web_server and self.services[kind]:
            self._note(f"recycle {kind}")
            one.signalled, one.stop = self.now, 0
        return bool(one)

    # The helper

    def jobs(self, kinds):
        self._query()
        self._note("jobs")
        found = [job for begins, ends, job in self.work if job["kind"] in kinds and begins <= self.now < ends]
        self.now += self.look_takes
        return found

    def rows(self):
        self._query()
        usual = {"disabled": 0, "silent_for": 1, "zone": "nova"}
        return [
            {"binary": f"cinder-{kind}", "host": host, **usual, **self.row.get(host, {})}
            for kind in ("scheduler", "volume", "backup")
            for host in ("c1", "c2", "c3")
        ]

    def down_time(self):
        return 60

    def bus_problem(self):
        return "refused" if self._during(self.bus_down) else None

    def listeners(self, _kind, host, shared, within):
        spans = [*self.silent.get(host, []), *self.bus_down]
        # It has answered nothing since the start of the span, nor before the first question.
        is_silent = any((begins + within if begins else 0) <= self.now < ends for begins, ends in spans)
        return 0 if is_silent else self.namesakes if shared else 1

    def probe(self, kind, _host=None, _twins=0):
        one, since = self.services[kind], self._since_stop(kind)
        if since < one.start or (kind != "api" and self.bus_problem()):
            return None
        return "working" if since >= one.start + one.driver else "answering"

    def backups_reported(self):
        return ["c2"] if self.now >= self.reports_from else []

    def answer(self, asked):
        self._note(f"ask {' '.join(f'{kind}@{host}' for kind, host in asked)}")
        return [True] * len(asked)

    def log_file(self, _kind, _config_args):
        return None

    def lock_path(self, _config_args):
        return "/locks"

    def cordon(self, row):
        if not self.is_cordoned:
            self._note(f"cordon {row['host']}")
        self.is_cordoned = True

    def uncordon(self, host):
        self._query()
        if self.is_cordoned:
            self._note(f"uncordon {host}")
        self.is_cordoned = False

    def mark(self, marks):
        self._query()
        self._note(f"mark {marks}")

    def wake(self, kind, _rows):
        self._note(f"wake {kind}")

    def divert(self, kind, rows, peers, stopped):
        assert [(row["binary"], row["host"]) for row in rows] == [(f"cinder-{kind}", "c1")]
        if kind not in self.guards and (problem := self.bus_problem()):
            return problem
        if self.guards.get(kind) is not stopped:
            self._note(f"{'hold' if stopped else 'guard'} {kind}")
        self.guards[kind], self.peers = stopped, [row["host"] for row in peers]
        return None

    def lapses(self):
        return {name: "reset" for name in self.guards if self._during(self.lost.get(name, []))}

    def end_guard(self, name):
        del self.guards[name]
        self._note(f"release {name}")


@pytest.fixture
def host(monkeypatch):
    host = Host()
    for module in (drain, guards, service):
        monkeypatch.setattr(module, "time", host)
    for name in ("show", "systemctl", "overridden", "freeze", "thaw", "journal"):
        monkeypatch.setattr(units, name, getattr(host, name))
    monkeypatch.setattr(processes, "descendants", host.descendants)
    monkeypatch.setattr(clean_up, "Skip", host.skip)
    monkeypatch.setattr(drain.signal, "signal", lambda *_: None)
    monkeypatch.setattr(processes, "identities", lambda pid, with_workers: [f"{pid}@1"])
    monkeypatch.setattr(processes, "is_alive", lambda _pid: False)
    monkeypatch.setattr(proof.Probe, "_poll_api", lambda _probe: host.probe("api"))
    return host
