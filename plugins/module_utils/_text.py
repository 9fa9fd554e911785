"""Words for the operator."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ._records import Holder

SECRET_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|fixed|private)[_-]?key)\w*"


def scrub(text: str) -> str:
    """Hide the passwords that servers like to log, and the bytes that are not text."""
    text = text.encode(errors="replace").decode()
    text = re.sub(r"(?<=://)\S+@", "***@", text)
    text = re.sub(r"(?i)\b(Basic|Bearer) [\w+/=.-]{12,}", r"\1 ***", text)
    return re.sub(rf"""(?i)({SECRET_NAME}['"]?\s*[=:]\s*|--{SECRET_NAME} )(?:'[^']*'|"[^"]*"|\S+)""", r"\1***", text)


def last_lines(text: str, count: int = 15) -> str:
    """The end of a program's output. Of a Python traceback, only the error says anything to an operator."""
    text = re.sub(r"(?m)^Traceback \(most recent call last\):\n(?: .*\n)+|(?s:^\[SQL: .*?sqlalche\.me\S*)", "", text)
    return "\n".join(scrub(line)[:400] for line in text.strip().splitlines()[-count:])


def duration(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def some(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def lock_refusal(holder: Holder) -> tuple[str, str]:
    return (
        f"Another run holds the lock: {holder['action']} by {holder['who']}, "
        f"process {holder['pid']}, since {holder['since']}.",
        f"Let it finish. If it is dead, its lock lapses in {holder['remaining'] + 1} s.",
    )
