"""A container a service. A location is an image tag."""

from __future__ import annotations

from .directories import Directories


class Images(Directories):
    pass
