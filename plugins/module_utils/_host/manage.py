"""cinder-manage and cinder-status, and what their exit codes mean."""

from __future__ import annotations

import subprocess

from .._common import Json, RolloutError, last_lines
from .agent import Agent
from .site import Site

BATCH = 1000


def run(site: Site, _agent: Agent, task: str, location: str) -> Json:
    if task == "upgrade_check":
        # The check can trip over a volume that is being created, so a failure gets a second look.
        try:
            return judge_upgrade_check(*_call(site, location, "cinder-status", "upgrade", "check"))
        except RolloutError:
            return judge_upgrade_check(*_call(site, location, "cinder-status", "upgrade", "check"))
    if task == "db_sync":
        return judge_sync(*_call(site, location, "cinder-manage", "db", "sync"))
    return judge_migrations(
        *_call(site, location, "cinder-manage", "db", "online_data_migrations", "--max_count", str(BATCH))
    )


def judge_upgrade_check(exit_code: int, output: str) -> Json:
    if exit_code == 0:
        return {"changed": False}
    # A crash exits 1 too, but prints no results.
    if exit_code == 1 and "Upgrade Check Results" in output:
        return {"changed": False, "notice": f"cinder-status upgrade check has warnings:\n{last_lines(output, 80)}"}
    raise _failure("The target's `cinder-status upgrade check`", exit_code, output, 80)


def judge_sync(exit_code: int, output: str) -> Json:
    if exit_code:
        raise _failure("`cinder-manage db sync`", exit_code, output)
    return {}


def judge_migrations(exit_code: int, output: str) -> Json:
    if exit_code == 0:
        return {}
    # Exit 1 asks for another round. A crash exits 1 too, but never reaches the summary.
    if exit_code == 1 and "Total Needed" in output:
        return {"pending": f"Cinder's online migrations moved up to {BATCH} rows, and have more"}
    raise _failure("`cinder-manage db online_data_migrations`", exit_code, output, 30)


def _failure(what: str, exit_code: int, output: str, lines: int = 15) -> RolloutError:
    remedy = "Fix what it reports here or in Cinder's log, then run again."
    return RolloutError(f"{what} exited {exit_code}. {remedy}\n{last_lines(output, lines)}")


def _call(site: Site, location: str, program: str, *args: str) -> tuple[int, str]:
    argv = [*site.argv(program, location), *site.config_args_of(site.first_kind), *args]
    process = site.spawn(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    output = process.communicate()[0]
    return process.returncode, output
