"""Where on the host a container's configuration comes from."""

from __future__ import annotations

import json
from pathlib import Path, PurePosixPath

from ..._common import Json, RolloutError
from . import settings

# At each start, a Kolla image copies from here the files that config.json lists, and runs the command that it names.
KOLLA_FILES = "/var/lib/kolla/config_files"


def kolla_manifest(container: Json) -> Json:
    """config.json, or nothing for another kind of image."""
    file = _mounted(container, PurePosixPath(KOLLA_FILES, "config.json"))
    try:
        return dict(json.loads(file.read_text(encoding="utf-8"))) if file and file.exists() else {}
    except ValueError as error:
        raise RolloutError(f"{file} is not valid JSON ({error}), so that container cannot start. Fix it.") from None


def command_line(container: Json) -> str:
    return kolla_manifest(container).get("command") or " ".join(settings.command(container))


def source(container: Json, path: str) -> Path | None:
    """The host's file or directory that the container's next start has at a path. None if it is the image's own."""
    place = PurePosixPath(path)
    for copy in kolla_manifest(container).get("config_files", []):
        if place.is_relative_to(copy["dest"]):
            return _mounted(container, copy["source"] / place.relative_to(copy["dest"]))
    return _mounted(container, place)


def _mounted(container: Json, place: PurePosixPath) -> Path | None:
    above = [mount for mount in container["Mounts"] if place.is_relative_to(mount["Destination"])]
    mount = max(above, key=lambda mount: len(mount["Destination"]), default=None)
    return Path(mount["Source"], place.relative_to(mount["Destination"])) if mount else None
