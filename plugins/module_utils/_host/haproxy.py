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
from typing import Callable

from .._common import Json, RolloutError
from . import files, processes

# One file for each server that the rollout took out, so that it never puts back one that the operator did.
MARKS = Path("/run/rollout-cinder-haproxy")
# Among them, the token of the process that watches for a reload, which makes HAProxy forget what was out.
WATCHER = ".watcher"
POLL_SECONDS, WATCH_POLL_SECONDS = 0.1, 0.05
# How long that process outlives a run that was killed.
WATCH_SECONDS = 1800


class HAProxy:
    def __init__(self, path: str, backends: list[str]) -> None:
        self._socket, self._backends = path, backends

    def survey(self) -> Json:
        rows = self._rows()
        servers = self._servers(rows)
        known = {*self._backends, *(server["backend"] for server in servers)}
        unlisted = {row["pxname"] for row in rows if "cinder" in row["pxname"].lower() and _is_up(row)} - known
        return {
            "admin": self._ask("show cli level").strip() == "admin",
            "servers": servers,
            "unlisted": sorted(unlisted),
        }

    def drain(self, names: list[str], timeout: int) -> Json:
        ours = [server for server in self._named(names) if server["marked"] or not _held(server)]
        for server in ours:
            files.put(_mark(server), "")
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
            files.put(MARKS / WATCHER, token)
            processes.run_detached(partial(self._watch, token, self._process()))
        return {"changed": bool(ours)}

    def _insist(self, state: str, statuses: tuple[str, ...], server: Json) -> bool:
        """Whether the server may still have a request. At any time, a reload may have put it back."""
        if server["marked"] and not server["status"].startswith(statuses):
            self._set(server, state)
            return any(one["sessions"] for one in self._named([server["name"]]) if _path(one) == _path(server))
        return bool(server["sessions"])

    def _watch(self, token: str, process: str) -> None:
        """Take the rollout's servers out again after each reload, until they are restored or another drain begins."""
        deadline = time.monotonic() + WATCH_SECONDS
        while time.monotonic() < deadline:
            time.sleep(WATCH_POLL_SECONDS)
            with _one_at_a_time():
                if files.read(MARKS / WATCHER) != token:
                    return
                with suppress(RolloutError):
                    if (now := self._process()) != process:
                        for server in self._servers(self._rows()):
                            self._insist("maint", ("MAINT",), server)
                        process = now

    def _process(self) -> str:
        return "".join(re.findall(r"(?m)^(?:Pid|Start_time_sec): .*", self._ask("show info")))

    def restore(self, names: list[str], timeout: int) -> Json:
        with suppress(FileNotFoundError), _one_at_a_time():
            files.put(MARKS / WATCHER, None)
        ours = [server for server in self._named(names) if server["marked"]]
        for server in ours:
            self._set(server, "ready")
        if down := self._wait(names, timeout, lambda server: server["marked"] and not server["up"]):
            raise RolloutError(f"HAProxy does not see {down} as up. Fix its health check, then run again.")
        for server in ours:
            _mark(server).unlink(missing_ok=True)
        with suppress(OSError):
            MARKS.rmdir()
        return {"changed": bool(ours)}

    def _wait(self, names: list[str], timeout: int, is_pending: Callable[[Json], object]) -> str:
        """Returns the servers that are still pending at the timeout."""
        deadline = time.monotonic() + timeout
        while (pending := list(filter(is_pending, self._named(names)))) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return ", ".join(map(_path, pending))

    def _named(self, names: list[str]) -> list[Json]:
        wanted = set(names)
        return [server for server in self._servers(self._rows()) if server["name"] in wanted]

    def _servers(self, rows: list[Json]) -> list[Json]:
        """The listed backends' servers, and any other that sends requests to the address and port of one of them.

        `name` is the API's name in a listed backend, and `own_name` the server's in its own.
        """
        names_at = defaultdict(set)
        for row in rows:
            if row["pxname"] in self._backends and re.search(r":[1-9]\d*$", row["addr"]):
                names_at[row["addr"]].add(row["svname"])
        servers = []
        for row in rows:
            server: Json = {"backend": row["pxname"], "own_name": row["svname"], "status": row["status"]}
            server.update(up=_is_up(row), sessions=int(row["scur"]) + int(row["qcur"]), marked=_mark(server).exists())
            if row["pxname"] in self._backends:
                servers += [{**server, "name": name} for name in sorted({row["svname"], *names_at[row["addr"]]})]
            elif server["up"] or server["marked"] or server["sessions"]:
                servers += [{**server, "name": name} for name in sorted(names_at[row["addr"]])]
        return servers

    def _rows(self) -> list[Json]:
        table = self._ask("show stat -1 4 -1")
        if not table.startswith("# pxname,"):
            raise RolloutError(f"{self._socket} is not HAProxy's `stats socket`. Correct rollout_haproxy_socket.")
        return list(csv.DictReader(table.removeprefix("# ").splitlines()))

    def _set(self, server: Json, state: str) -> None:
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
    descriptor = os.open(MARKS, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _is_up(row: Json) -> bool:
    return bool(row["status"].startswith(("UP", "no check")))


def _path(server: Json) -> str:
    return f"{server['backend']}/{server['own_name']}"


def _held(server: Json) -> bool:
    return bool(server["status"].startswith(("MAINT", "DRAIN")))


def _mark(server: Json) -> Path:
    return MARKS / f"{server['backend']},{server['own_name']}"


def apply(socket_path: str, backends: list[str], state: str, servers: list[str], timeout: int) -> Json:
    # A preset cannot know which container engine keeps the socket's volume, so it names a path for each.
    paths = socket_path.split(":")
    path = next((path for path in paths if Path(path).exists()), paths[0])
    balancer = HAProxy(path, backends)
    if state == "surveyed":
        return {"survey": balancer.survey()}
    return balancer.drain(servers, timeout) if state == "drained" else balancer.restore(servers, timeout)
