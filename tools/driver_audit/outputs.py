"""What is generated from the verdicts: the add-on's table, and the manual's."""

from __future__ import annotations

from pathlib import Path

import tree
from driver_audit.verdicts import DriverVerdict, Record, Verdicts

TABLE = tree.ROOT / "addon/cinder_backup_status/audited.py"
PAGE = tree.ROOT / "docs/drivers.md"
MARK = "<!-- `make audit-record` writes the rest of this page. -->\n"
TABLE_HEADER = '''"""The holds for each of Cinder's own drivers: before the copy, over a clone, over a snapshot.

`make audit-record` writes this. docs/drivers.md gives the reasons.
"""

from cinder_backup_status.rules import NOTHING, SIZE, VOLUME

HOLDS = {
'''
CONSTANTS = {"nothing": "NOTHING", "size": "SIZE", "volume": "VOLUME", "unused": "VOLUME"}
ALLOWED = {"nothing": "Attach, extend", "size": "Attach", "volume": "Neither", "unused": "Not used"}
COLUMNS = ("Product and `volume_driver`", "Releases", "Before the copy", "Over a clone", "Over a snapshot", "Why")


def files(verdicts: Verdicts, record: Record) -> dict[Path, str]:
    return {TABLE: _table(verdicts), PAGE: PAGE.read_text().partition(MARK)[0] + MARK + _page(verdicts, record)}


def _table(verdicts: Verdicts) -> str:
    lines = [
        f'    "{name}": ({", ".join(CONSTANTS[hold] for hold in verdict.holds)}),\n'
        for name, verdict in sorted(verdicts.by_class().items())
    ]
    return f"{TABLE_HEADER}{''.join(lines)}}}\n"


def _page(verdicts: Verdicts, record: Record) -> str:
    drivers = sorted(verdicts.drivers, key=lambda verdict: verdict.product.lower())
    rows = [COLUMNS, ("---",) * len(COLUMNS), *(_row(verdict, record) for verdict in drivers)]
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _row(verdict: DriverVerdict, record: Record) -> tuple[str, ...]:
    spans = {name: record.releases_with(name) for name in verdict.classes}
    every = [release for release in record.releases if any(release in span for span in spans.values())]
    classes = (
        f"`{name.replace(':', '.')}`" + (f" ({_span(span)})" if span != every else "") for name, span in spans.items()
    )
    name = "<br>".join((f"**{verdict.product}**", *classes))
    return name, _span(every), *(ALLOWED[hold] for hold in verdict.holds), " ".join(verdict.why.split())


def _span(releases: list[str]) -> str:
    is_run = len(releases) > 2 and int(releases[-1]) - int(releases[0]) == len(releases) - 1
    return f"{releases[0]} to {releases[-1]}" if is_run else ", ".join(releases)
