"""The packages layout: fetch a version beside the installed one, and install it or go back with no repository.

A location's directory has `debs`, which take the host there, their `changes.json`, and their unpacked `files`.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..._common import Json, RolloutError, last_lines, some
from .. import addon, files, units
from ..agent import Agent
from ..site import Site
from ..stores.packages import Packages, release
from . import dpkg, maintainer_scripts, repack
from .dpkg import Change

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


def stage(site: Site, _agent: Agent, location: str) -> Json:
    store = Packages(site)
    if store.describe(location):
        return {"changed": False}
    if store.is_half_activated():
        raise RolloutError("An install was interrupted. Finish that rollout or roll it back before you stage another.")
    dpkg.wait_for_lock()
    own = _cinder_packages(store)
    changes = _solve(store, own, location)
    with _filling(store.directory(location), changes) as debs:
        wanted = [f"{name}={change.new}" for name, change in changes.items()]
        dpkg.run("apt-get", "download", *wanted, cwd=debs, trouble="The download failed. Fix this, then run again.")
        for deb in list(debs.iterdir()):
            deb.rename(debs / f"{deb.name.partition('_')[0]}.deb")
    _keep_installed(store, changes)
    others = [name for name, change in changes.items() if change.old and name not in own]
    return {"notice": others and f"Cinder {location} also upgrades {some(others, 20)}. Only Cinder will be restarted."}


def activate(site: Site, _agent: Agent, location: str, build: str | None) -> Json:
    """The order keeps the drop-in from ever naming code that the next start cannot import."""
    store = Packages(site)
    changed = not build and addon.configure(site, None)
    if not store.is_in_place(location):
        _install(store, location)
        changed = True
    # No package owns these files or the drop-in, so later upgrades leave them alone.
    modules = Path(str(store.modules()))
    changes = [addon.make_importable(site, modules, build)]
    if build and "api" in site.units and not store.loaded("api")["addon"]:
        changes.append(addon.put_stand_in(modules))
    changes.append(addon.configure(site, build))
    return {"changed": changed or any(changes)}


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


def _cinder_packages(store: Packages) -> list[str]:
    installed = dpkg.installed()
    return [name for name, one in installed.items() if one.source == installed[store.layout["package"]].source]


def _solve(store: Packages, own: list[str], location: str) -> dict[str, Change]:
    # One dead source must not stop a rollout that does not need it.
    update = dpkg.attempt("apt-get", "update")
    if location not in (offered := dpkg.offered(store.layout["package"])):
        raise RolloutError(
            f"apt has no Cinder {location}, and offers {some(offered) or 'no other'}. "
            f"Correct rollout_package_version or apt's sources.\n{last_lines(update.stderr, 5)}"
        )
    trouble = f"apt cannot install Cinder {location}; nothing was changed. Fix this, then run again."
    changes = dpkg.changes(dpkg.run(*INSTALL, "--simulate", *(f"{name}={location}" for name in own), trouble=trouble))
    if reason := refusal(changes, own, dpkg.run("apt-mark", "showhold").split()):
        raise RolloutError(f"Cinder {location} cannot be rolled out; nothing was changed. {reason}")
    return changes


@contextmanager
def _filling(final: Path, changes: dict[str, Change]) -> Iterator[Path]:
    """Yields the directory for the packages. The location appears only once it is whole."""
    partial = final.with_name(f".{final.name}")
    shutil.rmtree(partial, ignore_errors=True)
    with files.writing(final, partial):
        (partial / "debs").mkdir(parents=True)
        yield partial / "debs"
        for deb in (partial / "debs").iterdir():
            dpkg.run("dpkg-deb", "--extract", deb, partial / "files")
        # A kept copy of a set-user-ID program would outlive its security fix.
        dpkg.run("chmod", "--recursive", "ug-s", partial)
        files.put(partial / "changes.json", json.dumps(changes))
        dpkg.run("sync", "--file-system", partial)
    shutil.rmtree(final, ignore_errors=True)
    partial.rename(final)


def _changes_in(directory: Path) -> dict[str, Change]:
    file = directory / "changes.json"
    found = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    return {name: Change(*versions) for name, versions in found.items()}


def _keep_installed(store: Packages, changes: dict[str, Change]) -> None:
    """Make sure of the way back from these changes."""
    directory = store.directory(store.installed())
    undo = {name: Change(change.new, change.old) for name, change in changes.items() if change.old}
    if not undo.items() <= _changes_in(directory).items():
        with _filling(directory, undo) as debs:
            for name in undo:
                repack.build(name, debs / f"{name}.deb")


def _install(store: Packages, location: str) -> None:
    if not (staged := _changes_in(store.directory(location))):
        raise RolloutError(
            f"{store.directory(location)} is gone, so Cinder {location} cannot be installed. "
            "Copy that directory from another host, then run again."
        )
    dpkg.wait_for_lock()
    resuming = store.is_half_activated()
    journal = json.loads(store.journal.read_text(encoding="utf-8")) if resuming else _begin(store, location, staged)
    debs = [store.directory(location) / f"debs/{name}.deb" for name in staged if name not in journal["left"]]
    trouble = f"Installing Cinder {location} failed, and nothing was restarted. Fix this, then run again or roll back."
    with maintainer_scripts.restrained() as environment:
        if resuming:
            # apt will not touch what dpkg left half done. Whatever fails here, the install below mends or reports.
            dpkg.attempt("dpkg", "--unpack", *KEEP_EDITED, *debs, cwd=Path("/"), **environment)
            dpkg.attempt("dpkg", "--configure", "--pending", *KEEP_EDITED, cwd=Path("/"), **environment)
        options = [f"-oDPkg::Options::={flag}" for flag in KEEP_EDITED] + (["--fix-broken"] if resuming else [])
        command = [*INSTALL, *OFFLINE, *options, *map(str, debs)]
        _check_removals(store, command, trouble)
        dpkg.run(*command, trouble=trouble, cwd=Path("/"), **environment)
    for mark in ("auto", "hold"):
        if names := sorted(set(journal[mark]).intersection(staged, dpkg.installed())):
            dpkg.run("apt-mark", mark, *names)
    units.systemctl("daemon-reload")
    with files.writing(store.stamp):
        store.stamp.touch()
    store.journal.unlink()


def _begin(store: Packages, location: str, staged: dict[str, Change]) -> Json:
    """Decide what to install, and note what a later run needs if this one dies."""
    now = {name: package.version for name, package in dpkg.installed().items()}
    own, here = _cinder_packages(store), store.installed()
    # A library that the site has changed since the staging is no longer the rollout's to change.
    changes = {
        name: Change(now.get(name, ""), change.new)
        for name, change in staged.items()
        if name in own or now.get(name, "") == change.old
    }
    _keep_installed(store, changes)
    journal = {
        "older": here if dpkg.is_older(here, location) else location,
        "left": sorted(staged.keys() - changes.keys()),
        # Installing from a file would clear these marks.
        "auto": [*dpkg.run("apt-mark", "showauto").split(), *(changes.keys() - now.keys())],
        "hold": dpkg.run("apt-mark", "showhold").split(),
    }
    files.put(store.journal, json.dumps(journal))
    dpkg.run("sync", store.journal, store.journal.parent)
    return journal


def _check_removals(store: Packages, command: list[str], trouble: str) -> None:
    """Going back may remove what an upgrade added, and nothing else."""
    staged = [_changes_in(directory) for directory in Path(store.layout["root"]).glob("[0-9]*")]
    added = {name for changes in staged for name, change in changes.items() if not change.old}
    planned = dpkg.changes(dpkg.run(*command, "--simulate", trouble=trouble))
    if lost := [name for name, change in planned.items() if not change.new and name not in added]:
        raise RolloutError(f"{trouble}\napt would remove {some(lost)}.")
