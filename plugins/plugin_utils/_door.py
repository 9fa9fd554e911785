"""What the private action plugins and filters share: plain data in, and errors as task failures."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._api.errors import CloudError
from ..module_utils._common import Json, RolloutError
from ..module_utils._host.files import put
from ._cloud import Cloud


class Door(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        try:
            return self.act(task_vars or {}, **plain(self._task.args))
        except (RolloutError, CloudError) as error:
            return {"failed": True, "msg": str(error)}

    def act(self, variables: Json, **args: Any) -> Json:
        raise NotImplementedError

    def say(self, lines: list[str], color: str | None = None) -> None:
        self._display.display("\n".join(lines), color=color)


def plain(value: Any) -> Any:
    """A copy without Ansible's lazy containers, which are slow to read many times. A YAML date becomes text."""
    return json.loads(json.dumps(value, default=str))


def surveyed_cloud(context: Json, hostvars: Mapping[str, Json]) -> Cloud:
    surveys = {host: plain(hostvars[host]["_rollout_survey"]) for host in context["cinder_hosts"]}
    return Cloud(
        settings=context["settings"],
        hosts={host: result["survey"] for host, result in surveys.items()},
        database=surveys[context["cinder_hosts"][0]]["database"],
        balancers={host: plain(hostvars[host]["_rollout_survey"]["balancer"]) for host in context["balancer_hosts"]},
    )


def connection_options(settings: Json) -> Json:
    return {"cloud": settings["cloud"], "clouds_file": settings["clouds_file"]}


def report_directory(typed: str) -> Path:
    return Path(typed).expanduser().absolute()


def write_reports(directory: Path, contents: dict[str, str | Json]) -> None:
    try:
        for name, content in contents.items():
            put(directory / name, content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
    except OSError as error:
        raise RolloutError(f"Cannot write into {directory}: {error}. Set rollout_report_dir.") from None
