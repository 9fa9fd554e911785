"""Refuse a misspelt variable or tag, which would otherwise be ignored in favour of the default."""

from __future__ import annotations

from typing import Any

from ..module_utils._common import Json
from ..plugin_utils import _command_line, _role_files, _typed
from ..plugin_utils._door import Door


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        _command_line.check_extra_variables()
        _typed.check_names(variables, _role_files.every_option())
        if "tags" in args:
            _command_line.check_tags(args["tags"])
        return {}
