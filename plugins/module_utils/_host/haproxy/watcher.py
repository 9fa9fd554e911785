"""The process that stays on a load balancer's host for as long as the rollout has a server out.

It takes the servers out again after a reload. It puts back an API that answers well once the run's lease has ended,
and lends one to users while nothing else serves.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypedDict

from ..._errors import RolloutError
from ..._records import BalancerServer
from ..._text import some
from ..system import files, processes
from . import notes, probe
from .runtime import HAProxy, is_out, path

RELOAD_POLL_SECONDS, ROUND_SECONDS = 0.02, 0.25
# Longer than it takes the controller to hear of an obstacle, and a stop that it had just allowed to begin.
LEND_AFTER_SECONDS = 5
# Each probe of a broken API leaves a traceback in its log.
PROBE_SECONDS, SLOW_PROBE_SECONDS, SLOW_AFTER_SECONDS = 1, 10, 300
GIVE_UP_SECONDS = 24 * 3600


class Terms(TypedDict):
    """Those of the latest drain, which may be a later run's."""

    socket_path: str
    backends: list[str]
    # By backend, how many other servers must serve.
    needed: dict[str, int]
    probe_is_reliable: bool


def start() -> None:
    """Unless one runs. The caller has the notes locked."""
    if not notes.every() or not (notes.DIRECTORY / notes.TERMS).exists():
        return
    with (notes.DIRECTORY / notes.WATCHER).open("a") as sign, suppress(BlockingIOError):
        fcntl.flock(sign, fcntl.LOCK_EX | fcntl.LOCK_NB)
        processes.run_detached(lambda: _Watcher(sign.fileno()).run(), keep=[sign.fileno()])


def take_out(balancer: HAProxy, servers: list[BalancerServer]) -> None:
    """Drain still admits sticky clients. Maintenance admits none, but may cut the requests in flight."""
    pending = {path(server): server for server in servers if not server["status"].startswith("MAINT")}
    for server in pending.values():
        balancer.set_state(server, "drain")
    for server in balancer.servers() if pending else []:
        if path(server) in pending and not server["sessions"]:
            balancer.set_state(server, "maint")


def shortage(others: list[BalancerServer], needed: Mapping[str, int]) -> str:
    for backend, count in needed.items():
        members = {server["own_name"]: server["up"] for server in others if server["backend"] == backend}
        if sum(members.values()) < count:
            absent = [name for name, up in members.items() if not up]
            return f"{some(absent) or 'another API'} to serve in {backend}, which needs {count} to stand in"
    return ""


def obstacle(servers: list[BalancerServer], needed: Mapping[str, int]) -> str:
    """What a stop of the leased APIs must wait for."""
    leased = [server for server in servers if notes.read(server) == "leased"]
    busy = sorted({path(server) for server in leased if server["sessions"] or not server["status"].startswith("MAINT")})
    others = [server for server in servers if not server["drained_by_us"]]
    return shortage(others, needed) or (f"the requests on {some(busy)} to end" if busy else "")


class _Watcher:
    def __init__(self, sign: int) -> None:
        self._sign = sign
        with notes.locked():
            self._read_terms()
        self._renewal, self._renewed_at = 0, time.monotonic()
        self._covered_at: dict[str, float] = defaultdict(time.monotonic)
        self._threads = ThreadPoolExecutor(probe.AT_ONCE)
        self._probes: dict[str, tuple[float, Future[probe.Answer]]] = {}
        self._lent: set[str] = set()
        # The servers that this HAProxy process has been seen to have out.
        self._seen_out: set[str] = set()

    def run(self) -> None:
        process, next_round = "", 0.0
        while self._is_wanted():
            with suppress(RolloutError, OSError):
                try:
                    now = self._balancer.process()
                except RolloutError:
                    now = ""
                if now != process or time.monotonic() > next_round:
                    if now != process:
                        self._seen_out.clear()
                    process, next_round = now, time.monotonic() + ROUND_SECONDS
                    with notes.locked():
                        if self._is_wanted():
                            self._round(process)
            time.sleep(RELOAD_POLL_SECONDS)

    def _is_wanted(self) -> bool:
        return os.fstat(self._sign).st_nlink > 0 and time.monotonic() - self._renewed_at < GIVE_UP_SECONDS

    def _round(self, process: str) -> None:
        self._read_lease()
        self._read_terms()
        try:
            servers = self._balancer.servers()
        except RolloutError:
            files.put(notes.DIRECTORY / notes.OBSTACLE, "HAProxy to answer")
            raise
        if self._balancer.process() != process:
            return
        for server in servers:
            if server["up"] and not server["drained_by_us"]:
                self._covered_at[server["backend"]] = time.monotonic()
        ours = {path(server): server for server in servers if server["drained_by_us"]}
        take_out(self._balancer, [server for server in ours.values() if self._stays_out(server)])
        # A server that has left the configuration.
        for note in set(notes.every()) - {notes.file(one["backend"], one["own_name"]) for one in ours.values()}:
            note.unlink()
        files.put(notes.DIRECTORY / notes.OBSTACLE, obstacle(self._balancer.servers(), self._terms["needed"]))

    def _read_terms(self) -> None:
        self._terms: Terms = json.loads(files.read(notes.DIRECTORY / notes.TERMS))
        self._balancer = HAProxy(self._terms["socket_path"], self._terms["backends"], patience=0)

    def _read_lease(self) -> None:
        """By this process's own clock, which no change of the date moves."""
        lease = notes.DIRECTORY / notes.LEASE
        if lease.exists() and (renewal := lease.stat().st_mtime_ns) != self._renewal:
            self._renewal, self._renewed_at = renewal, time.monotonic()
        if time.monotonic() - self._renewed_at > notes.LEASE_SECONDS:
            notes.end_lease()

    def _stays_out(self, server: BalancerServer) -> bool:
        note, name, backend = notes.read(server), path(server), server["backend"]
        alone_for = time.monotonic() - self._covered_at[backend]
        operator_put_it_back = note != "leased" and name in self._seen_out - self._lent and not is_out(server)
        if operator_put_it_back or (note == "unproven" and self._is_fit(server)):
            self._balancer.set_state(server, "ready")
            notes.write(server, None)
            self._seen_out.discard(name)
            return False
        is_missed = self._terms["needed"].get(backend) and alone_for > LEND_AFTER_SECONDS
        if is_missed and (name in self._lent or self._is_fit(server)):
            if is_out(server):
                self._balancer.set_state(server, "ready")
            self._lent.add(name)
            self._seen_out.discard(name)
            return False
        self._lent.discard(name)
        if is_out(server):
            self._seen_out.add(name)
        return True

    def _is_fit(self, server: BalancerServer) -> bool:
        """Never waits for the answer, since a reload may come meanwhile."""
        address, now = server["address"], time.monotonic()
        if address in self._probes:
            asked_at, answer = self._probes[address]
            if not answer.done():
                return False
            is_fresh = now - asked_at < 2 * probe.TIMEOUT_SECONDS
            if is_fresh and answer.result().is_fit(self._terms["probe_is_reliable"]):
                return True
            if now - asked_at < (PROBE_SECONDS if now - self._renewed_at < SLOW_AFTER_SECONDS else SLOW_PROBE_SECONDS):
                return False
        self._probes[address] = now, self._threads.submit(probe.ask, address)
        return False
