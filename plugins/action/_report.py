"""Write report.json and report.html, and end the terminal's output with what to do next.

A run that was refused for its command line or its variables has no `course`.
"""

from __future__ import annotations

import time

from ..module_utils import _controller
from ..module_utils._errors import RolloutError
from ..module_utils._records import Result
from ..plugin_utils._action import RolloutAction
from ..plugin_utils._input import command_line
from ..plugin_utils._plan.course import begin
from ..plugin_utils._records import Course, Plan, Start
from ..plugin_utils._report import files, page, summary, terminal
from ..plugin_utils._report.restarts import trouble


class ActionModule(RolloutAction):
    def act(
        self,
        request: dict[str, str],
        course: Course | None,
        plan: Plan | None,
        errors: list[str],
        failed: bool,
        given_up: list[str],
        directory: str,
    ) -> Result:
        course = course or begin(self._unbegun(request))
        start, restarts = course["start"], trouble(course["restarts"])
        if failed and not errors:
            errors = ["A task of yours could not reach its host, as is shown above. Bring it back, then run again."]
        # The error may be from after a service failed, and must not hide that.
        lines = [
            *errors,
            *([restarts] if errors and not all(line in "".join(errors) for line in restarts.split("\n")) else []),
        ]
        ending = summary.Ending(
            error="\n".join(dict.fromkeys(lines)) or None,
            seconds=round(time.time() - start["began"], 1),
            command=command_line.this_command(),
            given_up=given_up,
            directory=files.directory(directory),
        )
        report = summary.build(course, plan, ending)
        contents = {"report.html": page.render(report), **summary.deployment_files(plan, report["outcome"])}
        try:
            files.write(ending.directory, {"report.json": report, **contents})
            where = str(ending.directory / "report.html")
        except RolloutError as problem:
            where = str(problem)
        shows_plan = start["dry_run"] and (not start["is_role"] or "preflight" in start["steps"])
        if plan and shows_plan and not errors:
            self.say(terminal.plan_lines(plan))
        # Between the operator's own tasks, "the chosen steps are done" would only mislead.
        if errors or not start["is_role"] or "report" in start["steps"]:
            self.say(terminal.closing_lines(report, where), "red" if errors else "green")
        return {}

    def _unbegun(self, request: dict[str, str]) -> Start:
        return {
            "run": _controller.new_run(request.get("playbook", "upgrade"), 0),
            "began": time.time(),
            "is_role": "role" in request,
            "dry_run": bool(self._task.check_mode),
            "steps": [],
            "named_steps": [],
            "forks": 0,
            "build": "",
            "drop_in_options": {},
            "kinds": {},
            "balancers": [],
            "left_out": [],
        }
