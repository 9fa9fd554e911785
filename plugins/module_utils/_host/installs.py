"""Read an installed Cinder from its files. Importing it would take seconds."""

from __future__ import annotations

import re
from importlib import metadata
from pathlib import Path

from .._common import Json, RolloutError, binary

# Present while an install is under way, so that a killed one is not taken for a whole one.
UNFINISHED = ".rollout-unfinished"


def packages_directory(location: Path) -> Path | None:
    return next(location.glob("lib/python3*/site-packages"), None)


def identify(packages: Path) -> Json | None:
    cinder = next(iter(metadata.distributions(name="cinder", path=[str(packages)])), None)
    return {"location": str(packages.parents[2]), "version": cinder.version} if cinder else None


def describe(location: str) -> Json | None:
    place = Path(location).resolve()
    packages = packages_directory(place)
    identity = packages and not (place / UNFINISHED).exists() and identify(packages)
    if not (packages and identity):
        return None
    source = packages / "cinder"
    return {
        **identity,
        "rpc": {
            binary(kind): _last(r"RPC_API_VERSION = .([\d.]+)", source / kind / "rpcapi.py")
            for kind in ("scheduler", "volume", "backup")
        },
        "objects": _last(r"OBJ_VERSIONS\.add\(\s*.([\d.]+)", source / "objects/base.py"),
        "revisions": sorted(path.stem for path in source.glob("db/migrations/versions/[!_]*.py")),
    }


def _last(pattern: str, file: Path) -> str:
    found = re.findall(pattern, file.read_text(encoding="utf-8"))
    if not found:
        raise RolloutError(f"Cannot find the version that {file} speaks, so this Cinder cannot be pinned safely.")
    return str(found[-1])
