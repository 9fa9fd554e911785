"""How many waves run before the next survey, and whether the window has room for them."""

from __future__ import annotations

import time

from ...module_utils._text import duration
from .._records import Course, Pace, Plan, Wave

# Taken for a wave's length until one has been timed.
FIRST_GUESS_SECONDS = 60
# Ansible nests its includes once more for each survey, so a long roll has a survey for a share of its waves.
SHARE = 4
FRESH: Pace = {"waves": 0, "longest": None, "batch": None}


def batch(course: Course, plan: Plan, waves: list[Wave], now: float) -> list[Wave]:
    """A canary goes alone, since what follows depends on it."""
    window, count = plan["window"], -(-len(waves) // SHARE)
    if any(wave["is_canary"] for wave in waves[:count]):
        count = 1
    if window["max_waves"]:
        count = min(count, window["max_waves"] - course["pace"]["waves"])
    if window["deadline"]:
        count = min(count, max(1, int((window["deadline"] - now) / wave_seconds(course) / 2)))
    return waves[:count]


def wait_until(course: Course, plan: Plan, waves_left: int) -> float | None:
    """How long a wave may wait for jobs, if it and the rest of its batch are to end by the deadline."""
    deadline = plan["window"]["deadline"]
    return deadline and deadline - waves_left * wave_seconds(course)


def no_more_waves(course: Course, plan: Plan, now: float) -> str:
    """Why no wave may begin, or nothing."""
    most = plan["window"]["max_waves"]
    if most and course["pace"]["waves"] >= most:
        return f"rollout_max_waves is {most}."
    return too_late(plan, now, wave_seconds(course), "A wave")


def too_late(plan: Plan, now: float, seconds: float, what: str) -> str:
    deadline = plan["window"]["deadline"]
    if not deadline or now + seconds <= deadline:
        return ""
    clock = time.strftime("%H:%M:%S %Z", time.localtime(deadline))
    return f"{what} may take {duration(seconds)}, and would not end by rollout_deadline, which is {clock}."


def begun(course: Course, waves: int, now: float) -> Pace:
    pace = course["pace"]
    return {
        **pace,
        "waves": pace["waves"] + waves,
        "batch": {"began": now, "waves": waves, "restarts": len(course["restarts"])},
    }


def timed(course: Course, now: float) -> Pace:
    """After a batch. Its waits for jobs do not count, since the deadline cuts those short."""
    pace = course["pace"]
    if not (ended := pace["batch"]):
        return pace
    waited = 0.0
    for restarts in course["restarts"][ended["restarts"] :]:
        events = [event for host in restarts["hosts"].values() for event in host.values()]
        waited += max((event.get("signalled", event["ended"]) - event["began"] for event in events), default=0)
    each = max(1.0, (now - ended["began"] - waited) / ended["waves"])
    return {**pace, "longest": max(each, pace["longest"] or 0), "batch": None}


def wave_seconds(course: Course) -> float:
    return course["pace"]["longest"] or FIRST_GUESS_SECONDS
