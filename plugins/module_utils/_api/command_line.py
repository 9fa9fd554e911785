"""The command by which the operator gives the word that a finding asks for. Pure."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import dataclass

from .findings import Finding
from .liveness import DEFAULT_MIN_AGE

_PLAIN = re.compile(r"[\w@./:+-]+", re.ASCII)


@dataclass(frozen=True)
class Invocation:
    """What the next run must share with this one to reach the same cloud, and to do no more there."""

    cloud: str | None = None
    clouds_file: str | None = None
    min_age: int = DEFAULT_MIN_AGE
    scoped: bool = False

    def command(self, finding: Finding) -> str | None:
        if not finding.word:
            return None
        variables = {
            "cloud": self.cloud,
            "clouds_file": self.clouds_file,
            "repair_min_age": None if self.min_age == DEFAULT_MIN_AGE else str(self.min_age),
            "repair_volumes": finding.volume_id if self.scoped else None,
            f"repair_{finding.word.option}": finding.word.value,
        }
        options = [_extra_variable(f"rollout_{name}", value) for name, value in variables.items() if value]
        return " ".join(["ansible-playbook rollout.cinder.repair", *options])


def _extra_variable(name: str, value: str) -> str:
    if _PLAIN.fullmatch(value):
        return f"-e {name}={value}"
    # Ansible would split name=value at a space, and read braces as a template.
    return f"-e {shlex.quote(f'{{{name}: !unsafe {json.dumps(value, ensure_ascii=False)}}}')}"
