"""Wait for a seed's moment. Those within a wave are read from the hosts' journals, not from the run's word."""

from __future__ import annotations

import re
import subprocess
import threading
import time
from collections import defaultdict

from chaos.seeds import WORKERS, Case
from lab import paths
from support import observe, sql
from support.hosts import until
from support.rollout import PATIENCE_SECONDS, Playbook

TRIAL = "SELECT id FROM volumes WHERE NOT deleted AND display_name LIKE 'rollout-cinder-canary%'"


class Journals:
    """The hosts on which each thing has happened within the block, in order."""

    def __init__(self) -> None:
        self.hosts: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._followers: list[subprocess.Popen[str]] = []

    def __enter__(self) -> Journals:
        for host, match in {"infra": "_COMM=haproxy", **dict.fromkeys(observe.hosts(), "_PID=1")}.items():
            # journalctl ends when its output is closed.
            argv = ["ssh", "-F", str(paths.SSH_CONFIG), host, f"journalctl --follow --lines=0 --output=cat {match}"]
            follower = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
            self._followers.append(follower)
            threading.Thread(target=self._read, args=(host, follower), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for follower in self._followers:
            follower.kill()
            follower.wait()

    def _read(self, host: str, follower: subprocess.Popen[str]) -> None:
        for line in follower.stdout or ():
            if found := re.match(r"(Stopping|Started) cinder-(\w+)\.service", line):
                self._note(("stop" if found[1] == "Stopping" else "start", found[2]), host)
            elif found := re.search(r"Server \w+/(\w+) (enters drain|is going DOWN for maintenance)", line):
                self._note(("drain", "api"), found[1])

    def _note(self, event: tuple[str, str], host: str) -> None:
        if host not in self.hosts[event]:
            self.hosts[event].append(host)


def wait(case: Case, run: Playbook, journals: Journals) -> str:
    """Returns the host that the run is working on."""

    def nth(event: str, service: str, turn: int) -> str:
        turn = min(turn, len(observe.hosts()))
        until(lambda: len(journals.hosts[event, service]) >= turn or not run.running, PATIENCE_SECONDS)
        assert run.running, f"The run ended before the {event} of {service} {turn}:\n{run.output[-3000:]}"
        return journals.hosts[event, service][turn - 1]

    host = observe.hosts()[0]  # Outside the waves, the first scheduler host does the work.
    if case.moment == "lock":
        run.wait_for("Take the lock")
    elif case.moment == "trial":
        host = nth("start", "volume", 1)
        until(lambda: sql(TRIAL) or not run.running, PATIENCE_SECONDS)
    elif case.moment == "end":
        for service in (*WORKERS, "api"):
            nth("start", service, len(observe.hosts()))
        run.wait_for(f"(?s)^.{{{len(run.output)}}}.*Begin the step")
    else:
        host = nth(case.moment, "api" if case.moment == "drain" else case.service, case.turn)
    time.sleep(case.delay)
    assert run.running, f"The run ended before its fault:\n{run.output[-3000:]}"
    return host
