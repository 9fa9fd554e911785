"""Create and delete a canary volume through the API, then record any `progress`."""

from __future__ import annotations

from ..module_utils import _canary
from ..module_utils._api.errors import CloudError
from ..module_utils._errors import RolloutError
from ..module_utils._records import Marks, Result
from ..plugin_utils import _api
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, expect_addon: bool, progress: Marks) -> Result:
        first, settings = self.reach(host), host["settings"]
        try:
            api = _api.log_in(settings)
            _canary.create_and_delete(api, settings["canary_volume_type"], expect_addon, settings["start_timeout"])
        except CloudError as error:
            raise RolloutError(f"The canary volume failed. {error}") from None
        if progress:
            first.record(progress)
        return first.result
