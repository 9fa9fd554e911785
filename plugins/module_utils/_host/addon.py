"""The add-on on a host: its files, the configuration that loads it, and its command line."""

from __future__ import annotations

import shutil
from pathlib import Path

from .._common import Json, RolloutError
from .._inside.addon import PACKAGE, PATH_FILE, unpack
from . import agent as agents
from .files import put, writing
from .site import Site

HEADER = "# Written by rollout.cinder for add-on build {build}. To remove it, set rollout_addon_state: absent.\n"
# At the front, so that it hides the stand-in.
PATH_ENTRY = "import sys; sys.path.insert(0, {directory!r})\n"
STAND_IN_FILE = "cinder_backup_status.py"
STAND_IN = '''"""Written by rollout.cinder, for an API that was started without the backup_status add-on.

uWSGI's new workers inherit their master's path, yet read the configuration afresh. This gives them what the drop-in
names, and they stay stock, like the other workers, until the API restarts.
"""

import sys

from cinder.volume.api import API


def BackupStatus(extension_manager):
    pass


sys.modules[f"{__name__}.services"] = sys.modules[f"{__name__}.extension"] = sys.modules[__name__]
'''


def staged_builds(site: Site) -> list[str]:
    return sorted(path.parent.name for path in Path(site.addon_root).glob(f"[!.]*/{PACKAGE}"))


def stage(site: Site, _agent: agents.Agent, build: str, location: str) -> Json:
    final = Path(site.addon_root, build)
    if final.exists():
        return {"changed": False}
    partial = final.with_name(f".{build}")
    shutil.rmtree(partial, ignore_errors=True)
    with writing(final, partial):
        unpack(site.addon_files, partial)
        site.store.compile(partial, final, location)
        partial.rename(final)
    return {}


def path_entry(site: Site, build: str) -> str:
    return PATH_ENTRY.format(directory=str(Path(site.addon_root, build)))


def make_importable(site: Site, packages: Path, build: str | None) -> bool:
    """Let a Python that starts with this site-packages directory import the build, or none."""
    changed = put(packages / PATH_FILE, build and path_entry(site, build))
    return (not build and put(packages / STAND_IN_FILE, None)) or changed


def put_stand_in(packages: Path) -> bool:
    return put(packages / STAND_IN_FILE, STAND_IN)


def configure(site: Site, build: str | None) -> bool:
    """Make the services' next start load this build's managers, or none."""
    if build is None:
        return put(Path(site.drop_in), None)
    options = Path(site.addon_root, build, PACKAGE, "drop_in.conf").read_text(encoding="utf-8")
    return put(Path(site.drop_in), HEADER.format(build=build) + options)


def call(site: Site, agent: agents.Agent, args: list[str]) -> Json:
    answer: Json = agent("addon", files=site.addon_files, args=[*site.store.config_args(site.first_kind), *args])
    if "error" in answer:
        raise RolloutError(f"The add-on's `{' '.join(args)}` failed: {answer['error']}")
    return answer


def fit(site: Site, _agent: agents.Agent, location: str) -> Json:
    """Why the add-on cannot be loaded into the Cinder at a location, and what there it has not been tested with."""
    with agents.started(site, location) as agent:
        answer = call(site, agent, ["fit"])
    return {"misfits": answer["problems"], "untested": answer["untested"]}


def command(site: Site, agent: agents.Agent, args: list[str]) -> Json:
    """Run one command. A migration with rows left is pending, and is called again."""
    answer = call(site, agent, args)
    result = {"changed": answer.get("changed", False), "answer": answer}
    if answer["exit"] == 1:
        result["pending"] = f"{answer['remaining']} volumes left to {args[0]}"
    elif args[0] == "fold" and answer["remaining"]:
        result.update(pending=f"{answer['remaining']} volumes to fold once their backup or restore ends", waiting=True)
    return result
