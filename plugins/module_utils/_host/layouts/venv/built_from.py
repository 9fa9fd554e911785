"""What an environment was built from, kept inside it, so that a later run can tell whether it still matches."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import TypedDict, cast

from ...._records import Recipe
from ...system import files
from . import constraints, contents

FILE = ".rollout-built-from.json"


class BuiltFrom(TypedDict):
    running: str
    requirement: str
    # A hash of each, since a variable may hold a token.
    inputs: dict[str, str]
    drivers: list[str]
    packages: list[str]


def describe(running: Path, recipe: Recipe, drivers: list[str]) -> BuiltFrom:
    inputs: dict[str, object] = {
        "rollout_venv_python": recipe["python"],
        "rollout_venv_installer": recipe["installer"],
        "rollout_venv_constraints": recipe["constraints"],
        "rollout_venv_find_links": recipe["find_links"],
        "rollout_venv_packages": sorted(recipe["packages"]),
        "the running environment's packages": listing(running),
    }
    # A survey fetches no URL.
    if (file := recipe["constraints"]) and "://" not in file and (lines := constraints.read(file)) is not None:
        inputs["the constraints file"] = lines
    hashes = {name: hashlib.sha256(json.dumps(value).encode()).hexdigest() for name, value in inputs.items()}
    requirement = recipe["requirement"]
    return {"running": str(running), "requirement": requirement, "inputs": hashes, "drivers": drivers, "packages": []}


def write(target: Path, built: BuiltFrom) -> None:
    files.put(target / FILE, json.dumps({**built, "packages": listing(target)}))


def read(target: Path, running: Path, recipe: Recipe) -> BuiltFrom | None:
    """None unless a rollout built it for this very upgrade. Any other may be someone's way back."""
    try:
        built = cast(BuiltFrom, json.loads(files.read(target / FILE)))
    except (FileNotFoundError, ValueError):
        return None
    return built if (built["running"], built["requirement"]) == (str(running), recipe["requirement"]) else None


def changes(built: BuiltFrom, now: BuiltFrom) -> list[str]:
    changed = [name for name, value in now["inputs"].items() if built["inputs"].get(name, value) != value]
    return changed + (["the configured drivers"] if set(now["drivers"]) - set(built["drivers"]) else [])


def listing(location: Path) -> list[str]:
    return [record.name for record in contents.records(location)]
