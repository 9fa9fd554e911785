"""A constraints file, read to learn which packages it speaks for."""

from __future__ import annotations

import re
from collections.abc import Collection
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urljoin

from .contents import name_in

INCLUDE = re.compile(r"(?:-[cr]|--constraint|--requirement)[\s=]*(\S+)")
PATIENCE_SECONDS = 20
MOST_DEPTH = 5


def read(location: str) -> list[str] | None:
    """Its lines, and those of the files that it includes. None if it cannot be had."""
    try:
        return _lines(location if "://" in location else Path("/", location).as_uri(), MOST_DEPTH)
    except (OSError, ValueError, HTTPException):
        return None


def versions(lines: list[str]) -> dict[str, set[str]]:
    """For each package that is named, the exact versions. There may be one for each Python."""
    found: dict[str, set[str]] = {}
    for line in lines:
        if name := name_in(line):
            found.setdefault(name, set()).update(re.findall(r"===?\s*([\w.+!-]+)", line.partition(";")[0]))
    return found


def without(lines: list[str], names: Collection[str]) -> list[str]:
    return [line for line in lines if name_in(line) not in names]


def _lines(url: str, depth: int) -> list[str]:
    # Slow to load, and every task loads the layouts.
    from urllib.request import build_opener

    with build_opener().open(url, timeout=PATIENCE_SECONDS) as stream:
        text = stream.read().decode("utf-8-sig").replace("\\\n", " ")
    lines = []
    for line in filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines())):
        included = INCLUDE.fullmatch(line)
        lines += _lines(urljoin(url, included[1]), depth - 1) if included and depth else [line]
    return lines
