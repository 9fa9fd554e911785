"""Build a release's virtual environment after the pattern of the running one."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...._errors import RolloutError
from ...._records import StageResult
from ...._text import last_lines, some
from ...system import commands, files
from . import built_from, carrying, constraints, contents, environments, interpreter, libraries
from .contents import Package, Packages
from .environments import Build

CHECK_THE_INDEX = (
    "Check the rollout_venv_* variables and the package index, then run again. On hosts with no package index, set "
    "rollout_venv_find_links and rollout_venv_constraints."
)


def build(order: Build, *, again: bool) -> StageResult:
    running, target, recipe = order.running, order.target, order.recipe
    inputs, old = built_from.describe(running, recipe, order.drivers), contents.read(running)
    installer = Installer(order)
    with _replacing(target, again):
        _create(order)
        installer.install(CHECK_THE_INDEX)
        new = contents.read(target)
        carried = carrying.carry(old, new, recipe["packages"], installer.moving(old))
        needed = sorted(set(libraries.lacking(order.drivers, running, target)) - set(contents.added_by_site(old)))
        lines = [*carried.requirements, *(carrying.as_cinder_asks(name, new["cinder"]) for name in needed)]
        if lines or carried.pins:
            installer.install(_remedy(carried.kept, needed), lines, carried.pins, [one.name for one in carried.kept])
        environments.carry_links(running, target)
        built_from.write(target, inputs)
    new = contents.read(target)
    return {
        "remarks": list(_remarks(old, new, carried.kept, needed)),
        "notice": "\n".join([*installer.warnings, *_losses(order, old, new)]),
    }


class Installer:
    def __init__(self, order: Build) -> None:
        self._recipe, self._python = order.recipe, str(order.target / "bin/python")
        self._location = order.recipe["constraints"]
        self._lines = constraints.read(self._location) if self._location else []

    @property
    def warnings(self) -> list[str]:
        unread = (
            "Only the installer could read rollout_venv_constraints, so the site's packages were not held at their "
            "versions. To hold them, give the hosts that file and name its path."
        )
        return [unread] if self._lines is None else []

    def moving(self, old: Packages) -> set[str]:
        """The packages whose versions are left to the constraints."""
        if self._lines is None:
            return set(old)
        former = self._recipe["former_constraints"].get(old["cinder"].version.partition(".")[0])
        lines = constraints.read(former) if former and former != self._location else None
        now, formerly = constraints.versions(self._lines), None if lines is None else constraints.versions(lines)
        return {name for name, package in old.items() if carrying.left_to_constraints(package, now, formerly)}

    def install(
        self, remedy: str, requirements: Sequence[str] = (), pins: Sequence[str] = (), kept: Collection[str] = ()
    ) -> None:
        """Cinder and the operator's packages are named each time, so that nothing else can displace their needs."""
        recipe = self._recipe
        if recipe["installer"] == "uv":
            argv = ["uv", "pip", "install", "--python", self._python, "--compile-bytecode"]
        else:
            argv = [self._python, "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
        argv += ["--no-index", "--find-links", recipe["find_links"]] if recipe["find_links"] else []
        others = constraints.without(self._lines or [], {*kept, *carrying.chosen(recipe["packages"])})
        if self._location and len(others) == len(self._lines or []):
            argv, others = [*argv, "--constraint", self._location], []
        # A source's URL may hold credentials, which a command line would show.
        with files.in_memory("\n".join(requirements)) as wanted, files.in_memory("\n".join([*others, *pins])) as limits:
            argv += ["--requirement", f"/proc/{os.getpid()}/fd/{wanted.fileno()}"] if requirements else []
            argv += ["--constraint", f"/proc/{os.getpid()}/fd/{limits.fileno()}"] if others or pins else []
            _run([*argv, "--", recipe["requirement"], *recipe["packages"]], remedy)


def _create(order: Build) -> None:
    settings = (order.running / "pyvenv.cfg").read_text(encoding="utf-8")
    flags = ["--system-site-packages"] if re.search(r"include-system-site-packages\s*=\s*true", settings) else []
    flags += [] if interpreter.needs_pip(order.running, order.recipe) else ["--without-pip"]
    python = interpreter.path(order.running, order.recipe)
    _run([python, "-m", "venv", *flags, str(order.target)], "Check rollout_venv_python, then run again.")


@contextmanager
def _replacing(target: Path, again: bool) -> Iterator[None]:
    """An environment works only where it was made. So an earlier one steps aside, and returns if the block fails."""
    aside, unfinished = target.with_name(f".{target.name}.replaced"), target / environments.UNFINISHED
    if again:
        with files.writing(aside):
            files.remove(aside)
            target.rename(aside)
    try:
        _claim(target)
        with files.writing(target, target):
            yield
    except BaseException:
        if again and not target.exists():
            aside.rename(target)
        raise
    unfinished.unlink()
    files.remove(aside)


def _claim(target: Path) -> None:
    """Start from an empty directory, clearing only what an earlier attempt left."""
    unfinished = target / environments.UNFINISHED
    leftovers = [entry for entry in target.glob("*") if entry != unfinished]
    if leftovers and not unfinished.exists():
        raise RolloutError(f"{target} exists but holds no Cinder. Move it away, then run again.")
    with files.writing(target, None if leftovers else target):
        files.put(unfinished, "")
    for entry in leftovers:
        files.remove(entry)


def _remedy(kept: list[Package], needed: list[str]) -> str:
    remedy = f"The configured drivers need {some(needed)}. " if needed else ""
    if kept:
        remedy += (
            f"It must keep the site's {some([*map(_described, kept)], 20)}. If one cannot be had, or does not suit the "
            "target, name another version or URL for it in rollout_venv_packages. "
        )
    return remedy + CHECK_THE_INDEX


def _described(package: Package) -> str:
    return f"{package.name} from {package.place}" if package.source else f"{package.name} {package.version}"


def _remarks(old: Packages, new: Packages, kept: list[Package], needed: list[str]) -> Iterator[str]:
    if same := [_described(package) for package in kept if package.name in new]:
        yield f"kept {some(same, 20)}"
    own = [package for name, package in contents.added_by_site(old).items() if name in new and package.version]
    moved = [one for one in own if one.version != new[one.name].version and one.name not in carrying.BUILD_TOOLS]
    if moved:
        yield "moved " + some([f"{one.name} from {one.version} to {new[one.name].version}" for one in moved], 20)
    if needed:
        yield f"added {some(needed, 20)}, for the configured drivers"


def _losses(order: Build, old: Packages, new: Packages) -> Iterator[str]:
    if edited := contents.edited(order.running, order.watched):
        yield (
            f"These files of {order.running} were edited or added by hand, and {order.target} does not get that: "
            f"{some(edited, 20)}. If it is still needed, do the same there before the upgrade."
        )
    of_cinder = [old[name] for name in sorted(contents.needed_by(["cinder"], old).intersection(old, new))]
    if forks := [_described(one) for one in of_cinder if one.source and not new[one.name].source]:
        yield (
            f"{order.running} has {some(forks)}, and {order.target} has the target release's own instead. "
            "To use yours, name a version that suits the target in rollout_venv_packages."
        )


def _run(argv: list[str], remedy: str) -> None:
    done = commands.attempt(*argv, environment={"GIT_TERMINAL_PROMPT": "0", "UV_NO_WRAP": "1"}, errors_in_output=True)
    # A signed URL has its secret in the query.
    output = re.sub(r"(://[^\s?]*\?)\S+", r"\1***", done.output)
    if done.code and os.strerror(errno.ENOSPC) in output:
        raise RolloutError(
            "Installing the target release filled a disk; the running one is untouched. Free some space under "
            f"rollout_venv_root, in /tmp and in root's cache, then run again.\n{last_lines(output, 5)}"
        )
    if done.code:
        raise RolloutError(
            f"Installing the target release failed; the running one is untouched. {remedy}\n{last_lines(output)}"
        )
