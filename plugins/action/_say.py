"""Print lines as they are. The debug module would quote and wrap them."""

from __future__ import annotations

from typing import Any

from ..module_utils._common import Json
from ..plugin_utils._door import Door


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        self.say(args["lines"])
        return {}
