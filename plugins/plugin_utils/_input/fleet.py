"""Complete each host's settings, once its layout and preset can be told."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ...module_utils._errors import RolloutError
from ...module_utils._records import Kind
from ...module_utils._text import some
from .._records import Fleet, HostContext, Introduction, Settings, Start
from .._report.restarts import about
from . import role_files
from .settings import CONTROLLER_FILES, check_agreement, normalise


def describe(start: Start, introductions: Mapping[str, Introduction | None]) -> Fleet:
    found = _of_this_run(start, introductions)
    lost = {host: about(host, one["error"]) for host, one in found.items() if one["error"]}
    cinder = {
        host: _cinder_settings(host, found[host], kinds) for host, kinds in start["kinds"].items() if host not in lost
    }
    if not cinder:
        raise RolloutError("\n".join(lost.values()))
    check_agreement(cinder)
    first = next(iter(cinder))
    defaults = role_files.catalogue().defaults(cinder[first]["preset"], None)
    hosts: dict[str, HostContext] = {
        host: {
            "name": host,
            "run": start["run"],
            "settings": cinder.get(host) or normalise(found[host]["given"], role_files.options(), defaults),
            "is_cinder": host in cinder,
            "is_balancer": host in start["balancers"],
            "reads_database": host == first,
            "keeps_helper": not start["dry_run"] and start["run"]["action"] != "status",
            "drop_in_options": start["drop_in_options"],
        }
        for host in found
        if host not in lost
    }
    return {"hosts": hosts, "first": first, "lost": lost}


def _of_this_run(start: Start, introductions: Mapping[str, Introduction | None]) -> dict[str, Introduction]:
    """A host that is no longer in the play has none, or that of an earlier role."""
    current = {host: one for host, one in introductions.items() if one and one.get("run_id") == start["run"]["id"]}
    wanted = list(dict.fromkeys([*start["kinds"], *start["balancers"]]))
    if absent := [host for host in wanted if host not in current]:
        raise RolloutError(
            f"The play goes on without {some(absent)}, and the rollout needs every host at once. "
            "Remove `serial` from the play, or fix what failed there."
        )
    return {host: current[host] for host in wanted}


def _cinder_settings(host: str, found: Introduction, kinds: list[Kind]) -> Settings:
    catalogue, options = role_files.catalogue(), role_files.options()
    layout, preset = catalogue.choose(host, normalise(found["given"], options), found["matches"])
    settings = normalise(found["given"], options, catalogue.defaults(preset, found["hostname"]))
    settings["layout"], settings["preset"] = layout, preset
    settings["layout_data"] = catalogue.data(settings, kinds)
    settings["deployment_file"] = catalogue.deployment_file(preset)
    address = f"[{found['address']}]" if ":" in found["address"] else found["address"]
    settings["api_url"] = settings["api_url"] or f"http://{address}:8776/"
    settings["haproxy_server"] = settings["haproxy_server"] or host
    # Ansible would look for a relative file inside the collection.
    for name in CONTROLLER_FILES:
        if typed := settings[name]:
            if not (file := Path(typed).absolute()).is_file():
                raise RolloutError(f"rollout_{name} is {file}, which is not a file on the controller. Correct it.")
            settings[name] = str(file)
    return settings
