"""What keeps work away from a restarting service, on a connection of its own.

The server ends that connection soon after it falls silent, as in a power cut. So a thread keeps it alive, takes the
guard again if it is lost, and remembers that it was.
"""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress

from .._text import scrub

RETRY_SECONDS = 0.5


class Guard(ABC):
    # The shortest silence after which the server may end the connection.
    SILENCE_SECONDS: float

    def __init__(self, seconds: float = float("inf")) -> None:
        """Raises if the guard cannot be taken. It lasts for so many seconds at most."""
        self._ended = threading.Event()
        self._lapse: str | None = None
        self._held = False
        self._take_or_drop()
        self._deadline = time.monotonic() + seconds
        threading.Thread(target=self._keep, daemon=True).start()

    def end(self) -> None:
        self._ended.set()

    def lapse(self) -> str | None:
        """Why it has not been in force all the time since it was taken."""
        self._notice_silence()
        return self._lapse

    @abstractmethod
    def _take(self) -> None: ...

    @abstractmethod
    def _tend(self) -> None:
        """Show the server a sign of life, and return within about a second. Raises if the guard is lost."""

    @abstractmethod
    def _drop(self) -> None: ...

    def _take_or_drop(self) -> None:
        try:
            self._take()
        except Exception:
            self._let_go()
            raise
        self._tended, self._held = time.monotonic(), True

    def _keep(self) -> None:
        while not self._ended.is_set() and time.monotonic() < self._deadline:
            try:
                if not self._held:
                    self._take_or_drop()
                self._tend()
                self._notice_silence()
                self._tended = time.monotonic()
            except Exception as error:
                self._lapse = self._lapse or explain(error)
                self._let_go()
                self._ended.wait(RETRY_SECONDS)
        self._let_go()

    def _notice_silence(self) -> None:
        if self._held and (silence := time.monotonic() - self._tended) > self.SILENCE_SECONDS:
            self._lapse = self._lapse or f"this host sent nothing for {silence:.0f} s"

    def _let_go(self) -> None:
        self._held = False
        with suppress(Exception):
            self._drop()


def explain(error: Exception) -> str:
    """In the driver's own words, where SQLAlchemy has wrapped them."""
    return scrub(str(getattr(error, "orig", error)) or type(error).__name__)
