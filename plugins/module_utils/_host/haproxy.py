"""Take API servers out of HAProxy and put them back, through its runtime socket."""

from __future__ import annotations

import csv
import socket
import time
from contextlib import suppress
from pathlib import Path

from .._common import Json, RolloutError

# One file for each server that the rollout took out, so that it never puts back one that the operator did.
MARKS = Path("/run/rollout-cinder-haproxy")
POLL_SECONDS = 0.1


class HAProxy:
    def __init__(self, path: str, backends: list[str]) -> None:
        self._path, self._backends = path, backends

    def survey(self) -> Json:
        return {"admin": self._ask("show cli level").strip() == "admin", "servers": self._servers()}

    def drain(self, names: list[str], timeout: int) -> Json:
        ours = [server for server in self._servers(names) if server["marked"] or not _held(server)]
        for server in ours:
            MARKS.mkdir(exist_ok=True)
            _mark(server).touch()
            self._set(server, "drain")
        deadline = time.monotonic() + timeout
        while busy := [server["name"] for server in self._servers(names) if server["sessions"]]:
            if time.monotonic() > deadline:
                self.restore(names, timeout)
                raise RolloutError(
                    f"{', '.join(busy)} still had API requests after {timeout} s, and was put back untouched. "
                    "Run again, or raise rollout_start_timeout."
                )
            time.sleep(POLL_SECONDS)
        # Unlike drain, maintenance closes idle connections and keeps the restart from counting as failed checks.
        for server in ours:
            self._set(server, "maint")
        return {"changed": bool(ours)}

    def restore(self, names: list[str], timeout: int) -> Json:
        ours = [server for server in self._servers(names) if server["marked"]]
        for server in ours:
            self._set(server, "ready")
        deadline = time.monotonic() + timeout
        while down := [s["name"] for s in self._servers(names) if s["marked"] and not s["up"]]:
            if time.monotonic() > deadline:
                raise RolloutError(
                    f"HAProxy does not see {', '.join(down)} as up. Fix its health check, then run again."
                )
            time.sleep(POLL_SECONDS)
        for server in ours:
            _mark(server).unlink()
        with suppress(OSError):
            MARKS.rmdir()
        return {"changed": bool(ours)}

    def _servers(self, names: list[str] | None = None) -> list[Json]:
        servers = []
        for row in csv.DictReader(self._ask("show stat -1 4 -1").removeprefix("# ").splitlines()):
            if row["pxname"] in self._backends and (names is None or row["svname"] in names):
                server: Json = {"backend": row["pxname"], "name": row["svname"], "status": row["status"]}
                server["up"] = row["status"].startswith(("UP", "no check"))
                server["sessions"] = int(row["scur"]) + int(row["qcur"])
                servers.append({**server, "marked": _mark(server).exists()})
        return servers

    def _set(self, server: Json, state: str) -> None:
        if refusal := self._ask(f"set server {server['backend']}/{server['name']} state {state}").strip():
            raise RolloutError(f"HAProxy would not set {server['name']} to {state}: {refusal}")

    def _ask(self, command: str) -> str:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(10)
                connection.connect(self._path)
                connection.sendall(f"{command}\n".encode())
                return connection.makefile(encoding="utf-8").read()
        except OSError as error:
            raise RolloutError(
                f"HAProxy does not answer on {self._path}: {error}. Start it, or set rollout_haproxy_socket."
            ) from error


def _held(server: Json) -> bool:
    return bool(server["status"].startswith(("MAINT", "DRAIN")))


def _mark(server: Json) -> Path:
    return MARKS / f"{server['backend']},{server['name']}"


def apply(socket_path: str, backends: list[str], state: str, servers: list[str], timeout: int) -> Json:
    balancer = HAProxy(socket_path, backends)
    if state == "surveyed":
        return {"survey": balancer.survey()}
    return balancer.drain(servers, timeout) if state == "drained" else balancer.restore(servers, timeout)
