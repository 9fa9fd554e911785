"""One wave while it runs: which of its task files apply, and what the hosts' answers change."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeVar

from ...module_utils._records import Event, Kind, RestartOrder
from .._records import Course, Plan, Proof, Restarts, Roster, RunningWave, TaskResult, Verdict, Wave, WavePart
from .._report import trial as words
from .._report.restarts import about, trouble
from . import trial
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
        "trial": trial.nothing(),
        "verdicts": {},
        "logs": [],
        "proofs": {},
    }


def opening(wave: RunningWave) -> list[WavePart]:
    """From the first change to the trial."""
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
        *_part("trial", _starting(wave)),
    ]


def closing(wave: RunningWave, results: Results) -> list[WavePart]:
    """What follows, whether or not the opening succeeded."""
    failed = _to_put_back(wave)
    return [
        *_part("explain", list(words.suspects(wave["verdicts"]))),
        *_part("put_back", failed, "back"),
        *_part("haproxy", list(wave["servers"]), "back"),
        *_part(
            "own_balancer_in",
            [host for host in wave["hooks"] if host in fit_apis(wave, results) or host in failed],
            "back",
        ),
        *_part("end_trial", list(wave["hosts"]) if wave["proofs"] or trial_has_failed(wave) else []),
        {"file": "close", "hosts": [], "way": "forward"},
    ]


def way_back(wave: RunningWave) -> list[str]:
    """The task files that put_back.yml goes through."""
    return [*(part["file"] for part in _activation(_to_put_back(wave), wave)), "restart"]


def problem(wave: RunningWave) -> str:
    """Why no further wave may begin, or nothing. A service that stayed busy does not hold the others up."""
    failures = [words.failure(host, verdict) for host, verdict in wave["verdicts"].items()]
    restarts = trouble(wave["restarts"]) if _failed_hosts(wave) else ""
    return "\n".join(filter(None, [*wave["errors"], *failures, *wave["logs"], restarts]))


def trial_has_failed(wave: RunningWave) -> bool:
    return any("failure" in verdict for verdict in wave["verdicts"].values())


def orders(wave: RunningWave, host: str, way: Way) -> list[RestartOrder]:
    """The way back returns what the wave restarted to its old code, which may be stock."""
    if way == "forward":
        return wave["hosts"][host]
    events = _events(wave)[host]
    return [
        back_order(order, has_answered="answered" in events[order["kind"]])
        for order in wave["hosts"][host]
        if wave["activate"].get(host) == "in place" or events[order["kind"]]["outcome"] in ("serving", "failed")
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


def after_restart(course: Course, wave: RunningWave, results: Results, way: Way, roster: Roster) -> Course:
    errors = [about(host, result["error"]) for host, result in results.items() if "error" in result]
    restarts = _restarts(results, way)
    after: RunningWave = {**wave, "attempted": True, "errors": wave["errors"] + errors}
    if way == "forward":
        kinds = {host: [order["kind"] for order in own] for host, own in wave["hosts"].items()}
        failed = _failed_hosts({**after, "restarts": [restarts]})
        # A canary that has already failed is put back without delay.
        given_up = [member["host"] for member in roster["members"]] if failed and wave["is_canary"] else failed
        after["trial"] = trial.of_wave(trial.with_proofs(roster, course["proofs"]), restarts["hosts"], kinds, given_up)
    return _recorded(course, after, restarts)


def after_trial(course: Course, wave: RunningWave, results: Results, roster: Roster) -> Course:
    tried: RunningWave = {**wave, "verdicts": verdicts(results)}
    proofs = _proofs(tried, trial.with_proofs(roster, course["proofs"]))
    return {**course, "wave": {**tried, "proofs": proofs}, "proofs": {**course["proofs"], **proofs}}


def after_explaining(course: Course, wave: RunningWave, results: Results) -> Course:
    return {**course, "wave": {**wave, "logs": [log for one in results.values() for log in one.get("logs", ())]}}


def verdicts(results: Results) -> dict[str, Verdict]:
    return {host: result["verdict"] for host, result in results.items() if "verdict" in result}


def fit_apis(wave: RunningWave, results: Results) -> list[str]:
    """The APIs that may have requests again: those that passed the trial, were put back, or were left alone."""
    if wave["attempted"]:
        last = {
            host: events["api"]["outcome"] == "serving" and (one["put_back"] or _api_has_passed(wave, host))
            for one in wave["restarts"]
            for host, events in one["hosts"].items()
            if "api" in events
        }
        return [host for host, is_fit in last.items() if is_fit]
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


def _proofs(wave: RunningWave, roster: Roster) -> dict[str, Proof]:
    """None for a host that failed, or is put back with one that did."""
    failed, runner = _failed_hosts(wave), wave["trial"]["runner"]
    events = {host: own for host, own in _events(wave).items() if host not in failed}
    return trial.proofs(roster, events, wave["trial"]["credited"] if not runner or _has_passed(wave, runner) else [])


def _starting(wave: RunningWave) -> list[str]:
    return [host for host, own in wave["hosts"].items() if any(order["verb"] == "restart" for order in own)]


def _events(wave: RunningWave) -> dict[str, dict[Kind, Event]]:
    """Those of the way forward."""
    forward = (restarts["hosts"] for restarts in wave["restarts"] if not restarts["put_back"])
    return {host: events for hosts in forward for host, events in hosts.items() if host in wave["hosts"]}


def _has_passed(wave: RunningWave, host: str) -> bool:
    return host in wave["verdicts"] and "failure" not in wave["verdicts"][host]


def _api_has_passed(wave: RunningWave, host: str) -> bool:
    """An errand comes after the API's own trial, and may fail with no fault of the API's."""
    failure = wave["verdicts"].get(host, {}).get("failure")
    return _has_passed(wave, host) or bool(failure and failure["errand"] and "api" not in failure["suspects"])


def _failed_hosts(wave: RunningWave) -> list[str]:
    """Any failure of a canary, and that of an errand, may be due to any of the wave's services."""
    events, failures = _events(wave), {h: one["failure"] for h, one in wave["verdicts"].items() if "failure" in one}
    failed = [
        host
        for host, own in events.items()
        if host in failures or any(event["outcome"] == "failed" for event in own.values())
    ]
    return list(events) if (failed and wave["is_canary"]) or wave["trial"]["runner"] in failures else failed


def _to_put_back(wave: RunningWave) -> list[str]:
    return _failed_hosts(wave) if wave["can_put_back"] else []
