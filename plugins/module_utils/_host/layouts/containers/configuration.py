"""Where on the host a container's configuration comes from."""

from __future__ import annotations

import json
from pathlib import Path, PurePosixPath
from typing import TypedDict, cast

from ...._errors import RolloutError
from . import settings
from .inspected import Container

# At each start, a Kolla image copies from here the files that config.json lists, and runs the command that it names.
KOLLA_FILES = "/var/lib/kolla/config_files"


class Copy(TypedDict):
    source: str
    dest: str


class Manifest(TypedDict, total=False):
    command: str
    config_files: list[Copy]


def kolla_manifest(container: Container) -> Manifest:
    """config.json, or nothing for another kind of image."""
    file = _mounted(container, PurePosixPath(KOLLA_FILES, "config.json"))
    try:
        return cast(Manifest, json.loads(file.read_text(encoding="utf-8"))) if file and file.exists() else {}
    except ValueError as error:
        raise RolloutError(f"{file} is not valid JSON ({error}), so that container cannot start. Fix it.") from None


def command_line(container: Container) -> str:
    return kolla_manifest(container).get("command") or " ".join(settings.command(container))


def source(container: Container, path: str) -> Path | None:
    """The host's file or directory that the container's next start has at a path. None if it is the image's own."""
    place = PurePosixPath(path)
    for copy in kolla_manifest(container).get("config_files", []):
        if place.is_relative_to(copy["dest"]):
            return _mounted(container, copy["source"] / place.relative_to(copy["dest"]))
    return _mounted(container, place)


def _mounted(container: Container, place: PurePosixPath) -> Path | None:
    above = [mount for mount in container["Mounts"] if place.is_relative_to(mount["Destination"])]
    mount = max(above, key=lambda mount: len(mount["Destination"]), default=None)
    return Path(mount["Source"], place.relative_to(mount["Destination"])) if mount else None
