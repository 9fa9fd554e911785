"""Write or lift the pins, together with the marks that record it."""

from __future__ import annotations

from .._common import Json
from .agent import Agent
from .site import Site


def pin(_site: Site, agent: Agent, rows: list[Json], marks: Json) -> Json:
    agent("pin", pins=rows, marks=marks)
    return {}


def unpin(_site: Site, agent: Agent, marks: Json) -> Json:
    agent("unpin", marks=marks)
    return {}


def nothing(_site: Site, _agent: Agent) -> Json:
    """For a task that only records its marks."""
    return {"changed": False}
