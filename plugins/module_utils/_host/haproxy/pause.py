"""Keep all requests from the APIs for a few seconds, and fail none.

HAProxy has no command for that: a server's maxconn cannot go below 1, and a frontend's lets kept connections through.
So each server is pointed at a loopback port, where the kernel queues its connections. At the end the servers get their
addresses back, and the queued connections are passed on, byte for byte, to where they were going.
"""

from __future__ import annotations

import json
import os
import select
import signal
import socket
import struct
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from ..._errors import RolloutError
from ..._records import HAProxyArguments, PauseResult, Result
from ..._text import some
from ..system import files, processes
from . import notes, probe
from .rotation import connect
from .runtime import HAProxy, Row, has_port, is_healthy, path

# A TLS handshake that is kept waiting runs into `timeout connect`, which is seldom under five seconds.
PLAIN_SECONDS, TLS_SECONDS = 8.0, 4.5
# For the requests in flight to end.
QUIET_SECONDS = 2
POLL_SECONDS, UNDO_SECONDS, STRAGGLER_SECONDS, IDLE_SECONDS = 0.02, 3, 1, 300


class _Detour(TypedDict):
    address: str
    # HAProxy closes a server's idle connections only when its address changes, so there are two to switch between.
    queues: list[str]
    is_checked: bool


# By the server's path.
Detours = dict[str, _Detour]


def begin(arguments: HAProxyArguments) -> PauseResult:
    """Answers once no request is in flight, or with an obstacle. The pause ends by itself after `seconds`."""
    end(arguments)
    balancer = connect(arguments)
    if not balancer.shares_our_network():
        return {"changed": False, "seconds": 0, "obstacle": "HAProxy has a network namespace of its own"}
    with notes.locked():
        servers = {path(server): server for server in balancer.servers() if is_healthy(server)}
    if portless := [name for name, server in servers.items() if not has_port(server["address"])]:
        return {"changed": False, "seconds": 0, "obstacle": f"{some(portless)} has no port of its own"}
    answers = probe.ask_all(server["address"] for server in servers.values())
    is_plain = all(answer == probe.Answer("good", is_tls=False) for answer in answers.values())
    queues = {_listen(address): address for address in [*answers] * 2}
    detours: Detours = {
        name: {
            "address": server["address"],
            "queues": [_address(queue) for queue, address in queues.items() if address == server["address"]],
            "is_checked": server["status"] != "no check",
        }
        for name, server in servers.items()
    }
    began = time.monotonic()
    until = began + (PLAIN_SECONDS if is_plain else TLS_SECONDS)
    pause = _Pause(HAProxy(arguments["socket_path"], arguments["backends"], UNDO_SECONDS), detours, queues, until)
    files.put(_note(), json.dumps(detours))
    processes.run_detached(pause.run, keep=[queue.fileno() for queue in queues])
    obstacle = pause.wait_for_quiet(began + QUIET_SECONDS)
    if not _is_on(detours):
        return {"changed": True, "seconds": 0, "obstacle": "HAProxy cannot connect to this host's loopback address"}
    return {"changed": True, "seconds": until - time.monotonic(), "obstacle": obstacle}


def end(arguments: HAProxyArguments) -> Result:
    """Also makes good a pause whose processes were both killed."""
    try:
        detours: Detours = json.loads(files.read(_note()))
    except FileNotFoundError:
        return {"changed": False}
    with notes.locked():
        _undo(connect(arguments), detours)
    return {"changed": True}


