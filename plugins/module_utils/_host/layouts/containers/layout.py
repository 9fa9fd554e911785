"""A container a service, each started by a unit. A location is an image tag."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ...._errors import RolloutError
from ...._records import Install, Kind, LoadedCode, Obstacle, Result, StageArguments
from ...config import HostConfig
from ...system import processes
from ..base import Layout, config_flags, refusal
from . import configuration, one_off, switch
from .deployment import Deployment
from .inspected import Container

TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
INITS = ("dumb-init", "tini", "catatonit", "docker-init", "podman-init")
DEFAULT_CONFIG = ["--config-file", "/etc/cinder/cinder.conf"]


class ContainersLayout(Layout):
    def __init__(self, config: HostConfig) -> None:
        super().__init__(config)
        self.deployment = Deployment(config)

    @property
    def user(self) -> None:
        """The engine needs root, and what it runs writes to none of the host's files."""

    def stage(self, arguments: StageArguments) -> Result:
        return {"changed": switch.pull(self.deployment, arguments["location"])}

    def activate(self, location: str, build: str | None) -> bool:
        if not self.describe(location):
            images = ", ".join(self.deployment.references(location))
            raise RolloutError(f"One of {images} is gone. Pull it again, then run again.")
        return switch.prepare(self.deployment, location, build)

    def active(self) -> str:
        return self.deployment.code_of(self.deployment.next(self.config.first_kind))[0]

    def active_build(self) -> str | None:
        return self.deployment.code_of(self.deployment.next(self.config.first_kind))[1]

    def is_half_activated(self) -> bool:
        return len({self.deployment.code_of(self.deployment.next(kind)) for kind in self.config.units}) > 1

    def resolve(self, target: str) -> str:
        if not TAG.fullmatch(target):
            raise RolloutError(f"{target} is not an image tag. Set rollout_image_tag to what follows the last colon.")
        return target

    def describe(self, location: str) -> Install | None:
        references = self.deployment.references(location)
        if not all(self.deployment.image(reference) for reference in references):
            return None
        found = {reference: self.deployment.contents(reference) for reference in references}
        if len({one["version"] for one in found.values()}) > 1:
            versions = ", ".join(f"{reference} has {one['version']}" for reference, one in found.items())
            raise RolloutError(f"The images hold different Cinders: {versions}. Pull or build them again, together.")
        install = found[references[0]]
        install["location"] = location
        return install

    def argv(self, program: str, location: str) -> list[str]:
        kind = self.config.first_kind
        container, reference = self.deployment.next(kind), self.deployment.reference(kind, location)
        environment, mounts = self.deployment.environment_flag(container), self._configuration_mounts(container)
        return [self.deployment.engine.program, *one_off.beside(container, reference, program, environment, mounts)]

    def compile(self, directory: Path, final: Path, location: str) -> None:
        one_off.byte_compile(
            self.deployment.engine, self.deployment.reference(self.config.first_kind, location), directory, final
        )

    def config_args(self, kind: Kind) -> list[str]:
        """Each service has its own file at the same path, so one-off containers get them at the host's paths."""
        container = self.deployment.next(kind)
        flags = self.config.config_args or config_flags(configuration.command_line(container)) or DEFAULT_CONFIG
        return [word if word.startswith("-") else str(configuration.source(container, word) or word) for word in flags]

    def host_path(self, kind: Kind, path: str) -> Path | None:
        return configuration.source(self.deployment.next(kind), path)

    def pid(self, kind: Kind) -> int:
        first = container["State"]["Pid"] if (container := self.deployment.running(kind)) else 0
        if Path(processes.command_line(first).partition(" ")[0]).name not in INITS:
            return first
        # Beside the service, an init adopts orphans such as privsep's daemon.
        return max(processes.descendants(first), key=processes.age, default=0)

    def loaded(self, kind: Kind) -> LoadedCode:
        if not (container := self.deployment.running(kind)):
            return {"location": None, "version": None, "addon": None}
        return {
            "location": self.deployment.code_of(container)[0],
            "version": self.deployment.contents(container["Image"])["version"],
            "addon": processes.addon_build(self.pid(kind)),
        }

    def staging_place(self, target: str | None) -> str:
        layers = self.deployment.current(self.config.first_kind).get("GraphDriver") or {}
        return str((layers.get("Data") or {}).get("UpperDir", "/var/lib"))

    def gentle_stop(self, kind: Kind, seconds: int) -> str:
        # The unit's own command has the engine kill the container, after 60 s in Kolla's.
        stop = f"ExecStop=\nExecStop={self.deployment.engine.program} stop -t {seconds} {self.deployment.names[kind]}\n"
        return f"[Service]\nTimeoutStopSec={seconds + 10}\n{stop}"

    def dump_shell(self) -> list[str]:
        name = self.data["database_container"]
        if name and any(
            container["State"]["Running"] for container in self.deployment.engine.containers(name).values()
        ):
            return [self.deployment.engine.program, "exec", "--interactive", name, "sh"]
        return super().dump_shell()

    def obstacles(self) -> list[Obstacle]:
        return [obstacle for kind in self.config.units for obstacle in self._obstacles(kind)]

    def _obstacles(self, kind: Kind) -> Iterator[Obstacle]:
        name, container = self.deployment.names[kind], self.deployment.next(kind)
        reference, drop_ins = container["Config"]["Image"], str(Path(self.config.drop_in).parent)
        if "@" in reference:
            yield refusal(kind, f"{name} names its image by digest.", "Deploy it by tag.")
        elif self.deployment.code_of(container)[0] != self.active():
            first = self.deployment.names[self.config.first_kind]
            message = f"{name} has the image {reference}, while {first} has :{self.active()}."
            yield refusal(kind, message, "Deploy all of a host's Cinder services with one tag.")
        elif not (image := self.deployment.image(reference)) or image["Id"] != container["Image"]:
            message = f"{reference} is no longer the image of {name}, so a new container would run other code."
            restore = f"{self.deployment.engine.program} tag {container['Image']} {reference}"
            yield refusal(kind, message, f"Give the newer image a tag of its own, then run `{restore}`.")
        hidden = configuration.source(container, drop_ins)
        copies = [copy["dest"] for copy in configuration.kolla_manifest(container).get("config_files", [])]
        if (hidden and hidden.exists() and not hidden.is_relative_to(self.config.addon_root)) or any(
            Path(copy).is_relative_to(drop_ins) for copy in copies
        ):
            message = f"{name} has files of its own in {drop_ins}, where the add-on's drop-in is mounted."
            yield refusal("addon", message, "Move their options into cinder.conf.")

    def _configuration_mounts(self, container: Container) -> dict[str, str]:
        """What the service only reads or has under /etc, less the add-on, and every service's configuration."""
        mounts = {
            mount["Destination"]: mount["Source"]
            for mount in container["Mounts"]
            if (not mount["RW"] or mount["Destination"].startswith("/etc/"))
            and not Path(mount["Source"]).is_relative_to(self.config.addon_root)
        }
        paths = [word for kind in self.config.units for word in self.config_args(kind) if word.startswith("/")]
        return {**mounts, **{path: path for path in paths if Path(path).exists()}}
