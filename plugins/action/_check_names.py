"""Refuse a misspelt variable, which would otherwise be ignored in favour of the default."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._action import RolloutAction
from ..plugin_utils._input import command_line, role_files, spelling


class ActionModule(RolloutAction):
    def act(self) -> Result:
        command_line.check_extra_variables()
        spelling.check_names(self.variables, role_files.every_option())
        return {}
