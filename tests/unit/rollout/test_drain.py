"""The order of a drain, with stand-ins for the agent, systemd and the restart."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._common import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host import drain
from ansible_collections.rollout.cinder.plugins.module_utils._inside.diversion import work_queues

JOB = {"kind": "volume", "hosts": None, "id": "v", "resource": "volume", "status": "creating", "age": 1}
VOLUME = {
    "kind": "volume",
    "row_hosts": ["c1@b"],
    "cordon": False,
    "hold_until": None,
    "drain": True,
    "stale_mark": "m",
}


@pytest.fixture
def roll(monkeypatch):
    def roll(looks, *, problem=None, deferrable=False, only_wait=False, lapses=()):
        """`looks` has the answers to the first questions about jobs; the last one stays."""
        steps = []

        def agent(operation, **_args):
            steps.append(operation)
            if operation == "jobs":
                return looks.pop(0) if len(looks) > 1 else looks[0]
            if operation == "lapses":
                return lapses.pop(0) if lapses else {}
            return {"rows": [], "divert": problem}.get(operation)

        class Restart:
            needs_hold = is_stopping = False

            def __init__(self, _site, _agent, service, *_rest):
                self.service = service

            def begin(self, event):
                self.event = event
                event["signalled"] = 0
                steps.append("signal")

            def advance(self):
                self.event.update(stopped=0, outcome="serving")

        monkeypatch.setattr(drain, "Restart", Restart)
        monkeypatch.setattr(drain.units, "overridden", lambda _texts: nullcontext())
        monkeypatch.setattr(drain, "POLL_SECONDS", 0.001)
        monkeypatch.setattr(drain, "GLANCE_SECONDS", 0.02)
        site = SimpleNamespace(
            units={"volume": "v"}, store=SimpleNamespace(pid=lambda _kind: 1, gentle_stop=lambda *_: "")
        )
        limits = {"drain_timeout": 0.2, "start_timeout": 0.02, "give_up": [], "progress": {}, "expect": {}}
        result = drain.roll(site, agent, only_wait, services=[{**VOLUME, "deferrable": deferrable}], **limits)
        return [step for step in steps if step not in ("rows", "mark", "lapses")], result.get("events", {}).get(
            "volume", {}
        ).get("outcome")

    return roll


def test_a_service_is_signalled_only_when_idle_behind_its_diversion(roll):
    steps, outcome = roll([[], [JOB], []])
    assert steps == ["jobs", "divert", "jobs", "end_guard", "jobs", "divert", "jobs", "signal", "end_guard"]
    assert outcome == "serving"


@pytest.mark.parametrize(
    ("options", "expected"), [({"deferrable": True}, "deferred"), ({}, "busy"), ({"only_wait": True}, "busy")]
)
def test_a_busy_service_is_never_touched(roll, options, expected):
    steps, outcome = roll([[JOB]], **options)
    assert (set(steps), outcome) == ({"jobs"}, expected)


def test_a_diversion_that_lapsed_before_the_signal_begins_again(roll):
    steps, _outcome = roll([[]], lapses=[{"volume": "reset"}])
    assert steps == ["jobs", "divert", "jobs", "end_guard", "jobs", "divert", "jobs", "signal", "end_guard"]


def test_nothing_stops_without_rabbitmq(roll):
    with pytest.raises(RolloutError, match=r"cinder-volume was not stopped.*refused"):
        roll([[]], problem="refused")


def test_the_queues_that_carry_work():
    rows = [{"host": "c1@fast", "cluster": "k@fast"}, {"host": "c1@slow", "cluster": None}]
    others = [{"host": "c2@fast", "cluster": "k@fast"}, {"host": "c2@slow", "cluster": None}]
    assert work_queues("volume", rows, [{**row, "binary": "cinder-volume"} for row in rows + others]) == {
        "cinder-volume.c1@fast.c1": [],
        "cinder-volume.c1@slow.c1": [],
        "cinder-volume.k@fast.k": ["c2@fast"],
    }
    assert work_queues("backup", [{"host": "c1", "cluster": None}], []) == {"cinder-backup.c1": []}
    schedulers = [{"host": host, "binary": "cinder-scheduler"} for host in ("c1", "c2", "rollout-cinder-pin")]
    assert work_queues("scheduler", schedulers[:1], schedulers) == {
        "cinder-scheduler.c1": [],
        "cinder-scheduler": ["c2"],
    }
