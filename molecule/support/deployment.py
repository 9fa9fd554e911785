"""What the scenarios need to play a deployment tool's next run."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2.nativetypes
import yaml

from lab import hosts, services
from lab.options import Options
from lab.topology import Host


def variables(file: Path, **defaults: Any) -> dict[str, Any]:
    """A file of variables over the tool's defaults, with each expression filled in from those above it."""
    environment = jinja2.nativetypes.NativeEnvironment(undefined=jinja2.StrictUndefined)
    environment.filters["dirname"] = lambda path: str(Path(path).parent)
    known = dict(defaults)

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        return environment.from_string(value).render(known) if "{{" in value else value

    for name, value in yaml.safe_load(file.read_text()).items():
        known[name] = fill(value)
    return known


def stop(host: Host) -> None:
    options = Options.of_running_lab()
    hosts.ssh(host, "systemctl", "stop", *map(options.layout.unit, options.services(host)))


def start_all() -> None:
    """Start whatever is stopped, and wait until everything serves."""
    services.start(Options.of_running_lab())
