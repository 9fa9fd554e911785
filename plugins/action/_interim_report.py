"""Replace the last run's report, which must not pass for this one's if this one is killed."""

from __future__ import annotations

from contextlib import suppress

from ..module_utils._errors import RolloutError
from ..module_utils._records import Result
from ..plugin_utils._action import RolloutAction
from ..plugin_utils._input import command_line
from ..plugin_utils._records import Course, Plan
from ..plugin_utils._report import files, page, summary


class ActionModule(RolloutAction):
    def act(self, course: Course, plan: Plan, directory: str) -> Result:
        place = files.directory(directory)
        ending = summary.Ending(
            error=None, seconds=0, command=command_line.this_command(), given_up=[], directory=place
        )
        report = summary.interim(course, plan, ending)
        # The run's last lines say so if no report can be written.
        with suppress(RolloutError):
            files.write(place, {"report.json": report, "report.html": page.render(report)})
        return {}
