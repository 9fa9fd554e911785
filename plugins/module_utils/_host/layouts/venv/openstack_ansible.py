"""Virtual environments as OpenStack-Ansible keeps them: files name the active one, and /etc/cinder leads into it."""

from __future__ import annotations

import configparser
import json
import os
import re
from pathlib import Path
from shlex import quote

from ...._errors import RolloutError
from ...._inside.addon import PATH_FILE
from ...._records import Obstacle
from ...system import files, units
from .. import addon_files
from .environments import carry_links
from .layout import VenvLayout

CONFIGURATION = "etc/cinder"
# OpenStack-Ansible keeps the release's own copy of a file under this suffix, and applies the site's overrides to it.
ORIGINAL = ".original"
# OpenStack-Ansible's units run this before each start, once the site has the settings that a run writes for it.
CARRY_OVER_FILE = "carry-over.sh"


class OpenStackAnsibleLayout(VenvLayout):
    # Activation carries the configuration over.
    watched = ("lib",)

    def activate(self, location: str, build: str | None) -> bool:
        changed = files.put(Path(self.config.addon_root, CARRY_OVER_FILE), build and self._carry_over_script(build))
        return super().activate(location, build) or changed

    def active(self) -> str:
        link = Path(self.data["link"])
        location = str(link.resolve()).removesuffix(f"/{CONFIGURATION}")
        if not (link.is_symlink() and self._environment.fullmatch(location)):
            raise RolloutError(
                f"{link} does not lead to {self.data['prefix']}<tag>/{CONFIGURATION}, as OpenStack-Ansible's source "
                "install has it. Check rollout_preset and rollout_venv_root."
            )
        return location

    def resolve(self, target: str) -> str:
        location = super().resolve(target)
        if not self._environment.fullmatch(location):
            raise RolloutError(f"OpenStack-Ansible could not use {target}. Name the target {self.data['prefix']}<tag>.")
        return location

    def is_half_activated(self) -> bool:
        return any(self._renamed(text, self.active()) != text for text in self._naming().values())

    def obstacles(self) -> list[Obstacle]:
        return []

    def switch(self, location: str) -> bool:
        """Each step leaves a host that starts. The link goes last, so a switch that is cut short shows."""
        running, changes = self.active(), []
        if running != location:
            carry_links(Path(running), Path(location))
            self._carry_configuration(Path(running, CONFIGURATION), location)
        for file, text in self._naming().items():
            changes.append(files.put(file, self._renamed(text, location), like=file))
        if any(changes) or running != location:
            units.systemctl("daemon-reload")
        if running != location:
            link = Path(self.data["link"])
            # Relative, as OpenStack-Ansible makes it.
            files.link(link, Path(os.path.relpath(Path(location, CONFIGURATION), link.parent)))
        return running != location or any(changes)

    def _carry_over_script(self, build: str) -> str:
        config, active, path = self.config, self.active(), Path(self.config.drop_in).resolve()
        drop_in = quote(str(path.relative_to(active) if path.is_relative_to(active) else path))
        code = quote(str(Path(config.addon_root, build)))
        return f"""\
# Written by rollout.cinder. Gives the add-on to the environment $1, if that lacks it and the add-on fits its Cinder.
set -e
cd "$1"
path_file=$(echo lib/python3.*/site-packages)/{PATH_FILE}
[ ! -e "$path_file" ] || [ ! -e {drop_in} ] || exit 0
runuser -u {quote(config.user)} -- env -C {code} "$1/bin/python" -m cinder_backup_status fit
put() {{ install -D -m 644 /dev/stdin "$1.$$" && mv "$1.$$" "$1" || {{ rm -f "$1.$$"; exit 1; }}; }}
printf %s {quote(addon_files.path_entry(config, build))} | put "$path_file"
printf %s {quote(addon_files.drop_in_text(config, build))} | put {drop_in}
"""

    @property
    def _environment(self) -> re.Pattern[str]:
        root, _slash, start = self.data["prefix"].rpartition("/")
        return re.compile(rf"(?:{re.escape(str(Path(root)))}|{re.escape(os.path.realpath(root))})/{start}[\w.+~-]+")

    def _renamed(self, text: str, location: str) -> str:
        return self._environment.sub(
            lambda found: found[0] if os.path.realpath(found[0]) == location else location, text
        )

    def _naming(self) -> dict[Path, str]:
        """The files outside the environments that may name one."""
        of_units = units.systemctl(
            "show", "--property=FragmentPath,DropInPaths", "--value", *self.config.units.values()
        )
        others = [file for pattern in self.data["naming"] for file in Path("/").glob(pattern.lstrip("/"))]
        found = [file for file in (*map(Path, of_units.split()), *others) if not file.name.startswith(".")]
        return {file.resolve(): files.read(file) for file in found if file.is_file()}

    def _carry_configuration(self, source: Path, location: str) -> None:
        """What the site wrote follows the services. What the release brought is the new release's."""
        target = Path(location, CONFIGURATION)
        drop_in = Path(self.config.drop_in).resolve()
        if drop_in.is_relative_to(source) and not drop_in.exists():
            files.put(target / drop_in.relative_to(source), None)
        for old in (source, *sorted(source.rglob("*"))):
            new = target / old.relative_to(source)
            if old.is_symlink():
                files.link(new, Path(self._renamed(str(old.readlink()), location)))
            elif old.is_dir():
                with files.writing(new):
                    new.mkdir(parents=True, exist_ok=True)
                files.own(new, like=old)
            elif old.suffix == ORIGINAL:
                continue
            elif new.exists() and _is_the_releases(old):
                files.own(new, like=old)
            else:
                if new.exists() and _original(old).exists() and not _original(new).exists():
                    files.put(_original(new), files.read(new), like=new)
                files.put(new, self._renamed(files.read(old), location), like=old)


def _is_the_releases(file: Path) -> bool:
    if file.parent.name == "rootwrap.d":
        return file.name == "volume.filters"
    return _original(file).exists() and _meaning(file) == _meaning(_original(file))


def _meaning(file: Path) -> object:
    """OpenStack-Ansible rewrites a file in its own style even when there is nothing to override."""
    text = files.read(file)
    try:
        if ".json" in file.suffixes:
            return json.loads(text)
        parser = configparser.RawConfigParser(strict=False)
        parser.read_string(text)
    except (ValueError, configparser.Error):
        return text
    return {name: dict(section) for name, section in parser.items()}


def _original(file: Path) -> Path:
    return file.with_name(file.name + ORIGINAL)
