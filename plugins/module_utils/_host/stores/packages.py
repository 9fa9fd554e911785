"""Distribution packages. A location is a package version."""

from __future__ import annotations

from .directories import Directories


class Packages(Directories):
    pass
