"""What a seed's number decides."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Action = Literal["upgrade", "rollback"]
Moment = Literal["lock", "drain", "stop", "start", "trial", "end"]
Fault = Literal[
    "kill_controller",
    "cut_restarting_host",
    "restart_rabbitmq",
    "ctrl_c",
    "restart_mariadb",
    "restart_haproxy",
    "cut_stand_in",
    "burst_of_backups",
    "kill_helper",
    "rabbitmq_alarm",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)
# For each round of ten seeds in turn. Chance alone would leave gaps in 30, and miss where a fault is likeliest to hurt.
MOMENTS: dict[Fault, tuple[Moment, ...]] = {
    "kill_controller": ("drain", "stop", "trial"),
    "cut_restarting_host": ("stop", "start", "stop"),
    "restart_rabbitmq": ("stop", "start", "trial"),
    "ctrl_c": ("start", "drain", "end"),
    "restart_mariadb": ("trial", "stop", "lock"),
    "restart_haproxy": ("drain", "start", "end"),
    "cut_stand_in": ("drain", "start", "trial"),
    "burst_of_backups": ("stop", "start", "stop"),
    "kill_helper": ("lock", "stop", "stop"),
    "rabbitmq_alarm": ("stop", "drain", "start"),
}
# The least and the most seconds between a moment and its fault.
DELAYS: dict[Moment, tuple[float, float]] = {
    "lock": (1, 8),
    "drain": (0, 1),
    "stop": (0, 0.5),
    "start": (0, 3),
    "trial": (0, 1.5),
    "end": (0, 1),
}
WORKERS = ("scheduler", "volume", "backup")
HOSTS = 3


@dataclass(frozen=True)
class Case:
    """`turn` counts hosts in the order in which the roll reaches them, and `stand_in` counts the others by name."""

    seed: int
    action: Action
    fault: Fault
    moment: Moment
    service: str
    turn: int
    delay: float
    stand_in: int
    recovery: Action

    def __str__(self) -> str:
        when = {
            "drain": f"the drain of API {self.turn}",
            "stop": f"the stop of {self.service} {self.turn}",
            "start": f"the start of {self.service} {self.turn}",
        }.get(self.moment, f"the {self.moment}")
        return f"seed {self.seed}: {self.action}, {self.fault} {self.delay} s after {when}"


def case(seed: int) -> Case:
    chance = random.Random(seed)
    round_, place = divmod(seed, len(FAULTS))
    fault = FAULTS[place]
    moment = MOMENTS[fault][round_ % len(MOMENTS[fault])]
    return Case(
        seed=seed,
        action="rollback" if (place + round_) % 2 else "upgrade",
        fault=fault,
        moment=moment,
        service=chance.choice(WORKERS if moment == "stop" else (*WORKERS, "api")),
        turn=chance.randint(1, HOSTS),
        delay=round(chance.uniform(*DELAYS[moment]), 2),
        stand_in=chance.randrange(HOSTS - 1),
        recovery=chance.choice(get_args(Action)),
    )


def opposite(action: Action) -> Action:
    return "rollback" if action == "upgrade" else "upgrade"


def parse(text: str) -> list[int]:
    """As in `7`, `0-29` or `3,10-12`."""
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    if any(len(ends) > 2 or ends[0] > ends[-1] for ends in ranges):
        raise ValueError(f"{text!r} is not a list of seeds, such as 7 or 3,10-12.")
    return list(dict.fromkeys(seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)))


def next_case(waiting: Sequence[Case], possible: Action) -> Case:
    """One that can begin from where the cloud is, if there is any: another takes a roll to set up."""
    return next((one for one in waiting if one.action == possible), waiting[0])
