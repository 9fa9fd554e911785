"""Refuse a misspelt variable, which would otherwise be ignored in favour of the default."""

from __future__ import annotations

from typing import Any

from ..module_utils._common import Json
from ..plugin_utils import _role_files, _typed
from ..plugin_utils._door import Door


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        _typed.check_names(variables, _role_files.every_option())
        return {}
