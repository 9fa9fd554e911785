"""Distribution packages. A location is the version of the package that holds Cinder's code.

One location is installed. Others lie unpacked beside it, each in `<root>/<version>/files`.
"""

from __future__ import annotations

import json
import re
import time
from pathlib import Path

from ..._common import Json, RolloutError
from .. import installs, processes, units
from ..packages import dpkg, mod_wsgi
from .base import Obstacle, Store

VERSION = re.compile(r"(\d+:)?(\d+(?:\.\d+)*)[\w.+~^-]*", re.ASCII)


class Packages(Store):
    @property
    def journal(self) -> Path:
        """Present from the start of an install to its end."""
        return Path(self.layout["root"], "installing.json")

    @property
    def stamp(self) -> Path:
        """Touched at the end of an install, which may replace libraries after Cinder."""
        return Path(self.layout["root"], "installed")

    def directory(self, location: str) -> Path:
        # A colon would split PYTHONPATH.
        return Path(self.layout["root"], location.replace(":", "_"))

    def files(self, location: str) -> Path:
        return self.directory(location) / "files"

    def modules(self, root: Path = Path("/")) -> Path | None:
        return next((found.parents[1] for found in root.glob(f"{self.layout['modules']}/cinder/__init__.py")), None)

    def installed(self) -> str:
        name = self.layout["package"]
        if self.layout["manager"] == "rpm":
            answer = dpkg.attempt("rpm", "--query", "--queryformat", "%{EVR}", name)
        else:
            answer = dpkg.attempt("dpkg-query", "--show", "--showformat", "${Version}", name)
        if answer.returncode or not answer.stdout:
            raise RolloutError(f"The package {name} is not installed. Check rollout_layout and rollout_preset.")
        return answer.stdout

    def active(self) -> str:
        """A half-done install passes for its older side, whose unpacked copy is whole."""
        if self.is_half_activated():
            return str(json.loads(self.journal.read_text(encoding="utf-8"))["older"])
        return self.installed()

    def is_half_activated(self) -> bool:
        return self.journal.exists()

    def is_in_place(self, location: str) -> bool:
        return not self.is_half_activated() and location == self.installed()

    def resolve(self, target: str) -> str | None:
        installed = self.installed()
        if self.layout["target_is_named"]:
            return with_epoch(target, installed)
        if belongs(installed, target):
            return installed
        if self.layout.get("own_tool"):
            return None
        if self.layout["manager"] == "rpm":
            return target  # Refused by its obstacle.
        candidate = dpkg.candidate(self.layout["package"])
        return candidate if candidate and belongs(candidate, target) else None

    def describe(self, location: str) -> Json | None:
        modules = self.modules(Path("/") if self.is_in_place(location) else self.files(location))
        return installs.describe(modules, location) if modules else None

    def argv(self, program: str, location: str) -> list[str]:
        python = self.layout["python"]
        if self.is_in_place(location):
            return [python if program == "python" else f"/usr/bin/{program}"]
        files = self.files(location)
        if not (modules := self.modules(files)):
            raise RolloutError(f"Cinder {location} is not unpacked in {files}. Put it back there, then run again.")
        paths = {
            "PYTHONPATH": sorted({modules, *files.glob("usr/lib64/python3*/site-packages")}),
            "LD_LIBRARY_PATH": [*files.glob("usr/lib/*-linux-*"), *files.glob("usr/lib64")],
        }
        settings = [f"{name}={':'.join(map(str, found))}" for name, found in paths.items() if found]
        return ["env", *settings, python, *([] if program == "python" else [f"{files}/usr/bin/{program}"])]

    def loaded(self, kind: str) -> Json:
        members = self._daemons(kind) or [self.pid(kind)]
        addon = next(filter(None, map(processes.addon_build, members)), None)
        mapped = [directory for member in members for directory in processes.packages_directories(member)]
        if not any(str(directory).startswith("/usr/lib") for directory in mapped):
            return {"location": None, "version": None, "addon": addon}
        return {**self._code_at(time.time() - max(map(processes.age, members))), "addon": addon}

    def recycle(self, kind: str) -> bool:
        daemons = self._daemons(kind)
        mod_wsgi.replace(daemons)
        return bool(daemons)

    def staging_place(self, target: str | None) -> str:
        return str(self.layout["root"])

    def obstacles(self) -> list[Obstacle]:
        found = self._web_server_notes()
        if self.layout.get("own_tool"):
            return found
        if self.layout["manager"] == "rpm":
            message = "Upgrading Cinder's RPMs restarts its services, and this layout cannot prevent that."
            remedy = "Unset rollout_release to roll out the add-on alone, or use rollout_layout=custom for the release."
            return [*found, Obstacle("switch", "fail", message, remedy)]
        return found if self.is_half_activated() else [*found, *self._foreign_work()]

    def _daemons(self, kind: str) -> list[int]:
        return mod_wsgi.daemons(units.show(self.site.units[kind]), self.site.user) if kind == "api" else []

    def _code_at(self, started: float) -> Json:
        """What a process that started then has imported. Nothing in /proc names a Python package's version."""
        installed, modules = self.installed(), self.modules()
        version = modules and installs.version(modules)
        witnesses = [self.stamp, *([modules / "cinder/__init__.py"] if modules else [])]
        changed = max((file.stat().st_ctime for file in witnesses if file.exists()), default=0)
        if started > changed and not self.is_half_activated():
            return {"location": installed, "version": version}
        earlier = dpkg.version_at(self.layout["package"], started) or installed
        # It may have imported from both copies, so it matches no location, not even after a rollback.
        # Only another major version makes its restart an upgrade, with pins and migrations.
        is_same_major = release(earlier)[0] == release(installed)[0]
        return {
            "location": f"{earlier} (since replaced)",
            "version": version if is_same_major else ".".join(release(earlier)),
        }

    def _foreign_work(self) -> list[Obstacle]:
        found = []
        if dpkg.is_interrupted():
            remedy = "Finish it with `dpkg --configure --pending`, which may restart services."
            found.append(Obstacle("switch", "fail", "dpkg has unfinished work.", remedy))
        installed = self.installed()
        for kind in () if self.directory(installed).exists() else self.site.units:
            running = self.loaded(kind)["version"]
            if running and release(running)[0] != release(installed)[0]:
                message = f"Cinder {running} still runs, but {installed} was installed over it, with no way back."
                found.append(Obstacle(kind, "fail", message, "Install the running version again, restarting nothing."))
        return found

    def _web_server_notes(self) -> list[Obstacle]:
        unit = "api" in self.site.units and units.show(self.site.units["api"])
        if not unit or unit.name not in mod_wsgi.SERVERS:
            return []
        if self._daemons("api"):
            message = f"The API is in {unit.name}. Only Cinder's own WSGI processes there will be replaced."
            remedy = "Its other sites go on serving, except in a jump over a release, which stops the whole server."
        else:
            message = f"The API has no WSGI daemon process of {self.site.user}'s, so all of {unit.name} will restart."
            remedy = f"Drain its other sites, or give Cinder a WSGIDaemonProcess with user={self.site.user}."
        return [Obstacle("api", "warn", message, remedy)]


def release(version: str) -> list[str]:
    """The numbers of Cinder's own version in a package's."""
    return _parsed(version)[2].split(".")


def belongs(version: str, wanted: str) -> bool:
    numbers = wanted.split(".")
    return release(version)[: len(numbers)] == numbers


def with_epoch(typed: str, installed: str) -> str:
    """File names and announcements leave the epoch out, or escape its colon."""
    version = typed.replace("%3a", ":")
    return version if _parsed(version)[1] else f"{_parsed(installed)[1] or ''}{version}"


def _parsed(version: str) -> re.Match[str]:
    if not (match := VERSION.fullmatch(version)):
        raise RolloutError(f"{version!r} is not a package version. Write it as in 2:26.1.0-1.")
    return match
