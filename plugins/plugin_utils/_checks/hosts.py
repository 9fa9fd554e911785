"""Whether each host has room for the new code and would really run it, and whether the dump can be made."""

from __future__ import annotations

from typing import Literal

from ...module_utils._records import SiteOption
from ...module_utils._text import some
from .._plan.goal import Goal
from .._records import Steps
from .finding import Finding, Findings, fail

MEBIBYTE = 2**20
RELEASE_BYTES, ADDON_BYTES = 1024 * MEBIBYTE, 10 * MEBIBYTE


def disk(goal: Goal, steps: Steps) -> Findings:
    database_host, *_others = goal.cloud.hosts
    needs: list[tuple[str, Literal["release", "addon", "dump"], int]]
    needs = [(host, "release", RELEASE_BYTES) for host in steps["stage"]["release_hosts"]]
    needs += [(host, "addon", ADDON_BYTES) for host in steps["stage"]["addon_hosts"]]
    needs += [(database_host, "dump", goal.cloud.database["server"]["size"])] if steps["pin"]["dump"] else []
    for host, purpose, size in needs:
        if (free := goal.cloud.hosts[host]["free"][purpose]) < size:
            yield fail(
                f"{host} has {free // MEBIBYTE} MiB free for the {purpose}.",
                f"Make room for {-(-size // MEBIBYTE)} MiB.",
            )


def dump(goal: Goal, steps: Steps) -> Findings:
    if steps["pin"]["dump"] and (problem := goal.known["dump_problem"]):
        yield fail(
            f"{next(iter(goal.cloud.hosts))} cannot dump the database: {problem}",
            "Put that right, or take your own dump and set rollout_dump=false.",
        )


def drop_in(goal: Goal, _steps: Steps) -> Findings:
    ours = goal.start["drop_in_options"]
    hosts_by_problem: dict[tuple[str, str], dict[str, None]] = {}
    for service in goal.moving:
        for found in service.seen["site_options"]:
            names_addon = any(value.startswith("cinder_backup_status.") for value in found["values"])
            if goal.has_addon and not goal.rolling_back:
                in_the_way = _disagrees(found, service.seen["site_options"], ours[found["option"]])
            else:
                in_the_way = names_addon and not goal.has_addon
            if in_the_way:
                hosts_by_problem.setdefault((found["file"], found["option"]), {})[service.host] = None
    for (file, option), hosts in hosts_by_problem.items():
        setting = f"{file} on {some(list(hosts))} sets {option}"
        if goal.has_addon:
            yield fail(f"{setting}, which the add-on needs.", "Remove that line, if the site can do without it.")
        else:
            yield fail(
                f"{setting} to the add-on, which is to go.", "Remove that line, and from your deployment tool too."
            )
    deaf = [
        service.name
        for service in goal.moving
        if not service.seen["reads_drop_in"] and set(ours) - {found["option"] for found in service.seen["site_options"]}
    ]
    if deaf and goal.has_addon and not goal.rolling_back:
        yield fail(
            f"The drop-in would not be read by {some(deaf)}.", "Set rollout_drop_in_dir to the services' --config-dir."
        )


def _disagrees(found: SiteOption, everything: list[SiteOption], ours: list[str]) -> bool:
    if len(ours) == 1:
        return bool(found["values"] != ours)
    # The API's extensions add up across files. The drop-in names the standard set, which a site may have left out.
    return not any(ours[0] in other["values"] for other in everything if other["option"] == found["option"])


def layout(goal: Goal, _steps: Steps) -> Findings:
    restarting = {(service.host, service.kind) for service in goal.moving}
    moving_hosts = {host for host, _kind in restarting}
    hosts_by_finding: dict[Finding, list[str]] = {}
    for host, survey in goal.cloud.hosts.items():
        applies = {"switch": survey["active"]["location"] != goal.code[host]["location"], "addon": goal.has_addon}
        applies["target"] = goal.wants_other_code(host) and host in moving_hosts
        for found in survey["obstacles"]:
            if applies.get(found["on"], (host, found["on"]) in restarting):
                hosts_by_finding.setdefault(Finding(found["level"], found["message"], found["remedy"]), []).append(host)
        if goal.wants_other_code(host) and not survey["target_location"]:
            data = goal.cloud.settings[host]["layout_data"]
            remedy = data.get("target_remedy", f"Set rollout_{data['target_variable']}.")
            lacking = fail(f"Nothing says where Cinder {goal.settings['release']} is.", remedy)
            hosts_by_finding.setdefault(lacking, []).append(host)
    for finding, hosts in hosts_by_finding.items():
        yield finding._replace(message=f"On {some(hosts)}: {finding.message}")
