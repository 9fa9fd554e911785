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

from .._records import AddonAnswer

PACKAGE = "cinder_backup_status"
PATH_FILE = "cinder-backup-status.pth"


def command(files: dict[str, str], args: list[str]) -> AddonAnswer:
    """In this process, which has the database libraries loaded already."""
    if PACKAGE not in sys.modules:
        for name, text in files.items():
            path = Path(scratch().name, PACKAGE, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        sys.path.insert(0, scratch().name)
    with redirect_stdout(io.StringIO()) as output:
        exit_code = importlib.import_module(f"{PACKAGE}.cli").main(args)
    answer: AddonAnswer = json.loads(output.getvalue())
    answer["exit"] = exit_code
    return answer


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rollout-cinder-")
