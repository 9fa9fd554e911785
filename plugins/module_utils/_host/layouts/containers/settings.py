"""From what `inspect` says of a container to the arguments that create its like. Nothing here does I/O."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import PurePosixPath

from ...._records import Json
from .inspected import Config, Container, Healthcheck, Image

SWITCHES = {"Privileged": "--privileged", "ReadonlyRootfs": "--read-only", "Init": "--init"}
VALUES = {
    "NetworkMode": "--network",
    "IpcMode": "--ipc",
    "PidMode": "--pid",
    "UTSMode": "--uts",
    "CgroupnsMode": "--cgroupns",
    "CgroupMode": "--cgroupns",
    "Memory": "--memory",
    "MemoryReservation": "--memory-reservation",
    "MemorySwap": "--memory-swap",
    "CpuShares": "--cpu-shares",
    "CpuPeriod": "--cpu-period",
    "CpuQuota": "--cpu-quota",
    "CpusetCpus": "--cpuset-cpus",
    "CpusetMems": "--cpuset-mems",
    "BlkioWeight": "--blkio-weight",
    "OomScoreAdj": "--oom-score-adj",
}
LISTS = {
    "SecurityOpt": "--security-opt",
    "GroupAdd": "--group-add",
    "ExtraHosts": "--add-host",
    "Dns": "--dns",
    "DnsSearch": "--dns-search",
}
# What a container takes from its image unless it was told otherwise.
INHERITED = {"User": "--user", "WorkingDir": "--workdir", "StopSignal": "--stop-signal"}
HEALTH_TIMES = {"Interval": "--health-interval", "Timeout": "--health-timeout", "StartPeriod": "--health-start-period"}
# podman adds these to the environment.
AUTOMATIC_VARIABLES = ("container=", "HOSTNAME=")
# These belong to one container, or are compared in another form.
NOT_COMPARED = {"Binds", "Ulimits", "LogConfig", "RestartPolicy", "ConsoleSize", "ContainerIDFile", "Annotations"}


def binds(container: Container) -> list[str]:
    """Each as source:destination:options."""
    return list(container["HostConfig"].get("Binds") or [])


def destination(bind: str) -> PurePosixPath:
    return PurePosixPath(bind.split(":")[1])


def environment(container: Container, image: Image) -> list[str]:
    """What was set for the container. The rest is its image's, and changes with the image."""
    inherited = image["Config"].get("Env") or []
    given = [entry for entry in container["Config"].get("Env") or [] if entry not in inherited]
    return sorted(entry for entry in given if not entry.startswith(AUTOMATIC_VARIABLES))


def command(container: Container) -> list[str]:
    return [container["Path"], *container["Args"]]


def create_arguments(container: Container, image: Image, reference: str, volumes: list[str]) -> list[str]:
    """All but the name and the environment, for a container like this one on another image."""
    config, defaults = container["Config"], image["Config"]
    own_entrypoint = _words(config.get("Entrypoint")) != _words(defaults.get("Entrypoint"))
    entrypoint = _words(config.get("Entrypoint")) if own_entrypoint else []
    own_command = own_entrypoint or (config.get("Cmd") or []) != (defaults.get("Cmd") or [])
    return [
        *_host_flags(container["HostConfig"]),
        *_capability_flags(container),
        *_config_flags(container, defaults),
        *_each("--volume", [*volumes, *_declared(container, volumes)]),
        *([f"--entrypoint={''.join(entrypoint[:1])}"] if own_entrypoint else []),
        reference,
        *entrypoint[1:],
        *((config.get("Cmd") or []) if own_command else []),
    ]


def losses(old: Container, old_image: Image, new: Container, dropped: list[str]) -> list[str]:
    """The settings of the old container that the new one lacks, other than the dropped binds."""
    before, after = old["HostConfig"], new["HostConfig"]
    lost = [key for key in before.keys() - NOT_COMPARED if _comparable(before[key]) != _comparable(after.get(key))]
    # podman may add limits of its own.
    lost += [limit["Name"] for limit in before.get("Ulimits") or [] if limit not in (after.get("Ulimits") or [])]
    gone = {destination(bind) for bind in dropped}
    lost += [f"the mount at {mount[0]}" for mount in _mounts(old) - _mounts(new) if mount[0] not in gone]
    missing = set(environment(old, old_image)).difference(new["Config"].get("Env") or [])
    lost += [f"the variable {entry.partition('=')[0]}" for entry in missing]
    if old["Config"].get("Healthcheck") not in (
        old_image["Config"].get("Healthcheck"),
        new["Config"].get("Healthcheck"),
    ):
        lost.append("Healthcheck")
    return sorted(lost)


