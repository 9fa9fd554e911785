"""What a service wrote while it failed to start, and the part of that which says why."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..._text import scrub
from . import units

MOST_BYTES, UNTIMED_BYTES = 2**22, 2**15
FIRST_ERRORS, LAST_ERRORS, LAST_LINES, WIDTH = 3, 5, 8, 500
# A time and a process id, as oslo.log, Apache and uWSGI write them.
STAMP = re.compile(r"^(?:\d{4}-\d\d-\d\d[ T][\d:.,]+ (?:\d+ )?|(?:\[(?:\w{3} \w{3} |wsgi:|pid |remote )[^]]*\] )+)+")
LINE_TIME = re.compile(rb"(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
RECORD = re.compile(r"(?:(DEBUG|INFO|WARNING|ERROR|CRITICAL) ([\w.]+) (?:\[(?:-|None |req-)[^]]*\] )?)?(.*)")
TRACEBACK = re.compile(r"\s|$|Traceback \(most|During handling of the above|The above exception was")
ERROR = re.compile(
    r"[\w.]*(?:Error|Exception)\b|(?i:error|fatal)\b|.*: (?:Failed at step|Failed to (?:locate|execute))"
)


class Log:
    """A unit's journal and a service's files, from now on or from a moment `in_the_past`."""

    def __init__(self, unit: str, since: float, files: Iterable[Path], *, in_the_past: bool = False) -> None:
        self._unit, self._since = unit, since
        self._sizes = {file: _size_at(file, since) if in_the_past else _size(file) for file in files}

    def cause(self) -> str:
        sources = {f"journalctl -u {self._unit}": units.journal(self._unit, self._since)}
        sources.update({str(file): _added(file, size) for file, size in self._sizes.items()})
        parts = [f"{name}:\n{lines}" for name, text in sources.items() if (lines := essentials(text))]
        return "\n".join(parts) or f"It wrote nothing to {' or '.join(sources)}."


def essentials(text: str) -> str:
    """The errors and the last lines, without tracebacks' frames, and each only once however often it restarted."""
    lines: dict[str, tuple[str, bool]] = {}
    in_traceback = False
    for line in text.splitlines():
        level, logger, message = RECORD.findall(STAMP.sub("", line))[0]
        if TRACEBACK.match(message):
            in_traceback = in_traceback or message.startswith(("Traceback", '  File "'))
            continue
        is_error = in_traceback or level in ("ERROR", "CRITICAL") or bool(ERROR.match(message))
        in_traceback = False
        if level != "DEBUG":
            shown = _shortened(scrub(f"{level} {logger} {message}" if level else message))
            likeness = re.sub(r"\d+", "0", shown)
            lines.pop(likeness, None)
            lines[likeness] = shown, is_error
    everything = [shown for shown, _is_error in lines.values()]
    errors = [shown for shown, is_error in lines.values() if is_error]
    kept = {*errors[:FIRST_ERRORS], *errors[-LAST_ERRORS:], *everything[-LAST_LINES:]}
    return "\n".join(f"  {shown}" for shown in everything if shown in kept)


def _shortened(line: str) -> str:
    return line if len(line) <= WIDTH else f"{line[: WIDTH // 2]} ... {line[-WIDTH // 2 :]}"


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0


def _size_at(file: Path, moment: float) -> int:
    """By its lines' times. If they are in another form or time zone, its last lines are taken to be the news."""
    size = _size(file)
    if not size or file.stat().st_mtime < moment:
        return size
    with file.open("rb") as stream:
        start = stream.seek(max(0, size - MOST_BYTES))
        text = stream.read(MOST_BYTES)
    wanted = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment)).encode()
    later = (start + stamp.start() for stamp in LINE_TIME.finditer(text) if stamp[0] >= wanted)
    return next(later, max(0, size - UNTIMED_BYTES))


def _added(file: Path, old_size: int) -> str:
    with suppress(OSError):
        if file.is_file():
            size = file.stat().st_size
            with file.open("rb") as stream:
                # One that has shrunk was rotated.
                stream.seek(max(old_size if old_size <= size else 0, size - MOST_BYTES))
                return stream.read(MOST_BYTES).decode(errors="replace")
    return ""
