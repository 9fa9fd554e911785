"""The commands that the operator may want next."""

from __future__ import annotations

from collections.abc import Collection
from typing import TypedDict

from .._records import Start
from .command import Command, Option

RETRIES = {
    "refused": "Once that is fixed",
    "failed": "Once that is fixed, to resume",
    "waiting": "Once it has ended, to finish",
    "paused": "To go on",
    "interrupted": "If it was cut short, to resume",
}


class Choice(TypedDict):
    purpose: str
    command: str


def choices(
    same: Command, start: Start, outcome: str, left: Collection[str], give_up: list[str], reversible: bool
) -> list[Choice]:
    """After an error the command is the same one, so that pasting it never does more than was asked for.

    `left` are the steps with work left, and `give_up` the jobs that a run would have to give up to get past them.
    """
    # What the tags would do to a play of the operator's own is not known.
    is_upgrade, has_our_tags = start["run"]["action"] == "upgrade", not start["is_role"]
    found: list[tuple[str, Command]] = []
    if outcome in RETRIES:
        found.append((RETRIES[outcome], same))
    elif outcome == "checked" and left:
        same = same.without("--check")
        if has_our_tags and "stage" in left and same == same.of_every_step():
            found.append(("To stage it, which restarts nothing", same.adding(Option("--tags", "stage"))))
        found.append(("To do it", same))
    elif outcome == "partial" and has_our_tags and is_upgrade and "rolling_restart" in left:
        found.append(("In the window, first look at the cloud", same.for_playbook("status")))
        found.append(("Then, to roll and hold", same.of_every_step().setting("rollout_hold", "true")))
    elif outcome == "held":
        found.append(("To finish", (same.of_every_step() if has_our_tags else same).setting("rollout_hold", "false")))
    elif outcome == "partial" and has_our_tags:
        found.append(("To finish", same.of_every_step()))
    if outcome == "waiting" and give_up:
        found.append(("To give the job up, which loses it", same.setting("rollout_give_up", ",".join(give_up))))
    if reversible and is_upgrade:
        found.append(("To go back", same.for_playbook("rollback")))
    hint = " (set each HIDDEN_ variable to the value that you gave)" if same.hides_values else ""
    return [{"purpose": purpose + hint, "command": str(command)} for purpose, command in found]
