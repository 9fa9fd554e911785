"""Complete each host's settings, now that its layout and preset can be told."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..module_utils._common import Json, RolloutError
from ..plugin_utils import _role_files, _settings
from ..plugin_utils._door import Door, plain


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        context, catalogue = plain(variables["_rollout_context"]), _role_files.catalogue()
        settings, given, kinds = context["settings"], context.pop("given"), context["kinds"]
        del context["signs"]
        # Only the status playbook goes on after a host failed.
        results = {host: variables["hostvars"][host]["_rollout_detected"] for host in context["cinder_hosts"]}
        context["lost"] = {host: str(result["msg"]) for host, result in results.items() if result.get("failed")}
        context["cinder_hosts"] = [host for host in results if host not in context["lost"]]
        if not context["cinder_hosts"]:
            raise RolloutError("\n".join(context["lost"].values()))
        for host in context["cinder_hosts"]:
            known = variables["hostvars"][host]
            detected = plain(known["_rollout_detected"])
            layout, preset = catalogue.choose(host, settings[host], detected["matches"])
            own = _settings.normalise(
                given[host], _role_files.options(), catalogue.defaults(preset, detected["hostname"])
            )
            own.update(layout=layout, preset=preset)
            own["layout_data"] = catalogue.data(own, kinds[host])
            address = known.get("ansible_host", host)
            own["api_url"] = own["api_url"] or f"http://{f'[{address}]' if ':' in address else address}:8776/"
            own["haproxy_server"] = own["haproxy_server"] or host
            self._find_files(own)
            settings[host] = own
        defaults = catalogue.defaults(settings[context["cinder_hosts"][0]]["preset"], None)
        for host in set(settings).difference(context["cinder_hosts"]):
            settings[host] = _settings.normalise(given[host], _role_files.options(), defaults)
        return {"context": context}

    def _find_files(self, settings: Json) -> None:
        """The operator's files on the controller. Ansible would look for a relative one inside the collection."""
        for name in settings["layout_data"].get("requires", ()):
            if not settings[name]:
                raise RolloutError(f"The layout {settings['layout']} needs rollout_{name}. Set it.")
        for name in _settings.CONTROLLER_FILES:
            if settings[name]:
                file = Path(settings[name]).absolute()
                if not file.is_file():
                    raise RolloutError(f"rollout_{name} is {file}, which is not a file on the controller. Correct it.")
                settings[name] = str(file)
