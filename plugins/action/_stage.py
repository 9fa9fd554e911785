"""Put the target release and the add-on's build beside a host's running code. Restarts nothing."""

from __future__ import annotations

from ..module_utils._records import Code, Result, StageArguments
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._input.releases import Release, numbers, series
from ..plugin_utils._input.settings import NO_CONSTRAINTS
from ..plugin_utils._records import HostContext, Settings


class ActionModule(HostAction):
    def act(self, host: HostContext, code: Code, release: bool, addon: bool) -> Result:
        reached = self.reach(host)
        if release:
            reached.stage(_arguments(host["settings"], code["location"]))
        if addon and code["addon"]:
            reached.stage_addon({"build": code["addon"], "location": code["location"]})
        return reached.result


def _arguments(settings: Settings, location: str) -> StageArguments:
    release = Release(numbers(str(settings["release"])))
    constraints = settings["venv_constraints"]
    constraints = constraints.replace("{release}", str(release.major)).replace("{series}", series(release.major))
    return {
        "location": location,
        "requirement": release.requirement,
        "installer": settings["venv_installer"],
        "constraints": None if constraints == NO_CONSTRAINTS else constraints,
        "find_links": settings["venv_find_links"],
        "packages": settings["venv_packages"],
    }
