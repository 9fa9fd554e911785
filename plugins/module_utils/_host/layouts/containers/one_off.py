"""Containers that run one command from a service's image. They outlive the services' restarts."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from typing import cast

from ...._records import Install
from ...system.files import put
from .. import installs
from . import configuration
from .engine import Engine
from .inspected import Container

# The helper's answers hold the database's password, so the engine must not log them.
RUN = ("run", "--rm", "--pull=never", "--log-driver=none", "--user=0", "--security-opt=label=disable")
OFFLINE_PYTHON = (*RUN, "--network=none", "--entrypoint=python3")
KOLLA_PRELUDE = 'kolla_set_configs >&2 && kolla_copy_cacerts >&2 && exec "$@"'
# A log file would go with the container.
LOG_TO_OUTPUT = ("--env=OS_DEFAULT__LOG_FILE=/dev/null", "--env=OS_DEFAULT__USE_STDERR=true")
# What each image holds, by its id.
KNOWN_IMAGES = Path("/run/rollout-cinder-images")
SHOW_CINDER = """
import importlib.util, json, pathlib
packages = pathlib.Path(importlib.util.find_spec("cinder").origin).resolve().parents[1]
patterns = "cinder-*/METADATA cinder-*/PKG-INFO cinder/*/rpcapi.py cinder/objects/base.py cinder/db/migrations/*/*.py"
patterns += " cinder/cmd/manage.py"
files = [file for pattern in patterns.split() for file in packages.glob(pattern)]
print(json.dumps([str(packages), {str(file.relative_to(packages)): file.read_text("utf-8") for file in files}]))
"""


def beside(
    service: Container, reference: str, program: str, environment_flag: str, mounts: dict[str, str]
) -> list[str]:
    """The engine's arguments for a program in a service's network and configuration. It can write to no mount."""
    script = KOLLA_PRELUDE if configuration.kolla_manifest(service) else 'exec "$@"'
    return [
        *(*RUN, "--interactive", f"--network={service['HostConfig']['NetworkMode']}", environment_flag, *LOG_TO_OUTPUT),
        *(f"--volume={source}:{place}:ro" for place, source in mounts.items()),
        *("--entrypoint=sh", reference, "-c", script, "sh", "python3" if program == "python" else program),
    ]


def contents(engine: Engine, image_id: str) -> Install:
    known = KNOWN_IMAGES / f"{image_id}.json"
    if not known.exists():
        packages, texts = json.loads(engine(*OFFLINE_PYTHON, image_id, "-c", SHOW_CINDER))
        with tempfile.TemporaryDirectory() as copy:
            for name, text in texts.items():
                put(Path(copy, name), text)
            put(known, json.dumps({**(installs.describe(Path(copy), image_id) or {}), "packages": packages}))
    return cast(Install, json.loads(known.read_text(encoding="utf-8")))


def byte_compile(engine: Engine, reference: str, directory: Path, final: Path) -> None:
    engine(*OFFLINE_PYTHON, f"--volume={directory}:{final}", reference, "-m", "compileall", "-q", str(final))
