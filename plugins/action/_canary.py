"""Create and delete a canary volume through the API, then record any `progress`."""

from __future__ import annotations

from functools import partial

from ..module_utils._api.connection import VolumeApi
from ..module_utils._api.errors import CloudError
from ..module_utils._errors import RolloutError
from ..module_utils._records import Marks, Result
from ..module_utils._trial.cinder import WorkFailed
from ..module_utils._trial.last_look import create_and_delete
from ..plugin_utils import _api
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, expect_addon: bool, progress: Marks) -> Result:
        first, settings = self.reach(host), host["settings"]
        try:
            api = _api.log_in_for_trial(settings)
            inspect = partial(_check_addon, api, expect_addon)
            create_and_delete(_api.as_the_trial_uses(api, settings), settings["canary_volume_type"], inspect)
        except (CloudError, WorkFailed) as error:
            raise RolloutError(f"The canary volume failed. {error}") from None
        if progress:
            first.record(progress)
        return first.result


def _check_addon(api: VolumeApi, expect_addon: bool, volume_id: str) -> None:
    if ("backup_status" in api.request("GET", f"volumes/{volume_id}").body["volume"]) != expect_addon:
        verb = "does not show" if expect_addon else "still shows"
        raise RolloutError(f"The API {verb} backup_status. Look for an API server that is missing from the inventory.")
