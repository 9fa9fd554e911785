"""Turns a task's connection options, clouds.yaml and OS_* variables into one cloud's settings."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InvalidInput

if TYPE_CHECKING:
    from openstack.config.cloud_region import CloudRegion

ARGUMENT_SPEC: dict[str, dict[str, Any]] = {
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


def load_settings(params: Mapping[str, Any]) -> CloudRegion:
    try:
        from keystoneauth1.exceptions import ClientException
        from openstack.config import OpenStackConfig
        from openstack.exceptions import ConfigException
    except ImportError as error:
        raise InvalidInput(
            f"This Python lacks {error.name}. Install the collection's requirements.txt beside Ansible, "
            "and run the task on the controller."
        ) from None

    class Config(OpenStackConfig):
        _load_yaml_json_file = _first_readable

    cloud = params.get("cloud") or None
    options = {sdk: params[name] for name, sdk in _SDK_NAMES.items() if params.get(name) not in (None, "")}
    files = _clouds_files(params.get("clouds_file"))
    try:
        if isinstance(cloud, Mapping):
            return OpenStackConfig(load_yaml_config=False, load_envvars=False).get_one(**{**cloud, **options})
        config = Config(config_files=files)
        name = None if cloud is None else str(cloud).strip()
        _check_name(name or config.default_cloud, config.get_cloud_names(), config.config_filename, "auth" in options)
        for entry in config.cloud_config["clouds"].values():
            if entry and entry.get("region_name", "") is None:
                del entry["region_name"]  # The SDK takes every other blank value for unset, but fails on this one.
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


def _clouds_files(path: str | None) -> list[str] | None:
    if not path:
        return None
    # The SDK passes over a file that it cannot read, and would go on to some other cloud of the same name.
    try:
        _read(path)
    except OSError as error:
        raise InvalidInput(f"Cannot read the clouds file {path}: {error.strerror}. Correct the path.") from None
    os.environ.pop("OS_CLIENT_CONFIG_FILE", None)  # The SDK would rank it above the file that the task names.
    return [path]


def _first_readable(_config: object, filelist: list[str]) -> tuple[str, Any] | tuple[None, None]:
    """In place of the SDK's reader, which decodes by the locale and passes over a file with a mistake in it."""
    for path in filelist:
        with suppress(OSError):
            return path, _read(path)
    return None, None


def _read(path: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        """Keeps a number or a date as it was typed: a password or an id may look like one."""

    for kind in ("int", "float", "timestamp"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", _as_typed)
    content = Path(path).read_bytes()
    try:
        return json.loads(content) if path.endswith(".json") else yaml.load(content, Loader)
    except (yaml.reader.ReaderError, UnicodeError):
        raise InvalidInput(f"The clouds file {path} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"The clouds file {path} is not valid JSON near line {error.lineno}. Correct it.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}" if mark else ""
        raise InvalidInput(
            f"The clouds file {path} is not valid YAML{place}. "
            "Indent with plain spaces, not tabs or no-break spaces, and quote special characters."
        ) from None


def _as_typed(_loader: object, node: Any) -> int | str:
    return int(node.value) if re.fullmatch(r"0|[1-9]\d{0,8}", node.value) else str(node.value)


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
