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
    everyone = (host for hosts in _settings.fleet(groups, variables).values() for host in hosts)
    return list(dict.fromkeys(everyone)) or ["localhost"]


def plan(context: Json, hostvars: Mapping[str, Json], api: Json, misfits: list[str] | None) -> Json:
    context = plain(context)
    cloud = surveyed_cloud(context, hostvars)
    holder = cloud.marks.get("lock")
    dead_run = holder["id"] if holder and _controller.is_dead(holder) else None
    run = {**context["lease"], **context["run"], "api": plain(api), "misfits": plain(misfits), "dead_run": dead_run}
    return _planner.plan(cloud, run)


def wave_results(hosts: list[str], hostvars: Mapping[str, Json], registers: list[str]) -> list[Json]:
    """What each of a wave's tasks did: its restarts, and then putting its failures back."""
    waves = []
    for register in registers:
        results = [(host, hostvars[host].get(register, {})) for host in hosts]
        events = {host: plain(result["events"]) for host, result in results if "events" in result}
        failed = any(result.get("has_failure") for _host, result in results)
        if events:
            waves.append({"put_back": register == "_rollout_put_back", "hosts": events, "has_failure": failed})
    return waves


def proven_apis(waves: list[Json]) -> list[str]:
    events = {host: events["api"] for wave in waves for host, events in wave["hosts"].items() if "api" in events}
    return [host for host, event in events.items() if event["outcome"] == "serving"]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "_play_hosts": play_hosts,
            "_plan": plan,
            "_plan_lines": _report.plan_lines,
            "_proven_apis": proven_apis,
            "_put_back": _waves.put_back,
            "_trouble": _report.trouble,
            "_wave_results": wave_results,
            "_without": _waves.without,
        }
