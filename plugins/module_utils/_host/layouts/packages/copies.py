"""The copies of Cinder on a host. One is installed. Others lie unpacked, each in `<root>/<version>/files`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TypedDict, cast

from ...._errors import RolloutError
from ...._records import LayoutData
from ...system import commands


class Journal(TypedDict):
    """What a later run needs if an install dies: the packages that it leaves alone, and apt's marks."""

    older: str
    left: list[str]
    auto: list[str]
    hold: list[str]


class Copies:
    def __init__(self, data: LayoutData) -> None:
        self.data = data

    @property
    def journal(self) -> Path:
        """Present from the start of an install to its end."""
        return Path(self.data["root"], "installing.json")

    @property
    def stamp(self) -> Path:
        """Touched at the end of an install, which may replace libraries after Cinder."""
        return Path(self.data["root"], "installed")

    def directory(self, location: str) -> Path:
        # A colon would split PYTHONPATH.
        return Path(self.data["root"], location.replace(":", "_"))

    def files(self, location: str) -> Path:
        return self.directory(location) / "files"

    def modules(self, root: Path = Path("/")) -> Path | None:
        return next((found.parents[1] for found in root.glob(f"{self.data['modules']}/cinder/__init__.py")), None)

    def installed(self) -> str:
        name = self.data["package"]
        if self.data["manager"] == "rpm":
            answer = commands.attempt("rpm", "--query", "--queryformat", "%{EVR}", name)
        else:
            answer = commands.attempt("dpkg-query", "--show", "--showformat", "${Version}", name)
        if answer.code or not answer.output:
            raise RolloutError(f"The package {name} is not installed. Check rollout_layout and rollout_preset.")
        return answer.output

    def read_journal(self) -> Journal:
        return cast(Journal, json.loads(self.journal.read_text(encoding="utf-8")))

    def is_half_activated(self) -> bool:
        return self.journal.exists()

    def is_in_place(self, location: str) -> bool:
        return not self.is_half_activated() and location == self.installed()
