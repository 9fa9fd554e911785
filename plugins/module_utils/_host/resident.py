"""Keep a host's agent from one task of a run to the next: starting it takes longer than most tasks' work.

A detached process owns the agent, and lends it to one module at a time through a socket that only root can reach.
Nothing depends on its survival. If it is gone, the next module starts another.
"""

from __future__ import annotations

import hashlib
import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from io import BufferedRWPair
from pathlib import Path

from .._common import RolloutError
from . import agent as agents
from . import files, processes
from .site import Site

SOCKETS = Path("/run/rollout-cinder")
# How long it outlives a run that was killed.
IDLE_SECONDS = 60
DISMISSAL = b"\n"


@contextmanager
def borrowed(site: Site) -> Iterator[agents.Agent]:
    with ExitStack() as stack:

        @cache
        def stream() -> BufferedRWPair:
            path = _socket_path(site)
            return stack.enter_context(stack.enter_context(_reach(path) or _settle(site, path)).makefile("rwb"))

        def exchange(request: bytes) -> bytes:
            stream().write(request)
            stream().flush()
            if not (reply := stream().readline()):
                raise RolloutError("The rollout's helper on this host was killed. Run again.")
            return reply

        yield agents.Agent(exchange)


def dismiss(site: Site) -> None:
    for path in SOCKETS.glob(f"{site.run['id']}-*"):
        # It may still be serving this very module, so its greeting is not awaited.
        with socket.socket(socket.AF_UNIX) as connection, suppress(FileNotFoundError, ConnectionError):
            connection.connect(str(path))
            connection.sendall(DISMISSAL)
        path.unlink(missing_ok=True)
    with suppress(OSError):
        SOCKETS.rmdir()


def _socket_path(site: Site) -> Path:
    # Where activation replaces the files that the agent imports, each copy of the code gets an agent of its own.
    code = site.store.active() if site.layout.get("shares_code") else ""
    return SOCKETS / f"{site.run['id']}-{hashlib.sha256(code.encode()).hexdigest()[:8]}"


def _reach(path: Path) -> socket.socket | None:
    """A connection on which the resident has spoken, and so will stay for."""
    connection = socket.socket(socket.AF_UNIX)
    with suppress(FileNotFoundError, ConnectionError):
        connection.connect(str(path))
        if connection.recv(1):
            return connection
    connection.close()
    return None


def _settle(site: Site, path: Path) -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs, socket.socket(socket.AF_UNIX) as listener:
        with files.writing(path):
            SOCKETS.mkdir(mode=0o700, exist_ok=True)
            path.unlink(missing_ok=True)
            listener.bind(str(path))
        listener.listen()

        def serve() -> None:
            try:
                _lend(site, listener, theirs)
            except socket.timeout:
                path.unlink()

        processes.run_detached(serve, keep=(listener.fileno(), theirs.fileno()))
    return ours


def _lend(site: Site, listener: socket.socket, connection: socket.socket) -> None:
    listener.settimeout(IDLE_SECONDS)
    try:
        with agents.started(site) as agent:
            while _relay(agent, connection):
                connection.close()
                agent("let_go")
                connection = listener.accept()[0]
                with suppress(ConnectionError):
                    connection.sendall(b"+")
    except RolloutError as error:
        listener.close()
        refusal = json.dumps({"error": str(error)}).encode() + b"\n"
        connection.sendall(refusal)
        _relay(agents.Agent(lambda _request: refusal), connection)


def _relay(agent: agents.Agent, connection: socket.socket) -> bool:
    """Serve one module. False once the run is over."""
    with suppress(ConnectionError), connection.makefile("rb") as requests:
        for request in requests:
            if request == DISMISSAL:
                return False
            connection.sendall(agent.exchange(request))
    return True
