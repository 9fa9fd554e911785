"""What the current thread is doing, which decides the status that Cinder's code sees."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from cinder_backup_status import rules

T = TypeVar("T")


@dataclass
class Call:
    """An API request."""

    context: Any
    split: bool  # the client asked for the version that has backup_status
    changing: bool
    from_service: bool  # sent by another service, such as Nova, for a user
    purpose: str | None = None
    listing: bool = False
    wanted: list[str] | None = None  # the backup_status filter
    seen: dict[str, rules.Row] = field(default_factory=dict)  # the claimed volumes that a changing call has loaded
    shown: list[dict[str, Any]] = field(default_factory=list)  # the shown volumes that have, or may have, an owner


class Copying(NamedTuple):
    """A driver is choosing the device that a backup will read."""

    volume_id: str
    forced: bool  # it is to make a copy even of an available volume
    driver: object


# Takes over a write of a volume's status, and says whether it did.
Writer = Callable[[str, dict[str, Any]], bool]

CALL: ContextVar[Call | None] = ContextVar("call", default=None)
WRITER: ContextVar[Writer | None] = ContextVar("writer", default=None)
COPYING: ContextVar[Copying | None] = ContextVar("copying", default=None)
# For the whole process, since drivers also run in periodic tasks and at the service's start.
runs_drivers = False


@contextlib.contextmanager
def within(variable: ContextVar[T | None], value: T | None) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
