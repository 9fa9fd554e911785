"""Write report.json and report.html, and end the terminal's output with what to do next."""

from __future__ import annotations

import time
from typing import Any

from ..module_utils import _controller
from ..module_utils._common import Json, RolloutError
from ..plugin_utils import _command_line, _page, _report
from ..plugin_utils._door import Door, report_directory, write_reports

TEMPLATE = _controller.COLLECTION / "roles/report/templates/report.html.j2"


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        # A run that was refused for its variables has no context.
        rollout = args["context"] or {"lease": _controller.new_run(args["playbook"], 0), "run": {"began": time.time()}}
        run = {
            **rollout["lease"],
            "check_mode": variables["ansible_check_mode"],
            "seconds": round(time.time() - rollout["run"]["began"], 1),
            "command": _command_line.this_command(),
            "give_up": next(iter(rollout["settings"].values()))["give_up"] if args["context"] else [],
            "dump": args["dump"],
            "untested": args["untested"],
            "directory": report_directory(args["directory"]),
        }
        error = "\n".join(dict.fromkeys(args["errors"])) or None
        report = _report.build(run, args["first_plan"], args["last_plan"], args["entered"], args["waves"], error)
        page = run["directory"] / "report.html"
        files = {"report.html": _page.render(TEMPLATE.read_text(encoding="utf-8"), report)}
        files.update(_report.permanence(args["last_plan"], report["outcome"]))
        try:
            write_reports(run["directory"], {"report.json": report, **files})
            where = str(page)
        except RolloutError as problem:
            where = str(problem)
        self.say(["", *_report.closing_lines(report, where), ""], "red" if error else "green")
        return {}
