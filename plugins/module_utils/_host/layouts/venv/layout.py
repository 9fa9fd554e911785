"""A virtual environment a release, and a symbolic link to the active one. A location is such a directory."""

from __future__ import annotations

from pathlib import Path

from ...._errors import RolloutError
from ...._records import Install, Kind, LoadedCode, Obstacle, StageArguments, StageResult
from ...system import files, processes, units
from .. import addon_files, installs
from ..base import Layout, Review, refusal
from . import build as builder
from . import review
from .environments import UNFINISHED, Build, packages_directory

# Where a site names the privileged helpers, which must follow the release.
HELPER_FILES = ("sudoers", "sudoers.d/*", "cinder/*.conf", "cinder/*.ini", "cinder/cinder.conf.d/*.conf")


class VenvLayout(Layout):
    watched: tuple[str, ...] = ("lib", "etc")

    def stage(self, arguments: StageArguments) -> StageResult:
        is_there = self.describe(arguments["location"]) is not None
        if is_there and not self.review(arguments).is_stale:
            return {"changed": False}
        return builder.build(self._build(arguments), again=is_there)

    def review(self, arguments: StageArguments) -> Review:
        if self.data.get("own_tool"):
            return super().review(arguments)
        if self.describe(arguments["location"]):
            return review.of_staged(self._build(arguments), is_named_by_units=self.is_half_activated())
        return Review(False, list(review.before_building(self._build(arguments))))

    def activate(self, location: str, build: str | None) -> bool:
        config, packages = self.config, packages_directory(Path(location))
        if packages is None:
            raise RolloutError(f"{location} is gone. Put that environment back, then run again.")
        if build:
            changes = [addon_files.make_importable(config, packages, build), self._put_stand_in()]
            changes += [self.switch(location), addon_files.configure(config, build)]
        else:
            changes = [addon_files.configure(config, None), self.switch(location)]
            changes.append(addon_files.make_importable(config, packages, None))
        return any(changes)

    def offer_addon(self, location: str, build: str) -> bool:
        packages = packages_directory(Path(location))
        return addon_files.make_importable(self.config, packages, build) if packages else False

    def active(self) -> str:
        return self.resolve(self.data["link"])

    def resolve(self, target: str) -> str:
        return str(Path(target).resolve())

    def describe(self, location: str) -> Install | None:
        packages = packages_directory(Path(location))
        return installs.describe(packages, location) if packages and not Path(location, UNFINISHED).exists() else None

    def argv(self, program: str, location: str) -> list[str]:
        return [f"{location}/bin/{program}"]

    def loaded(self, kind: Kind) -> LoadedCode:
        pid = self.pid(kind)
        for packages in processes.packages_directories(pid):
            if version := installs.version(packages):
                return {"location": str(packages.parents[2]), "version": version, "addon": processes.addon_build(pid)}
        return {"location": None, "version": None, "addon": processes.addon_build(pid)}

    def staging_place(self, target: str | None) -> str:
        return target or self.active()

    def switch(self, location: str) -> bool:
        """Make the next start run this location. True if that changed anything."""
        return files.link(Path(self.data["link"]), Path(location))

    def obstacles(self) -> list[Obstacle]:
        link, location = self.data["link"], self.active()
        if not Path(link).is_symlink():
            remedy = "Make it a link to the running release's directory."
            return [refusal("switch", f"{link} is not a symbolic link.", remedy)]
        helpers = [path for pattern in HELPER_FILES for path in Path("/etc").glob(pattern) if path.is_file()]
        texts = {str(path): path.read_text(errors="replace") for path in helpers}
        texts.update({name: units.show(name).command for name in self.config.units.values()})
        return [
            refusal("switch", f"{name} would keep using {location}.", f"Name {link} there instead.")
            for name, text in sorted(texts.items())
            if f"{location}/" in text
        ]

    def _build(self, arguments: StageArguments) -> Build:
        running, target = Path(self.active()), Path(arguments["location"])
        return Build(running, target, arguments["recipe"], arguments["drivers"], self.user, self.watched)

    def _put_stand_in(self) -> bool:
        api = self.loaded("api") if "api" in self.config.units else None
        packages = api and api["location"] and not api["addon"] and packages_directory(Path(api["location"]))
        return addon_files.put_stand_in(packages) if packages else False
