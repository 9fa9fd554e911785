"""Turn the variables as operators type them into checked, typed settings."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._common import KINDS, Json, RolloutError
from . import _releases

PREFIX = "rollout_"
# These state the goal for the whole cloud, so hosts may not disagree on them.
CLOUD_WIDE = ("release", "addon_state", "hold", "allow_downtime", "allow_untested_release")
POSITIVE = ("drain_timeout", "start_timeout")
PATHS = ("dump_dir", "drop_in_dir", "addon_root", "haproxy_socket", "venv_root", "venv_link", "package_root")
CONTROLLER_FILES = (
    "api_ca_cert",
    "balancer_drain_tasks",
    "balancer_restore_tasks",
    "custom_stage_tasks",
    "custom_activate_tasks",
)


def normalise(raw: Json, options: Json, preset: Json | None = None) -> Json:
    """One host's `rollout_*` variables, with defaults and without the prefix. An empty value means unset."""
    for name in raw:
        if name not in options and not name.startswith("rollout_repair_"):
            close = difflib.get_close_matches(name, options, n=1, cutoff=0.7)
            raise RolloutError(
                f"There is no variable {name}. " + (f"Did you mean {close[0]}?" if close else "Remove it.")
            )
    given = {name: _tidy(name, value, options[name]) for name, value in raw.items() if name in options}
    spec = {
        name: {key: value for key, value in option.items() if key != "description"} for name, option in options.items()
    }
    result = ArgumentSpecValidator(spec).validate(
        {name: value for values in (preset or {}, given) for name, value in values.items() if value not in ("", None)}
    )
    if result.error_messages:
        raise RolloutError(f"Correct this variable: {result.error_messages[0]}")
    settings = {name.removeprefix(PREFIX): value for name, value in result.validated_parameters.items()}
    _check_ranges(settings)
    if settings["release"] is not None:
        settings["release"] = _releases.parse(settings["release"], settings["allow_untested_release"]).name
    return settings


def check_agreement(settings_by_host: Json) -> None:
    (first, reference), *others = settings_by_host.items()
    for host, settings in others:
        for name in CLOUD_WIDE:
            if settings[name] != reference[name]:
                raise RolloutError(
                    f"{PREFIX}{name} is {reference[name]} on {first} but {settings[name]} on {host}. "
                    "Set it once, for the group `all` or with -e."
                )


def fleet(groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> dict[str, list[str]]:
    """The hosts of each kind of service, and of the load balancers."""
    return {kind: list(groups.get(group_name(kind, groups, variables), [])) for kind in (*KINDS, "haproxy")}


def group_name(kind: str, groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> str:
    usual, kolla = ("haproxy", "loadbalancer") if kind == "haproxy" else (f"cinder_{kind}", f"cinder-{kind}")
    return str(variables.get(f"{PREFIX}{kind}_group") or (kolla if usual not in groups and kolla in groups else usual))


def check_groups(groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> None:
    required = [
        kind
        for kind in (*KINDS, "haproxy")
        if kind not in ("backup", "haproxy") or variables.get(f"{PREFIX}{kind}_group")
    ]
    if empty := [kind for kind in required if not fleet(groups, variables)[kind]]:
        names = ", ".join(group_name(kind, groups, variables) for kind in empty)
        raise RolloutError(
            f"The inventory has no hosts in {names}. Pass your inventory with -i and list the hosts there, "
            f"or name your own group in {PREFIX}{empty[0]}_group."
        )


def _tidy(name: str, value: object, option: Json) -> object:
    # Settings appear in verbose output and in process lists, so they may hold no secret.
    if isinstance(value, dict) and option["type"] != "dict":
        raise RolloutError(f"{name} is a mapping. Give it a plain value; credentials belong in clouds.yaml.")
    if re.search(r"://[^/\s]*:[^/\s]*@", str(value)):
        raise RolloutError(f"{name} holds a password. Put that in the hosts' netrc file instead.")
    if not isinstance(value, str):
        return value
    if option["type"] == "list":
        return value.replace(",", " ").split()
    return value.strip().lower() if "choices" in option else value.strip()


def _check_ranges(settings: Json) -> None:
    for name in POSITIVE:
        if settings[name] < 1:
            raise RolloutError(f"{PREFIX}{name} is {settings[name]}. Give it a number of seconds, 1 or more.")
    for name in PATHS:
        if not settings[name].startswith("/"):
            raise RolloutError(f"{PREFIX}{name} is {settings[name]!r}. Give it an absolute path.")
        settings[name] = settings[name].rstrip("/")
    if unknown := set(settings["units"]) - set(KINDS):
        raise RolloutError(f"{PREFIX}units names {', '.join(sorted(unknown))}. Its keys are {', '.join(KINDS)}.")
    if bool(settings["balancer_drain_tasks"]) != bool(settings["balancer_restore_tasks"]):
        raise RolloutError(f"Set both {PREFIX}balancer_drain_tasks and {PREFIX}balancer_restore_tasks, or neither.")
    settings["config_args"] = [word for given in settings["config_args"] for word in given.split("=", 1)]
    settings["give_up"] = [job.lower() for job in settings["give_up"]]
