"""The add-on on a host: its files, the configuration that loads it, and its command line."""

from __future__ import annotations

import shutil
from pathlib import Path

from .._common import Json, RolloutError
from .._inside.addon import PACKAGE, unpack
from . import agent as agents
from .files import put
from .site import Site

HEADER = "# Written by rollout.cinder for add-on build {build}. To remove it, set rollout_addon_state: absent.\n"


def staged_builds(site: Site) -> list[str]:
    return sorted(path.parent.name for path in Path(site.addon_root).glob(f"[!.]*/{PACKAGE}"))


def stage(site: Site, _agent: agents.Agent, build: str, location: str) -> Json:
    final = Path(site.addon_root, build)
    if final.exists():
        return {"changed": False}
    partial = final.with_name(f".{build}")
    shutil.rmtree(partial, ignore_errors=True)
    unpack(site.addon_files, partial)
    site.store.compile(partial, final, location)
    partial.rename(final)
    return {}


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
    """Why the add-on cannot be loaded into the Cinder at a location."""
    with agents.started(site, location) as agent:
        return {"misfits": call(site, agent, ["fit"])["problems"]}


def command(site: Site, agent: agents.Agent, args: list[str]) -> Json:
    """Run one command. A migration with rows left is pending, and is called again."""
    answer = call(site, agent, args)
    result = {"changed": answer.get("changed", False), "answer": answer}
    if answer["exit"] == 1:
        result["pending"] = f"{answer['remaining']} volumes left to {args[0]}"
    elif args[0] == "fold" and answer["remaining"]:
        result.update(pending=f"{answer['remaining']} volumes to fold once their backup or restore ends", waiting=True)
    return result
