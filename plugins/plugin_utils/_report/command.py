"""An ansible-playbook command that can be printed for the operator to paste, with no secret in it."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import dataclass, replace
from typing import NamedTuple

PLAIN = re.compile(r"[\w@%+:,./-]*", re.ASCII)
# These make a run do only a part of the work.
NARROWING = ("--tags", "--skip-tags", "--start-at-task")


class Option(NamedTuple):
    """`variable` is the name that an `-e` sets. A `hidden` option has lost its value, which may be a secret."""

    flag: str
    value: str | None = None
    variable: str | None = None
    hidden: bool = False

    def __str__(self) -> str:
        if not self.hidden:
            return self.flag if self.value is None else f"{self.flag} {shlex.quote(self.value)}"
        # Left out, it would make this another command. This way the shell runs nothing until it has the value.
        name = re.sub(r"\W", "_", self.variable or self.flag.lstrip("-"), flags=re.ASCII).upper()
        assignment = f"{shlex.quote(self.variable)}=" if self.variable else ""
        return f'{self.flag} {assignment}"${{HIDDEN_{name}:?}}"'


@dataclass(frozen=True)
class Command:
    playbooks: tuple[str, ...]
    options: tuple[Option, ...] = ()

    def __str__(self) -> str:
        return " ".join(["ansible-playbook", shlex.join(self.playbooks), *map(str, self.options)])

    @property
    def hides_values(self) -> bool:
        return any(option.hidden for option in self.options)

    def without(self, *names: str) -> Command:
        """Names are flags or variables."""
        kept = (option for option in self.options if option.flag not in names and option.variable not in names)
        return replace(self, options=tuple(kept))

    def adding(self, option: Option) -> Command:
        return replace(self, options=(*self.options, option))

    def setting(self, name: str, value: str) -> Command:
        # Last, so that it outweighs a file of variables.
        return self.without(name).adding(variable(name, value))

    def of_every_step(self) -> Command:
        return self.without(*NARROWING)

    def for_playbook(self, name: str) -> Command:
        """Another of the collection's playbooks, on the same cloud."""
        return replace(self.of_every_step().without("rollout_hold"), playbooks=(f"rollout.cinder.{name}",))


def variable(name: str, value: object) -> Option:
    plain = isinstance(value, str) and PLAIN.fullmatch(value)
    return Option("-e", f"{name}={value}" if plain else json.dumps({name: value}, default=str), name)
