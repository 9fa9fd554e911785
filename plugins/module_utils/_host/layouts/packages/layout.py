"""Distribution packages. A location is the version of the package that holds Cinder's code."""

from __future__ import annotations

import time
from pathlib import Path

from ...._errors import RolloutError
from ...._records import Install, Kind, LoadedCode, Obstacle, Result, StageArguments
from ...config import HostConfig
from ...system import processes, units
from .. import addon_files, installs
from ..base import Layout, refusal
from . import apt, dpkg, mod_wsgi
from .copies import Copies
from .versions import belongs, release, with_epoch


class PackagesLayout(Layout):
    def __init__(self, config: HostConfig) -> None:
        super().__init__(config)
        self.copies = Copies(self.data)

    def stage(self, arguments: StageArguments) -> Result:
        if self.describe(arguments["location"]):
            return {"changed": False}
        return {"notice": apt.fetch(self.copies, arguments["location"])}

    def activate(self, location: str, build: str | None) -> bool:
        changed = not build and addon_files.configure(self.config, None)
        if not self.copies.is_in_place(location):
            apt.install(self.copies, location)
            changed = True
        # No package owns these files or the drop-in, so later upgrades leave them alone.
        modules = Path(str(self.copies.modules()))
        changes = [addon_files.make_importable(self.config, modules, build)]
        if build and "api" in self.config.units and not self.loaded("api")["addon"]:
            changes.append(addon_files.put_stand_in(modules))
        changes.append(addon_files.configure(self.config, build))
        return changed or any(changes)

    def unpack_directory(self, location: str) -> str:
        return str(self.copies.files(location))

    def is_half_activated(self) -> bool:
        return self.copies.is_half_activated()

    def active(self) -> str:
        """A half-done install passes for its older side, whose unpacked copy is whole."""
        if self.is_half_activated():
            return self.copies.read_journal()["older"]
        return self.copies.installed()

    def resolve(self, target: str) -> str | None:
        installed = self.copies.installed()
        if self.data["target_is_named"]:
            return with_epoch(target, installed)
        if belongs(installed, target):
            return installed
        if self.data.get("own_tool"):
            return None
        if self.data["manager"] == "rpm":
            return target  # Refused by its obstacle.
        candidate = dpkg.candidate(self.data["package"])
        return candidate if candidate and belongs(candidate, target) else None

    def describe(self, location: str) -> Install | None:
        modules = self.copies.modules(Path("/") if self.copies.is_in_place(location) else self.copies.files(location))
        return installs.describe(modules, location) if modules else None

    def argv(self, program: str, location: str) -> list[str]:
        python = self.data["python"]
        if self.copies.is_in_place(location):
            return [python if program == "python" else f"/usr/bin/{program}"]
        files = self.copies.files(location)
        if not (modules := self.copies.modules(files)):
            raise RolloutError(f"Cinder {location} is not unpacked in {files}. Put it back there, then run again.")
        paths = {
            "PYTHONPATH": sorted({modules, *files.glob("usr/lib64/python3*/site-packages")}),
            "LD_LIBRARY_PATH": [*files.glob("usr/lib/*-linux-*"), *files.glob("usr/lib64")],
        }
        settings = [f"{name}={':'.join(map(str, found))}" for name, found in paths.items() if found]
        return ["env", *settings, python, *([] if program == "python" else [f"{files}/usr/bin/{program}"])]

    def loaded(self, kind: Kind) -> LoadedCode:
        members = self._daemons(kind) or [self.pid(kind)]
        addon = next(filter(None, map(processes.addon_build, members)), None)
        mapped = [directory for member in members for directory in processes.packages_directories(member)]
        if not any(str(directory).startswith("/usr/lib") for directory in mapped):
            return {"location": None, "version": None, "addon": addon}
        location, version = self._code_at(time.time() - max(map(processes.age, members)))
        return {"location": location, "version": version, "addon": addon}

    def recycle(self, kind: Kind) -> bool:
        daemons = self._daemons(kind)
        mod_wsgi.replace(daemons)
        return bool(daemons)

    def staging_place(self, target: str | None) -> str:
        return self.data["root"]

    def obstacles(self) -> list[Obstacle]:
        found = self._web_server_notes()
        if self.data.get("own_tool"):
            return found
        if self.data["manager"] == "rpm":
            message = "Upgrading Cinder's RPMs restarts its services, and this layout cannot prevent that."
            remedy = "Unset rollout_release to roll out the add-on alone, or use rollout_layout=custom for the release."
            return [*found, refusal("switch", message, remedy)]
        return found if self.is_half_activated() else [*found, *self._foreign_work()]

    def _daemons(self, kind: Kind) -> list[int]:
        return mod_wsgi.daemons(units.show(self.config.units[kind]), self.config.user) if kind == "api" else []

    def _code_at(self, started: float) -> tuple[str, str | None]:
        """The location and version of a process that started then. Nothing in /proc names a package's version."""
        installed, modules = self.copies.installed(), self.copies.modules()
        version = installs.version(modules) if modules else None
        witnesses = [self.copies.stamp, *([modules / "cinder/__init__.py"] if modules else [])]
        changed = max((file.stat().st_ctime for file in witnesses if file.exists()), default=0)
        if started > changed and not self.is_half_activated():
            return installed, version
        earlier = dpkg.version_at(self.data["package"], started) or installed
        # It may have imported from both copies, so it matches no location, not even after a rollback.
        # Only another major version makes its restart an upgrade, with pins and migrations.
        is_same_major = release(earlier)[0] == release(installed)[0]
        return f"{earlier} (since replaced)", version if is_same_major else ".".join(release(earlier))

    def _foreign_work(self) -> list[Obstacle]:
        found = []
        if dpkg.is_interrupted():
            remedy = "Finish it with `dpkg --configure --pending`, which may restart services."
            found.append(refusal("switch", "dpkg has unfinished work.", remedy))
        installed = self.copies.installed()
        for kind in () if self.copies.directory(installed).exists() else self.config.units:
            running = self.loaded(kind)["version"]
            if running and release(running)[0] != release(installed)[0]:
                message = f"Cinder {running} still runs, but {installed} was installed over it, with no way back."
                found.append(refusal(kind, message, "Install the running version again, restarting nothing."))
        return found

    def _web_server_notes(self) -> list[Obstacle]:
        unit = "api" in self.config.units and units.show(self.config.units["api"])
        if not unit or unit.name not in mod_wsgi.SERVERS:
            return []
        if self._daemons("api"):
            message = f"The API is in {unit.name}. Only Cinder's own WSGI processes there will be replaced."
            remedy = "Its other sites go on serving, except in a jump over a release, which stops the whole server."
        else:
            message = f"The API has no WSGI daemon process of {self.config.user}'s, so all of {unit.name} will restart."
            remedy = f"Drain its other sites, or give Cinder a WSGIDaemonProcess with user={self.config.user}."
        return [Obstacle(on="api", level="warn", message=message, remedy=remedy)]
