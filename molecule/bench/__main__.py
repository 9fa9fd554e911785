"""Runs parts of the benchmark on the lab, or renders their results into docs/speed.md."""

from __future__ import annotations

import argparse
import sys
import time
import traceback

from bench import day2, fleet, labs, latency, live_migration, migration, page, planner, results, window
from lab.__main__ import positive
from lab.shell import LabError, say

PARTS = {
    "window": window.measure,
    # These three reuse the lab that `window` leaves.
    "live-migration": live_migration.measure,
    "latency": latency.measure,
    "day2": day2.measure,
    "migration": migration.measure,
    "planner": planner.measure,
    "fleet": fleet.measure,
}


def measure_part(name: str, repeats: int) -> bool:
    """A part that fails leaves no results, and does not cost the other parts theirs."""
    say(f"Measuring {name}")
    results.path_of(name).unlink(missing_ok=True)
    began, figures = time.monotonic(), []
    try:
        for figure in PARTS[name](repeats):
            say(" | ".join(page.cells(figure)))
            figures.append(figure)
    except Exception:
        traceback.print_exc()
        labs.down()
        return False
    results.save(name, figures, time.monotonic() - began)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    measure = commands.add_parser("run", help="measure, in place of any running lab")
    measure.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    measure.add_argument("--repeats", type=positive, default=3)
    compare = commands.add_parser("against", help="time the working tree's window against a git revision's")
    compare.add_argument("revision")
    compare.add_argument("--repeats", type=positive, default=2)
    commands.add_parser("page", help="write the table and the chart of docs/speed.md")
    arguments = parser.parse_args()
    if arguments.command == "page":
        page.write(results.load(list(PARTS)))
        return
    if arguments.command == "against":
        try:
            for figure in window.against(arguments.revision, arguments.repeats):
                say(" | ".join(page.cells(figure)))
        finally:
            labs.down()
        return
    failed = [name for name in PARTS if name in arguments.parts and not measure_part(name, arguments.repeats)]
    labs.down()
    if failed:
        raise LabError(f"These parts failed: {', '.join(failed)}. Their errors are above.")
    say(f"The results are in {results.DIRECTORY}")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench: {error}")
