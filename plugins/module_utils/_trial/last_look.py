"""The run's last look: a volume through the catalog's endpoint, wherever Cinder puts it."""

from __future__ import annotations

from typing import Callable

from .._errors import RolloutError
from . import volumes
from .cinder import Cinder
from .sweep import sweep, sweep_specs


def create_and_delete(cinder: Cinder, types: list[str], inspect: Callable[[str], None]) -> None:
    """What an earlier trial has left goes too."""
    try:
        inspect(*volumes.create(cinder, volumes.likely_types(cinder, types, None)))
    finally:
        left = sweep(cinder)
    sweep_specs(cinder)
    if left:
        raise RolloutError(f"Not all that the trial made can be deleted. {' '.join(left)} See cinder-volume's log.")
