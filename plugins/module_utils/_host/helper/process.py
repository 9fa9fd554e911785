"""Start the helper: a process in Cinder's own Python, which reaches the database and RabbitMQ as Cinder does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from ..._errors import RolloutError
from ..._text import last_lines
from ..layouts.base import Layout
from ..system import commands, files
from .client import Exchange, Helper, connect

if TYPE_CHECKING:
    # Makes Ansible put it in the module's payload.
    from ..._inside import main  # noqa: F401

# The payload arrives on standard input, so nothing is installed and no file has to be shared.
BOOTSTRAP = f"""
import os, sys
payload = open(os.memfd_create("rollout"), "wb")
payload.write(sys.stdin.buffer.read(int(sys.argv[1])))
payload.flush()
sys.path.insert(0, f"/proc/self/fd/{{payload.fileno()}}")
from {__name__.partition("._host.")[0]}._inside.main import serve
serve(sys.argv[2], sys.argv[3:])
"""
EXIT_SECONDS = 2


@contextmanager
def started(layout: Layout, location: str | None = None) -> Iterator[Helper]:
    """In the Cinder at a location, or in the active one."""
    with running(layout, location) as exchange:
        yield connect(exchange)


@contextmanager
def running(layout: Layout, location: str | None = None) -> Iterator[Exchange]:
    payload = Path(__loader__.archive).read_bytes()  # type: ignore[name-defined]
    kind, python = layout.config.first_kind, layout.argv("python", location or layout.active())
    with files.in_memory() as log:
        arguments = ["-c", BOOTSTRAP, str(len(payload)), kind, *layout.config_args(kind)]
        process = commands.start(*python, *arguments, user=layout.user, stderr=log)
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

        def exchange(request: bytes) -> bytes:
            _send(requests, request)
            if reply := replies.readline():
                return reply
            if commands.was_killed(process, EXIT_SECONDS):
                raise RolloutError("The rollout's helper on this host was killed. Run again.")
            log.seek(0)
            lines = last_lines(log.read().decode(errors="replace"))
            raise RolloutError(f"Cinder's Python could not run the rollout's helper. Check that environment:\n{lines}")

        try:
            _send(requests, payload)
            yield exchange
        finally:
            commands.end(process, EXIT_SECONDS)


def _send(requests: IO[bytes], data: bytes) -> None:
    # If the helper died, the next reply is empty and its log says why.
    with suppress(BrokenPipeError):
        requests.write(data)
        requests.flush()
