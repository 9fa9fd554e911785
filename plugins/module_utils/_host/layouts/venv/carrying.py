"""Decide what the new environment gets of the running one's packages. Nothing here reads or changes a file."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from .contents import Package, Packages, added_by_site, name_in, needed_by

# These go with the interpreter, and have nothing to do with the site's storage.
BUILD_TOOLS = ("setuptools", "wheel")
Versions = Mapping[str, Collection[str]]


class Carried(NamedTuple):
    """Lines for a requirements file and for a constraints file, and the packages that they hold to what they were."""

    requirements: list[str]
    pins: list[str]
    kept: list[Package]


def chosen(requirements: list[str]) -> set[str]:
    """The packages for which the operator has said which version, so that the constraints must give way."""
    exact = [line for line in requirements if re.search(r"[=~!]=|[<@/]", line.partition(";")[0])]
    return {name for line in exact if (name := name_in(line))}


def site_packages(old: Packages, asked: list[str]) -> dict[str, Package]:
    """Those that the operator has not named again."""
    named = set(map(name_in, asked))
    return {name: package for name, package in added_by_site(old).items() if name not in named}


def left_to_constraints(package: Package, constrained: Versions, formerly: Versions | None) -> bool:
    """A package at the version that its release's constraints gave it moves with them. Any other was a choice."""
    return package.name in constrained and (formerly is None or package.version in formerly.get(package.name, ()))


def carry(old: Packages, new: Packages, asked: list[str], moving: Collection[str]) -> Carried:
    """`new` has the target's Cinder and what was `asked` for. `moving` are free to change their version."""
    own = {name: one for name, one in site_packages(old, asked).items() if not (name in new and new[name].source)}
    needs = {name: needed_by([name], old) for name in added_by_site(old)}
    free = {*moving, *BUILD_TOOLS, *needed_by(["cinder"], new)}
    carried = Carried([], [], [])
    for name, package in own.items():
        # One that is there only for another's sake comes with that one, if it still needs it.
        is_wanted = all(other in needs[name] for other in needs if name in needs[other])
        if package.source:
            carried.requirements.append(package.from_source)
        elif name in free:
            carried.requirements.extend([name] if is_wanted else [])
            continue
        else:
            (carried.requirements if is_wanted else carried.pins).append(f"{name}=={package.version}")
        carried.kept.append(package)
    return carried


def as_cinder_asks(name: str, cinder: Package) -> str:
    """A library, within the bounds that Cinder's extra gives it, if it has one."""
    return next((line.partition(";")[0] for line in cinder.requires if name_in(line) == name), name)
