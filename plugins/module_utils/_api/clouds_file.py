"""Guards the SDK's reading of clouds.yaml and secure.yaml against what it gets wrong in silence."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import InvalidInput


def first_readable(paths: Iterable[str | None]) -> Path | None:
    """The file that the SDK will take. It would pass over a broken one, to some other cloud of the same name."""
    path = next((Path(path) for path in paths if path and Path(path).is_file() and os.access(path, os.R_OK)), None)
    if path:
        _check(path)
    return path


def auth_as_typed(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each cloud, key and text under `auth`. YAML reads a password such as 012345 or 1.10 as another number."""
    import yaml

    if path.suffix != ".json":
        text = path.read_text()
        parsed, typed = yaml.safe_load(text), yaml.load(text, yaml.BaseLoader)
        for cloud, entry in ((parsed or {}).get("clouds") or {}).items():
            typed_auth = (typed["clouds"].get(str(cloud)) or {}).get("auth") or {}
            for key, value in ((entry or {}).get("auth") or {}).items():
                if key in typed_auth and not isinstance(value, (str, bool, list, dict, type(None))):
                    yield cloud, key, typed_auth[key]


def _check(path: Path) -> None:
    import yaml

    try:
        (json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_text())
    except (yaml.reader.ReaderError, UnicodeError):
        raise InvalidInput(
            f"The clouds file {path} is not UTF-8 text, or the locale is not a UTF-8 one. Save it as UTF-8."
        ) from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"The clouds file {path} is not valid JSON near line {error.lineno}. Correct it.") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}" if mark else ""
        raise InvalidInput(
            f"The clouds file {path} is not valid YAML{place}. "
            "Indent with plain spaces, not tabs or no-break spaces, and quote special characters."
        ) from None
