"""Which task files a run goes through next.

Ansible prints a heading for every task that it loads, even one that it then skips. So each piece of work that may
not apply has a file, which is loaded only when it does.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Callable, NamedTuple

from .._records import Course, Part, Plan, Start, TaskResult, Wave
from .._report.restarts import trouble
from . import running_wave

Results = Mapping[str, TaskResult]
SURVEY: Part = {"role": "rollout", "file": "survey"}
# While the way back is open.
EARLY_CANARY: Part = {"role": "verify", "file": "canary", "early": True}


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
    }


def advance(before: Course, plan: Plan, results: Results) -> Course:
    """The course with what comes next. `results` are those of each host's last task."""
    course: Course = {
        **before,
        "first_plan": before["first_plan"] or plan,
        "dump": next((result["dump"] for result in results.values() if "dump" in result), before["dump"]),
        "untested": plan["fit"]["untested"] if plan["fit"] else before["untested"],
        "parts": [],
    }
    if refusal := trouble(course["restarts"]) or plan["refusal"]:
        return _refused(course, refusal)
    chosen = [step for step in plan["due"] if step in course["start"]["steps"]]
    # A dead run's lock is taken even with nothing else to do, so that it gets released.
    may_change = set(course["start"]["steps"]) - {"preflight", "report"}
    if not course["locked"] and (chosen or (may_change and plan["lock_is_abandoned"])):
        return {**course, "locked": True, "title": "Every check passed", "then": "lock"}
    title = f"Go on with the step {course['step']}"
    for position, phase in enumerate(PHASES[course["position"] :], course["position"] + 1):
        if phase.step != course["step"]:
            if phase.step not in chosen or not phase.is_first:
                continue
            if refusal := _out_of_order(course, plan, phase.step):
                return _refused(course, refusal)
            course.update({"step": phase.step, "entered": {**course["entered"], phase.step: plan["todo"][phase.step]}})
            title = f"Begin the step {phase.step}"
        if refusal := phase.refusal(plan):
            return _refused(course, refusal)
        if parts := phase.parts(plan, results):
            return {**course, "position": position, "parts": parts, "title": title, "then": "step"}
    return {**course, "title": "End the run", "then": "report" if course["start"]["dry_run"] else "release"}


def after_failure(course: Course, has_surveyed: bool) -> list[str]:
    """The shared task files that end a failed run."""
    if not has_surveyed or course["start"]["dry_run"]:
        return ["report"]
    return [*(["survey"] if course["step"] else []), "release"]


def _refused(course: Course, refusal: str) -> Course:
    return {**course, "refusal": refusal, "title": "Stop the run", "then": "refuse"}


def _out_of_order(course: Course, plan: Plan, step: str) -> str:
    earlier = list(plan["todo"])[: list(plan["todo"]).index(step)]
    skipped = [name for name in earlier if name not in course["start"]["steps"] or name not in course["entered"]]
    remedy = "Run those roles first." if course["start"]["is_role"] else "Run again with those tags, or with none."
    return f"{step} cannot run before {', '.join(skipped)}. {remedy}" if skipped else ""


def _when(*candidates: tuple[object, Part]) -> list[Part]:
    return [part for applies, part in candidates if applies]


def _waves(plan: Plan, waves: list[Wave], noun: str = "wave") -> list[Part]:
    return [
        {
            "role": "rollout",
            "file": "wave",
            "wave": running_wave.begin(wave, plan, f"{noun} {number} of {len(waves)}"),
        }
        for number, wave in enumerate(waves, 1)
    ]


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
    return _when((stage["fit"] or stage["upgrade_check"], {"role": "stage", "file": "check"}))


def _stop_for_a_jump(plan: Plan, _results: Results) -> list[Part]:
    waves = _waves(plan, plan["steps"]["schema_expand"]["waves"], "stopping wave")
    return [{"role": "schema_expand", "file": "expand", "early": True}, *waves] if waves else []


def _expand_schema(plan: Plan, _results: Results) -> list[Part]:
    return [{"role": "schema_expand", "file": "expand"}, *_when((plan["steps"]["schema_expand"]["waves"], SURVEY))]


def _roll(plan: Plan, _results: Results) -> list[Part]:
    waves = _waves(plan, plan["steps"]["rolling_restart"]["waves"])
    return [*waves, SURVEY] if waves else []


def _roll_the_busy(plan: Plan, _results: Results) -> list[Part]:
    step = plan["steps"]["rolling_restart"]
    return [*_waves(plan, step["waves"], "later wave"), SURVEY] if step["waves"] and step["only_workers"] else []


def _left_behind(plan: Plan) -> str:
    titles = "; ".join(wave["title"] for wave in plan["steps"]["rolling_restart"]["waves"])
    return titles and f"These changed behind the rollout's back: {titles}. Run again."


def _canary_if_held(plan: Plan, _results: Results) -> list[Part]:
    return _when((plan["steps"]["rolling_restart"]["canary"], EARLY_CANARY))


def _lift(plan: Plan, _results: Results) -> list[Part]:
    step = plan["steps"]["unpin"]
    return _when(
        (step["canary"], EARLY_CANARY),
        (step["lift"], {"role": "unpin", "file": "lift"}),
        (step["signal"], {"role": "unpin", "file": "refresh"}),
    )


def _survey_the_silenced(_plan: Plan, results: Results) -> list[Part]:
    """The next plan restarts any service that did not answer after the signal."""
    return _when((any(result.get("silent") for result in results.values()), SURVEY))


def _restart_for_the_caps(plan: Plan, _results: Results) -> list[Part]:
    return _waves(plan, plan["steps"]["unpin"]["waves"])


def _open_gate(plan: Plan, _results: Results) -> list[Part]:
    return _when((plan["steps"]["unpin"]["open_gate"], {"role": "unpin", "file": "gate"}))


def _only(role: str, file: str) -> Callable[[Plan, Results], list[Part]]:
    return lambda _plan, _results: [{"role": role, "file": file}]


class Phase(NamedTuple):
    """A stretch of a step. Its parts are chosen when it is reached, from the latest plan.

    A failed check or a service that stayed busy stops the run between two phases.
    """

    step: str
    parts: Callable[[Plan, Results], list[Part]]
    is_first: bool = False
    refusal: Callable[[Plan], str] = lambda _plan: ""


PHASES = (
    Phase("stage", _install, is_first=True),
    Phase("stage", _check_target),
    Phase("pin", _only("pin", "pin"), is_first=True),
    Phase("schema_expand", _stop_for_a_jump, is_first=True),
    Phase("schema_expand", _expand_schema),
    Phase("rolling_restart", _roll, is_first=True),
    Phase("rolling_restart", _roll_the_busy),
    Phase("rolling_restart", _canary_if_held, refusal=_left_behind),
    Phase("unpin", _lift, is_first=True),
    Phase("unpin", _survey_the_silenced),
    Phase("unpin", _restart_for_the_caps),
    Phase("unpin", _open_gate),
    Phase("online_migration", _only("online_migration", "migrate"), is_first=True),
    Phase("schema_contract", _only("schema_contract", "contract"), is_first=True),
    Phase("verify", _only("verify", "canary"), is_first=True),
)
