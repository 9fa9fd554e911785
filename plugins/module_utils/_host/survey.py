"""Everything the planner needs to know about one Cinder host and, from one host, about the database."""

from __future__ import annotations

import shutil
from pathlib import Path

from .._errors import RolloutError
from .._names import KINDS
from .._records import DatabaseSurvey, HostSurvey, Kind, SeenService, SurveyArguments, SurveyResult
from . import addon
from .helper.client import Helper
from .layouts.base import Layout, Review
from .restart import proof
from .system import processes, units


def survey(layout: Layout, helper: Helper, arguments: SurveyArguments) -> SurveyResult:
    with units.remembered(list(dict.fromkeys(layout.config.units.values()))):
        host = _host(layout, helper, arguments)
        database = _database(layout, helper) if arguments["with_database"] else None
    if layout.config.holds_lease:
        helper.warm_up()
    return {"survey": host, "database": database}


def _host(layout: Layout, helper: Helper, arguments: SurveyArguments) -> HostSurvey:
    active = layout.describe(layout.active())
    if active is None:
        raise RolloutError(f"There is no Cinder at {layout.active()}. Check rollout_layout and its paths.")
    target = layout.data["target"] and layout.resolve(layout.data["target"])
    services = {kind: _service(layout, helper, kind) for kind in layout.config.units}
    drivers = sorted({driver for service in services.values() for driver in service["drivers"] if driver})
    review = Review(False, [])
    if target and (recipe := arguments["recipe"]):
        review = layout.review({"location": target, "recipe": recipe, "drivers": drivers})
    return {
        "services": services,
        "active": {**active, "addon": layout.active_build(), "half": layout.is_half_activated()},
        "target": layout.describe(target) if target and not review.is_stale else None,
        "target_location": target,
        "addon_builds": addon.staged_builds(layout.config),
        "free": {
            "release": _free(layout.staging_place(target)),
            "addon": _free(layout.config.addon_root),
            "dump": _free(arguments["dump_dir"]),
        },
        "obstacles": [*layout.obstacles(), *review.obstacles],
        "drivers": drivers,
    }


def _service(layout: Layout, helper: Helper, kind: Kind) -> SeenService:
    config = layout.config
    unit, pid = units.show(config.units[kind]), layout.pid(kind)
    sources = layout.config_args(kind), processes.option_overrides(pid)
    return {
        "unit": config.units[kind],
        "exists": unit.exists,
        "running": unit.running,
        "age": processes.age(pid),
        "processes": processes.identities(pid, with_workers=kind != "api"),
        "answers": proof.api_answers(config) if kind == "api" and unit.running else None,
        **layout.loaded(kind),
        **helper.service_config(kind, *sources, config.drop_in, config.drop_in_options),
    }


def _database(layout: Layout, helper: Helper) -> DatabaseSurvey:
    return {
        "server": helper.database_server(),
        "down_time": helper.down_time(),
        "rows": helper.rows(),
        "marks": helper.marks(),
        "jobs": helper.jobs(list(KINDS)),
        "addon": addon.status(layout, helper),
    }


def _free(path: str) -> int:
    return shutil.disk_usage(next(place for place in (Path(path), *Path(path).parents) if place.exists())).free
