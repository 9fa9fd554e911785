"""A container a service, each started by a unit. A location is an image tag."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ..._common import Json, RolloutError
from .. import processes, units
from ..containers import addon_mounts, configuration, one_off, replacements, settings
from ..containers.engine import Engine, split_reference
from .base import Obstacle, Store, config_flags

STARTS_A_CONTAINER = re.compile(r"argv\[\]=(\S*(?:docker|podman)) (?:container )?start (?:-\S+ )*([\w.-]+)")
TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
INITS = ("dumb-init", "tini", "catatonit", "docker-init", "podman-init")
DEFAULT_CONFIG = ["--config-file", "/etc/cinder/cinder.conf"]
# The pipe lets a user other than root open /dev/stdin.
DUMP = 'cat | "$(command -v mariadb-dump || echo mysqldump)" "$@"'


class Images(Store):
    @cached_property
    def units(self) -> dict[str, units.Unit]:
        return {kind: units.show(name) for kind, name in self.site.units.items()}

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.layout["engine"] or self._started_by(self.site.first_kind)[1])

    @cached_property
    def names(self) -> dict[str, str]:
        return {kind: self.layout["containers"].get(kind) or self._started_by(kind)[2] for kind in self.site.units}

    def current(self, kind: str) -> Json:
        """The container that has the service's name or, in the middle of a swap, is about to."""
        return self._containers.get(self.names[kind]) or self.next(kind)

    def next(self, kind: str) -> Json:
        """The container that the service's next start runs."""
        name = self.names[kind]
        named, replacement = self._containers.get(name), replacements.listed().get(name)
        due = replacement and (not named or named["Id"] == replacement.old_id)
        if found := (replacement and due and self._containers.get(replacement.new_name)) or named:
            return found
        raise RolloutError(f"{self.engine.program} has no container {name}. Deploy it, or set rollout_containers.")

    def code_of(self, container: Json) -> tuple[str, str | None]:
        return split_reference(container["Config"]["Image"])[1], addon_mounts.build(container, self.site.addon_root)

    def image_of(self, container: Json) -> Json:
        return self._image(container["Image"]) or {}

    def reference(self, kind: str, location: str) -> str:
        given = self.next(kind)["Config"]["Image"]
        repository, tag = split_reference(given)
        return str(given) if tag == location else f"{repository}:{location}"

    def references(self, location: str) -> list[str]:
        return sorted({self.reference(kind, location) for kind in self.site.units})

    def contents(self, image: str) -> Json:
        return one_off.contents(self.engine, (self._image(image) or {})["Id"])

    def environment_flag(self, container: Json) -> str:
        """The container's own variables, through a file in memory: a command line would show them to others."""
        descriptor = os.memfd_create("environment")
        lines = settings.environment(container, self.image_of(container))
        os.write(descriptor, "".join(f"{line}\n" for line in lines if "\n" not in line).encode())
        return f"--env-file=/proc/{os.getpid()}/fd/{descriptor}"

    def active(self) -> str:
        return self.code_of(self.next(self.site.first_kind))[0]

    def active_build(self) -> str | None:
        return self.code_of(self.next(self.site.first_kind))[1]

    def is_half_activated(self) -> bool:
        return len({self.code_of(self.next(kind)) for kind in self.site.units}) > 1

    def resolve(self, target: str) -> str:
        if not TAG.fullmatch(target):
            raise RolloutError(f"{target} is not an image tag. Set rollout_image_tag to what follows the last colon.")
        return target

    def describe(self, location: str) -> Json | None:
        references = self.references(location)
        if not all(self._image(reference) for reference in references):
            return None
        found = {reference: self.contents(reference) for reference in references}
        if len({one["version"] for one in found.values()}) > 1:
            versions = ", ".join(f"{reference} has {one['version']}" for reference, one in found.items())
            raise RolloutError(f"The images hold different Cinders: {versions}. Pull or build them again, together.")
        return {**found[references[0]], "location": location}

    def argv(self, program: str, location: str) -> list[str]:
        kind = self.site.first_kind
        container, reference = self.next(kind), self.reference(kind, location)
        environment, mounts = self.environment_flag(container), self._configuration_mounts(container)
        return [self.engine.program, *one_off.beside(container, reference, program, environment, mounts)]

    def spawn(self, argv: list[str], **streams: Any) -> subprocess.Popen[Any]:
        return subprocess.Popen(argv, cwd="/", **streams)

    def compile(self, directory: Path, final: Path, location: str) -> None:
        one_off.byte_compile(self.engine, self.reference(self.site.first_kind, location), directory, final)

    def config_args(self, kind: str) -> list[str]:
        """Each service has its own file at the same path, so one-off containers get them at the host's paths."""
        container = self.next(kind)
        flags = self.site.config_args or config_flags(configuration.command_line(container)) or DEFAULT_CONFIG
        return [word if word.startswith("-") else str(configuration.source(container, word) or word) for word in flags]

    def host_path(self, kind: str, path: str) -> Path | None:
        return configuration.source(self.next(kind), path)

    def pid(self, kind: str) -> int:
        first = self._running(kind).get("State", {}).get("Pid", 0)
        if Path(processes.command_line(first).partition(" ")[0]).name not in INITS:
            return int(first)
        # Beside the service, an init adopts orphans such as privsep's daemon.
        return max(processes.descendants(first), key=processes.age, default=0)

    def loaded(self, kind: str) -> Json:
        if not (container := self._running(kind)):
            return {"location": None, "version": None, "addon": None}
        return {
            "location": self.code_of(container)[0],
            "version": self.contents(container["Image"])["version"],
            "addon": processes.addon_build(self.pid(kind)),
        }

    def staging_place(self, target: str | None) -> str:
        layers = self.current(self.site.first_kind).get("GraphDriver") or {}
        return str((layers.get("Data") or {}).get("UpperDir", "/var/lib"))

    def gentle_stop(self, kind: str, seconds: int) -> str:
        # The unit's own command has the engine kill the container, after 60 s in Kolla's.
        stop = f"ExecStop=\nExecStop={self.engine.program} stop -t {seconds} {self.names[kind]}\n"
        return f"[Service]\nTimeoutStopSec={seconds + 10}\n{stop}"

    def dump_command(self) -> list[str] | None:
        name = self.layout["database_container"]
        if name and self.engine.containers(name).get(name, {}).get("State", {}).get("Running"):
            return [self.engine.program, "exec", "--interactive", name, "sh", "-c", DUMP, "sh"]
        return super().dump_command()

    def obstacles(self) -> list[Obstacle]:
        return [obstacle for kind in self.site.units for obstacle in self._obstacles(kind)]

    def _obstacles(self, kind: str) -> Iterator[Obstacle]:
        name, container = self.names[kind], self.next(kind)
        reference, drop_ins = container["Config"]["Image"], str(Path(self.site.drop_in).parent)
        if "@" in reference:
            yield Obstacle(kind, "fail", f"{name} names its image by digest.", "Deploy it by tag.")
        elif self.code_of(container)[0] != self.active():
            message = (
                f"{name} has the image {reference}, while {self.names[self.site.first_kind]} has :{self.active()}."
            )
            yield Obstacle(kind, "fail", message, "Deploy all of a host's Cinder services with one tag.")
        elif (self._image(reference) or {}).get("Id") != container["Image"]:
            message = f"{reference} is no longer the image of {name}, so a new container would run other code."
            restore = f"{self.engine.program} tag {container['Image']} {reference}"
            yield Obstacle(kind, "fail", message, f"Give the newer image a tag of its own, then run `{restore}`.")
        hidden = configuration.source(container, drop_ins)
        copies = [copy["dest"] for copy in configuration.kolla_manifest(container).get("config_files", [])]
        if (hidden and hidden.exists() and not hidden.is_relative_to(self.site.addon_root)) or any(
            Path(copy).is_relative_to(drop_ins) for copy in copies
        ):
            message = f"{name} has files of its own in {drop_ins}, where the add-on's drop-in is mounted."
            yield Obstacle("addon", "fail", message, "Move their options into cinder.conf.")

    def _configuration_mounts(self, container: Json) -> dict[str, str]:
        """What the service only reads or has under /etc, less the add-on, and every service's configuration."""
        mounts = {
            mount["Destination"]: mount["Source"]
            for mount in container["Mounts"]
            if (not mount["RW"] or mount["Destination"].startswith("/etc/"))
            and not Path(mount["Source"]).is_relative_to(self.site.addon_root)
        }
        paths = [word for kind in self.site.units for word in self.config_args(kind) if word.startswith("/")]
        return {**mounts, **{path: path for path in paths if Path(path).exists()}}

    def _started_by(self, kind: str) -> re.Match[str]:
        unit = self.units[kind]
        if found := STARTS_A_CONTAINER.search(unit.command):
            return found
        if not unit.exists:
            raise RolloutError(f"There is no unit {unit.name}. Set rollout_units, or take this host out of its group.")
        raise RolloutError(
            f"{unit.name} does not run `docker start` or `podman start`. If its command does that in turn, set "
            "rollout_container_engine and rollout_containers. If it creates a container, use rollout_layout: custom."
        )

    @cached_property
    def _containers(self) -> dict[str, Json]:
        return self.engine.containers(*self.names.values(), *(one.new_name for one in replacements.listed().values()))

    @cached_property
    def _images(self) -> dict[str, Json]:
        return {}

    def _image(self, reference: str) -> Json | None:
        if reference not in self._images and (found := self.engine.image(reference)):
            self._images[reference] = self._images[found["Id"]] = found
        return self._images.get(reference)

    def _running(self, kind: str) -> Json:
        """The service's container while it runs. The engine is slow to ask, so only once the last one has ended."""
        name = self.names[kind]
        if not processes.command_line(self._containers.get(name, {}).get("State", {}).get("Pid", 0)):
            self._containers.update(self.engine.containers(name))
        container = self._containers.get(name, {})
        return container if container.get("State", {}).get("Running") else {}
