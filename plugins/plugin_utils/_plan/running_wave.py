"""One wave while it runs: which of its task files apply, and what the hosts' answers change."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeVar

from ...module_utils._records import RestartOrder
from .._records import Course, Plan, Restarts, RunningWave, TaskResult, Wave, WavePart
from .._report.restarts import about, trouble
from .orders import back_order

Results = Mapping[str, TaskResult]
Way = Literal["forward", "back"]
T = TypeVar("T")


def begin(wave: Wave, plan: Plan, name: str) -> RunningWave:
    return {
        **wave,
        "name": name,
        "can_put_back": plan["can_put_back"],
        "own_tool_hosts": plan["own_tool_hosts"],
        "busy_hosts": [],
        "attempted": False,
        "restarts": [],
        "errors": [],
        "wait_until": None,
    }


def opening(wave: RunningWave) -> list[WavePart]:
    """From the first change to the restart."""
    beside, in_place = ([host for host, how in wave["activate"].items() if how == it] for it in ("beside", "in place"))
    drained = list(wave["drain_servers"])
    return [
        *_part("wait_idle", in_place),
        *_activation(beside, wave),
        *_part("haproxy", drained),
        *_part("own_balancer_out", list(wave["hooks"])),
        *_activation(in_place, wave),
        # An install can take minutes, in which HAProxy may have been reloaded.
        *_part("haproxy", drained if in_place else []),
        *_part("restart", list(wave["hosts"])),
    ]


def closing(wave: RunningWave, results: Results) -> list[WavePart]:
    """What follows, whether or not the opening succeeded."""
    failed = _failed_hosts(wave) if wave["can_put_back"] else []
    return [
        *_part("put_back", failed, "back"),
        *_part("haproxy", list(wave["servers"]), "back"),
        *_part(
            "own_balancer_in",
            [host for host in wave["hooks"] if host in fit_apis(wave, results) or host in failed],
            "back",
        ),
        {"file": "close", "hosts": [], "way": "forward"},
    ]


def way_back(wave: RunningWave) -> list[str]:
    """The task files that put_back.yml goes through."""
    return [*(part["file"] for part in _activation(_failed_hosts(wave), wave)), "restart"]


def problem(wave: RunningWave) -> str:
    """Why no further wave may begin, or nothing. A service that stayed busy does not hold the others up."""
    return "\n".join([*wave["errors"], *([trouble(wave["restarts"])] if _failed_hosts(wave) else [])])


def orders(wave: RunningWave, host: str, way: Way) -> list[RestartOrder]:
    """The way back returns the failed services to their old code, which may be stock."""
    if way == "forward":
        return wave["hosts"][host]
    events = wave["restarts"][-1]["hosts"][host]
    return [
        back_order(order, has_answered="answered" in events[order["kind"]], deferrable=False)
        for order in wave["hosts"][host]
        if wave["activate"].get(host) == "in place" or events[order["kind"]]["outcome"] == "failed"
    ]


def after_waiting(course: Course, wave: RunningWave, results: Results) -> Course:
    """The wave goes on without the hosts that stayed busy, which are left as they are."""
    busy = _restarts(results, "forward")

    def rest(by_host: Mapping[str, T]) -> dict[str, T]:
        return {host: value for host, value in by_host.items() if host not in busy["hosts"]}

    reduced: RunningWave = {
        **wave,
        "busy_hosts": list(busy["hosts"]),
        "hosts": rest(wave["hosts"]),
        "activate": rest(wave["activate"]),
        "servers": rest(wave["servers"]),
        "drain_servers": rest(wave["drain_servers"]),
        "hooks": rest(wave["hooks"]),
        "alive_apis": [host for host in wave["alive_apis"] if host not in busy["hosts"]],
    }
    return _recorded(course, reduced, busy)


def after_restart(course: Course, wave: RunningWave, results: Results, way: Way) -> Course:
    errors = [about(host, result["error"]) for host, result in results.items() if "error" in result]
    return _recorded(course, {**wave, "attempted": True, "errors": wave["errors"] + errors}, _restarts(results, way))


def fit_apis(wave: RunningWave, results: Results) -> list[str]:
    """The APIs that may have requests again: those that were proven, or that a wave which stopped early left alone."""
    if wave["attempted"]:
        last = {
            host: events["api"] for one in wave["restarts"] for host, events in one["hosts"].items() if "api" in events
        }
        return [host for host, event in last.items() if event["outcome"] == "serving"]
    touched = {host for host, result in results.items() if result and not result.get("skipped")}
    return [host for host in wave["alive_apis"] if host not in touched or wave["activate"].get(host) != "in place"]


def _recorded(course: Course, wave: RunningWave, restarts: Restarts) -> Course:
    news = [restarts] if restarts["hosts"] else []
    return {**course, "wave": {**wave, "restarts": wave["restarts"] + news}, "restarts": course["restarts"] + news}


def _part(file: str, hosts: list[str], way: Way = "forward") -> list[WavePart]:
    return [{"file": file, "hosts": hosts, "way": way}] if hosts else []


def _activation(hosts: list[str], wave: RunningWave) -> list[WavePart]:
    theirs = set(wave["own_tool_hosts"])
    return [
        *_part("activate", [host for host in hosts if host not in theirs]),
        *_part("../own_tool", [host for host in hosts if host in theirs]),
    ]


def _restarts(results: Results, way: Way) -> Restarts:
    events = {host: result["events"] for host, result in results.items() if "events" in result}
    return {"put_back": way == "back", "hosts": events}


def _failed_hosts(wave: RunningWave) -> list[str]:
    return [
        host
        for restarts in wave["restarts"]
        for host, events in restarts["hosts"].items()
        if any(event["outcome"] == "failed" for event in events.values())
    ]
