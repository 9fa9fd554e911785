"""What the current thread is doing. Outside these scopes Cinder's code sees the single status, and refuses."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cinder_backup_status import rules

T = TypeVar("T")


@dataclass
class Call:
    """An API request."""

    split: bool  # the client asked for the version that has backup_status
    changing: bool
    purpose: str | None = None
    refuses_lock: bool = False
    listing: bool = False
    wanted: list[str] | None = None  # the backup_status filter
    seen: dict[str, rules.Row] = field(default_factory=dict)  # the claimed volumes that a changing call has loaded
    ownerless: list[dict[str, Any]] = field(default_factory=list)  # shown volumes whose running job is not known yet


# Takes over a write of a volume's status, and says whether it did.
Writer = Callable[[str, dict[str, Any]], bool]

CALL: ContextVar[Call | None] = ContextVar("call", default=None)
WRITER: ContextVar[Writer | None] = ContextVar("writer", default=None)
# The volume of which the driver is to make a copy, although it is available.
TO_COPY: ContextVar[str | None] = ContextVar("to_copy", default=None)


@contextlib.contextmanager
def within(variable: ContextVar[T | None], value: T | None) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
