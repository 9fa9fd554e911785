"""Keep Cinder's privileged helper working beside the drop-in.

Once a configuration directory exists, oslo.privsep passes it to the helper as --config-dir. rootwrap's stock filters
list the helper's exact arguments, and would refuse it.
"""

from __future__ import annotations

import re
from pathlib import Path

from .files import put

FILE_NAME = "rollout-cinder.filters"
HEADER = "# Written by rollout.cinder. Cinder needs it for as long as {directory} exists.\n[Filters]\n"
HELPER_FILTER = re.compile(r"(?m)^([\w.-]+)\s*[:=]\s*(RegExpFilter,\s*privsep-helper,.*?,)\s*(--privsep_context,.*)$")


def admit(directory: Path) -> bool:
    """Allow each helper command that the site allows once more, with this directory. True if that changed a file."""
    settings = directory.with_name("rootwrap.conf")
    found = settings.exists() and re.search(r"(?m)^filters_path\s*[:=](.*)", settings.read_text(errors="replace"))
    places = [place for name in (found[1].split(",") if found else []) if (place := Path(name.strip())).is_dir()]
    files = [file for place in places for file in sorted(place.glob("[!.]*")) if file.is_file()]
    filters = "\n".join(file.read_text(errors="replace") for file in files if file.name != FILE_NAME)
    twins = [
        f"{name}-{number}: {before} --config-dir, {re.escape(str(directory))}, {after.strip()}\n"
        for number, (name, before, after) in enumerate(HELPER_FILTER.findall(filters), 1)
        if "--config-dir" not in before
    ]
    return bool(twins) and put(places[0] / FILE_NAME, HEADER.format(directory=directory) + "".join(twins))
