"""Begin a run: check the command line, the play and the inventory, and find the steps that were asked for.

It takes either a `playbook`'s name or a step `role`'s. `earlier` is the course of the play's last role.
"""

from __future__ import annotations

import os
import time

from ..module_utils import _controller
from ..module_utils._errors import RolloutError
from ..module_utils._names import KINDS
from ..plugin_utils._action import RolloutAction, plain
from ..plugin_utils._input import command_line, role_files, settings, spelling, tags
from ..plugin_utils._plan import course
from ..plugin_utils._records import Course, Start


class ActionModule(RolloutAction):
    def act(self, earlier: Course | None, playbook: str = "upgrade", role: str | None = None) -> Course:
        command_line.check_extra_variables()
        self._check_strategy()
        steps, named = ([role], [role]) if role else self._chosen_by_tags(playbook)
        given, groups = self.operators_variables(), plain(self.variables["groups"])
        # What is wrong for every host is said once, here.
        if steps:
            spelling.check_names(given, role_files.every_option())
            settings.normalise(given, role_files.options())
            settings.check_groups(groups, given)
        members = {kind: dict.fromkeys(hosts) for kind, hosts in settings.fleet(groups, given).items()}
        in_play = set(self.variables["ansible_play_hosts_all"])
        # In the groups' order, not the play's, so that the same host always works on the database.
        kinds = {
            host: [own for own in KINDS if host in members[own]]
            for kind in KINDS
            for host in members[kind]
            if host in in_play
        }
        if not kinds and steps:
            raise RolloutError(
                "The play holds no Cinder host. Drop --limit, and set the rollout_*_group variables for `all`."
            )
        start: Start = {
            # Action plugins run in a child of ansible-playbook.
            "run": _controller.new_run(playbook, os.getppid()),
            "began": time.time(),
            "is_role": bool(role),
            "dry_run": bool(self._task.check_mode),
            "steps": steps,
            "named_steps": named,
            "forks": self.variables["ansible_forks"],
            "build": _controller.addon_build(),
            "drop_in_options": _controller.drop_in_options(),
            "kinds": kinds,
            "balancers": [host for host in members["haproxy"] if host in in_play],
            "left_out": sorted({host for hosts in members.values() for host in hosts} - in_play),
        }
        return course.begin(start, earlier)

    def _check_strategy(self) -> None:
        """A wave is safe only if every host takes each task before any takes the next."""
        strategy = self._task.get_play().strategy
        if strategy.rpartition(".")[2] not in ("linear", "debug"):
            raise RolloutError(
                f"The play's strategy is {strategy}, and the rollout needs Ansible's own. "
                "Give the play `strategy: ansible.builtin.linear`."
            )

    def _chosen_by_tags(self, playbook: str) -> tuple[list[str], list[str]]:
        command_line.check_tags(tags.TAGS[playbook])
        if playbook == "status":
            return ["preflight"], []
        only, skipped = plain(self.variables["ansible_run_tags"]), plain(self.variables["ansible_skip_tags"])
        steps = tags.chosen(playbook, set(self._task.tags) - {"always"}, only, skipped)
        return steps, [step for step in steps if step in only]
