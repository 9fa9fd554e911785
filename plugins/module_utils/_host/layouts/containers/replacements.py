"""Containers that wait, created but not started, to take the place of others when their units next start.

One file lists them all, so a host's services switch together. systemd makes the swap, so it needs no rollout to be
alive, and one that a power cut interrupts is finished at boot.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...system import units
from ...system.files import put
from .engine import Engine

LIST = Path("/var/lib/rollout-cinder/replacements")
UNITS, OVERRIDE = Path("/etc/systemd/system"), "rollout-cinder.conf"


class Replacement(NamedTuple):
    old_id: str
    new_name: str


def listed() -> dict[str, Replacement]:
    """By the name that they will take. Some may have taken it."""
    lines = LIST.read_text(encoding="utf-8").splitlines() if LIST.exists() else []
    return {name: Replacement(old_id, new_name) for name, old_id, new_name in map(str.split, lines)}


def commit(engine: Engine, name_by_unit: dict[str, str], waiting: dict[str, Replacement]) -> bool:
    overrides = [
        put(UNITS / f"{unit}.d" / OVERRIDE, _swap(engine.program, name)) for unit, name in name_by_unit.items()
    ]
    if any(overrides):
        units.systemctl("daemon-reload")
    return put(LIST, "".join(f"{name} {old_id} {new_name}\n" for name, (old_id, new_name) in waiting.items()) or None)


def _swap(engine: str, name: str) -> str:
    """The old container is named by its id. If another tool has recreated it, both commands fail, and that stays."""
    return f"""\
# Written by rollout.cinder. If a container waits to replace {name}, this puts it in its place.
[Service]
ExecStartPre=-/bin/sh -c 'set -- $$(grep "^{name} " {LIST}) && {engine} container inspect "$$3" >/dev/null 2>&1 \\
    || exit 0; {engine} rm "$$2"; {engine} rename "$$3" "$$1"'
"""
