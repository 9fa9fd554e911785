"""Docker's or podman's command line, which are the same for all that is used here."""

from __future__ import annotations

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..._common import Json, RolloutError, last_lines

ABSENT = re.compile(r"no such (container|image|object)|image not known", re.IGNORECASE)


@dataclass(frozen=True)
class Engine:
    program: str

    def __call__(self, *args: str, stdin: str = "") -> str:
        done = self._run(args, stdin)
        if done.returncode:
            raise self._failure(args, done.stderr)
        return done.stdout

    def containers(self, *names: str) -> dict[str, Json]:
        """Those that exist, by name."""
        return {found["Name"].lstrip("/"): _with_true_ipc_mode(found) for found in self._inspect("container", names)}

    def image(self, reference: str) -> Json | None:
        return next(iter(self._inspect("image", (reference,))), None)

    def _inspect(self, what: str, names: tuple[str, ...]) -> list[Json]:
        done = self._run((what, "inspect", *names), "")
        if done.returncode and not ABSENT.search(done.stderr):
            raise self._failure((what, "inspect"), done.stderr)
        return list(json.loads(done.stdout or "[]"))

    def _run(self, args: tuple[str, ...], stdin: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.program, *args], input=stdin, capture_output=True, text=True, errors="replace", check=False
        )

    def _failure(self, args: tuple[str, ...], output: str) -> RolloutError:
        return RolloutError(
            f"`{self.program} {args[0]}` failed. Fix what it reports, then run again.\n{last_lines(output)}"
        )


def _with_true_ipc_mode(container: Json) -> Json:
    """podman 4.3, which Debian 12 has, says `shareable` of a container that uses the host's IPC namespace."""
    if container["HostConfig"]["IpcMode"] == "shareable":
        runtime = Path(container.get("OCIConfigPath") or "")
        if runtime.is_file():
            own = any(space["type"] == "ipc" for space in json.loads(runtime.read_bytes())["linux"]["namespaces"])
        else:  # It has never been started.
            own = not re.search("--ipc[= ]host", " ".join(container["Config"].get("CreateCommand") or []))
        container["HostConfig"]["IpcMode"] = "shareable" if own else "host"
    return container


def split_reference(reference: str) -> tuple[str, str]:
    """An image's repository, and its tag or digest."""
    if "@" in reference:
        repository, digest = reference.split("@")
        return repository, digest
    repository, colon, tag = reference.rpartition(":")
    return (repository, tag) if colon and "/" not in tag else (reference, "latest")
