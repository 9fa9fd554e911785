"""Fetch the images, and have containers wait for the units' next start."""

from __future__ import annotations

import uuid
from dataclasses import replace
from pathlib import Path

from ...._errors import RolloutError
from ...._inside.addon import PATH_FILE
from ...._records import Kind
from ...config import HostConfig
from ...system.files import put
from .. import addon_files
from . import addon_mounts, replacements, settings
from .deployment import Deployment
from .inspected import Container

WAITING = "-rollout-"


def pull(deployment: Deployment, location: str) -> bool:
    absent = [reference for reference in deployment.references(location) if not deployment.engine.image(reference)]
    for reference in absent:
        try:
            deployment.engine("pull", "--quiet", reference)
        except RolloutError as error:
            raise RolloutError(
                f"{reference} is not on this host. Check rollout_image_tag, or pull or load it yourself. {error}"
            ) from None
    # A container that cannot be made again should stop the run before the database changes.
    for kind in deployment.names:
        deployment.engine("rm", _create(deployment, kind, location, None))
    return bool(absent)


def prepare(deployment: Deployment, location: str, build: str | None) -> bool:
    config = deployment.config
    path_file = Path(config.addon_root, addon_mounts.FOR_CONTAINERS, build or "", PATH_FILE)
    # An engine makes up a directory for a missing source, and the container then takes no file in its place.
    made_up = path_file.is_dir()

    def fits(container: Container) -> bool:
        code = deployment.code_of(container)[0], addon_mounts.mounted_build(container, config.addon_root)
        return code == (location, build) and not made_up

    if made_up:
        path_file.rmdir()
    changed = _write_addon_files(config, path_file, build) if build else _remove_drop_ins(config)
    waiting = {}
    for kind, name in deployment.names.items():
        if not fits(current := deployment.current(kind)):
            ready = fits(deployment.next(kind)) and deployment.next(kind)["Name"].lstrip("/")
            waiting[name] = replacements.Replacement(current["Id"], ready or _create(deployment, kind, location, build))
    name_by_unit = {deployment.units[kind].name: name for kind, name in deployment.names.items()}
    changed |= replacements.commit(deployment.engine, name_by_unit, waiting)
    _remove_all_but(deployment, {replacement.new_name for replacement in waiting.values()})
    return changed


def _write_addon_files(config: HostConfig, path_file: Path, build: str) -> bool:
    drop_in = path_file.with_name(addon_mounts.DROP_INS) / Path(config.drop_in).name
    changed = put(path_file, f"{Path(config.addon_root, build)}\n")
    return addon_files.configure(replace(config, drop_in=str(drop_in)), build) or changed


def _remove_drop_ins(config: HostConfig) -> bool:
    """Of every build, so that mounts which a deployment tool goes on making load nothing."""
    drop_ins = list(Path(config.addon_root, addon_mounts.FOR_CONTAINERS).glob(f"*/{addon_mounts.DROP_INS}/*.conf"))
    for drop_in in drop_ins:
        drop_in.unlink()
    return bool(drop_ins)


def _create(deployment: Deployment, kind: Kind, location: str, build: str | None) -> str:
    """Create a container like the service's, and prove that it lost no setting. Returns its name."""
    config, old = deployment.config, deployment.current(kind)
    image, reference = deployment.image_of(old), deployment.reference(kind, location)
    dropped = addon_mounts.among(old, config.addon_root)
    volumes = [bind for bind in settings.binds(old) if bind not in dropped]
    if build:
        packages = deployment.contents(reference)["packages"]
        volumes += addon_mounts.binds(config.addon_root, build, packages, str(Path(config.drop_in).parent))
    name = f"{deployment.names[kind]}{WAITING}{uuid.uuid4().hex[:8]}"
    arguments = settings.create_arguments(old, image, reference, volumes)
    deployment.engine("create", f"--name={name}", deployment.environment_flag(old), *arguments)
    if lost := settings.losses(old, image, deployment.engine.containers(name)[name], dropped):
        deployment.engine("rm", name)
        raise RolloutError(
            f"A new {deployment.names[kind]} container would differ from the running one in: {', '.join(lost)}. "
            "Do without that setting, or recreate the containers with your own tasks and rollout_layout: custom."
        )
    return name


def _remove_all_but(deployment: Deployment, wanted: set[str]) -> None:
    """Those that an earlier activation, or a killed one, left waiting."""
    prefixes = tuple(f"{name}{WAITING}" for name in deployment.names.values())
    names = deployment.engine("ps", "--all", "--format={{.Names}}").split()
    if unwanted := [name for name in names if name.startswith(prefixes) and name not in wanted]:
        deployment.engine("rm", *unwanted)
