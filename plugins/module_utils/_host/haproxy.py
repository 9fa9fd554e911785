"""Take API servers out of HAProxy and put them back, through its runtime socket."""

from __future__ import annotations

import csv
import fcntl
import os
import re
import socket
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Callable, TypedDict, cast

from .._errors import RolloutError
from .._records import BalancerServer, BalancerSurvey, HAProxyArguments, HAProxyResult
from .system import files, processes

# One file for each server that the rollout took out, so that it never puts back one that the operator did.
DRAINED = Path("/run/rollout-cinder-haproxy")
# Among them, the token of the process that watches for a reload, which makes HAProxy forget what was out.
WATCHER = ".watcher"
POLL_SECONDS, WATCH_POLL_SECONDS = 0.1, 0.05
# How long that process outlives a run that was killed.
WATCH_SECONDS = 1800


class _Row(TypedDict):
    """Of `show stat`."""

    pxname: str
    svname: str
    status: str
    addr: str
    scur: str
    qcur: str


class HAProxy:
    def __init__(self, path: str, backends: list[str]) -> None:
        self._socket, self._backends = path, backends

    def survey(self) -> BalancerSurvey:
        rows = self._rows()
        servers = self._servers(rows)
        known = {*self._backends, *(server["backend"] for server in servers)}
        unlisted = {row["pxname"] for row in rows if "cinder" in row["pxname"].lower() and _is_up(row)} - known
        return {
            "admin": self._ask("show cli level").strip() == "admin",
            "servers": servers,
            "unlisted": sorted(unlisted),
        }

    def drain(self, names: list[str], timeout: int) -> bool:
        ours = [server for server in self._named(names) if server["drained_by_us"] or not _is_out(server)]
        for server in ours:
            files.put(_note(server["backend"], server["own_name"]), "")
        # Drain still admits sticky clients. Maintenance admits none, closes idle connections, and suspends the checks.
        for state, statuses in (("drain", ("DRAIN", "MAINT")), ("maint", ("MAINT",))):
            if busy := self._wait(names, timeout, partial(self._insist, state, statuses)):
                self.restore(names, timeout)
                raise RolloutError(
                    f"{busy} still had API requests after {timeout} s, and was put back untouched. "
                    "Run again, or raise rollout_start_timeout."
                )
        if ours:
            token = uuid.uuid4().hex
            files.put(DRAINED / WATCHER, token)
            processes.run_detached(partial(self._watch, token, self._process()))
        return bool(ours)

    def _insist(self, state: str, statuses: tuple[str, ...], server: BalancerServer) -> bool:
        """Whether the server may still have a request. At any time, a reload may have put it back."""
        if server["drained_by_us"] and not server["status"].startswith(statuses):
            self._set(server, state)
            return any(one["sessions"] for one in self._named([server["name"]]) if _path(one) == _path(server))
        return bool(server["sessions"])

    def _watch(self, token: str, process: str) -> None:
        """Take the rollout's servers out again after each reload, until they are restored or another drain begins."""
        deadline = time.monotonic() + WATCH_SECONDS
        while time.monotonic() < deadline:
            time.sleep(WATCH_POLL_SECONDS)
            with _one_at_a_time():
                if files.read(DRAINED / WATCHER) != token:
                    return
                with suppress(RolloutError):
                    if (now := self._process()) != process:
                        for server in self._servers(self._rows()):
                            self._insist("maint", ("MAINT",), server)
                        process = now

    def _process(self) -> str:
        return "".join(re.findall(r"(?m)^(?:Pid|Start_time_sec): .*", self._ask("show info")))

    def restore(self, names: list[str], timeout: int) -> bool:
        with suppress(FileNotFoundError), _one_at_a_time():
            files.put(DRAINED / WATCHER, None)
        ours = [server for server in self._named(names) if server["drained_by_us"]]
        for server in ours:
            self._set(server, "ready")
        if down := self._wait(names, timeout, lambda server: server["drained_by_us"] and not server["up"]):
            raise RolloutError(f"HAProxy does not see {down} as up. Fix its health check, then run again.")
        for server in ours:
            _note(server["backend"], server["own_name"]).unlink(missing_ok=True)
        with suppress(OSError):
            DRAINED.rmdir()
        return bool(ours)

    def _wait(self, names: list[str], timeout: int, is_pending: Callable[[BalancerServer], object]) -> str:
        """Returns the servers that are still pending at the timeout."""
        deadline = time.monotonic() + timeout
        while (pending := list(filter(is_pending, self._named(names)))) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return ", ".join(map(_path, pending))

    def _named(self, names: list[str]) -> list[BalancerServer]:
        wanted = set(names)
        return [server for server in self._servers(self._rows()) if server["name"] in wanted]

    def _servers(self, rows: list[_Row]) -> list[BalancerServer]:
        """The listed backends' servers, and any other that sends requests to the address and port of one of them."""
        names_at = defaultdict(set)
        for row in rows:
            if row["pxname"] in self._backends and re.search(r":[1-9]\d*$", row["addr"]):
                names_at[row["addr"]].add(row["svname"])
        servers: list[BalancerServer] = []
        for row in rows:
            server = _server(row)
            if row["pxname"] in self._backends:
                names = {row["svname"], *names_at[row["addr"]]}
            else:
                names = (
                    names_at[row["addr"]] if server["up"] or server["drained_by_us"] or server["sessions"] else set()
                )
            servers += [{**server, "name": name} for name in sorted(names)]
        return servers

    def _rows(self) -> list[_Row]:
        table = self._ask("show stat -1 4 -1")
        if not table.startswith("# pxname,"):
            raise RolloutError(f"{self._socket} is not HAProxy's `stats socket`. Correct rollout_haproxy_socket.")
        return cast(list[_Row], list(csv.DictReader(table.removeprefix("# ").splitlines())))

    def _set(self, server: BalancerServer, state: str) -> None:
        if refusal := self._ask(f"set server {_path(server)} state {state}").strip():
            raise RolloutError(f"HAProxy would not set {_path(server)} to {state}: {refusal}")

    def _ask(self, command: str) -> str:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(10)
                connection.connect(self._socket)
                connection.sendall(f"{command}\n".encode())
                return connection.makefile(encoding="utf-8").read()
        except OSError as error:
            raise RolloutError(
                f"HAProxy does not answer on {self._socket}: {error}. Start it, or set rollout_haproxy_socket "
                "to the socket's path on this host, outside any container."
            ) from error


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """So that the watcher never takes out a server that has just been restored."""
    descriptor = os.open(DRAINED, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _is_up(row: _Row) -> bool:
    return row["status"].startswith(("UP", "no check"))


def _path(server: BalancerServer) -> str:
    return f"{server['backend']}/{server['own_name']}"


def _is_out(server: BalancerServer) -> bool:
    return server["status"].startswith(("MAINT", "DRAIN"))


def _server(row: _Row) -> BalancerServer:
    return {
        "backend": row["pxname"],
        "name": row["svname"],
        "own_name": row["svname"],
        "status": row["status"],
        "up": _is_up(row),
        "sessions": int(row["scur"]) + int(row["qcur"]),
        "drained_by_us": _note(row["pxname"], row["svname"]).exists(),
    }


def _note(backend: str, own_name: str) -> Path:
    return DRAINED / f"{backend},{own_name}"


def apply(arguments: HAProxyArguments) -> HAProxyResult:
    # A preset cannot know which container engine keeps the socket's volume, so it names a path for each.
    paths = arguments["socket_path"].split(":")
    balancer = HAProxy(next((path for path in paths if Path(path).exists()), paths[0]), arguments["backends"])
    if arguments["state"] == "surveyed":
        return {"survey": balancer.survey()}
    change = balancer.drain if arguments["state"] == "drained" else balancer.restore
    return {"changed": change(arguments["servers"], arguments["timeout"])}
