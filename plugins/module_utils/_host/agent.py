"""A helper process inside Cinder's environment, which answers one JSON request a line."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Callable, cast

from .._common import RolloutError, last_lines
from .site import Site

if TYPE_CHECKING:
    # Also makes Ansible put the server in the module's payload.
    from .._inside import server  # noqa: F401

# The payload arrives on standard input, so nothing is installed and no file has to be shared.
BOOTSTRAP = f"""
import os, sys
payload = open(os.memfd_create("rollout"), "wb")
payload.write(sys.stdin.buffer.read(int(sys.argv[1])))
payload.flush()
sys.path.insert(0, f"/proc/self/fd/{{payload.fileno()}}")
from {__name__.rsplit(".", 2)[0]}._inside.server import serve
serve(sys.argv[2], sys.argv[3:])
"""
EXIT_SECONDS = 2


class Agent:
    def __init__(self, exchange: Callable[[bytes], bytes]) -> None:
        self.exchange = exchange

    def __call__(self, operation: str, **args: Any) -> Any:
        reply = json.loads(self.exchange(json.dumps({"operation": operation, "args": args}).encode() + b"\n"))
        if "error" in reply:
            raise RolloutError(reply["error"])
        return reply["result"]


@contextmanager
def started(site: Site, location: str | None = None) -> Iterator[Agent]:
    payload = Path(__loader__.archive).read_bytes()  # type: ignore[name-defined]
    arguments = ["-c", BOOTSTRAP, str(len(payload)), site.first_kind, *site.store.config_args(site.first_kind)]
    # In memory, so that a full disk hides no error.
    with os.fdopen(os.memfd_create("log"), "w+b") as log:
        process = site.run_program(
            "python", arguments, location, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

        def exchange(request: bytes) -> bytes:
            _send(requests, request)
            if reply := replies.readline():
                return bytes(reply)
            log.seek(0)
            lines = last_lines(log.read().decode(errors="replace"))
            raise RolloutError(f"Cinder's Python could not run the rollout's helper. Check that environment:\n{lines}")

        try:
            _send(requests, payload)
            yield Agent(exchange)
        finally:
            # The end of its input ends it, even inside a container, which a signal to the client would not reach.
            with suppress(BrokenPipeError, subprocess.TimeoutExpired):
                requests.close()
                process.wait(EXIT_SECONDS)
            process.kill()
            process.wait()


def _send(requests: IO[bytes], data: bytes) -> None:
    # If the helper died, the next reply is empty and its log says why.
    with suppress(BrokenPipeError):
        requests.write(data)
        requests.flush()
