"""Read the variables and the inventory, once a run. Everything later reads `_rollout_context`."""

from __future__ import annotations

import os
import time
from typing import Any

from ..module_utils import _controller
from ..module_utils._common import KINDS, Json, RolloutError, some
from ..plugin_utils import _command_line, _releases, _role_files, _settings, _typed
from ..plugin_utils._door import Door, plain


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        _command_line.check_extra_variables()
        self._check_play(variables)
        groups, in_play = plain(variables["groups"]), list(variables["ansible_play_hosts_all"])
        options = _role_files.options()
        raw = self._variables_by_host(variables, in_play)
        _typed.check_names({name for own in raw.values() for name in own}, _role_files.every_option())
        settings = {host: _settings.normalise(raw[host], options) for host in in_play}
        _settings.check_groups(groups, raw[in_play[0]])
        fleet = {kind: dict.fromkeys(hosts) for kind, hosts in _settings.fleet(groups, raw[in_play[0]]).items()}
        cinder_hosts = [host for host in in_play if any(host in fleet[kind] for kind in KINDS)]
        if in_play[:1] != cinder_hosts[:1]:
            raise RolloutError(
                "The play must begin with a Cinder host. Drop --limit, and set the rollout_*_group variables for `all`."
            )
        _settings.check_agreement({host: settings[host] for host in cinder_hosts})
        catalogue = _role_files.catalogue()
        release = settings[in_play[0]]["release"]
        rollout = {
            "settings": settings,
            # Until _lay_out has used them.
            "given": raw,
            "kinds": {host: [kind for kind in KINDS if host in fleet[kind]] for host in cinder_hosts},
            "signs": {host: catalogue.signs(settings[host]) for host in cinder_hosts},
            "cinder_hosts": cinder_hosts,
            "balancer_hosts": [host for host in fleet["haproxy"] if host in settings],
            "release": release and _releases.describe(release),
            # Action plugins run in a child of ansible-playbook.
            "lease": _controller.new_run(args["playbook"], os.getppid()),
            "run": {
                "build": _controller.addon_build(),
                "drop_in_options": _controller.drop_in_options(),
                "began": time.time(),
                "check_mode": variables["ansible_check_mode"],
                "tags": list(variables["ansible_run_tags"]),
                "forks": variables["ansible_forks"],
                "left_out": sorted({host for hosts in fleet.values() for host in hosts} - set(in_play)),
            },
        }
        return {"context": rollout}

    def _check_play(self, variables: Json) -> None:
        """A wave is safe only if every host takes each task before any takes the next."""
        play = self._task.get_play()
        if play.strategy.rpartition(".")[2] not in ("linear", "debug"):
            raise RolloutError(
                f"The play's strategy is {play.strategy}, and the rollout needs Ansible's own. "
                "Give the play `strategy: ansible.builtin.linear`."
            )
        if absent := sorted(set(variables["ansible_play_hosts_all"]) - set(variables["ansible_play_batch"])):
            raise RolloutError(
                f"The play goes on without {some(absent)}, and the rollout needs every host at once. "
                "Remove `serial` from the play, or fix what failed there."
            )

    def _variables_by_host(self, variables: Json, hosts: list[str]) -> Json:
        def own(host: str) -> Json:
            known = variables["hostvars"][host]
            return {name: plain(known[name]) for name in known if _typed.looks_ours(name)}

        # Variables of the play or of a role are not in hostvars, and apply to every host.
        first = own(hosts[0])
        visible = {
            name: plain(self._templar.template(value)) for name, value in variables.items() if _typed.looks_ours(name)
        }
        shared = {name: value for name, value in visible.items() if name not in first or first[name] != value}
        return {host: {**own(host), **shared} for host in hosts}
