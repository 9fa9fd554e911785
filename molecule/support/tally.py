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
    began: float = field(repr=False)
    moment: float = field(default_factory=now, repr=False)


class Tally:
    def __init__(self) -> None:
        self.attempts: Counter[str] = Counter()
        self.failures: list[Failure] = []
        self.seconds: dict[str, float] = {}  # the slowest of each kind
        self._lock = threading.Lock()

    @property
    def total(self) -> int:
        return sum(self.attempts.values())

    @property
    def slowest(self) -> float:
        return max(self.seconds.values(), default=0.0)

    @contextmanager
    def attempt(self, kind: str) -> Iterator[None]:
        """Count what runs inside. An exception is recorded, and raised on."""
        began = now()
        try:
            yield
        except Exception as error:
            self.failures.append(Failure(time.strftime("%H:%M:%S"), kind, f"{type(error).__name__}: {error}", began))
            raise
        finally:
            with self._lock:
                self.attempts[kind] += 1
                self.seconds[kind] = max(self.seconds.get(kind, 0.0), now() - began)