class _Pause:
    def __init__(self, balancer: HAProxy, detours: Detours, queues: dict[socket.socket, str], until: float) -> None:
        self._balancer, self._detours, self._queues, self._until = balancer, detours, queues, until

    def wait_for_quiet(self, deadline: float) -> str:
        while True:
            if not (obstacle := self._obstacle()):
                self._close_idle()
                obstacle = self._obstacle()
            if not obstacle or time.monotonic() > deadline:
                return obstacle
            time.sleep(POLL_SECONDS)

    def _obstacle(self) -> str:
        queued = sum(map(_length, self._queues))
        rows = _rows(self._balancer, self._detours)
        if any(row["addr"] not in self._detours[name]["queues"] for name, row in rows.items()):
            return "HAProxy still sends requests to the APIs"
        in_flight = sum(int(row["scur"]) for row in rows.values()) - queued
        return f"{in_flight} requests did not end" if in_flight > 0 else ""

    def _close_idle(self) -> None:
        """Those to the APIs, on which the last requests came back. The next would use them again."""
        with notes.locked():
            for name, row in _rows(self._balancer, self._detours).items():
                if row["addr"] in (queues := self._detours[name]["queues"]):
                    self._balancer.ask(_pointing(name, queues[1 - queues.index(row["addr"])]))

    def run(self) -> None:
        """In two processes, either of which ends the pause if the other is killed."""
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, self._hurry)
        if twin := os.fork():
            while not os.waitpid(twin, os.WNOHANG)[0] and time.monotonic() < self._until + 1:
                time.sleep(POLL_SECONDS)
        else:
            with suppress(RolloutError):
                self._hold()
        with suppress(RolloutError), notes.locked():
            _undo(self._balancer, self._detours)
        self._pass_on()

    def _hurry(self, *_signal: object) -> None:
        self._until = 0

    def _hold(self) -> None:
        """Until the time is up, the note is gone, or HAProxy fails to connect, as it would if SELinux forbade it."""
        process, failures = "", 0
        while time.monotonic() < self._until and _is_on(self._detours):
            now, rows = self._balancer.process(), _rows(self._balancer, self._detours)
            count = sum(int(row["econ"] or 0) + int(row["wretr"] or 0) for row in rows.values())
            if now != process:
                process, failures = now, count
                with notes.locked():
                    self._divert(rows)
            elif count > failures:
                return
            time.sleep(POLL_SECONDS)

    def _divert(self, rows: dict[str, Row]) -> None:
        for name, row in rows.items():
            # A reload may have brought another address, which is the operator's.
            if _is_on(self._detours) and row["addr"] == (detour := self._detours[name])["address"]:
                # Its checks would wait too, and mark it down.
                self._balancer.ask(f"disable health {name}; {_pointing(name, detour['queues'][0])}")

    def _pass_on(self) -> None:
        relays: list[threading.Thread] = []
        while True:
            waiting = select.select(list(self._queues), [], [], STRAGGLER_SECONDS)[0]
            for queue in waiting:
                with suppress(BlockingIOError):
                    relays.append(threading.Thread(target=_relay, args=(queue.accept()[0], self._queues[queue])))
                    relays[-1].start()
            if not waiting and not any(relay.is_alive() for relay in relays):
                return
            if not waiting:
                with suppress(RolloutError), notes.locked():
                    self._close_relayed()

    def _close_relayed(self) -> None:
        """Or HAProxy would go on using them. It carries out the whole line, whatever becomes of this process."""
        for name, row in _rows(self._balancer, self._detours).items():
            if row["addr"] == (detour := self._detours[name])["address"]:
                self._balancer.ask(f"{_pointing(name, detour['queues'][0])}; {_pointing(name, detour['address'])}")


def _undo(balancer: HAProxy, detours: Detours) -> None:
    """The caller has the notes locked."""
    if not _is_on(detours):
        return
    for name, row in _rows(balancer, detours).items():
        if row["addr"] in detours[name]["queues"]:
            balancer.ask(_pointing(name, detours[name]["address"]))
        if detours[name]["is_checked"]:
            balancer.ask(f"enable health {name}")
    files.put(_note(), None)


def _note() -> Path:
    return notes.DIRECTORY.with_suffix(".pause")


def _is_on(detours: Detours) -> bool:
    """This pause, and not a later one."""
    with suppress(FileNotFoundError):
        return bool(json.loads(files.read(_note())) == detours)
    return False


def _rows(balancer: HAProxy, detours: Detours) -> dict[str, Row]:
    return {name: row for row in balancer.rows() if (name := f"{row['pxname']}/{row['svname']}") in detours}


def _pointing(name: str, address: str) -> str:
    host, port = _parts(address)
    return f"set server {name} addr {host} port {port}"


def _parts(address: str) -> tuple[str, int]:
    host, _colon, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def _listen(like: str) -> socket.socket:
    """In the same family of addresses, which a server's `source` may need."""
    host, family = ("::1", socket.AF_INET6) if like.startswith("[") else ("127.0.0.1", socket.AF_INET)
    queue = socket.create_server((host, 0), family=family, backlog=4096)
    queue.setblocking(False)
    return queue


def _address(queue: socket.socket) -> str:
    host, port = queue.getsockname()[:2]
    return f"[{host}]:{port}" if queue.family == socket.AF_INET6 else f"{host}:{port}"


def _length(queue: socket.socket) -> int:
    """For a listening socket, Linux puts it in tcpi_unacked."""
    return int(struct.unpack("24xI", queue.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 28))[0])


def _relay(client: socket.socket, address: str) -> None:
    client.settimeout(IDLE_SECONDS)
    with suppress(OSError), client, socket.create_connection(_parts(address), IDLE_SECONDS) as api:
        answers = threading.Thread(target=_copy, args=(api, client))
        answers.start()
        _copy(client, api)
        answers.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
