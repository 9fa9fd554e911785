"""Run the add-on's command line from files that the controller sent, so that it works before anything is staged."""

from __future__ import annotations

import importlib
import io
import json
import sys
import tempfile
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

from .._common import Json

PACKAGE = "cinder_backup_status"
PATH_FILE = "cinder-backup-status.pth"


def unpack(files: dict[str, str], directory: Path) -> None:
    for name, text in files.items():
        path = directory / PACKAGE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def command(files: dict[str, str], args: list[str]) -> Json:
    """In this process, which has the database libraries loaded already."""
    if PACKAGE not in sys.modules:
        unpack(files, Path(scratch().name))
        sys.path.insert(0, scratch().name)
    with redirect_stdout(io.StringIO()) as output:
        exit_code = importlib.import_module(f"{PACKAGE}.cli").main(args)
    return {**json.loads(output.getvalue()), "exit": exit_code}


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rollout-cinder-")
