"""Whether every request can be steered away from an API before it restarts."""

from __future__ import annotations

from collections import Counter, defaultdict

from ...module_utils._records import BalancerSurvey
from ...module_utils._text import some
from .._input.settings import NO_GROUP
from .._plan.cloud import Cloud, Service
from .finding import Findings, fail, warn

NAMING = "Set rollout_haproxy_backends, and rollout_haproxy_server on each API host."


def findings(cloud: Cloud) -> Findings:
    apis = cloud.of_kind("api")
    if stranded := [
        api.host for api in apis if api.hooked_out and not cloud.settings[api.host]["balancer_drain_tasks"]
    ]:
        yield fail(
            f"An earlier run drained {some(stranded)} with your tasks.",
            "Set rollout_balancer_drain_tasks and rollout_balancer_restore_tasks again.",
        )
    if not cloud.balancers:
        yield from _without_haproxy(cloud, apis)
    if powerless := [host for host, balancer in cloud.balancers.items() if not balancer["admin"]]:
        yield fail(
            f"HAProxy's socket on {some(powerless)} lacks the admin level, without which no API can be drained.",
            "Add `level admin` to its `stats socket` line and reload it. With Kolla-Ansible, set "
            "`haproxy_socket_level_admin: true` in globals.yml and run `kolla-ansible reconfigure -t loadbalancer`. "
            f"To go on without draining, which can fail requests, set rollout_haproxy_group={NO_GROUP}.",
        )
    names = Counter(cloud.settings[api.host]["haproxy_server"] for api in apis)
    if cloud.balancers and (shared := [name for name, count in names.items() if count > 1]):
        yield fail(
            f"Several API hosts have the server name {some(shared)}, so the wrong one would be drained.",
            "Set rollout_haproxy_server on each API host, not on a group.",
        )
    for host, balancer in cloud.balancers.items():
        yield from _names(cloud, apis, host, balancer)
    # The waves take an API that is out of any backend for an idle one, and would restart all of these together.
    serving = [api for api in apis if api.kept_out and any(server["up"] for server in api.servers)]
    if len(serving) > 1 and all(api.kept_out for api in apis):
        out = [
            f"{server['backend']}/{server['name']} on {server['balancer']}"
            for api in serving
            for server in api.servers
            if not server["up"]
        ]
        yield fail("No API is up in every backend, so none can stand in for another.", f"Bring up {some(out)}.")


def _without_haproxy(cloud: Cloud, apis: list[Service]) -> Findings:
    undrained = [api.host for api in apis if not cloud.settings[api.host]["balancer_drain_tasks"]]
    if len(apis) < 2 or not undrained:
        return
    if cloud.settings[undrained[0]]["haproxy_group"] == NO_GROUP:
        cause, remedy = f"rollout_haproxy_group is {NO_GROUP}", "Unset it"
    else:
        cause, remedy = "There is no haproxy group", "Add the group"
    yield warn(
        f"{cause}, so requests to an API that is restarting may fail.",
        f"{remedy} or, for another kind of load balancer, set rollout_balancer_drain_tasks and "
        "rollout_balancer_restore_tasks.",
    )


def _names(cloud: Cloud, apis: list[Service], host: str, balancer: BalancerSurvey) -> Findings:
    expected = {api.host: cloud.settings[api.host]["haproxy_server"] for api in apis}
    listed = cloud.settings[host]["haproxy_backends"]
    present = {server["name"] for server in balancer["servers"]}
    if missing := [api for api, name in expected.items() if name not in present]:
        if present:
            hint = f"Its servers there are {some(sorted(present))}. "
        else:
            hint = f"It has the backends {some(balancer['unlisted'])}. " if balancer["unlisted"] else ""
        yield fail(f"HAProxy on {host} has no server for {some(missing)} in {', '.join(listed)}.", hint + NAMING)
        return
    names: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for server in balancer["servers"]:
        names[server["backend"]][server["own_name"]].add(server["name"])
    wanted = set(expected.values())
    for backend in listed:
        strangers = [own for own, known_as in names[backend].items() if known_as.isdisjoint(wanted)]
        absent = wanted.difference(*names[backend].values())
        if strangers and absent:
            yield fail(
                f"{backend} on {host} has {some(strangers)} but not {some(sorted(absent))}, "
                "so it may send requests to an API that is restarting.",
                "Give each API one server name in all backends, or take this one out of rollout_haproxy_backends.",
            )
    if balancer["unlisted"]:
        yield warn(
            f"HAProxy on {host} also has {some(balancer['unlisted'])}, which will not be drained.",
            "If that leads to these APIs, add it to rollout_haproxy_backends.",
        )
