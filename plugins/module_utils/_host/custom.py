"""The custom layout: the operator's tasks deliver the code, and these checks stand before and after them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .._common import Json, RolloutError, some
from . import addon, units, venv
from .agent import Agent
from .containers import switch
from .packages import apt
from .site import Site
from .stores import directories
from .stores.packages import Packages

# With the code in place, all that these still change is the add-on.
ACTIVATE = {
    "directories": venv.activate,
    "named_directories": venv.activate,
    "packages": apt.activate,
    "images": switch.activate,
}


def check(site: Site, agent: Agent, found: Json | None, **delivery: Any) -> Json:
    """Called before the operator's tasks, and after them with what that call found."""
    return _after(site, agent, found, **delivery) if found else _before(site, **delivery)


def _before(site: Site, step: str, location: str, build: str | None) -> Json:
    """A service may start at any moment, so the drop-in must never name an add-on that its code cannot import."""
    store, changed = site.store, False
    environment = isinstance(store, directories.Directories) and directories.packages_directory(Path(location))
    if step == "activate" and not build:
        changed = addon.configure(site, None)
    elif step == "activate" and environment:
        changed = addon.make_importable(site, environment, build)
    return {
        "changed": changed,
        "found": {"active": store.active(), "starts": _starts(site)},
        "directory": str(store.files(location)) if isinstance(store, Packages) else None,
    }


def _after(site: Site, agent: Agent, found: Json, step: str, location: str, build: str | None) -> Json:
    now = {"active": site.store.active(), "starts": _starts(site)}
    if problem := judge(step, location, found, now, is_whole=site.store.describe(location) is not None):
        raise RolloutError(f"The tasks of rollout_custom_{step}_tasks {problem}. Correct them, then run again.")
    return ACTIVATE[site.layout["store"]](site, agent, location, build) if step == "activate" else {"changed": False}


def judge(step: str, location: str, found: Json, now: Json, *, is_whole: bool) -> str | None:
    """What the operator's tasks did wrong."""
    if touched := [unit for unit, start in found["starts"].items() if start and now["starts"][unit] != start]:
        return f"seem to have stopped or restarted {some(touched)}, which only the rollout may do, after a drain"
    if not is_whole:
        return f"left no Cinder at {location}"
    if step == "stage" and now["active"] != found["active"]:
        return f"switched the host to {now['active']} before the pins and the schema were ready. Switch it back first"
    if step == "activate" and now["active"] != location:
        return f"left the host on {now['active']}, not on {location}"
    return None


def _starts(site: Site) -> dict[str, str | None]:
    """What identifies each running service's start. One that is down may be in a crash loop of its own."""
    shown = {kind: units.show(name) for kind, name in site.units.items()}
    return {
        unit.name: f"{unit.invocation} {site.store.pid(kind)}" if unit.running else None for kind, unit in shown.items()
    }
