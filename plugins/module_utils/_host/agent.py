"""The host's handle on a helper process that runs inside Cinder's environment."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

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


class Agent:
    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies, self._log = process.stdin, process.stdout, log

    def __call__(self, operation: str, **args: Any) -> Any:
        self.send(json.dumps({"operation": operation, "args": args}).encode() + b"\n")
        line = self._replies.readline()
        if not line:
            self._log.seek(0)
            log = last_lines(self._log.read().decode(errors="replace"))
            raise RolloutError(f"Cinder's Python could not run the rollout's helper. Check that environment:\n{log}")
        reply = json.loads(line)
        if "error" in reply:
            raise RolloutError(reply["error"])
        return reply["result"]

    def send(self, data: bytes) -> None:
        # If the helper died, the next reply is empty and its log says why.
        with suppress(BrokenPipeError):
            self._requests.write(data)
            self._requests.flush()


@contextmanager
def started(site: Site, location: str | None = None) -> Iterator[Agent]:
    payload = Path(__loader__.archive).read_bytes()  # type: ignore[name-defined]
    arguments = [str(len(payload)), site.first_kind, *site.store.config_args(site.first_kind)]
    with tempfile.TemporaryFile() as log:
        process = site.run_program(
            "python", ["-c", BOOTSTRAP, *arguments], location, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )
        try:
            agent = Agent(process, log)
            agent.send(payload)
            yield agent
        finally:
            process.kill()
            process.wait()
