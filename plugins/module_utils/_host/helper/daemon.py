"""Keep a host's helper from one task of a run to the next: starting it takes longer than most tasks' work.

A daemon owns the helper, and lends it to one task at a time through a socket that only root can reach.
Nothing depends on its survival. If it is gone, the next task starts another.
"""

from __future__ import annotations

import hashlib
import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from io import BufferedRWPair
from pathlib import Path

from ..._errors import RolloutError
from ..layouts.base import Layout
from ..system import files, processes
from . import process
from .client import Exchange, Helper, connect

SOCKETS = Path("/run/rollout-cinder")
# How long it outlives a run that was killed.
IDLE_SECONDS = 60
DISMISSAL = b"\n"
# How an answer begins when the daemon has no helper.
GONE = b'{"gone"'


@contextmanager
def borrowed(layout: Layout) -> Iterator[Helper]:
    with ExitStack() as stack:

        @cache
        def stream() -> BufferedRWPair:
            path = _socket_path(layout)
            return stack.enter_context(stack.enter_context(_reach(path) or _spawn(layout, path)).makefile("rwb"))

        def exchange(request: bytes) -> bytes:
            reply = b""
            with suppress(ConnectionError):
                stream().write(request)
                stream().flush()
                reply = stream().readline()
            if not reply or reply.startswith(GONE):
                # The task fails, but may need another helper to leave things safe.
                stream.cache_clear()
                with suppress(ConnectionError):
                    stack.close()
            if not reply:
                raise RolloutError("The rollout's helper on this host was killed. Run again.")
            return reply

        yield connect(exchange)


def dismiss(run_id: str) -> None:
    for path in SOCKETS.glob(f"{run_id}-*"):
        # It may still be serving this very task, so its greeting is not awaited.
        with socket.socket(socket.AF_UNIX) as connection, suppress(FileNotFoundError, ConnectionError):
            connection.connect(str(path))
            connection.sendall(DISMISSAL)
        path.unlink(missing_ok=True)
    with suppress(OSError):
        SOCKETS.rmdir()


def _socket_path(layout: Layout) -> Path:
    # Where activation replaces the files that the helper imports, each copy of the code gets a helper of its own.
    code = layout.active() if layout.data.get("shares_code") else ""
    return SOCKETS / f"{layout.config.run['id']}-{hashlib.sha256(code.encode()).hexdigest()[:8]}"


def _reach(path: Path) -> socket.socket | None:
    """A connection on which the daemon has spoken, and so will stay for."""
    connection = socket.socket(socket.AF_UNIX)
    with suppress(FileNotFoundError, ConnectionError):
        connection.connect(str(path))
        if connection.recv(1):
            return connection
    connection.close()
    return None


def _spawn(layout: Layout, path: Path) -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs, socket.socket(socket.AF_UNIX) as listener:
        with files.writing(path):
            SOCKETS.mkdir(mode=0o700, exist_ok=True)
            path.unlink(missing_ok=True)
            listener.bind(str(path))
        listener.listen()
        serve = partial(_lend, layout, path, listener, theirs)
        processes.run_detached(serve, keep=(listener.fileno(), theirs.fileno()))
    return ours


def _lend(layout: Layout, path: Path, listener: socket.socket, connection: socket.socket) -> None:
    listener.settimeout(IDLE_SECONDS)
    try:
        with process.running(layout) as exchange:
            while _relay(exchange, connection):
                connection.close()
                connect(exchange).let_go()
                try:
                    connection = listener.accept()[0]
                except socket.timeout:
                    path.unlink(missing_ok=True)
                    break
                with suppress(ConnectionError):
                    connection.sendall(b"+")
            listener.close()
            connect(exchange).close()
    except RolloutError as error:
        listener.close()
        refusal = json.dumps({"gone": True, "error": str(error)}).encode() + b"\n"
        connection.sendall(refusal)
        _relay(lambda _request: refusal, connection)


def _relay(exchange: Exchange, connection: socket.socket) -> bool:
    """Serve one task. False once the run is over."""
    with suppress(ConnectionError), connection.makefile("rb") as requests:
        for request in requests:
            if request == DISMISSAL:
                return False
            connection.sendall(exchange(request))
    return True
