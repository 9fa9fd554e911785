"""What a check has to say."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .._records import Level


class Finding(NamedTuple):
    level: Level
    message: str
    remedy: str


Findings = Iterator[Finding]


def fail(message: str, remedy: str) -> Finding:
    return Finding("fail", message, remedy)


def warn(message: str, remedy: str) -> Finding:
    return Finding("warn", message, remedy)
