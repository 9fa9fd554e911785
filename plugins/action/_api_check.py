"""Find out, before anything changes, whether the API can be used as an administrator."""

from __future__ import annotations

from typing import Any

from ..module_utils._api.connection import connect
from ..module_utils._api.errors import CloudError, Unavailable, Unreachable
from ..module_utils._common import Json
from ..plugin_utils._door import Door, connection_options


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        try:
            # From microversion 3.49 on, this call waits for a scheduler.
            answer = connect(connection_options(args["settings"])).request(
                "GET", "os-services", microversion="3.0", retries=1
            )
        except CloudError as error:
            return {"api": {"error": str(error), "transient": isinstance(error, (Unavailable, Unreachable))}}
        return {"api": {"hosts": [service["host"] for service in answer.body["services"]]}}
