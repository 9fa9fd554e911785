"""Docker's or podman's command line, which are the same for all that is used here."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ...._errors import RolloutError
from ...._text import last_lines
from ...system import commands
from .inspected import Container, Image

ABSENT = re.compile(r"no such (container|image|object)|image not known", re.IGNORECASE)


@dataclass(frozen=True)
class Engine:
    program: str

    def __call__(self, *args: str) -> str:
        done = commands.attempt(self.program, *args)
        if done.code:
            raise self._failure(args, done.errors)
        return done.output

    def containers(self, *names: str) -> dict[str, Container]:
        """Those that exist, by name."""
        found: list[Container] = json.loads(self._inspect("container", *names))
        return {container["Name"].lstrip("/"): _with_true_ipc_mode(container) for container in found}

    def image(self, reference: str) -> Image | None:
        found: list[Image] = json.loads(self._inspect("image", reference))
        return next(iter(found), None)

    def _inspect(self, what: str, *names: str) -> str:
        done = commands.attempt(self.program, what, "inspect", *names)
        if done.code and not ABSENT.search(done.errors):
            raise self._failure((what, "inspect"), done.errors)
        return done.output or "[]"

    def _failure(self, args: tuple[str, ...], output: str) -> RolloutError:
        return RolloutError(
            f"`{self.program} {args[0]}` failed. Fix what it reports, then run again.\n{last_lines(output)}"
        )


def _with_true_ipc_mode(container: Container) -> Container:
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
