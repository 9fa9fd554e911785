"""rollout_wave_size and rollout_deadline, as people type them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from ...module_utils._errors import RolloutError

HALF_A_DAY = 12 * 3600
UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
# YAML reads an unquoted 1:00 as 60, and 23:59 as 1439.
MAY_BE_A_TIME = range(60, 1440)


def hosts_in_a_wave(size: object, hosts: int) -> int:
    """A percentage is rounded down, but never to no host."""
    match = re.fullmatch(r"(\d{1,6}) ?(%?)", str(size))
    if not match or not int(match[1]) or (match[2] and int(match[1]) > 100):
        raise RolloutError(
            f"rollout_wave_size is {size!r}. Give it a number of hosts, 1 or more, or a percentage from 1% to 100%."
        )
    return max(1, hosts * int(match[1]) // 100) if match[2] else int(match[1])


def deadline(typed: object, began: float) -> float:
    """A time of day is the controller's. It means the nearest one, so that it can have passed."""
    if isinstance(typed, int) and typed in MAY_BE_A_TIME:
        raise RolloutError(
            f"rollout_deadline is the number {typed}, which is also how YAML reads {typed // 60}:{typed % 60:02}. "
            f"Write {typed}s for seconds, or put a time of day in quotes."
        )
    text = str(typed).lower()
    if (span := re.fullmatch(r"(\d{1,6}) ?(s|m|min|h|)", text)) and int(span[1]) * UNITS[span[2]] <= HALF_A_DAY:
        return began + int(span[1]) * UNITS[span[2]]
    if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text):
        hour, minute, second = (int(part or 0) for part in clock.groups())
        today = datetime.fromtimestamp(began).replace(hour=hour, minute=minute, second=second, microsecond=0)
        moments = [(today + timedelta(days)).timestamp() for days in (-1, 0, 1)]
        return min(moments, key=lambda moment: abs(moment - began))
    raise RolloutError(
        f"rollout_deadline is {typed!r}. Give it a time of day on the 24-hour clock, such as 04:30, "
        "or a span of up to 12 hours from the start, such as 1800s, 90m or 2h."
    )
