"""The tasks that look at HAProxy, take APIs out of it, and put them back."""

from __future__ import annotations

import json
import time

from ..._errors import RolloutError
from ..._records import (
    BalancerServer,
    HAProxyArguments,
    HAProxyDrainArguments,
    HAProxyRestoreArguments,
    HAProxySurveyResult,
    ObstacleResult,
    Result,
)
from ..._text import some
from ..system import files
from . import notes, probe, watcher
from .runtime import HAProxy, is_healthy, is_out, path

RESTART_SECONDS = 20
POLL_SECONDS, CALL_SECONDS = 0.05, 2


def connect(arguments: HAProxyArguments) -> HAProxy:
    return HAProxy(arguments["socket_path"], arguments["backends"], min(arguments["timeout"], RESTART_SECONDS))


def survey(arguments: HAProxyArguments) -> HAProxySurveyResult:
    return {"survey": connect(arguments).survey()}


def drain(arguments: HAProxyDrainArguments) -> ObstacleResult:
    """One short try, which leaves the APIs in unless others stand in. The controller repeats it, and keeps the time."""
    balancer, names = connect(arguments), arguments["servers"]
    answers = probe.ask_all(server["address"] for server in balancer.servers() if _may_serve(server))
    servers = balancer.servers()
    ours = [one for one in servers if one["name"] in names and (one["drained_by_us"] or not is_out(one))]
    is_reliable = any(answer.verdict == "good" for answer in answers.values())
    unasked = probe.Answer("unclear")
    broken = ("failing", "refused") if is_reliable else ("failing",)
    # To take out an API that serves nobody costs nothing, and may be the way to mend it.
    losses = [one for one in ours if _may_serve(one) and answers.get(one["address"], unasked).verdict not in broken]
    terms: watcher.Terms = {
        "socket_path": arguments["socket_path"],
        "backends": arguments["backends"],
        "needed": _needed(servers, losses, arguments),
        "probe_is_reliable": is_reliable,
    }
    leaving = {path(server) for server in servers if server["name"] in names}
    others: list[BalancerServer] = [
        {**one, "up": one["up"] and answers.get(one["address"], unasked).is_fit(is_reliable)}
        for one in servers
        if path(one) not in leaving
    ]
    obstacle = watcher.shortage(others, terms["needed"])
    with notes.locked():
        for server in ours:
            if not obstacle or server["drained_by_us"]:
                notes.write(server, "leased")
        files.put(notes.DIRECTORY / notes.TERMS, json.dumps(terms))
        files.put(notes.DIRECTORY / notes.OBSTACLE, obstacle)
        (notes.DIRECTORY / notes.LEASE).touch()
        watcher.start()
    if obstacle:
        return {"changed": False, "obstacle": obstacle, "is_leased": any(one["drained_by_us"] for one in ours)}
    deadline = time.monotonic() + CALL_SECONDS
    while True:
        servers = balancer.servers()
        # The operator may have drained one a moment ago, whose requests count too.
        busy = sorted({path(one) for one in servers if path(one) in leaving and one["sessions"]})
        obstacle = watcher.obstacle(servers, terms["needed"]) or (
            f"the requests on {some(busy)} to end" if busy else ""
        )
        if not obstacle or time.monotonic() > deadline:
            return {"changed": bool(ours), "obstacle": obstacle, "is_leased": bool(ours)}
        time.sleep(POLL_SECONDS)


def restore(arguments: HAProxyRestoreArguments) -> Result:
    """Put back `servers`, and keep out the `failed`. The watcher puts back any other once it answers well."""
    balancer = connect(arguments)
    with notes.locked():
        ours = [server for server in balancer.servers() if server["drained_by_us"]]
        fit = {path(server): server for server in ours if server["name"] in arguments["servers"]}
        for server in ours:
            if server["name"] in arguments["failed"]:
                notes.write(server, "failed")
        for server in fit.values():
            balancer.set_state(server, "ready")
            notes.write(server, None)
        notes.end_lease()
        watcher.start()
    deadline = time.monotonic() + arguments["timeout"]
    while down := sorted({path(one) for one in balancer.servers() if path(one) in fit and not _is_back(one)}):
        if time.monotonic() > deadline:
            raise RolloutError(f"HAProxy does not see {some(down)} as up. Fix its health check, then run again.")
        time.sleep(POLL_SECONDS)
    return {"changed": bool(fit)}


def _is_back(server: BalancerServer) -> bool:
    # With a weight of 0, which is the operator's affair, some versions say DRAIN.
    return is_healthy(server) or server["status"].startswith("DRAIN")


def _may_serve(server: BalancerServer) -> bool:
    return server["up"] or server["drained_by_us"]


def _needed(
    servers: list[BalancerServer], losses: list[BalancerServer], arguments: HAProxyDrainArguments
) -> dict[str, int]:
    """A backend cannot be asked for more stand-ins than it has."""
    expected = {path(server): server["backend"] for server in servers if server["name"] in arguments["stand_ins"]}
    backends = list(expected.values())
    return {one["backend"]: min(arguments["enough"], backends.count(one["backend"])) for one in losses}
