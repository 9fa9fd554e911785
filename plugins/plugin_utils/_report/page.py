"""The report as one self-contained page."""

from __future__ import annotations

from typing import NamedTuple

from .. import _templates
from .restarts import TimelineRow
from .summary import Report

PHASES = ("draining", "stopping", "starting", "proving")


class Bar(NamedTuple):
    """Its place is in per cent of the timeline."""

    phase: str
    seconds: float
    left: float
    width: float


def render(report: Report) -> str:
    timeline = report["timeline"]
    start = min((row["began"] for row in timeline), default=0)
    span = max((row["ended"] for row in timeline), default=0) - start
    rows = [{**row, "bars": _bars(row, start, span or 1)} for row in timeline]
    return _templates.render("report.html.j2", report=report, rows=rows, span=span, phases=PHASES)


def _bars(row: TimelineRow, start: float, span: float) -> list[Bar]:
    bars, begin = [], row["began"]
    # Each phase runs from the end of the one before it to one of these moments, or to the end if it never came.
    for phase, moment in zip(PHASES, (row.get("signalled"), row.get("stopped"), row.get("answered"), None)):
        end = moment or row["ended"]
        if end > begin:
            bars.append(Bar(phase, end - begin, 100 * (begin - start) / span, 100 * (end - begin) / span))
        begin = end
    return bars
