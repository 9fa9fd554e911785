"""The drain's lease, between a real ansible-playbook and a real HAProxy."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils import _controller
from ansible_collections.rollout.cinder.plugins.module_utils._host.haproxy import notes
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import processes
from rabbitmq import until

CHECKOUT = Path(__file__).parents[2]
A = {"inner/a", "public/a-public"}
# The wave's own action would go on to stop a service.
LAST_LOOK = """
from ..plugin_utils import _drain_lease
from ..plugin_utils._action import RolloutAction

class ActionModule(RolloutAction):
    def act(self):
        _drain_lease.wait_until_clear(60, self._display.display)
        return {}
"""


class Run:
    """Drains `a`, waits to be told, takes the last look before a stop, and restores."""

    def __init__(self, balancer, directory, timeout):
        self._directory, self._log = directory, directory / "output"
        collection = directory / "ansible_collections/rollout/cinder"
        shutil.copytree(CHECKOUT / "plugins", collection / "plugins")
        source = collection / "plugins/module_utils/_host/haproxy/notes.py"
        source.write_text(source.read_text().replace("/run/rollout-cinder-haproxy", str(balancer.notes)))
        (collection / "plugins/action/last_look.py").write_text(LAST_LOOK)
        settings = {"haproxy_socket": f"{balancer.home}/admin", "haproxy_backends": ["inner"], "start_timeout": timeout}
        run = {"pid": "{{ lookup('file', 'pid') | int }}", "machine": "{{ lookup('file', 'machine') }}"}
        wave = {"servers": {"h": "a"}, "drain_servers": {"h": "a"}, "stand_ins": ["b", "c"], "enough_stand_ins": 2}
        wave.update(attempted=False, alive_apis=["h"])
        step = {"host": {"name": "lb", "run": run, "settings": settings}, "wave": wave, "fit": ["h"]}
        tasks = [
            {"rollout.cinder._haproxy": {**step, "way": "forward"}},
            {"name": "Install", "raw": f"timeout 90 sh -c 'until test -e {directory}/go; do sleep 0.1; done'"},
            {"rollout.cinder.last_look": {}},
            {"name": "Stop", "rollout.cinder._haproxy": {**step, "way": "back"}},
        ]
        (directory / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        (directory / "machine").write_text(_controller._machine())
        environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(directory), "ANSIBLE_LOCAL_TEMP": str(directory)}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [CHECKOUT / ".venv/bin/ansible-playbook", directory / "play.yml"],
                cwd=directory,
                env={**environment, "LC_ALL": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        (directory / "pid").write_text(str(self.process.pid))

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, text):
        until(lambda: text in self.output or self.process.poll() is not None, 120)
        assert text in self.output

    def go_on(self):
        (self._directory / "go").touch()

    def processes(self):
        """All that it has started, on either side."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"ANSIBLE_LOCAL_TEMP={self._directory}\0".encode() in (entry / "environ").read_bytes():
                    found.append(int(entry.name))
        return found

    def on_the_controller(self):
        return [pid for pid in self.processes() if pid not in self.watchers()]

    def watchers(self):
        return [pid for pid in self.processes() if "AnsiballZ" in processes.command_line(pid)]


@pytest.fixture
def begin(balancer, tmp_path):
    runs = []
    yield lambda timeout=60: runs.append(Run(balancer, tmp_path, timeout)) or runs[0]
    for pid in runs[0].processes():
        processes.send(pid, signal.SIGKILL)
    runs[0].process.wait()


@pytest.mark.parametrize("end", ["SIGINT", "SIGTERM", "SIGKILL", "power cut"])
def test_within_15_s_of_the_runs_end_the_api_is_back_and_nothing_is_left(balancer, begin, end):
    run = begin()
    run.wait_for("TASK [Install]")
    assert balancer.out() == A
    for pid in run.on_the_controller() if end == "power cut" else [run.process.pid]:
        processes.send(pid, getattr(signal, end, signal.SIGKILL))
    until(lambda: not balancer.notes.exists(), 15)
    assert balancer.serving() == {"a", "b", "c"}
    run.go_on()
    until(lambda: set(run.processes()) <= set(run.on_the_controller()) and len(run.processes()) <= (end == "SIGKILL"))


def test_a_live_run_keeps_its_drain_whatever_befalls_the_watcher(balancer, begin):
    run = begin()
    run.wait_for("TASK [Install]")
    time.sleep(notes.LEASE_SECONDS + 3)
    assert (balancer.out(), balancer.apis["a"].requests) == (A, [])
    [watcher] = run.watchers()
    os.kill(watcher, signal.SIGKILL)
    balancer.start()
    until(lambda: balancer.out() == A, 30)
    run.go_on()
    assert run.process.wait(60) == 0, run.output
    until(lambda: not run.processes() and not balancer.notes.exists())
    assert balancer.out() == set()


def test_a_run_whose_lease_lapsed_drains_again_before_it_stops_the_api(balancer, begin):
    run = begin()
    run.wait_for("TASK [Install]")
    [keeper] = [pid for pid in run.on_the_controller() if pid not in processes.descendants(run.process.pid)][1:]
    os.kill(keeper, signal.SIGSTOP)
    until(lambda: not balancer.out())
    run.go_on()
    run.wait_for("waiting for lb to confirm the drain")
    balancer.ask("set server inner/c weight 0")
    os.kill(keeper, signal.SIGCONT)
    time.sleep(5)
    assert "TASK [Stop]" not in run.output
    assert "a" in balancer.serving()
    balancer.ask("set server inner/c weight 1")
    assert run.process.wait(60) == 0, run.output
    assert balancer.column("chkdown")["inner/a"] == "2"


def test_without_stand_ins_the_run_says_for_whom_it_waits_and_stops(balancer, begin):
    balancer.apis["c"].stop()
    run = begin(timeout=2)
    assert run.process.wait(120)
    assert "lb: waiting for c to serve in inner" in run.output
    assert "raise rollout_start_timeout" in run.output
    assert (balancer.out(), balancer.notes.exists()) == (set(), False)
