"""Complete every host's settings with its layout and preset. Only `status` goes on without a host."""

from __future__ import annotations

from ..module_utils._errors import RolloutError
from ..plugin_utils._action import RolloutAction
from ..plugin_utils._input import fleet
from ..plugin_utils._records import Fleet, Introduction, Start


class ActionModule(RolloutAction):
    def act(self, start: Start, introductions: dict[str, Introduction | None]) -> Fleet:
        described = fleet.describe(start, introductions)
        if described["lost"] and start["run"]["action"] != "status":
            raise RolloutError("\n".join(described["lost"].values()))
        return described
