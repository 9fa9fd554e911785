"""The report as one self-contained page."""

from __future__ import annotations

import jinja2

from ..module_utils._common import Json, describe_jobs, duration

# Each phase runs from the end of the one before it to the event's moment of this name.
PHASES = (("draining", "signalled"), ("stopping", "stopped"), ("starting", "answered"), ("proving", "ended"))


def render(template: str, report: Json) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(duration=duration, describe_jobs=describe_jobs)
    timeline = report["timeline"]
    start = min((event["began"] for event in timeline), default=0)
    span = max((event["ended"] for event in timeline), default=0) - start
    rows = [{**event, "bars": _bars(event, start, span or 1)} for event in timeline]
    return environment.from_string(template).render(
        report=report, rows=rows, span=span, phases=[name for name, _moment in PHASES]
    )


def _bars(event: Json, start: float, span: float) -> list[Json]:
    bars, begin = [], event["began"]
    for phase, moment in PHASES:
        end = event.get(moment, event["ended"])
        if end > begin:
            bars.append(
                {
                    "phase": phase,
                    "seconds": end - begin,
                    "left": 100 * (begin - start) / span,
                    "width": 100 * (end - begin) / span,
                }
            )
        begin = end
    return bars
