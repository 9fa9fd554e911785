"""Cinder's configuration, as one of its services reads it."""

from __future__ import annotations

import os
import socket
from pathlib import Path

from oslo_config import cfg

from .._errors import RolloutError
from .._names import binary
from .._records import ServiceConfig

DEFAULT_DIRECTORY = Path("/etc/cinder/cinder.conf.d")
DEFAULT_DRIVER = "cinder.volume.drivers.lvm.LVMVolumeDriver"
DEFAULT_BACKUP_DRIVER = "cinder.backup.drivers.swift.SwiftBackupDriver"
Section = dict[str, list[str]]


def load(kind: str, config_args: list[str], conf: cfg.ConfigOpts | None = None, use_env: bool = True) -> cfg.ConfigOpts:
    conf = cfg.ConfigOpts() if conf is None else conf
    conf.register_opts(
        [
            cfg.StrOpt("host", default=socket.gethostname()),
            cfg.StrOpt("cluster"),
            cfg.StrOpt("log_file", deprecated_name="logfile"),
            cfg.StrOpt("log_dir", deprecated_name="logdir"),
            cfg.ListOpt("enabled_backends", default=[]),
            cfg.BoolOpt("backup_use_same_host", default=False),
            cfg.IntOpt("service_down_time", default=60),
            cfg.IntOpt("graceful_shutdown_timeout", default=60),
        ]
    )
    conf.register_opts([cfg.StrOpt("connection", secret=True), cfg.StrOpt("connection_parameters")], "database")
    try:
        conf(config_args, project="cinder", prog=binary(kind), use_env=use_env)
    except cfg.Error as error:
        raise RolloutError(
            f"Cannot read Cinder's configuration: {error}. Fix it, or set rollout_config_args."
        ) from error
    return conf


def describe(
    kind: str, config_args: list[str], environment: dict[str, str], drop_in: str, drop_in_options: dict[str, list[str]]
) -> ServiceConfig:
    conf = load(kind, config_args)
    sources = {**_files(conf, Path(drop_in)), "The service's environment": {k: [v] for k, v in environment.items()}}
    return {
        "row_hosts": _row_hosts(kind, conf),
        "same_host_backups": conf.backup_use_same_host,
        "grace": conf.graceful_shutdown_timeout,
        "reads_drop_in": _reads(conf, Path(drop_in).parent, config_args),
        "drivers": _drivers(kind, conf),
        "site_options": [
            {"file": source, "option": option, "values": values}
            for source, options in sources.items()
            for option, values in options.items()
            if option in drop_in_options
        ],
    }


def log_file(kind: str, config_args: list[str]) -> str | None:
    """Where oslo.log writes, if to a file."""
    # In a container, the helper's own environment turns its log file off.
    conf = load(kind, config_args, use_env=False)
    if conf.log_file or conf.log_dir:
        return str(Path(conf.log_dir or "/", conf.log_file or f"{binary(kind)}.log"))
    return None


def lock_path(config_args: list[str]) -> str | None:
    """Where the backup service keeps its lock files."""
    conf = load("backup", config_args, use_env=False)
    conf.register_opt(cfg.StrOpt("state_path", default="/var/lib/cinder"))
    option = cfg.StrOpt("lock_path", default=os.environ.get("OSLO_LOCK_PATH"), deprecated_group="DEFAULT")
    conf.register_opt(option, group="oslo_concurrency")
    path: str | None = conf.oslo_concurrency.lock_path
    return path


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


def _drivers(kind: str, conf: cfg.ConfigOpts) -> list[str]:
    if kind == "backup":
        conf.register_opt(cfg.StrOpt("backup_driver", default=DEFAULT_BACKUP_DRIVER))
        return [conf.backup_driver]
    backends = [name for name in conf.enabled_backends if name and kind == "volume"]
    for name in ("backend_defaults", *backends):
        conf.register_opt(cfg.StrOpt("volume_driver"), group=name)
    return [conf[name].volume_driver or conf.backend_defaults.volume_driver or DEFAULT_DRIVER for name in backends]


def _directories(conf: cfg.ConfigOpts) -> list[str]:
    """`config_dirs` has only those of the command line, which replace the default ones."""
    return list(conf.config_dirs or conf.default_config_dirs)


def _reads(conf: cfg.ConfigOpts, directory: Path, config_args: list[str]) -> bool:
    if directory.resolve() in {Path(found).resolve() for found in _directories(conf)}:
        return True
    return directory == DEFAULT_DIRECTORY and not directory.exists() and "--config-dir" not in config_args


def _files(conf: cfg.ConfigOpts, drop_in: Path) -> dict[str, Section]:
    """The [DEFAULT] section of each of the site's own files."""
    files = [Path(name) for name in conf.config_file]
    files += [file for directory in _directories(conf) for file in sorted(Path(directory).glob("*.conf"))]
    found = {}
    for file in files:
        sections: dict[str, Section] = {}
        if file.resolve() != drop_in.resolve():
            cfg.ConfigParser(str(file), sections).parse()
        found[str(file)] = sections.get("DEFAULT", {})
    return found
