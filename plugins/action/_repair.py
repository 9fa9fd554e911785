"""Run backup_status_repair in the operator's working directory, where the other playbooks look for clouds.yaml."""

from __future__ import annotations

from pathlib import Path

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, object] | None = None) -> dict[str, object]:
        super().run(tmp, task_vars)
        # Ansible starts a local module in the playbook's directory, which for our playbooks is inside the collection.
        playbook_directory = self._loader.get_basedir()
        self._loader.set_basedir(str(Path.cwd()))
        try:
            return self._execute_module(module_name="rollout.cinder.backup_status_repair", task_vars=task_vars)
        finally:
            self._loader.set_basedir(playbook_directory)
            self._remove_tmp_path(self._connection._shell.tmpdir)
