"""Which task files a run goes through next.

Ansible prints a heading for every task that it loads, even one that it then skips. So each piece of work that may
not apply has a file, which is loaded only when it does.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Callable, NamedTuple

from .._records import Course, Part, Pause, Plan, Start, TaskResult, Trial, Wave
from .._report.restarts import trouble
from . import pace, running_wave
from .waves import wave_name

Results = Mapping[str, TaskResult]
SURVEY: Part = {"role": "rollout", "file": "survey"}


def begin(start: Start, earlier: Course | None = None) -> Course:
    """The roles of one play add to one report, until one of them fails."""
    fresh: Course = {
        "start": start,
        "first_plan": None,
        "entered": {},
        "restarts": [],
        "dump": None,
        "untested": [],
        "position": 0,
        "step": None,
        "wave": None,
        "proofs": {},
        "pace": pace.FRESH,
        "pause": None,
        "locked": False,
        "title": "",
        "refusal": "",
        "parts": [],
        "then": None,
    }
    if not (earlier and start["is_role"] and earlier["start"]["is_role"] and earlier["then"] in ("release", "report")):
        return fresh
    return {
        **fresh,
        "start": {**start, "began": earlier["start"]["began"]},
        "first_plan": earlier["first_plan"],
        "entered": earlier["entered"],
        "restarts": earlier["restarts"],
        "dump": earlier["dump"],
        "untested": earlier["untested"],
        "pace": earlier["pace"],
        "pause": earlier["pause"],
    }


def advance(before: Course, plan: Plan, results: Results, now: float) -> Course:
    """The course with what comes next. `results` are those of each host's last task."""
    course: Course = {
        **before,
        "first_plan": before["first_plan"] or plan,
        "dump": next((result["dump"] for result in results.values() if "dump" in result), before["dump"]),
        "untested": plan["fit"]["untested"] if plan["fit"] else before["untested"],
        "pace": pace.timed(before, now),
        "proofs": {},
        "parts": [],
    }
    # A service that stayed busy does not hold up the waves of the others.
    rolling = bool(before["pace"]["batch"] and plan["steps"]["rolling_restart"]["waves"])
    if refusal := plan["refusal"] or ("" if rolling else trouble(course["restarts"])):
        return {**_refused(course, refusal), "then": "explain_exits" if plan["exits"] else "refuse"}
    chosen = [step for step in plan["due"] if step in course["start"]["steps"] and not course["pause"]]
    # A dead run's lock is taken even with nothing else to do, so that it gets released.
    may_change = set(course["start"]["steps"]) - {"preflight", "report"}
    if not course["locked"] and (chosen or (may_change and plan["lock_is_abandoned"])):
        return {**course, "locked": True, "title": "Every check passed", "then": "lock"}
    title = f"Go on with the step {course['step']}"
    for position, phase in enumerate(PHASES[course["position"] :], course["position"]):
        entering = phase.step != course["step"]
        if entering and (phase.step not in chosen or not phase.is_first):
            continue
        if refusal := (_out_of_order(course, plan, phase.step) if entering else "") or phase.refusal(plan):
            return _refused(course, refusal)
        waves = phase.waves(plan)
        if waves and not entering and _is_stuck(before, waves[0]):
            return _refused(course, f"This is still to do after its wave: {waves[0]['title']}. Run again.")
        if reason := _no_more_waves(course, plan, now) if waves else phase.pause(course, plan, now):
            return _paused(course, {"step": phase.step, "reason": reason})
        if entering:
            course.update({"step": phase.step, "entered": {**course["entered"], phase.step: plan["todo"][phase.step]}})
            title = f"Begin the step {phase.step}"
        if waves:
            return {**_with_a_batch(course, plan, waves, now), "position": position, "title": title, "then": "step"}
        if parts := phase.parts(plan, results):
            return {**course, "position": position + 1, "parts": parts, "title": title, "then": "step"}
    return _ended(course)


def after_failure(course: Course, has_surveyed: bool) -> list[str]:
    """The shared task files that end a failed run."""
    if not has_surveyed or course["start"]["dry_run"]:
        return ["report"]
    return [*(["survey"] if course["step"] else []), "release"]


