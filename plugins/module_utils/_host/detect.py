"""Which layouts and presets a host looks like."""

from __future__ import annotations

import re
import socket
from pathlib import Path

from .._records import DetectArguments, DetectResult


def look(arguments: DetectArguments) -> DetectResult:
    system = re.findall(r"""(?m)^ID=["']?([\w.-]+)""", Path("/etc/os-release").read_text(encoding="utf-8"))
    matches = [
        name
        for name, sign in arguments["signs"].items()
        if all(any(Path("/").glob(pattern.lstrip("/"))) for pattern in sign["paths"])
        and ("systems" not in sign or set(system).intersection(sign["systems"]))
    ]
    return {"matches": matches, "hostname": socket.gethostname().partition(".")[0]}
