"""Write report.json and report.html, and end the terminal's output with what to do next."""

from __future__ import annotations

import json
import time
from typing import Any

from ansible import constants, context
from ansible.utils.vars import load_extra_vars

from ..module_utils import _controller
from ..module_utils._common import Json, RolloutError, scrub
from ..plugin_utils import _page, _report, _role_files
from ..plugin_utils._door import Door, plain, report_directory, write_reports

TEMPLATE = _controller.COLLECTION / "roles/report/templates/report.html.j2"


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        # A run that was refused for its variables has no context.
        rollout = args["context"] or {"lease": _controller.new_run(args["playbook"], 0), "run": {"began": time.time()}}
        run = {
            **rollout["lease"],
            "check_mode": variables["ansible_check_mode"],
            "seconds": round(time.time() - rollout["run"]["began"], 1),
            "options": self._options(),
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

    def _options(self) -> list[tuple[str, str]]:
        """What the next command must repeat. Variables that are not ours may be secrets."""
        sources = list(context.CLIARGS.get("inventory") or ())
        options = [] if sources == constants.DEFAULT_HOST_LIST else [("-i", source) for source in sources]
        options += [("-e", given) for given in context.CLIARGS.get("extra_vars", ()) if given.startswith("@")]
        for name, value in plain(load_extra_vars(self._loader)).items():
            if isinstance(value, dict):
                # Any other mapping was refused, and may be a cloud's credentials.
                if _role_files.options().get(name, {}).get("type") == "dict":
                    options.append(("-e", json.dumps({name: value})))
            elif name.startswith("rollout_"):
                text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
                options.append(("-e", scrub(json.dumps({name: text}) if " " in text else f"{name}={text}")))
        return options