def _refused(course: Course, refusal: str) -> Course:
    return {**course, "refusal": refusal, "title": "Stop the run", "then": "refuse"}


def _ended(course: Course) -> Course:
    return {**course, "title": "End the run", "then": "report" if course["start"]["dry_run"] else "release"}


def _paused(course: Course, pause: Pause) -> Course:
    if refusal := trouble(course["restarts"]):
        return _refused(course, f"{refusal}\n{pause['reason']}")
    return _ended({**course, "pause": pause})


def _is_stuck(before: Course, wave: Wave) -> bool:
    """The planner leaves out the services that have had their wave, but cannot tell that of a switch alone."""
    last = before["wave"]
    return bool(before["pace"]["batch"] and last and not wave["hosts"] and last["title"] == wave["title"])


def _with_a_batch(course: Course, plan: Plan, waves: list[Wave], now: float) -> Course:
    done = course["pace"]["waves"]
    batch = waves if plan["stops_cinder"] else pace.batch(course, plan, waves, now)
    parts = [
        _wave_part(
            wave,
            plan,
            wave_name(wave, done + index + 1, done + len(waves)),
            None if plan["stops_cinder"] else pace.wait_until(course, plan, len(batch) - index),
        )
        for index, wave in enumerate(batch)
    ]
    return {**course, "parts": [*parts, SURVEY], "pace": pace.begun(course, len(batch), now)}


def _wave_part(wave: Wave, plan: Plan, name: str, wait_until: float | None = None) -> Part:
    return {
        "role": "rollout",
        "file": "wave",
        "wave": {**running_wave.begin(wave, plan, name), "wait_until": wait_until},
    }


def _no_more_waves(course: Course, plan: Plan, now: float) -> str:
    """A pause in a jump would leave Cinder down."""
    return "" if plan["stops_cinder"] else pace.no_more_waves(course, plan, now)


def _no_time_to_begin(course: Course, plan: Plan, now: float) -> str:
    """A jump that is being resumed may have stopped Cinder already."""
    may_pause = plan["steps"]["rolling_restart"]["waves"] and not (plan["stops_cinder"] and plan["rollout"])
    return pace.no_more_waves(course, plan, now) if may_pause else ""


def _no_time_to_soak(_course: Course, plan: Plan, now: float) -> str:
    step = plan["steps"]["unpin"]
    return pace.too_late(plan, now, step["soak"], "The soak") if step["commits"] else ""


def _out_of_order(course: Course, plan: Plan, step: str) -> str:
    earlier = list(plan["todo"])[: list(plan["todo"]).index(step)]
    skipped = [name for name in earlier if name not in course["start"]["steps"] or name not in course["entered"]]
    remedy = "Run those roles first." if course["start"]["is_role"] else "Run again with those tags, or with none."
    return f"{step} cannot run before {', '.join(skipped)}. {remedy}" if skipped else ""


def _when(*candidates: tuple[object, Part]) -> list[Part]:
    return [part for applies, part in candidates if applies]


def _install(plan: Plan, _results: Results) -> list[Part]:
    release_hosts, own_tool = set(plan["steps"]["stage"]["release_hosts"]), plan["own_tool_hosts"]
    return _when(
        (release_hosts.intersection(own_tool), {"role": "rollout", "file": "own_tool"}),
        (
            release_hosts.difference(own_tool) or plan["steps"]["stage"]["addon_hosts"],
            {"role": "stage", "file": "install"},
        ),
        (release_hosts, SURVEY),
    )


def _check_target(plan: Plan, _results: Results) -> list[Part]:
    stage = plan["steps"]["stage"]
    checks = _when((stage["fit"] or stage["upgrade_check"], {"role": "stage", "file": "check"}))
    return [*_trial(stage["trial"]), *checks]


def _trial(trial: Trial | None) -> list[Part]:
    return [{"role": "verify", "file": "trial", "trial": trial}] if trial and trial["apis"] else []


def _stop_for_a_jump(plan: Plan, _results: Results) -> list[Part]:
    stops = plan["steps"]["schema_expand"]["waves"]
    waves = [_wave_part(wave, plan, f"stopping wave {number} of {len(stops)}") for number, wave in enumerate(stops, 1)]
    return [{"role": "schema_expand", "file": "expand", "early": True}, *waves] if waves else []


