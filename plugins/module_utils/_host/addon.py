"""The add-on's tasks: copy a build to the host, and run its command line."""

from __future__ import annotations

from pathlib import Path
from typing import cast

from .._errors import RolloutError
from .._inside.addon import PACKAGE
from .._records import (
    AddonAnswer,
    AddonArguments,
    AddonResult,
    AddonStageArguments,
    AddonStatus,
    FitResult,
    LocationArguments,
    Result,
)
from .config import HostConfig
from .helper import process
from .helper.client import Helper
from .layouts.base import Layout
from .system import files


def staged_builds(config: HostConfig) -> list[str]:
    return sorted(path.parent.name for path in Path(config.addon_root).glob(f"[!.]*/{PACKAGE}"))


def stage(layout: Layout, _helper: Helper, arguments: AddonStageArguments) -> Result:
    final = Path(layout.config.addon_root, arguments["build"])
    if final.exists():
        return {"changed": False}
    with files.filling(final) as draft:
        for name, text in layout.config.addon_files.items():
            files.put(draft / PACKAGE / name, text)
        layout.compile(draft, final, arguments["location"])
    return {}


def status(layout: Layout, helper: Helper) -> AddonStatus:
    return cast(AddonStatus, _call(layout, helper, ["status"]))


def fit(layout: Layout, _helper: Helper, arguments: LocationArguments) -> FitResult:
    """Why the add-on cannot be loaded into the Cinder at a location, and what there it has not been tested with."""
    with process.started(layout, arguments["location"]) as helper:
        answer = _call(layout, helper, ["fit"])
    return {"misfits": answer["problems"], "untested": answer["untested"]}


def command(layout: Layout, helper: Helper, arguments: AddonArguments) -> AddonResult:
    """Run one command. A migration with rows left is pending, and is called again."""
    answer, name = _call(layout, helper, arguments["args"]), arguments["args"][0]
    result: AddonResult = {"changed": answer.get("changed", False), "answer": answer}
    if answer["exit"] == 1:
        result["pending"] = f"{answer['remaining']} volumes left to {name}"
    elif name == "fold" and answer["remaining"]:
        result["pending"] = f"{answer['remaining']} volumes to fold once their backup or restore ends"
        result["waiting"] = True
    return result


def _call(layout: Layout, helper: Helper, args: list[str]) -> AddonAnswer:
    answer = helper.addon(layout.config.addon_files, [*layout.config_args(layout.config.first_kind), *args])
    if "error" in answer:
        raise RolloutError(f"The add-on's `{' '.join(args)}` failed: {answer['error']}")
    return answer
