"""Audits Cinder's volume drivers. An environment is a directory such as .venv/cinder-29."""

from __future__ import annotations

import argparse
import ast
import difflib
import gc
import sys
from collections.abc import Iterable
from pathlib import Path

from driver_audit import outputs, verdicts
from driver_audit.source import Release
from driver_audit.survey import ENTRIES, site_packages, survey
from driver_audit.verdicts import Record, Verdicts

REMEDY = (
    "Read that code; `make audit-show DRIVER=module:Class` prints what has changed for a driver. "
    f"Bring {verdicts.VERDICTS.name} up to date, then run `make audit-record`."
)


def check(environments: list[Path]) -> None:
    """Fail on each driver or finding that has no verdict, or whose code has changed since."""
    given, recorded = Verdicts.load(), Record.load()
    problems: list[str] = []
    for each in map(survey, environments):
        found = (*verdicts.unjudged(each, given), *verdicts.changed(each, recorded))
        problems += (f"Cinder {each.release}: {problem}" for problem in found)
        print(f"Cinder {each.release}: {len(each.drivers)} driver classes, {len(each.findings)} findings")
    _fail_on(problems)


def record(environments: list[Path]) -> None:
    """Record that the verdicts hold for this code, and write the add-on's table and the manual's."""
    given, surveys = Verdicts.load(), list(map(survey, environments))
    _fail_on(f"Cinder {each.release}: {problem}" for each in surveys for problem in verdicts.unjudged(each, given))
    recorded = Record.of(surveys)
    judged, present = {*given.by_class(), *given.by_function()}, {*recorded.drivers, *recorded.findings}
    _fail_on(f"{name} has a verdict, but none of these releases has it." for name in sorted(judged - present))
    recorded.save()
    for path, text in outputs.files(given, recorded).items():
        path.write_text(text)


def show(environments: list[Path], driver: str) -> None:
    """Print how a driver's copy and extend paths differ between the last two releases. All of a new driver does."""
    *_earlier, old, new = environments
    lines = difflib.unified_diff(_code(old, driver), _code(new, driver), old.name, new.name, n=10, lineterm="")
    print(*lines, sep="\n")


def _code(environment: Path, driver: str) -> list[str]:
    source = Release(site_packages(environment))
    if driver not in source.drivers:
        return []
    lines = [f"# {name}" for name in source.lineage(driver)]
    for function in sorted(source.path(driver, ENTRIES), key=lambda each: each.qualified):
        lines += [f"# {function.qualified}", *"\n".join(map(ast.unparse, function.nodes)).splitlines()]
    return lines


def _fail_on(problems: Iterable[str]) -> None:
    if lines := list(problems):
        sys.exit("\n".join([*lines, REMEDY]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="driver_audit", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command in (check, record, show):
        own = commands.add_parser(command.__name__, help=command.__doc__)
        own.set_defaults(command=command)
        if command is show:
            own.add_argument("driver", help="as module:Class")
        own.add_argument("environments", nargs="+", type=Path, help="oldest first")
    gc.disable()  # it would go through the syntax trees again and again
    arguments = vars(parser.parse_args())
    arguments.pop("command")(**arguments)


if __name__ == "__main__":
    main()
