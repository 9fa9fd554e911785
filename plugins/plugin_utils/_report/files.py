"""Write a run's files on the controller."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from ...module_utils._errors import RolloutError
from ...module_utils._host.system.files import put


def directory(typed: str) -> Path:
    return Path(typed).expanduser().absolute()


def write(into: Path, contents: Mapping[str, str | Mapping[str, object]]) -> None:
    """A mapping is written as JSON."""
    try:
        for name, content in contents.items():
            put(into / name, content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
    except (OSError, RolloutError) as error:
        raise RolloutError(f"Cannot write into {into}. {str(error).rstrip('.')}. Or set rollout_report_dir.") from None