def _expand_schema(plan: Plan, _results: Results) -> list[Part]:
    """Where no HAProxy can say so, a survey tells whether the APIs are still all there."""
    stale = plan["steps"]["schema_expand"]["waves"] or any(
        wave["hooks"] for wave in plan["steps"]["rolling_restart"]["waves"]
    )
    alter: Part = {"role": "rollout", "file": "paused_alter", "verb": "sync"}
    is_paused = plan["pauses_apis"] and plan["steps"]["schema_expand"]["addon"]
    return [{"role": "schema_expand", "file": "expand"}, *_when((is_paused, alter), (stale, SURVEY))]


def _contract_schema(plan: Plan, _results: Results) -> list[Part]:
    alter: Part = {"role": "rollout", "file": "paused_alter", "verb": "drop"}
    return [{"role": "schema_contract", "file": "contract"}, *_when((plan["pauses_apis"], alter))]


def _left_behind(plan: Plan) -> str:
    step = plan["steps"]["rolling_restart"]
    names = "; ".join([*step["left_behind"], *(wave["title"] for wave in step["waves"])])
    return names and f"These changed behind the rollout's back: {names}. Run again."


def _soak(plan: Plan, _results: Results) -> list[Part]:
    """The survey shows whether every process is still the one that was proven."""
    step = plan["steps"]["unpin"]
    soak = _when((step["soak"], {"role": "unpin", "file": "soak"}))
    return [*soak, *_trial(step["trial"]), SURVEY] if step["commits"] else []


def _lift(plan: Plan, _results: Results) -> list[Part]:
    step = plan["steps"]["unpin"]
    return _when(
        (step["lift"], {"role": "unpin", "file": "lift"}),
        (step["signal"], {"role": "unpin", "file": "refresh"}),
    )


def _survey_the_silenced(_plan: Plan, results: Results) -> list[Part]:
    """The next plan restarts any service that did not answer after the signal."""
    return _when((any(result.get("silent") for result in results.values()), SURVEY))


def _open_gate(plan: Plan, _results: Results) -> list[Part]:
    return _when((plan["steps"]["unpin"]["open_gate"], {"role": "unpin", "file": "gate"}))


def _only(role: str, file: str) -> Callable[[Plan, Results], list[Part]]:
    return lambda _plan, _results: [{"role": role, "file": file}]


class Phase(NamedTuple):
    """A stretch of a step. What it runs is chosen when it is reached, from the latest plan.

    One with `waves` runs a batch of them and surveys, again and again until the plan has none. Between two phases or
    batches the run stops for a failed check, and pauses if the window is over.
    """

    step: str
    parts: Callable[[Plan, Results], list[Part]] = lambda _plan, _results: []
    is_first: bool = False
    waves: Callable[[Plan], list[Wave]] = lambda _plan: []
    refusal: Callable[[Plan], str] = lambda _plan: ""
    pause: Callable[[Course, Plan, float], str] = lambda _course, _plan, _now: ""


PHASES = (
    Phase("stage", _install, is_first=True),
    Phase("stage", _check_target),
    Phase("pin", _only("pin", "pin"), is_first=True, pause=_no_time_to_begin),
    Phase("schema_expand", _stop_for_a_jump, is_first=True, pause=_no_time_to_begin),
    Phase("schema_expand", _expand_schema),
    Phase("rolling_restart", is_first=True, waves=lambda plan: plan["steps"]["rolling_restart"]["waves"]),
    Phase("rolling_restart", refusal=_left_behind),
    Phase("unpin", _soak, is_first=True, pause=_no_time_to_soak),
    Phase("unpin", _lift, refusal=_left_behind),
    Phase("unpin", _survey_the_silenced),
    Phase("unpin", waves=lambda plan: plan["steps"]["unpin"]["waves"]),
    Phase("unpin", _open_gate),
    Phase("online_migration", _only("online_migration", "migrate"), is_first=True),
    Phase("schema_contract", _contract_schema, is_first=True),
    Phase("verify", _only("verify", "canary"), is_first=True),
)
