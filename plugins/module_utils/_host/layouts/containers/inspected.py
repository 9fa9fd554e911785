"""The parts of `docker inspect` and `podman inspect` that are used here."""

from __future__ import annotations

from typing import TypedDict

from ...._records import Json


class Healthcheck(TypedDict, total=False):
    Test: list[str]
    Retries: int


class Config(TypedDict, total=False):
    Image: str
    Hostname: str
    Env: list[str] | None
    Entrypoint: str | list[str] | None
    Cmd: list[str] | None
    Labels: dict[str, str] | None
    Volumes: dict[str, object] | None
    Healthcheck: Healthcheck | None
    StopTimeout: int | None
    Tty: bool
    # Only podman's.
    CreateCommand: list[str] | None


class Image(TypedDict):
    Id: str
    Config: Config


class Mount(TypedDict):
    Source: str
    Destination: str
    RW: bool
    Propagation: str


class State(TypedDict):
    Running: bool
    Pid: int


class GraphDriver(TypedDict, total=False):
    Data: dict[str, str] | None


class Container(TypedDict, total=False):
    Id: str
    Name: str
    Image: str
    Path: str
    Args: list[str]
    State: State
    Config: Config
    # Every key is compared, whether it is known here or not.
    HostConfig: Json
    Mounts: list[Mount]
    GraphDriver: GraphDriver | None
    # Only podman's.
    BoundingCaps: list[str] | None
    OCIConfigPath: str
