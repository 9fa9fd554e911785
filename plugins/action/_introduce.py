"""Read one host's variables and, if it runs Cinder, look for the signs of each layout and preset.

An error is returned, not raised, so that the status playbook can go on without the host.
"""

from __future__ import annotations

from typing import cast

from ..module_utils._errors import RolloutError
from ..module_utils._records import DetectArguments, DetectResult
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._input import role_files, settings, spelling
from ..plugin_utils._records import Introduction


class ActionModule(HostAction):
    def act(self, run_id: str, is_cinder: bool, address: str) -> Introduction:
        found: Introduction = {
            "run_id": run_id,
            "given": {},
            "address": address,
            "matches": [],
            "hostname": "",
            "error": None,
        }
        try:
            given = self.operators_variables()
            spelling.check_names(given, role_files.every_option())
            own = settings.normalise(given, role_files.options())
            # Only now are they known to hold no secret.
            found["given"] = {name: value for name, value in given.items() if name in role_files.options()}
            if is_cinder:
                arguments: DetectArguments = {"signs": role_files.catalogue().signs(own)}
                seen = cast(DetectResult, self.call_module({"task": "detect", "arguments": arguments}))
                found["matches"], found["hostname"] = seen["matches"], seen["hostname"]
        except RolloutError as error:
            found["error"] = str(error)
        return found
