"""The commands that the manual shows, with the output that it promises."""

from __future__ import annotations

import re
from typing import NamedTuple

from support.hosts import CHECKOUT


class Example(NamedTuple):
    command: str
    promised: list[str]

    def missing_from(self, output: str) -> list[str]:
        return [line for line in self.promised if not re.search(_pattern(line), output)]


def examples(page: str) -> list[Example]:
    """Each `$ command` in the page's console blocks, with the lines under it."""
    blocks = re.findall(r"(?s)```console\n(.*?)```", (CHECKOUT / page).read_text())
    entries = [entry.splitlines() for block in blocks for entry in re.split(r"(?m)^\$ ", block)[1:]]
    return [Example(command, [line for line in lines if line.strip(" …")]) for command, *lines in entries]


def _pattern(line: str) -> str:
    """Numbers and spacing may differ, and … stands for anything."""
    tokens = re.findall(r"\d+|\s+|.", line.strip())
    return "".join(
        r"\d+" if token.isdigit() else r"\s+" if token.isspace() else ".*" if token == "…" else re.escape(token)
        for token in tokens
    )
