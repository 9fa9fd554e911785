"""Turn the variables as operators type them into checked, typed settings."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Final, cast

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._errors import RolloutError
from ...module_utils._names import KINDS
from .._records import Settings
from . import releases, spelling, window
from .spelling import PREFIX, VariableSpec

# As rollout_haproxy_group, this leaves the inventory's HAProxy hosts alone.
NO_GROUP = "none"
NO_CONSTRAINTS = "none"
# These state the goal for the whole cloud, so hosts may not disagree on them.
CLOUD_WIDE: Final = (
    "release",
    "addon_state",
    "hold",
    "allow_downtime",
    "allow_untested_release",
    "wave_size",
    "max_waves",
    "deadline",
    "soak",
)
POSITIVE: Final = ("drain_timeout", "start_timeout")
# The add-on refuses more, and would do so only after the point of no return.
LONGEST_PAUSE = 3600
LONGEST_SOAK = 86400
PATHS: Final = ("dump_dir", "drop_in_dir", "addon_root", "haproxy_socket", "venv_root", "venv_link", "package_root")
WANTED = {
    "bool": "true or false",
    "int": "a whole number, in digits alone",
    "float": "a number, such as 0.5",
    "list": "a list",
    "dict": "a mapping, or key=value pairs",
}
CONTROLLER_FILES: Final = (
    "api_ca_cert",
    "balancer_drain_tasks",
    "balancer_restore_tasks",
    "custom_stage_tasks",
    "custom_activate_tasks",
)


def normalise(
    raw: Mapping[str, object], options: Mapping[str, VariableSpec], preset: Mapping[str, object] | None = None
) -> Settings:
    """One host's `rollout_*` variables, with defaults and without the prefix. An empty value means unset."""
    spelling.check_names((name for name in raw if not name.startswith("rollout_repair_")), options)
    given = {name: spelling.tidy(name, value, options[name]) for name, value in raw.items() if name in options}
    spec = {
        name: {key: value for key, value in option.items() if key != "description"} for name, option in options.items()
    }
    result = ArgumentSpecValidator(spec).validate(
        {name: value for values in (preset or {}, given) for name, value in values.items() if value not in ("", None)}
    )
    if result.error_messages:
        raise RolloutError(_explain(result.error_messages[0], given, options))
    settings = cast(Settings, {name.removeprefix(PREFIX): value for name, value in result.validated_parameters.items()})
    _check_ranges(settings)
    if settings["release"] is not None:
        settings["release"] = releases.parse(settings["release"], settings["allow_untested_release"]).name
    return settings


def check_agreement(settings_by_host: Mapping[str, Settings]) -> None:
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
    named = str(variables.get(f"{PREFIX}{kind}_group") or "").strip()
    return named or (kolla if groups.get(kolla) and not groups.get(usual) else usual)


def check_groups(groups: Mapping[str, list[str]], variables: Mapping[str, object]) -> None:
    if not any(groups.values()):
        raise RolloutError(
            "The inventory has no hosts. Pass yours with -i. If you did, Ansible could not read it, and its warnings "
            "above say why; a YAML one must end in .yml or .yaml."
        )
    required = [
        kind
        for kind in (*KINDS, "haproxy")
        if kind not in ("backup", "haproxy")
        or str(variables.get(f"{PREFIX}{kind}_group") or "").strip().lower() not in ("", NO_GROUP)
    ]
    if empty := [kind for kind in required if not fleet(groups, variables)[kind]]:
        names = ", ".join(group_name(kind, groups, variables) for kind in empty)
        raise RolloutError(
            f"The inventory has no hosts in {names}. Pass your inventory with -i and list the hosts there, "
            f"or name your own group in {PREFIX}{empty[0]}_group."
        )


def _explain(error: str, given: Mapping[str, object], options: Mapping[str, VariableSpec]) -> str:
    name = next((word for word in error.replace("'", " ").split() if word in given), None)
    if name is None:
        return f"Correct this variable: {error}"
    option = options[name]
    wanted = f"one of: {', '.join(option['choices'])}" if "choices" in option else WANTED.get(option["type"], "text")
    return f"{name} is {given[name]!r}. Give it {wanted}."


def _check_ranges(settings: Settings) -> None:
    for name in POSITIVE:
        if settings[name] < 1:
            raise RolloutError(f"{PREFIX}{name} is {settings[name]}. Give it a number of seconds, 1 or more.")
    if not 0 <= settings["soak"] <= LONGEST_SOAK:
        raise RolloutError(
            f"{PREFIX}soak is {settings['soak']}. Give it seconds, from 0 to {LONGEST_SOAK}, or use {PREFIX}hold."
        )
    if settings["max_waves"] is not None and settings["max_waves"] < 1:
        raise RolloutError(f"{PREFIX}max_waves is {settings['max_waves']}. Give it 1 or more, or unset it.")
    window.hosts_in_a_wave(settings["wave_size"], 1)
    if settings["deadline"] is not None:
        window.deadline(settings["deadline"], time.time())
    for path in PATHS:
        if not settings[path].startswith("/"):
            raise RolloutError(f"{PREFIX}{path} is {settings[path]!r}. Give it an absolute path.")
        settings[path] = settings[path].rstrip("/")
    if not 0 <= (pause := settings["migration_pause"]) <= LONGEST_PAUSE:
        raise RolloutError(f"{PREFIX}migration_pause is {pause}. Give it seconds, from 0 to {LONGEST_PAUSE}.")
    for mapping, keys in (("units", settings["units"]), ("containers", settings["containers"])):
        if unknown := set(keys) - set(KINDS):
            raise RolloutError(
                f"{PREFIX}{mapping} names {', '.join(sorted(unknown))}. Its keys are {', '.join(KINDS)}."
            )
    if (settings["haproxy_group"] or "").lower() == NO_GROUP:
        settings["haproxy_group"] = NO_GROUP
    if settings["venv_constraints"].lower() == NO_CONSTRAINTS:
        settings["venv_constraints"] = NO_CONSTRAINTS
    if settings["api_url"] and not settings["api_url"].lower().startswith(("http://", "https://")):
        raise RolloutError(f"{PREFIX}api_url is {settings['api_url']!r}. Begin it with https:// or http://.")
    if bool(settings["balancer_drain_tasks"]) != bool(settings["balancer_restore_tasks"]):
        raise RolloutError(f"Set both {PREFIX}balancer_drain_tasks and {PREFIX}balancer_restore_tasks, or neither.")
    settings["config_args"] = [word for given in settings["config_args"] for word in given.split("=", 1)]
    settings["give_up"] = [job.lower() for job in settings["give_up"]]
