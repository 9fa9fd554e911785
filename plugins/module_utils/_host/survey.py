"""Everything the planner needs to know about one Cinder host and, from one host, about the database."""

from __future__ import annotations

import shutil
from pathlib import Path

from .._common import KINDS, Json, RolloutError
from . import addon, processes, proof, units
from .agent import Agent
from .site import Site


def survey(site: Site, agent: Agent, dump_dir: str, with_database: bool) -> Json:
    with units.remembered(list(dict.fromkeys(site.units.values()))):
        found = {"survey": _host(site, agent, dump_dir), "database": _database(site, agent) if with_database else None}
    if site.holds_lease:
        agent("warm_up")
    return found


def _host(site: Site, agent: Agent, dump_dir: str) -> Json:
    store = site.store
    active = store.describe(store.active())
    if active is None:
        raise RolloutError(f"There is no Cinder at {store.active()}. Check rollout_layout and its paths.")
    target = site.layout["target"] and store.resolve(site.layout["target"])
    return {
        "services": {kind: _service(site, agent, kind) for kind in site.units},
        "active": {**active, "addon": store.active_build(), "half": store.is_half_activated()},
        "target": target and store.describe(target),
        "target_location": target,
        "addon_builds": addon.staged_builds(site),
        "free": {
            "release": _free(store.staging_place(target)),
            "addon": _free(site.addon_root),
            "dump": _free(dump_dir),
        },
        "obstacles": [obstacle._asdict() for obstacle in store.obstacles()],
        "can_dump": store.dump_command() is not None,
    }


def _service(site: Site, agent: Agent, kind: str) -> Json:
    unit, pid = units.show(site.units[kind]), site.store.pid(kind)
    drop_in = {"drop_in": site.drop_in, "drop_in_options": site.drop_in_options}
    sources = {"config_args": site.store.config_args(kind), "environment": processes.option_overrides(pid)}
    return {
        "unit": site.units[kind],
        "exists": unit.exists,
        "running": unit.running,
        "age": processes.age(pid),
        "answers": proof.api_answers(site) if kind == "api" and unit.running else None,
        **site.store.loaded(kind),
        **agent("config", kind=kind, **sources, **drop_in),
    }


def _database(site: Site, agent: Agent) -> Json:
    return {
        "server": agent("server"),
        "down_time": agent("down_time"),
        "rows": agent("rows"),
        "marks": agent("marks"),
        "jobs": agent("jobs", kinds=KINDS),
        "addon": addon.call(site, agent, ["status"]),
    }


def _free(path: str) -> int:
    return shutil.disk_usage(next(place for place in (Path(path), *Path(path).parents) if place.exists())).free
