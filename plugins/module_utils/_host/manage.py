"""cinder-manage and cinder-status, and what their exit codes mean."""

from __future__ import annotations

import re
from typing import Callable

from .._errors import RolloutError
from .._records import ManageArguments, Result
from .._text import last_lines
from .helper.client import Helper
from .layouts.base import Layout
from .system import commands

BATCH = 1000


def run(layout: Layout, helper: Helper, arguments: ManageArguments) -> Result:
    task, location = arguments["task"], arguments["location"]
    if task == "db_sync":
        return judge_sync(*_call(layout, location, "cinder-manage", "db", "sync"))
    if task == "online_migrations":
        words = ("db", "online_data_migrations", "--max_count", str(BATCH))
        return judge_migrations(*_call(layout, location, "cinder-manage", *words))
    exit_code, output = _call(layout, location, "cinder-status", "upgrade", "check")
    if task == "early_upgrade_check" and re.search(r"Unknown column|Table \S+ doesn't exist", output):
        return {"changed": False, "notice": "The target's upgrade check needs its new schema, and runs after db sync."}
    return judge_upgrade_check(exit_code, output, helper.lacks_service_uuids)


def judge_upgrade_check(exit_code: int, output: str, lacks_service_uuids: Callable[[], bool]) -> Result:
    cells = " ".join(line.strip("| ") if line.startswith("|") else "\n" for line in output.splitlines())
    results = re.findall(r"Check: (.*?) Result: (\w+) Details: (.*?) *$", cells, re.MULTILINE)
    # A crash exits 1, as a warning does, but prints no results.
    if not results or exit_code not in (0, 1, 2):
        raise _failure("The target's `cinder-status upgrade check`", exit_code, output)
    # That check trips over any volume that is being created, which a busy cloud always has.
    problems = [
        (result, f"{name}: {details}")
        for name, result, details in results
        if result != "Success" and (name != "Service UUIDs" or lacks_service_uuids())
    ]
    text = "\n".join(line for _result, line in problems)
    if any(result != "Warning" for result, _line in problems):
        raise _failure("The target's `cinder-status upgrade check`", exit_code, text)
    return {"changed": False, "notice": text and f"cinder-status upgrade check warns:\n{text}"}


def judge_sync(exit_code: int, output: str) -> Result:
    if exit_code:
        raise _failure("`cinder-manage db sync`", exit_code, output)
    return {}


def judge_migrations(exit_code: int, output: str) -> Result:
    if exit_code == 0:
        return {}
    # Exit 1 asks for another round. A crash exits 1 too, but never reaches the summary.
    if exit_code == 1 and "Total Needed" in output:
        return {"pending": f"Cinder's online migrations moved up to {BATCH} rows, and have more"}
    raise _failure("`cinder-manage db online_data_migrations`", exit_code, output, 30)


def _failure(what: str, exit_code: int, output: str, lines: int = 15) -> RolloutError:
    remedy = "Fix what it reports here or in Cinder's log, then run again."
    return RolloutError(f"{what} exited {exit_code}. {remedy}\n{last_lines(output, lines)}")


def _call(layout: Layout, location: str, program: str, *args: str) -> tuple[int, str]:
    argv = [*layout.argv(program, location), *layout.config_args(layout.config.first_kind), *args]
    done = commands.attempt(*argv, user=layout.user, errors_in_output=True)
    return done.code, done.output
