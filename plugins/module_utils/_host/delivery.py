"""Bring a release to a host, and choose what its services start with. The host's layout knows how."""

from __future__ import annotations

from .._records import ActivateArguments, Result, StageArguments
from .helper.client import Helper
from .layouts.base import Layout


def stage(layout: Layout, _helper: Helper, arguments: StageArguments) -> Result:
    return layout.stage(arguments)


def activate(layout: Layout, _helper: Helper, arguments: ActivateArguments) -> Result:
    return {"changed": layout.activate(arguments["location"], arguments["build"])}
