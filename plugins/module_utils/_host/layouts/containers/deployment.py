"""A host's Cinder containers and their images, as the engine has them."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import IO

from ...._errors import RolloutError
from ...._records import Install, Kind
from ...config import HostConfig
from ...system import files, processes, units
from . import addon_mounts, one_off, replacements, settings
from .engine import Engine, split_reference
from .inspected import Container, Image

STARTS_A_CONTAINER = re.compile(r"argv\[\]=(\S*(?:docker|podman)) (?:container )?start (?:-\S+ )*([\w.-]+)")


class Deployment:
    def __init__(self, config: HostConfig) -> None:
        self.config, self.data = config, config.layout
        self._images: dict[str, Image] = {}
        self._environments: list[IO[bytes]] = []

    @cached_property
    def units(self) -> dict[Kind, units.Unit]:
        return {kind: units.show(name) for kind, name in self.config.units.items()}

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.data["engine"] or self._started_by(self.config.first_kind)[1])

    @cached_property
    def names(self) -> dict[Kind, str]:
        return {kind: self.data["containers"].get(kind) or self._started_by(kind)[2] for kind in self.config.units}

    def current(self, kind: Kind) -> Container:
        """The container that has the service's name or, in the middle of a swap, is about to."""
        return self._containers.get(self.names[kind]) or self.next(kind)

    def next(self, kind: Kind) -> Container:
        """The container that the service's next start runs."""
        name = self.names[kind]
        named, replacement = self._containers.get(name), replacements.listed().get(name)
        due = replacement and (not named or named["Id"] == replacement.old_id)
        if found := (replacement and due and self._containers.get(replacement.new_name)) or named:
            return found
        raise RolloutError(f"{self.engine.program} has no container {name}. Deploy it, or set rollout_containers.")

    def code_of(self, container: Container) -> tuple[str, str | None]:
        return split_reference(container["Config"]["Image"])[1], addon_mounts.build(container, self.config.addon_root)

    def image_of(self, container: Container) -> Image:
        return self._known_image(container["Image"])

    def reference(self, kind: Kind, location: str) -> str:
        given = self.next(kind)["Config"]["Image"]
        repository, tag = split_reference(given)
        return given if tag == location else f"{repository}:{location}"

    def references(self, location: str) -> list[str]:
        return sorted({self.reference(kind, location) for kind in self.config.units})

    def contents(self, image: str) -> Install:
        return one_off.contents(self.engine, self._known_image(image)["Id"])

    def environment_flag(self, container: Container) -> str:
        """The container's own variables. The file is open for as long as this process lives."""
        lines = settings.environment(container, self.image_of(container))
        self._environments.append(files.in_memory("".join(f"{line}\n" for line in lines if "\n" not in line)))
        return f"--env-file=/proc/{os.getpid()}/fd/{self._environments[-1].fileno()}"

    def _started_by(self, kind: Kind) -> re.Match[str]:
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
    def _containers(self) -> dict[str, Container]:
        return self.engine.containers(*self.names.values(), *(one.new_name for one in replacements.listed().values()))

    def image(self, reference: str) -> Image | None:
        if reference not in self._images and (found := self.engine.image(reference)):
            self._images[reference] = self._images[found["Id"]] = found
        return self._images.get(reference)

    def running(self, kind: Kind) -> Container | None:
        """The service's container while it runs. The engine is slow to ask, so only once the last one has ended."""
        name = self.names[kind]
        if not (name in self._containers and processes.command_line(self._containers[name]["State"]["Pid"])):
            self._containers.update(self.engine.containers(name))
        container = self._containers.get(name)
        return container if container and container["State"]["Running"] else None

    def _known_image(self, reference: str) -> Image:
        if not (image := self.image(reference)):
            raise RolloutError(f"{self.engine.program} has no image {reference}. Pull it again, then run again.")
        return image
