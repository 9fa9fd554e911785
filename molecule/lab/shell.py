"""Running commands, waiting and reporting progress."""

from __future__ import annotations

import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_STARTED = time.monotonic()


class LabError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    sys.stderr.write(f"lab {time.monotonic() - _STARTED:4.0f}s  {message}\n")


def run(*argv: str | Path, stdin: str = "") -> str:
    """Return a command's output, or raise with its last lines."""
    words = [str(word) for word in argv]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_lines = "\n".join(done.stdout.splitlines()[-20:] + done.stderr.splitlines()[-30:])
        raise LabError(f"`{shlex.join(words)}` exited with {done.returncode}:\n{last_lines}")
    return done.stdout


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(max_workers=16) as pool:
        return list(pool.map(function, items))


def wait_for(what: str, probe: Callable[[], object], timeout: float = 180, interval: float = 0.3) -> None:
    """Poll until the probe returns something true. A LabError from it means "not yet"."""
    deadline = time.monotonic() + timeout
    reason = ""
    while time.monotonic() < deadline:
        try:
            if probe():
                return
        except LabError as error:
            reason = f" The last attempt: {error}"
        time.sleep(interval)
    raise LabError(f"Waited {timeout:.0f} s in vain for {what}.{reason}")
