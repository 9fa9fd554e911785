"""Run the add-on's command line from files that the controller sent, so that it works before anything is staged."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from .._common import Json, RolloutError, last_lines

PACKAGE = "cinder_backup_status"


def unpack(files: dict[str, str], directory: Path) -> None:
    for name, text in files.items():
        path = directory / PACKAGE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def command(files: dict[str, str], args: list[str]) -> Json:
    with tempfile.TemporaryDirectory() as directory:
        unpack(files, Path(directory))
        argv = [sys.executable, "-m", PACKAGE, *args]
        done = subprocess.run(argv, cwd=directory, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    try:
        return {**json.loads(done.stdout), "exit": done.returncode}
    except ValueError:
        raise RolloutError(f"The add-on's command line crashed:\n{last_lines(done.stderr)}") from None
