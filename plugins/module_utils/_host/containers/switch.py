"""The containers layout's two acts: fetch the images, and have containers wait for the units' next start."""

from __future__ import annotations

import uuid
from dataclasses import replace
from pathlib import Path
from typing import cast

from ..._common import Json, RolloutError
from ..._inside.addon import PATH_FILE
from .. import addon
from ..agent import Agent
from ..files import put
from ..site import Site
from ..stores.images import Images
from . import addon_mounts, replacements, settings

WAITING = "-rollout-"


def stage(site: Site, _agent: Agent, location: str) -> Json:
    store = cast(Images, site.store)
    absent = [reference for reference in store.references(location) if not store.engine.image(reference)]
    for reference in absent:
        try:
            store.engine("pull", "--quiet", reference)
        except RolloutError as error:
            raise RolloutError(
                f"{reference} is not on this host. Check rollout_image_tag, or pull or load it yourself. {error}"
            ) from None
    # A container that cannot be made again should stop the run before the database changes.
    for kind in site.units:
        store.engine("rm", _create(store, kind, location, None))
    return {"changed": bool(absent)}


def activate(site: Site, _agent: Agent, location: str, build: str | None) -> Json:
    store = cast(Images, site.store)
    if not store.describe(location):
        raise RolloutError(f"One of {', '.join(store.references(location))} is gone. Pull it again, then run again.")
    path_file = Path(site.addon_root, addon_mounts.FOR_CONTAINERS, build or "", PATH_FILE)
    # An engine makes up a directory for a missing source, and the container then takes no file in its place.
    made_up = path_file.is_dir()

    def fits(container: Json) -> bool:
        code = store.code_of(container)[0], addon_mounts.mounted_build(container, site.addon_root)
        return code == (location, build) and not made_up

    if made_up:
        path_file.rmdir()
    changed = _write_addon_files(site, path_file, build) if build else _remove_drop_ins(site)
    waiting = {}
    for kind, name in store.names.items():
        if not fits(current := store.current(kind)):
            ready = fits(store.next(kind)) and store.next(kind)["Name"].lstrip("/")
            waiting[name] = replacements.Replacement(current["Id"], ready or _create(store, kind, location, build))
    name_by_unit = {store.units[kind].name: name for kind, name in store.names.items()}
    changed |= replacements.commit(store.engine, name_by_unit, waiting)
    _remove_all_but(store, {replacement.new_name for replacement in waiting.values()})
    return {"changed": changed}


def _write_addon_files(site: Site, path_file: Path, build: str) -> bool:
    drop_in = path_file.with_name(addon_mounts.DROP_INS) / Path(site.drop_in).name
    changed = put(path_file, f"{Path(site.addon_root, build)}\n")
    return addon.configure(replace(site, drop_in=str(drop_in)), build) or changed


def _remove_drop_ins(site: Site) -> bool:
    """Of every build, so that mounts which a deployment tool goes on making load nothing."""
    drop_ins = list(Path(site.addon_root, addon_mounts.FOR_CONTAINERS).glob(f"*/{addon_mounts.DROP_INS}/*.conf"))
    for drop_in in drop_ins:
        drop_in.unlink()
    return bool(drop_ins)


def _create(store: Images, kind: str, location: str, build: str | None) -> str:
    """Create a container like the service's, and prove that it lost no setting. Returns its name."""
    site, old = store.site, store.current(kind)
    image, reference = store.image_of(old), store.reference(kind, location)
    dropped = addon_mounts.among(old, site.addon_root)
    volumes = [bind for bind in settings.binds(old) if bind not in dropped]
    if build:
        packages = store.contents(reference)["packages"]
        volumes += addon_mounts.binds(site.addon_root, build, packages, str(Path(site.drop_in).parent))
    name = f"{store.names[kind]}{WAITING}{uuid.uuid4().hex[:8]}"
    arguments = settings.create_arguments(old, image, reference, volumes)
    store.engine("create", f"--name={name}", store.environment_flag(old), *arguments)
    if lost := settings.losses(old, image, store.engine.containers(name)[name], dropped):
        store.engine("rm", name)
        raise RolloutError(
            f"A new {store.names[kind]} container would differ from the running one in: {', '.join(lost)}. "
            "Do without that setting, or recreate the containers with your own tasks and rollout_layout: custom."
        )
    return name


def _remove_all_but(store: Images, wanted: set[str]) -> None:
    """Those that an earlier activation, or a killed one, left waiting."""
    prefixes = tuple(f"{name}{WAITING}" for name in store.names.values())
    names = store.engine("ps", "--all", "--format={{.Names}}").split()
    if unwanted := [name for name in names if name.startswith(prefixes) and name not in wanted]:
        store.engine("rm", *unwanted)
