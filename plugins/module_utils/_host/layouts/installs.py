"""Read an installed Cinder from its files. Importing it would take seconds."""

from __future__ import annotations

import re
from importlib import metadata
from pathlib import Path

from ..._errors import RolloutError
from ..._names import binary
from ..._records import Install


def version(packages: Path) -> str | None:
    """Of the Cinder in a site-packages directory."""
    cinder = next(iter(metadata.distributions(name="cinder", path=[str(packages)])), None)
    return cinder.version if cinder else None


def describe(packages: Path, location: str) -> Install | None:
    if not (found := version(packages)):
        return None
    source = packages / "cinder"
    revisions = {path.stem: path.read_text(encoding="utf-8") for path in source.glob("db/migrations/versions/[!_]*.py")}
    return {
        "location": location,
        "version": found,
        "rpc": {
            binary(kind): _last(r"RPC_API_VERSION = .([\d.]+)", source / kind / "rpcapi.py")
            for kind in ("scheduler", "volume", "backup")
        },
        "objects": _last(r"OBJ_VERSIONS\.add\(\s*.([\d.]+)", source / "objects/base.py"),
        "revisions": sorted(revisions),
        "heads": _heads("\n".join(revisions.values())),
        "migrations": _online_migrations(source / "cmd/manage.py"),
    }


def _heads(scripts: str) -> list[str]:
    """The Alembic revisions that no other follows."""
    own, followed = (set(re.findall(rf"(?m)^{name} = .(\w+)", scripts)) for name in ("revision", "down_revision"))
    return sorted(own - followed)


def _online_migrations(manage: Path) -> list[str] | None:
    """None if the list is not in the form that is known."""
    listed = manage.exists() and re.search(
        r"(?ms)^    online_migrations\b[^=]*= \($(.*?)^    \)$", manage.read_text(encoding="utf-8")
    )
    return re.sub(r"#.*|,", " ", listed[1]).split() if listed else None


def _last(pattern: str, file: Path) -> str:
    found = re.findall(pattern, file.read_text(encoding="utf-8"))
    if not found:
        raise RolloutError(f"Cannot find the version that {file} speaks, so this Cinder cannot be pinned safely.")
    return str(found[-1])
