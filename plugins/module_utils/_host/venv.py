"""The venv layout: build a virtual environment for a release, and make one the active one."""

from __future__ import annotations

import errno
import os
import re
import shlex
import subprocess
from importlib import metadata
from pathlib import Path
from typing import cast

from .._common import Json, RolloutError, last_lines
from .._inside.addon import PACKAGE, PATH_FILE
from . import addon, files
from .agent import Agent
from .site import Site
from .stores import directories
from .stores.named_directories import NamedDirectories

CARRY_OVER_FILE = "carry-over.sh"
# OpenStack-Ansible's units run this before each start, once the site has the settings of plugin_utils/_permanence.py.
CARRY_OVER = """\
# Written by rollout.cinder. Gives the add-on to the environment $1, if that lacks it and the add-on fits its Cinder.
set -e
cd "$1"
path_file=$(echo lib/python3.*/site-packages)/{path_file}
[ ! -e "$path_file" ] || [ ! -e {drop_in} ] || exit 0
runuser -u {user} -- env -C {code} "$1/bin/python" -m cinder_backup_status fit
put() {{ install -D -m 644 /dev/stdin "$1.$$" && mv "$1.$$" "$1" || {{ rm -f "$1.$$"; exit 1; }}; }}
printf %s {entry} | put "$path_file"
printf %s {options} | put {drop_in}
"""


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
        # A deployment tool that put pip in the running environment will look for it in this one.
        flags += [] if (running / "bin/pip").exists() else ["--without-pip"]
        install = ["uv", "pip", "install", "--python", python, "--compile-bytecode"]
    else:
        install = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    install += ["--constraint", constraints] if constraints else []
    install += ["--no-index", "--find-links", find_links] if find_links else []
    with files.writing(target, target):
        _run([str((running / "bin/python").resolve()), "-m", "venv", *flags, location])
        _run([*install, "--", requirement, *extra_packages(running), *packages])
        directories.carry_links(running, target)
    (target / directories.UNFINISHED).unlink()
    return {}


def activate(site: Site, _agent: Agent, location: str, build: str | None) -> Json:
    """The order keeps the drop-in from ever naming code that the next start cannot import."""
    packages = directories.packages_directory(Path(location))
    if packages is None:
        raise RolloutError(f"{location} is gone. Put that environment back, then run again.")
    store = cast(directories.Directories, site.store)
    script = Path(site.addon_root, CARRY_OVER_FILE)
    if build:
        changes = [addon.make_importable(site, packages, build), _stand_in(site)]
        if isinstance(store, NamedDirectories):
            changes.append(files.put(script, _carry_over(site, build)))
        changes += [store.switch(location), addon.configure(site, build)]
    else:
        changes = [files.put(script, None), addon.configure(site, None), store.switch(location)]
        changes.append(addon.make_importable(site, packages, None))
    return {"changed": any(changes)}


def _stand_in(site: Site) -> bool:
    api = site.store.loaded("api") if "api" in site.units else {}
    packages = api.get("location") and not api["addon"] and directories.packages_directory(Path(api["location"]))
    return addon.put_stand_in(packages) if packages else False


def _carry_over(site: Site, build: str) -> str:
    drop_in = Path(site.drop_in).resolve()
    active, code = site.store.active(), Path(site.addon_root, build)
    words = {
        "drop_in": str(drop_in.relative_to(active) if drop_in.is_relative_to(active) else drop_in),
        "options": addon.HEADER.format(build=build) + (code / PACKAGE / "drop_in.conf").read_text(encoding="utf-8"),
        "code": str(code),
        "user": site.user,
        "entry": addon.path_entry(site, build),
        "path_file": PATH_FILE,
    }
    return CARRY_OVER.format(**{name: shlex.quote(word) for name, word in words.items()})


def extra_packages(location: Path) -> list[str]:
    """What the site added beside Cinder, such as database and storage drivers: whatever nothing else always needs."""
    records = (directories.packages_directory(location) or location).glob("*-info")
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
    unfinished = target / directories.UNFINISHED
    leftovers = [entry for entry in target.glob("*") if entry != unfinished]
    if leftovers and not unfinished.exists():
        raise RolloutError(f"{target} exists but holds no Cinder. Move it away, then run again.")
    files.put(unfinished, "")
    for entry in leftovers:
        files.remove(entry)


def _run(argv: list[str]) -> None:
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd="/", check=False)
    if done.returncode and os.strerror(errno.ENOSPC) in done.stdout:
        raise RolloutError(
            "Installing the target release filled a disk; the running one is untouched. Free some space under "
            f"rollout_venv_root, in /tmp and in root's cache, then run again.\n{last_lines(done.stdout, 5)}"
        )
    if done.returncode:
        raise RolloutError(
            "Installing the target release failed; the running one is untouched. "
            "Check the rollout_venv_* variables and the package index, then run again. On hosts with no package "
            f"index, set rollout_venv_find_links and rollout_venv_constraints.\n{last_lines(done.stdout)}"
        )
