"""The planner's pure functions, for the roles' YAML."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import Callable

from ..plugin_utils._action import plain
from ..plugin_utils._input import settings
from ..plugin_utils._plan import course, running_wave
from ..plugin_utils._report import trial


def play_hosts(groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> list[str]:
    """With no host at all, the play still runs, to say so."""
    everyone = (host for hosts in settings.fleet(groups, variables).values() for host in hosts)
    return list(dict.fromkeys(everyone)) or ["localhost"]


def of_each_host(hostvars: Mapping[str, Mapping[str, object]], hosts: Iterable[str], name: str) -> dict[str, object]:
    return {host: plain(hostvars[host].get(name)) for host in hosts}


def _on_plain_data(function: Callable[..., object]) -> Callable[..., object]:
    return lambda *arguments: function(*map(plain, arguments))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {
            "_play_hosts": play_hosts,
            "_of_each_host": of_each_host,
            "_advance": _on_plain_data(
                lambda before, plan, results: course.advance(before, plan, results, time.time())
            ),
            "_after_failure": _on_plain_data(course.after_failure),
            "_opening": _on_plain_data(running_wave.opening),
            "_after_waiting": _on_plain_data(running_wave.after_waiting),
            "_after_restart": _on_plain_data(running_wave.after_restart),
            "_after_trial": _on_plain_data(running_wave.after_trial),
            "_after_explaining": _on_plain_data(running_wave.after_explaining),
            "_verdicts": _on_plain_data(running_wave.verdicts),
            "_witnesses": _on_plain_data(trial.witnesses),
            "_closing": _on_plain_data(running_wave.closing),
            "_way_back": _on_plain_data(running_wave.way_back),
            "_fit_apis": _on_plain_data(running_wave.fit_apis),
            "_wave_problem": _on_plain_data(running_wave.problem),
        }
