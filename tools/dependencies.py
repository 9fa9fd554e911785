"""Fail if anything that the collection or the add-on needs at run time is below version 1.0.0."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import tomllib
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

import tree


def declared(root: Path) -> list[Requirement]:
    lines = [line.partition("#")[0].strip() for line in (root / "requirements.txt").read_text().splitlines()]
    lines += tomllib.loads((root / "addon/pyproject.toml").read_text())["project"]["dependencies"]
    return [Requirement(line) for line in lines if line]


def collections(root: Path) -> dict[str, str]:
    listed = [
        {"name": one} if isinstance(one, str) else one for one in tree.load(root / "requirements.yml")["collections"]
    ]
    return {
        **tree.load(root / "galaxy.yml")["dependencies"],
        **{one["name"]: one.get("version", "*") for one in listed},
    }


def admits_unstable(versions: SpecifierSet) -> bool:
    floors = [one.version.removesuffix(".*") for one in versions if one.operator in (">=", ">", "==", "~=")]
    return not any(Version(floor).major for floor in floors)


def installed(requirements: list[Requirement]) -> dict[str, Version]:
    """These requirements and all of theirs, as this environment has them."""
    found: dict[str, Version] = {}
    for requirement in (queue := list(requirements)):
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[name] = Version(metadata.version(name))
            queue += map(Requirement, metadata.requires(name) or ())
    return found


def problems(root: Path) -> Iterator[str]:
    requirements = declared(root)
    ranges = {one.name: one.specifier for one in requirements}
    for name, versions in collections(root).items():
        ranges[name] = SpecifierSet(re.sub(r"^(?=\d)", "==", versions.strip("*")))
    if unstable := [name for name, versions in ranges.items() if admits_unstable(versions)]:
        yield from (f"{name} may be below 1.0.0. Require 1.0.0 or later, or do without it." for name in unstable)
    else:
        for name, version in installed(requirements).items():
            if not version.major:
                yield f"A requirement brings in {name} {version}, which is below 1.0.0. Do without that requirement."


if __name__ == "__main__":
    sys.exit("\n".join(problems(tree.ROOT)) or None)
