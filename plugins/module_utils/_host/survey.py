"""Everything the planner needs to know about one Cinder host and, from one host, about the database."""

from __future__ import annotations

import shutil
from pathlib import Path

from .._common import KINDS, Json, RolloutError
from . import addon, dump, installs, processes, proof, units
from .agent import Agent
from .site import Site

# Where a site names the privileged helpers, which must follow the release.
HELPER_FILES = ("sudoers", "sudoers.d/*", "cinder/*.conf", "cinder/*.ini", "cinder/cinder.conf.d/*.conf")


def survey(site: Site, agent: Agent, target: str | None, dump_dir: str, with_database: bool) -> Json:
    active = installs.describe(site.active)
    if active is None:
        raise RolloutError(f"There is no Cinder at {site.active}. Check rollout_layout and its paths.")
    result = {
        "services": {kind: _service(site, agent, kind) for kind in site.units},
        "active": {**active, "addon": addon.active_build(site), "switchable": Path(site.active).is_symlink()},
        "target": target and installs.describe(target),
        "target_location": target and str(Path(target).resolve()),
        "addon_builds": addon.staged_builds(site),
        "free": {"release": _free(target or site.active), "addon": _free(site.addon_root), "dump": _free(dump_dir)},
        "fixed_paths": _naming(active["location"], site),
        "can_dump": dump.tool() is not None,
    }
    return {"survey": result, "database": _database(site, agent) if with_database else None}


def configuration(site: Site, agent: Agent, kind: str) -> Json:
    options = {"drop_in": site.drop_in, "drop_in_options": site.drop_in_options}
    return dict(agent("config", kind=kind, config_args=site.config_args_of(kind), **options))


def _service(site: Site, agent: Agent, kind: str) -> Json:
    unit = units.show(site.units[kind])
    return {
        "unit": site.units[kind],
        "exists": unit.exists,
        "running": unit.running,
        "age": processes.age(unit.pid),
        "answers": proof.api_answers(site.api_url) if kind == "api" and unit.running else None,
        **processes.code(unit.pid),
        **configuration(site, agent, kind),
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


def _naming(location: str, site: Site) -> list[str]:
    """The files and units that name this release's directory, and so would not follow a switch."""
    files = [path for pattern in HELPER_FILES for path in Path("/etc").glob(pattern) if path.is_file()]
    texts = {str(path): path.read_text(errors="replace") for path in files}
    texts.update({name: units.show(name).command for name in site.units.values()})
    return sorted(name for name, text in texts.items() if f"{location}/" in text)
