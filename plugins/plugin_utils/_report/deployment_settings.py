"""The settings that keep a deployment tool's next run from undoing a rollout.

The add-on's options never go through the tools' own configuration. They travel with its code, so that no image,
environment or new host ends up with options that it cannot load.
"""

from __future__ import annotations

from pathlib import PurePosixPath

from ...module_utils._host.layouts.containers import addon_mounts
from ...module_utils._host.layouts.venv.openstack_ansible import CARRY_OVER_FILE
from ...module_utils._names import KINDS
from ...module_utils._records import Code
from .._input.releases import numbers, series
from .._plan.goal import Goal
from .._records import Settings
from .._templates import render


def files(goal: Goal) -> dict[str, str]:
    """The text of each file, by name. Where hosts need different settings, each host has a file."""
    by_host = {}
    for host, code in goal.code.items():
        settings, install = goal.cloud.settings[host], goal.install(host) or goal.cloud.hosts[host]["active"]
        version = (goal.origin[host] if goal.rolling_back else install)["version"]
        file = settings.get("deployment_file")
        if file and (content := text(file["template"], settings, code, version, install.get("packages"))):
            by_host[host] = file["name"], content
    if len(set(by_host.values())) == 1:
        return dict(by_host.values())
    return {f"{host}-{name}": content for host, (name, content) in by_host.items()}


def text(template: str, settings: Settings, code: Code, version: str, packages: object) -> str:
    """`packages` is where an image keeps its Python libraries."""
    return render(
        template,
        settings=settings,
        code=code,
        version=version,
        series=series(numbers(version)[0]),
        packages=packages,
        kinds=KINDS,
        binds=addon_mounts.binds,
        carry_over_script=PurePosixPath(settings["addon_root"], CARRY_OVER_FILE),
    )
