"""The one error that an operator is meant to read."""

from __future__ import annotations


class RolloutError(Exception):
    """Stops the run. The message names the cause and the remedy."""
