"""Fetch a version beside the installed one, and install it or go back with no repository.

A location's directory has `debs`, which take the host there, their `changes.json`, and their unpacked `files`.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Callable

from ...._errors import RolloutError
from ...._text import last_lines, some
from ...system import commands, files, units
from . import dpkg, maintainer_scripts, repack
from .copies import Copies, Journal
from .dpkg import Change
from .versions import release

INSTALL = (
    *("apt-get", "install", "--yes", "--no-install-recommends", "--allow-downgrades", "--allow-change-held-packages"),
    *("-oAPT::Get::AutomaticRemove=false", f"-oDPkg::Lock::Timeout={dpkg.LOCK_SECONDS}"),
)
# With no sources, apt can install only the files that were staged and checked.
OFFLINE = tuple(
    f"-oDir::{name}"
    for name in ("Etc::SourceList=/dev/null", "Etc::SourceParts=/dev/null", "Cache::pkgcache=", "Cache::srcpkgcache=")
)
KEEP_EDITED = ("--force-confdef", "--force-confold")


def fetch(copies: Copies, location: str) -> str:
    """Answers with what the operator should know of it, if anything."""
    if copies.is_half_activated():
        raise RolloutError("An install was interrupted. Finish that rollout or roll it back before you stage another.")
    dpkg.wait_for_lock()
    own = _cinder_packages(copies)
    changes = _solve(copies, own, location)
    _fill(copies.directory(location), changes, _download)
    _keep_installed(copies, changes)
    others = [name for name, change in changes.items() if change.old and name not in own]
    return f"Cinder {location} also upgrades {some(others, 20)}. Only Cinder will be restarted." if others else ""


def refusal(changes: dict[str, Change], own: list[str], held: list[str]) -> str | None:
    """Why these changes cannot be made under running services."""
    if removed := [name for name, change in changes.items() if not change.new]:
        return f"It would remove {some(removed)}. Remove or upgrade them first."
    if kept := [name for name in changes if name in held and name not in own]:
        return f"It would change {some(kept)}, which apt holds. Lift the hold with `apt-mark unhold`."
    python = changes.get("python3")
    if python and release(python.old)[:2] != release(python.new)[:2]:
        return "It needs another Python, which means a new system. Upgrade that by other means."
    if foreign := [name for name in changes if ":" in name]:
        return f"It would change {some(foreign)}, of another architecture. Upgrade them first."
    return None


def _cinder_packages(copies: Copies) -> list[str]:
    installed = dpkg.installed()
    return [name for name, one in installed.items() if one.source == installed[copies.data["package"]].source]


def _solve(copies: Copies, own: list[str], location: str) -> dict[str, Change]:
    # One dead source must not stop a rollout that does not need it.
    update = commands.attempt("apt-get", "update")
    if location not in (offered := dpkg.offered(copies.data["package"])):
        raise RolloutError(
            f"apt has no Cinder {location}, and offers {some(offered) or 'no other'}. "
            f"Correct rollout_package_version or apt's sources.\n{last_lines(update.errors, 5)}"
        )
    trouble = f"apt cannot install Cinder {location}; nothing was changed. Fix this, then run again."
    changes = dpkg.changes(
        commands.run(*INSTALL, "--simulate", *(f"{name}={location}" for name in own), trouble=trouble)
    )
    if reason := refusal(changes, own, commands.run("apt-mark", "showhold").split()):
        raise RolloutError(f"Cinder {location} cannot be rolled out; nothing was changed. {reason}")
    return changes


def _fill(directory: Path, changes: dict[str, Change], provide: Callable[[dict[str, Change], Path], None]) -> None:
    """`provide` puts the packages in the directory that it is given. The location appears only once it is whole."""
    with files.filling(directory) as draft:
        (draft / "debs").mkdir()
        provide(changes, draft / "debs")
        for deb in (draft / "debs").iterdir():
            commands.run("dpkg-deb", "--extract", deb, draft / "files")
        # A kept copy of a set-user-ID program would outlive its security fix.
        commands.run("chmod", "--recursive", "ug-s", draft)
        files.put(draft / "changes.json", json.dumps(changes))
        commands.run("sync", "--file-system", draft)


def _download(changes: dict[str, Change], debs: Path) -> None:
    wanted = [f"{name}={change.new}" for name, change in changes.items()]
    commands.run("apt-get", "download", *wanted, cwd=debs, trouble="The download failed. Fix this, then run again.")
    for deb in list(debs.iterdir()):
        deb.rename(debs / f"{deb.name.partition('_')[0]}.deb")


def _repack(changes: dict[str, Change], debs: Path) -> None:
    for name in changes:
        repack.build(name, debs / f"{name}.deb")


def _changes_in(directory: Path) -> dict[str, Change]:
    file = directory / "changes.json"
    found = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    return {name: Change(*versions) for name, versions in found.items()}


def _keep_installed(copies: Copies, changes: dict[str, Change]) -> None:
    """Make sure of the way back from these changes."""
    directory = copies.directory(copies.installed())
    undo = {name: Change(change.new, change.old) for name, change in changes.items() if change.old}
    if not undo.items() <= _changes_in(directory).items():
        _fill(directory, undo, _repack)


def install(copies: Copies, location: str) -> None:
    if not (staged := _changes_in(copies.directory(location))):
        raise RolloutError(
            f"{copies.directory(location)} is gone, so Cinder {location} cannot be installed. "
            "Copy that directory from another host, then run again."
        )
    dpkg.wait_for_lock()
    resuming = copies.is_half_activated()
    journal = copies.read_journal() if resuming else _begin(copies, location, staged)
    debs = [copies.directory(location) / f"debs/{name}.deb" for name in staged if name not in journal["left"]]
    trouble = f"Installing Cinder {location} failed, and nothing was restarted. Fix this, then run again or roll back."
    with maintainer_scripts.restrained() as environment:
        if resuming:
            # apt will not touch what dpkg left half done. Whatever fails here, the install below mends or reports.
            commands.attempt("dpkg", "--unpack", *KEEP_EDITED, *debs, environment=environment)
            commands.attempt("dpkg", "--configure", "--pending", *KEEP_EDITED, environment=environment)
        options = [f"-oDPkg::Options::={flag}" for flag in KEEP_EDITED] + (["--fix-broken"] if resuming else [])
        command = [*INSTALL, *OFFLINE, *options, *map(str, debs)]
        _check_removals(copies, command, trouble)
        commands.run(*command, trouble=trouble, environment=environment)
    for mark, marked in (("auto", journal["auto"]), ("hold", journal["hold"])):
        if names := sorted(set(marked).intersection(staged, dpkg.installed())):
            commands.run("apt-mark", mark, *names)
    units.systemctl("daemon-reload")
    with files.writing(copies.stamp):
        copies.stamp.touch()
    copies.journal.unlink()


def _begin(copies: Copies, location: str, staged: dict[str, Change]) -> Journal:
    """Decide what to install, and note what a later run needs if this one dies."""
    now = {name: package.version for name, package in dpkg.installed().items()}
    own, here = _cinder_packages(copies), copies.installed()
    # A library that the site has changed since the staging is no longer the rollout's to change.
    changes = {
        name: Change(now.get(name, ""), change.new)
        for name, change in staged.items()
        if name in own or now.get(name, "") == change.old
    }
    _keep_installed(copies, changes)
    journal: Journal = {
        "older": here if dpkg.is_older(here, location) else location,
        "left": sorted(staged.keys() - changes.keys()),
        # Installing from a file would clear these marks.
        "auto": [*commands.run("apt-mark", "showauto").split(), *(changes.keys() - now.keys())],
        "hold": commands.run("apt-mark", "showhold").split(),
    }
    files.put(copies.journal, json.dumps(journal))
    commands.run("sync", copies.journal, copies.journal.parent)
    return journal


def _check_removals(copies: Copies, command: list[str], trouble: str) -> None:
    """Going back may remove what an upgrade added, and nothing else."""
    staged = [_changes_in(directory) for directory in Path(copies.data["root"]).glob("[0-9]*")]
    added = {name for changes in staged for name, change in changes.items() if not change.old}
    planned = dpkg.changes(commands.run(*command, "--simulate", trouble=trouble))
    if lost := [name for name, change in planned.items() if not change.new and name not in added]:
        raise RolloutError(f"{trouble}\napt would remove {some(lost)}.")
