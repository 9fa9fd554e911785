"""The custom layout: the operator's tasks deliver the code, and these checks stand before and after them."""

from __future__ import annotations

from ..._errors import RolloutError
from ..._records import CustomCheckArguments, CustomCheckResult, CustomState
from ..._text import some
from ..helper.client import Helper
from ..system import units
from . import addon_files
from .base import Layout


def check(layout: Layout, _helper: Helper, arguments: CustomCheckArguments) -> CustomCheckResult:
    """Called before the operator's tasks, and after them with what that call found."""
    step, location, build, found = arguments["step"], arguments["location"], arguments["build"], arguments["found"]
    if not found:
        changed = step == "activate" and _prepare_the_addon(layout, location, build)
        return {"changed": changed, "found": _state(layout), "directory": layout.unpack_directory(location)}
    if problem := judge(step, location, found, _state(layout), is_whole=layout.describe(location) is not None):
        raise RolloutError(f"The tasks of rollout_custom_{step}_tasks {problem}. Correct them, then run again.")
    # With the code in place, all that this still changes is the add-on.
    return {"changed": step == "activate" and layout.activate(location, build)}


def _prepare_the_addon(layout: Layout, location: str, build: str | None) -> bool:
    """A service may start at any moment, so the drop-in must never name an add-on that its code cannot import."""
    return layout.offer_addon(location, build) if build else addon_files.configure(layout.config, None)


def judge(step: str, location: str, found: CustomState, now: CustomState, *, is_whole: bool) -> str | None:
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


def _state(layout: Layout) -> CustomState:
    """A service that is down may be in a crash loop of its own, so its starts do not count."""
    shown = {kind: units.show(name) for kind, name in layout.config.units.items()}
    starts = {
        unit.name: f"{unit.invocation} {layout.pid(kind)}" if unit.running else None for kind, unit in shown.items()
    }
    return {"active": layout.active(), "starts": starts}
