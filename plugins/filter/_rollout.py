"""Doors from the roles' YAML to the pure planner."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from ..module_utils import _controller
from ..module_utils._common import Json
from ..plugin_utils import _planner, _report, _settings, _waves
from ..plugin_utils._door import plain, surveyed_cloud


def play_hosts(groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> list[str]:
    """Cinder hosts come first, so that `run_once` lands on one. With no host at all, the play still runs, to say so."""
    return list(dict.fromkeys(host for hosts in _settings.fleet(groups, variables).values() for host in hosts)) or [
        "localhost"
    ]


def plan(context: Json, hostvars: Mapping[str, Json], api: Json, misfits: list[str] | None) -> Json:
    context = plain(context)
    cloud = surveyed_cloud(context, hostvars)
    holder = cloud.marks.get("lock")
    dead_run = holder["id"] if holder and _controller.is_dead(holder) else None
    run = {**context["lease"], **context["run"], "api": plain(api), "misfits": plain(misfits), "dead_run": dead_run}
    return _planner.plan(cloud, run)


def wave_results(hosts: list[str], hostvars: Mapping[str, Json]) -> list[Json]:
    """What a wave's restarts did, and then what putting its failures back did."""
    waves = []
    for register, put_back in (("_rollout_restart", False), ("_rollout_put_back", True)):
        results = [(host, hostvars[host].get(register, {})) for host in hosts]
        events = {host: plain(result["events"]) for host, result in results if "events" in result}
        failed = any(result.get("has_failure") for _host, result in results)
        waves += [{"put_back": put_back, "hosts": events, "has_failure": failed}] if events else []
    return waves


def serving_servers(servers: Json, waves: list[Json]) -> list[str]:
    """The load balancer's names for those of a wave's APIs that were proven."""
    events = {host: events["api"] for wave in waves for host, events in wave["hosts"].items() if "api" in events}
    return [name for host, name in servers.items() if host in events and events[host]["outcome"] == "serving"]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "_play_hosts": play_hosts,
            "_plan": plan,
            "_plan_lines": _report.plan_lines,
            "_put_back": _waves.put_back,
            "_serving_servers": serving_servers,
            "_trouble": _report.trouble,
            "_wave_results": wave_results,
        }
