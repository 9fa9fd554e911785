"""Whether the target environment can be built, or is fit to use as it is. Nothing here changes anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ...._records import Obstacle, Recipe
from ...._text import some
from ...system import processes
from ..base import Review, caution, refusal
from . import built_from, carrying, contents, interpreter, libraries
from .environments import Build

AS_IT_IS = "Or, once nothing runs it, move it away, and stage builds it."


def before_building(build: Build) -> Iterator[Obstacle]:
    yield from interpreter.obstacles(build.running, build.recipe, build.user)
    for name, package in carrying.site_packages(contents.read(build.running), build.recipe["packages"]).items():
        if package.source and package.place.startswith("/") and not Path(package.place).exists():
            yield refusal(
                "target",
                f"{name} was installed from {package.place}, which is gone.",
                f"Put that back, or say where to get it in rollout_venv_packages, as `{name} @ URL` or `{name}`.",
            )


def of_staged(build: Build, *, is_named_by_units: bool) -> Review:
    """Only what a rollout built, and nobody has run or changed since, is ever built again."""
    target, built = build.target, built_from.read(build.target, build.running, build.recipe)
    if not built:
        lacking = [*_absent(target, build.recipe), *libraries.lacking(build.drivers, build.running, target)]
        message = f"{target} is used as it is, and lacks {some(lacking)}."
        return Review(False, [caution("target", message, f"Install that there. {AS_IT_IS}")] if lacking else [])
    if not (changes := built_from.changes(built, built_from.describe(build.running, build.recipe, build.drivers))):
        return Review(False, [])
    stale = f"{target} was built before a change to {some(changes)}"
    if is_named_by_units:
        keeper = "a unit starts it"
    elif pids := processes.running_from(target):
        keeper = f"process {some([*map(str, pids)])} runs it"
    elif built["packages"] != built_from.listing(target) or contents.edited(target, build.watched):
        keeper = "it was changed by hand"
    else:
        return Review(True, [caution("target", f"{stale}.", "stage builds it again."), *before_building(build)])
    return Review(False, [caution("target", f"{stale}, but {keeper}.", f"It is used as it is. {AS_IT_IS}")])


def _absent(target: Path, recipe: Recipe) -> Iterator[str]:
    present = contents.read(target) if recipe["packages"] else {}
    for line in recipe["packages"]:
        name, exact = contents.name_in(line), re.fullmatch(r"[^=@]*==\s*([\w.+]+)", line)
        if name and ";" not in line and (name not in present or (exact and exact[1] != present[name].version)):
            yield line if exact else name
