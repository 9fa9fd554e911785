"""Build a release's virtual environment after the pattern of the running one."""

from __future__ import annotations

import errno
import os
import re
from importlib import metadata
from pathlib import Path

from ...._errors import RolloutError
from ...._records import StageArguments
from ...._text import last_lines
from ...system import commands, files
from . import environments


def build(running: Path, arguments: StageArguments) -> None:
    location, requirement = arguments["location"], arguments["requirement"]
    constraints, find_links = arguments["constraints"], arguments["find_links"]
    if not requirement:
        raise RolloutError(f"There is no Cinder at {location}. Set rollout_release to the one to install there.")
    target = Path(location)
    _claim(target)
    settings = (running / "pyvenv.cfg").read_text(encoding="utf-8")
    shares_system = re.search(r"include-system-site-packages\s*=\s*true", settings)
    flags = ["--system-site-packages"] if shares_system else []
    python = str(target / "bin/python")
    if arguments["installer"] == "uv":
        # A deployment tool that put pip in the running environment will look for it in this one.
        flags += [] if (running / "bin/pip").exists() else ["--without-pip"]
        install = ["uv", "pip", "install", "--python", python, "--compile-bytecode"]
    else:
        install = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    install += ["--constraint", constraints] if constraints else []
    install += ["--no-index", "--find-links", find_links] if find_links else []
    with files.writing(target, target):
        _run([str((running / "bin/python").resolve()), "-m", "venv", *flags, location])
        _run([*install, "--", requirement, *extra_packages(running), *arguments["packages"]])
        environments.carry_links(running, target)
    (target / environments.UNFINISHED).unlink()


def extra_packages(location: Path) -> list[str]:
    """What the site added beside Cinder, such as database and storage drivers: whatever nothing else always needs."""
    records = (environments.packages_directory(location) or location).glob("*-info")
    # Links lend the system's packages, which no index has.
    installed = [metadata.PathDistribution(record) for record in records if not record.is_symlink()]
    needed = {_name(line) for package in installed for line in package.requires or [] if "extra" not in _marker(line)}
    return sorted({_name(package.metadata["Name"]) for package in installed} - needed - {"cinder", "pip"})


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement, maxsplit=1)[0]).lower()


def _marker(requirement: str) -> str:
    return requirement.partition(";")[2]


def _claim(target: Path) -> None:
    """Start from an empty directory, clearing only what an earlier attempt left."""
    unfinished = target / environments.UNFINISHED
    leftovers = [entry for entry in target.glob("*") if entry != unfinished]
    if leftovers and not unfinished.exists():
        raise RolloutError(f"{target} exists but holds no Cinder. Move it away, then run again.")
    files.put(unfinished, "")
    for entry in leftovers:
        files.remove(entry)


def _run(argv: list[str]) -> None:
    done = commands.attempt(*argv, errors_in_output=True)
    if done.code and os.strerror(errno.ENOSPC) in done.output:
        raise RolloutError(
            "Installing the target release filled a disk; the running one is untouched. Free some space under "
            f"rollout_venv_root, in /tmp and in root's cache, then run again.\n{last_lines(done.output, 5)}"
        )
    if done.code:
        raise RolloutError(
            "Installing the target release failed; the running one is untouched. "
            "Check the rollout_venv_* variables and the package index, then run again. On hosts with no package "
            f"index, set rollout_venv_find_links and rollout_venv_constraints.\n{last_lines(done.output)}"
        )
