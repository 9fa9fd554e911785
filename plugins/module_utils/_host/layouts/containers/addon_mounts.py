"""The three read-only mounts that load the add-on into a container: its code, a .pth file, and the drop-in."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from ...._inside.addon import PATH_FILE
from . import settings
from .inspected import Container

# Under rollout_addon_root, with a directory for each build.
FOR_CONTAINERS = ".containers"
DROP_INS = "conf.d"


def binds(addon_root: str, build: str, packages: str, drop_in_dir: str) -> list[str]:
    root, own = PurePosixPath(addon_root), PurePosixPath(addon_root, FOR_CONTAINERS, build)
    # The drop-in's directory, not the file: on a host that lacks it, an engine mounts an empty one and Cinder is stock.
    return [f"{root}:{root}:ro", f"{own / PATH_FILE}:{packages}/{PATH_FILE}:ro", f"{own / DROP_INS}:{drop_in_dir}:ro"]


def among(container: Container, addon_root: str) -> list[str]:
    return [bind for bind in settings.binds(container) if Path(bind.split(":")[0]).is_relative_to(addon_root)]


def mounted_build(container: Container, addon_root: str) -> str | None:
    sources = [Path(bind.split(":")[0]) for bind in among(container, addon_root)]
    return next((source.parent.name for source in sources if source.name == DROP_INS), None)


def build(container: Container, addon_root: str) -> str | None:
    """The build that the container loads when it starts."""
    found = mounted_build(container, addon_root)
    return found if found and any(Path(addon_root, FOR_CONTAINERS, found, DROP_INS).glob("*.conf")) else None
