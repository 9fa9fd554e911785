"""What the private actions share: plain data in, and errors as task failures."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._api.errors import CloudError
from ..module_utils._errors import RolloutError
from ..module_utils._records import Json
from ._input.spelling import looks_ours


class RolloutAction(ActionBase):
    """The task's arguments are those of `act`."""

    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        try:
            return dict(self.act(**plain(self._task.args)))
        except (RolloutError, CloudError) as error:
            return {"failed": True, "msg": str(error)}

    def act(self, *args: Any, **kwargs: Any) -> Mapping[str, object]:
        raise NotImplementedError

    def say(self, lines: list[str], color: str | None = None) -> None:
        self._display.display("\n".join(lines), color=color)

    def operators_variables(self) -> dict[str, object]:
        """This host's `rollout_*` variables, however misspelt, from wherever Ansible takes variables."""
        return {
            name: plain(self._templar.template(value)) for name, value in self.variables.items() if looks_ours(name)
        }


def plain(value: object) -> Any:
    """A copy without Ansible's lazy containers, which are slow to read many times. A YAML date becomes text."""
    return json.loads(json.dumps(value, default=str))