def _declared(container: Container, volumes: list[str]) -> list[str]:
    """With Docker, Kolla-Ansible also declares each bind's destination, and recreates a container that does not."""
    places, declared = [bind.split(":")[1] for bind in volumes], container["Config"].get("Volumes") or {}
    return places if any(place in declared for place in places) and "BoundingCaps" not in container else []


def _host_flags(host: Json) -> list[str]:
    flags = [flag for key, flag in SWITCHES.items() if host.get(key)]
    flags += [f"{flag}={host[key]}" for key, flag in VALUES.items() if host.get(key)]
    flags += [word for key, flag in LISTS.items() for word in _each(flag, host.get(key) or [])]
    flags += _each("--tmpfs", (f"{path}:{how}" if how else path for path, how in (host.get("Tmpfs") or {}).items()))
    for limit in host.get("Ulimits") or []:
        flags.append(f"--ulimit={limit['Name'].lower().removeprefix('rlimit_')}={limit['Soft']}:{limit['Hard']}")
    for device in host.get("Devices") or []:
        parts = (device["PathOnHost"], device["PathInContainer"], device["CgroupPermissions"] or "rwm")
        flags.append(f"--device={':'.join(parts)}")
    if host.get("PidsLimit") is not None:
        flags.append(f"--pids-limit={host['PidsLimit']}")
    if host.get("ShmSize") and host.get("IpcMode") != "host":
        flags.append(f"--shm-size={host['ShmSize']}")
    log = host["LogConfig"]
    return [*flags, f"--log-driver={log['Type']}", *_each("--log-opt", _pairs(log.get("Config") or {}))]


def _capability_flags(container: Container) -> list[str]:
    host = container["HostConfig"]
    if "BoundingCaps" not in container:
        return [*_each("--cap-add", host.get("CapAdd") or []), *_each("--cap-drop", host.get("CapDrop") or [])]
    # podman gives the whole set. Its CapAdd and CapDrop are measured from a default that need not be the host's.
    return [] if host["Privileged"] else ["--cap-drop=all", *_each("--cap-add", container["BoundingCaps"] or [])]


def _config_flags(container: Container, defaults: Config) -> list[str]:
    config = container["Config"]
    # podman spells out the defaults that an image leaves unsaid.
    unsaid = (None, "", "/", 15, "SIGTERM")
    own = {key: config.get(key) for key in INHERITED if config.get(key) not in (defaults.get(key), *unsaid)}
    flags = [f"{INHERITED[key]}={value}" for key, value in own.items()]
    flags += _each(
        "--label", sorted(set(_pairs(config.get("Labels") or {})) - set(_pairs(defaults.get("Labels") or {})))
    )
    if not container["Id"].startswith(config["Hostname"]) and container["HostConfig"].get("UTSMode") != "host":
        flags.append(f"--hostname={config['Hostname']}")
    if config.get("StopTimeout") is not None:
        flags.append(f"--stop-timeout={config['StopTimeout']}")
    if config.get("Tty"):
        flags.append("--tty")
    check = config.get("Healthcheck")
    return flags + (_health_flags(check) if check and check != defaults.get("Healthcheck") else [])


def _health_flags(check: Healthcheck) -> list[str]:
    how, *words = check["Test"]
    if how == "NONE":
        return ["--no-healthcheck"]
    return [
        f"--health-cmd={words[0] if how == 'CMD-SHELL' else json.dumps(check['Test'])}",
        f"--health-retries={check.get('Retries', 0)}",
        *(f"{flag}={check.get(key, 0)}ns" for key, flag in HEALTH_TIMES.items()),
    ]


def _mounts(container: Container) -> set[tuple[PurePosixPath, PurePosixPath, bool, str]]:
    return {
        (PurePosixPath(mount["Destination"]), PurePosixPath(mount["Source"]), mount["RW"], mount["Propagation"])
        for mount in container["Mounts"]
    }


def _comparable(value: object) -> object:
    """An engine has several ways to say "unset", and lists in any order."""
    if isinstance(value, list):
        return sorted(json.dumps(item, sort_keys=True) for item in value) or None
    return value or None


def _words(entrypoint: str | list[str] | None) -> list[str]:
    # Before version 5, podman joins a container's.
    return entrypoint.split() if isinstance(entrypoint, str) else list(entrypoint or [])


def _pairs(mapping: dict[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in mapping.items()]


def _each(flag: str, values: Iterable[str]) -> list[str]:
    return [f"{flag}={value}" for value in values]
