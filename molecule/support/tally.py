"""Counting attempts, and keeping each failure."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import time as now


@dataclass(frozen=True)
class Failure:
    time: str
    kind: str
    detail: str
    moment: float = field(default_factory=now, repr=False)


class Tally:
    def __init__(self) -> None:
        self.attempts: Counter[str] = Counter()
        self.failures: list[Failure] = []
        self.slowest = 0.0
        self._lock = threading.Lock()

    @property
    def total(self) -> int:
        return sum(self.attempts.values())

    @contextmanager
    def attempt(self, kind: str) -> Iterator[None]:
        """Count what runs inside. An exception is recorded, and raised on."""
        started = time.monotonic()
        try:
            yield
        except Exception as error:
            self.failures.append(Failure(time.strftime("%H:%M:%S"), kind, f"{type(error).__name__}: {error}"))
            raise
        finally:
            with self._lock:
                self.attempts[kind] += 1
                self.slowest = max(self.slowest, time.monotonic() - started)
