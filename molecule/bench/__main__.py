"""Runs parts of the benchmark on the lab, or renders their results into docs/speed.md."""

from __future__ import annotations

import argparse
import sys
import time

from bench import day2, fleet, labs, latency, live_migration, migration, page, results, window
from lab.__main__ import positive
from lab.shell import LabError, say

# In this order, the last three reuse the lab that `window` leaves.
PARTS = {
    "planner": fleet.planner,
    "fleet": fleet.growth,
    "rollback": window.rollback,
    "migration": migration.measure,
    "window": window.measure,
    "live-migration": live_migration.measure,
    "latency": latency.measure,
    "day2": day2.measure,
}


def run(names: list[str], repeats: int) -> None:
    for name in filter(names.__contains__, PARTS):
        say(f"Measuring {name}")
        began, figures = time.monotonic(), []
        for figure in PARTS[name](repeats):
            say(" | ".join(page.cells(figure)))
            figures.append(figure)
        say(f"Wrote {results.save(name, figures, time.monotonic() - began)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    measure = commands.add_parser("run", help="measure, in place of any running lab")
    measure.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    measure.add_argument("--repeats", type=positive, default=3)
    commands.add_parser("page", help="write the table and the chart of docs/speed.md")
    arguments = parser.parse_args()
    if arguments.command == "page":
        page.write(results.load(list(PARTS)))
    else:
        run(arguments.parts, arguments.repeats)
        labs.down()


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench: {error}")
