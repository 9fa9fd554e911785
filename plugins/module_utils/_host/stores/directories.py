"""A virtual environment a release, and a symbolic link to the active one. A location is such a directory."""

from __future__ import annotations

from pathlib import Path

from ..._common import Json
from .. import files, installs, processes, units
from .base import Obstacle, Store

# Present while an install is under way, so that a killed one is not taken for a whole one.
UNFINISHED = ".rollout-unfinished"
# Where a site names the privileged helpers, which must follow the release.
HELPER_FILES = ("sudoers", "sudoers.d/*", "cinder/*.conf", "cinder/*.ini", "cinder/cinder.conf.d/*.conf")


class Directories(Store):
    def active(self) -> str:
        return self.resolve(self.layout["link"])

    def resolve(self, target: str) -> str:
        return str(Path(target).resolve())

    def describe(self, location: str) -> Json | None:
        packages = packages_directory(Path(location))
        return installs.describe(packages, location) if packages and not Path(location, UNFINISHED).exists() else None

    def argv(self, program: str, location: str) -> list[str]:
        return [f"{location}/bin/{program}"]

    def loaded(self, kind: str) -> Json:
        pid = self.pid(kind)
        found: Json = {"location": None, "version": None}
        for packages in processes.packages_directories(pid):
            if version := installs.version(packages):
                found = {"location": str(packages.parents[2]), "version": version}
                break
        return {**found, "addon": processes.addon_build(pid)}

    def staging_place(self, target: str | None) -> str:
        return target or self.active()

    def switch(self, location: str) -> bool:
        """Make the next start run this location. True if that changed anything."""
        return files.link(Path(self.layout["link"]), Path(location))

    def obstacles(self) -> list[Obstacle]:
        link, location = self.layout["link"], self.active()
        if not Path(link).is_symlink():
            remedy = "Make it a link to the running release's directory."
            return [Obstacle("switch", "fail", f"{link} is not a symbolic link.", remedy)]
        helpers = [path for pattern in HELPER_FILES for path in Path("/etc").glob(pattern) if path.is_file()]
        texts = {str(path): path.read_text(errors="replace") for path in helpers}
        texts.update({name: units.show(name).command for name in self.site.units.values()})
        return [
            Obstacle("switch", "fail", f"{name} would keep using {location}.", f"Name {link} there instead.")
            for name, text in sorted(texts.items())
            if f"{location}/" in text
        ]


def packages_directory(location: Path) -> Path | None:
    return next(location.glob("lib/python3*/site-packages"), None)


def carry_links(running: Path, target: Path) -> None:
    """Lend an environment the same packages of the system as the running one, such as Ceph's bindings."""
    old, new = packages_directory(running), packages_directory(target)
    if not (old and new):
        return
    for entry in old.iterdir():
        if entry.is_symlink() and not entry.resolve().is_relative_to(running) and not (new / entry.name).exists():
            files.link(new / entry.name, entry.resolve())
