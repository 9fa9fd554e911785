"""HAProxy's runtime socket, and the servers that lead to Cinder's APIs."""

from __future__ import annotations

import csv
import re
import socket
import struct
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TypedDict, cast

from ..._errors import RolloutError
from ..._records import BalancerServer, BalancerSurvey
from . import notes

RETRY_SECONDS = 0.02


class Row(TypedDict):
    """Of `show stat`."""

    pxname: str
    svname: str
    status: str
    check_status: str
    weight: str
    addr: str
    scur: str
    qcur: str
    econ: str
    wretr: str


class HAProxy:
    """`patience` is how long the socket may be absent, as it is while HAProxy restarts."""

    def __init__(self, socket_paths: str, backends: list[str], patience: float) -> None:
        # A preset cannot know which container engine keeps the socket's volume, so it names a path for each.
        self._paths, self._backends, self._patience = socket_paths.split(":"), backends, patience

    def survey(self) -> BalancerSurvey:
        rows = self.rows()
        servers = self._servers(rows)
        known = {*self._backends, *(server["backend"] for server in servers)}
        unlisted = {row["pxname"] for row in rows if "cinder" in row["pxname"].lower() and _serves(row)} - known
        return {
            "admin": self.ask("show cli level").strip() == "admin",
            "servers": servers,
            "unlisted": sorted(unlisted),
        }

    def servers(self) -> list[BalancerServer]:
        return self._servers(self.rows())

    def process(self) -> str:
        """Changes with each reload and restart, which make HAProxy forget what was set here."""
        return "".join(re.findall(r"(?m)^(?:Pid|Start_time_sec): .*", self.ask("show info")))

    def shares_our_network(self) -> bool:
        self.process()
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self._where())
            [pid] = struct.unpack("i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4))
            return Path(f"/proc/{pid}/ns/net").samefile("/proc/self/ns/net")
        # The process that opened the socket has become a daemon, which none does in a container.
        return True

    def set_state(self, server: BalancerServer, state: str) -> None:
        if refusal := self.ask(f"set server {path(server)} state {state}").strip():
            raise RolloutError(f"HAProxy would not set {path(server)} to {state}: {refusal}")

    def ask(self, command: str) -> str:
        deadline = time.monotonic() + self._patience
        while True:
            where = self._where()
            try:
                return _exchange(where, command)
            except OSError as error:
                if time.monotonic() >= deadline:
                    raise RolloutError(
                        f"HAProxy does not answer on {where}: {error}. Start it, or set rollout_haproxy_socket "
                        "to the socket's path on this host, outside any container."
                    ) from error
            time.sleep(RETRY_SECONDS)

    def _where(self) -> str:
        return next((one for one in self._paths if Path(one).exists()), self._paths[0])

    def _servers(self, rows: list[Row]) -> list[BalancerServer]:
        """The listed backends' servers, and any other that sends requests to the address and port of one of them."""
        names_at = defaultdict(set)
        for row in rows:
            if row["pxname"] in self._backends and has_port(row["addr"]):
                names_at[row["addr"]].add(row["svname"])
        servers: list[BalancerServer] = []
        for row in rows:
            names = names_at[row["addr"]]
            if row["pxname"] in self._backends:
                servers += [_server(row, name) for name in sorted({row["svname"], *names})]
            else:
                aliases = (_server(row, name) for name in sorted(names))
                servers += [one for one in aliases if is_healthy(one) or one["drained_by_us"] or one["sessions"]]
        return servers

    def rows(self) -> list[Row]:
        table = self.ask("show stat -1 4 -1")
        if not table.startswith("# pxname,"):
            raise RolloutError(
                f"{' or '.join(self._paths)} is not HAProxy's `stats socket`. Correct rollout_haproxy_socket."
            )
        return cast(list[Row], list(csv.DictReader(table.removeprefix("# ").splitlines())))


def path(server: BalancerServer) -> str:
    return f"{server['backend']}/{server['own_name']}"


def has_port(address: str) -> bool:
    return bool(re.search(r":[1-9]\d*$", address))


def is_healthy(server: BalancerServer) -> bool:
    return server["status"].startswith(("UP", "no check"))


def is_out(server: BalancerServer) -> bool:
    return server["status"].startswith(("MAINT", "DRAIN"))


def _exchange(where: str, command: str) -> str:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(10)
        connection.connect(where)
        connection.sendall(f"{command}\n".encode())
        answer = connection.makefile(encoding="utf-8", errors="replace").read()
    if not f"\n{answer}".endswith("\n\n"):
        raise ConnectionError("its answer was cut short")
    return answer


def _serves(row: Row) -> bool:
    """A `backup` server does: HAProxy turns to it as soon as no other is left."""
    # `UP 1/2` is a server that fails its checks, but also one that has had none since a reload or a drain.
    is_going_down = row["status"].startswith("UP ") and not re.search(r"OKC?$|INI$|UNK$|^$", row["check_status"])
    return row["status"].startswith(("UP", "no check")) and row["weight"] != "0" and not is_going_down


def _server(row: Row, name: str) -> BalancerServer:
    return {
        "backend": row["pxname"],
        "name": name,
        "own_name": row["svname"],
        "address": row["addr"],
        "status": row["status"],
        "up": _serves(row),
        "sessions": int(row["scur"]) + int(row["qcur"]),
        "drained_by_us": notes.file(row["pxname"], row["svname"]).exists(),
    }
