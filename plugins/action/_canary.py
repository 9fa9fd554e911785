"""Create and delete a canary volume."""

from __future__ import annotations

from typing import Any

from ..module_utils import _canary
from ..module_utils._api.connection import connect
from ..module_utils._api.errors import CloudError
from ..module_utils._common import Json, RolloutError
from ..plugin_utils._door import Door, connection_options


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        settings = args["settings"]
        try:
            api = connect(connection_options(settings))
            _canary.fly(api, settings["canary_volume_type"], args["expect_addon"], settings["start_timeout"])
        except CloudError as error:
            raise RolloutError(f"The canary volume failed. {error}") from None
        return {"changed": False}
