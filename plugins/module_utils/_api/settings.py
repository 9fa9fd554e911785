"""Turns a task's connection options, clouds.yaml and OS_* variables into one cloud's settings."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict

from .clouds_file import auth_as_typed, first_readable
from .errors import InvalidInput

if TYPE_CHECKING:
    from openstack.config import OpenStackConfig
    from openstack.config.cloud_region import CloudRegion


class Option(TypedDict, total=False):
    """One entry of a module's argument spec."""

    type: str
    elements: str
    choices: list[str]
    aliases: list[str]
    default: object
    required: bool
    no_log: bool


ARGUMENT_SPEC: dict[str, Option] = {
    "cloud": {"type": "raw"},
    "clouds_file": {"type": "path"},
    "auth": {"type": "dict", "no_log": True},
    "auth_type": {"type": "str"},
    "region_name": {"type": "str"},
    "interface": {"type": "str", "choices": ["admin", "internal", "public"], "aliases": ["endpoint_type"]},
    "validate_certs": {"type": "bool", "aliases": ["verify"]},
    "ca_cert": {"type": "path", "aliases": ["cacert"]},
    "client_cert": {"type": "path", "aliases": ["cert"]},
    "client_key": {"type": "path", "aliases": ["key"], "no_log": False},
    "api_timeout": {"type": "int"},
}

_SDK_NAMES = {
    "auth": "auth",
    "auth_type": "auth_type",
    "region_name": "region_name",
    "interface": "interface",
    "validate_certs": "verify",
    "ca_cert": "cacert",
    "client_cert": "cert",
    "client_key": "key",
    "api_timeout": "api_timeout",
}


def load_settings(params: Mapping[str, object]) -> CloudRegion:
    try:
        from keystoneauth1.exceptions import ClientException
        from openstack.config import OpenStackConfig
        from openstack.exceptions import ConfigException
    except ImportError as error:
        raise InvalidInput(
            f"This Python lacks {error.name}. Install the collection's requirements.txt beside Ansible, "
            "and run the task on the controller."
        ) from None

    cloud = params.get("cloud") or None
    options: dict[str, Any] = {
        sdk: params[name] for name, sdk in _SDK_NAMES.items() if params.get(name) not in (None, "")
    }
    try:
        if isinstance(cloud, Mapping):
            return OpenStackConfig(load_yaml_config=False, load_envvars=False).get_one(**{**cloud, **options})
        config = _load_config(str(params.get("clouds_file") or ""))
        name = None if cloud is None else str(cloud).strip()
        _check_name(name or config.default_cloud, config.get_cloud_names(), config.config_filename, "auth" in options)
        return config.get_one(name, **options)
    except (ConfigException, ClientException) as error:
        raise InvalidInput(
            f"The cloud's settings cannot be used: {str(error).rstrip('.')}. "
            "Correct clouds.yaml, the OS_* variables or the task's connection options."
        ) from None
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        # The SDK does not validate shapes, and its own message may quote a password.
        unknown = re.search(r"unexpected keyword argument '(\w+)'", str(error))
        problem = (
            f"the unknown key `{unknown[1]}` under `auth`" if unknown else "an empty value, or one of the wrong shape"
        )
        raise InvalidInput(
            f"The cloud's settings have {problem}. "
            "Check the spelling and indentation in clouds.yaml or in the task's connection options."
        ) from None


def _load_config(clouds_file: str | None) -> OpenStackConfig:
    from openstack.config import OpenStackConfig, loader

    if clouds_file:
        if not first_readable([clouds_file]):
            raise InvalidInput(f"Cannot read the clouds file {clouds_file}. Correct the path, or its permissions.")
        os.environ.pop("OS_CLIENT_CONFIG_FILE", None)  # The SDK would rank it above the file that the task names.
    clouds = first_readable([clouds_file, os.environ.get("OS_CLIENT_CONFIG_FILE"), *loader.CONFIG_FILES])
    secure = first_readable([os.environ.get("OS_CLIENT_SECURE_FILE"), *loader.SECURE_FILES])
    config = OpenStackConfig(config_files=[str(clouds)] if clouds else [])
    entries = config.cloud_config["clouds"]
    for path in filter(None, (secure, clouds)):  # In order of precedence.
        for cloud, key, text in auth_as_typed(path):
            if not isinstance(entries[cloud]["auth"][key], str):
                entries[cloud]["auth"][key] = text
    for entry in entries.values():
        if entry and entry.get("region_name", "") is None:
            del entry["region_name"]  # The SDK takes every other blank value for unset, but fails on this one.
    config.cloud_config["clouds"] = {str(name): entry for name, entry in entries.items()}  # 2025.1 is a name too.
    config.default_cloud = config.default_cloud and str(config.default_cloud)
    return config


def _check_name(name: str | None, known: list[str], source: str | None, has_auth: bool) -> None:
    clouds = sorted(str(cloud) for cloud in known if cloud != "defaults")
    if name in clouds or (has_auth and name in (None, "defaults")):
        return
    problem = "No cloud is named" if name in (None, "defaults") else f"Unknown cloud {name!r}"
    found = f"{source} defines: {', '.join(clouds) or 'none'}" if source else "No valid clouds.yaml was found"
    raise InvalidInput(
        f"{problem}. {found}. Set rollout_cloud (in a task: cloud) to a cloud in clouds.yaml, "
        "point rollout_clouds_file (clouds_file) at the right file, or export the OS_* variables."
    )
