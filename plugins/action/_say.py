"""Print lines as they are. The debug module would quote and wrap them."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._action import RolloutAction


class ActionModule(RolloutAction):
    def act(self, lines: list[str]) -> Result:
        self.say(lines)
        return {}
