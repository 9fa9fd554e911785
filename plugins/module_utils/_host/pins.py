"""Write or lift the pins, together with the marks that record it."""

from __future__ import annotations

from .._records import NoArguments, PinArguments, Result, UnpinArguments
from .helper.client import Helper
from .layouts.base import Layout


def pin(_layout: Layout, helper: Helper, arguments: PinArguments) -> Result:
    helper.pin(arguments["rows"], arguments["marks"])
    return {}


def unpin(_layout: Layout, helper: Helper, arguments: UnpinArguments) -> Result:
    helper.unpin(arguments["marks"])
    return {}


def only_mark(_layout: Layout, _helper: Helper, _arguments: NoArguments) -> Result:
    """For a task that has nothing but its `then_mark`."""
    return {"changed": False}
