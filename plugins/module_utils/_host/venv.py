"""The venv layout: one virtual environment a release, and a symbolic link to the active one."""

from __future__ import annotations

import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from .._common import Json, RolloutError, last_lines
from . import addon, files
from .agent import Agent
from .site import Site
from .stores import directories

PATH_FILE = "cinder-backup-status.pth"


def stage(
    site: Site,
    _agent: Agent,
    location: str,
    requirement: str,
    installer: str,
    constraints: str | None,
    find_links: str | None,
    packages: list[str],
) -> Json:
    if site.store.describe(location):
        return {"changed": False}
    target, running = Path(location), Path(site.store.active())
    _claim(target)
    settings = (running / "pyvenv.cfg").read_text(encoding="utf-8")
    shares_system = re.search(r"include-system-site-packages\s*=\s*true", settings)
    flags = ["--system-site-packages"] if shares_system else []
    python = str(target / "bin/python")
    if installer == "uv":
        flags.append("--without-pip")
        install = ["uv", "pip", "install", "--python", python, "--compile-bytecode"]
    else:
        install = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    install += ["--constraint", constraints] if constraints else []
    install += ["--no-index", "--find-links", find_links] if find_links else []
    _run([str((running / "bin/python").resolve()), "-m", "venv", *flags, location])
    _run([*install, "--", requirement, *extra_packages(running), *packages])
    (target / directories.UNFINISHED).unlink()
    return {}


def activate(site: Site, _agent: Agent, location: str, build: str | None) -> Json:
    """The order keeps the drop-in from ever naming code that the next start cannot import."""
    packages = directories.packages_directory(Path(location))
    if packages is None:
        raise RolloutError(f"{location} is gone. Put that environment back, then run again.")
    path_file, link = packages / PATH_FILE, Path(site.layout["link"])
    if build:
        entry = f"{Path(site.addon_root, build)}\n"
        changes = [files.put(path_file, entry), files.link(link, Path(location)), addon.configure(site, build)]
    else:
        changes = [addon.configure(site, None), files.link(link, Path(location)), files.put(path_file, None)]
    return {"changed": any(changes)}


def extra_packages(location: Path) -> list[str]:
    """What the site added beside Cinder, such as database and storage drivers: whatever nothing else always needs."""
    installed = list(metadata.distributions(path=[str(directories.packages_directory(location))]))
    needed = {_name(line) for package in installed for line in package.requires or [] if "extra" not in _marker(line)}
    return sorted({_name(package.metadata["Name"]) for package in installed} - needed - {"cinder", "pip"})


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement, maxsplit=1)[0]).lower()


def _marker(requirement: str) -> str:
    return requirement.partition(";")[2]


def _claim(target: Path) -> None:
    """Start from an empty directory, clearing only what an earlier attempt left."""
    unfinished = target / directories.UNFINISHED
    leftovers = [entry for entry in target.glob("*") if entry != unfinished]
    if leftovers and not unfinished.exists():
        raise RolloutError(f"{target} exists but holds no Cinder. Move it away, then run again.")
    target.mkdir(parents=True, exist_ok=True)
    unfinished.touch()
    for entry in leftovers:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _run(argv: list[str]) -> None:
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd="/")
    if done.returncode:
        raise RolloutError(
            "Installing the target release failed; the running one is untouched. "
            f"Check the rollout_venv_* variables and the package index, then run again.\n{last_lines(done.stdout)}"
        )
