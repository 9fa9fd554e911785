"""Cinder's configuration, as one of its services reads it."""

from __future__ import annotations

import socket
from pathlib import Path

from oslo_config import cfg

from .._common import Json, RolloutError, binary

DEFAULT_DIRECTORY = Path("/etc/cinder/cinder.conf.d")
# Values of this option add up across files, so a site's own and the drop-in's do not collide.
CUMULATIVE_OPTIONS = {"osapi_volume_extension"}


def load(kind: str, config_args: list[str], conf: cfg.ConfigOpts | None = None) -> cfg.ConfigOpts:
    conf = cfg.ConfigOpts() if conf is None else conf
    conf.register_opts(
        [
            cfg.StrOpt("host", default=socket.gethostname()),
            cfg.StrOpt("cluster"),
            cfg.ListOpt("enabled_backends", default=[]),
            cfg.BoolOpt("backup_use_same_host", default=False),
            cfg.IntOpt("service_down_time", default=60),
            cfg.IntOpt("graceful_shutdown_timeout", default=60),
        ]
    )
    conf.register_opt(cfg.StrOpt("connection", secret=True), group="database")
    try:
        conf(config_args, project="cinder", prog=binary(kind))
    except cfg.Error as error:
        raise RolloutError(
            f"Cannot read Cinder's configuration: {error}. Fix it, or set rollout_config_args."
        ) from error
    return conf


def describe(kind: str, config_args: list[str], drop_in: str, drop_in_options: list[str]) -> Json:
    conf = load(kind, config_args)
    return {
        "row_hosts": _row_hosts(kind, conf),
        "same_host_backups": conf.backup_use_same_host,
        "grace": conf.graceful_shutdown_timeout,
        "reads_drop_in": _reads(conf, Path(drop_in).parent, config_args),
        "overrides": _overrides(conf, Path(drop_in), set(drop_in_options) - CUMULATIVE_OPTIONS),
    }


def _row_hosts(kind: str, conf: cfg.ConfigOpts) -> list[str]:
    """The names under which the service appears in the services table."""
    if kind == "api":
        return []
    if kind != "volume":
        return [conf.host]
    backends = [name for name in conf.enabled_backends if name]
    for name in backends:
        conf.register_opt(cfg.StrOpt("backend_host"), group=name)
    return [f"{conf[name].backend_host or conf.host}@{name}" for name in backends]


def _reads(conf: cfg.ConfigOpts, directory: Path, config_args: list[str]) -> bool:
    if directory.resolve() in {Path(found).resolve() for found in conf.config_dirs}:
        return True
    return directory == DEFAULT_DIRECTORY and not directory.exists() and "--config-dir" not in config_args


def _overrides(conf: cfg.ConfigOpts, drop_in: Path, options: set[str]) -> list[Json]:
    files = [Path(name) for name in conf.config_file]
    files += [file for directory in conf.config_dirs for file in sorted(Path(directory).glob("*.conf"))]
    found = []
    for file in files:
        sections: Json = {}
        if file.resolve() != drop_in.resolve():
            cfg.ConfigParser(str(file), sections).parse()
        found += [{"option": option, "file": str(file)} for option in sections.get("DEFAULT", {}) if option in options]
    return found
