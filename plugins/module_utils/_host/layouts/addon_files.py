"""The files by which a service loads the add-on: the drop-in, and what makes its build importable."""

from __future__ import annotations

from pathlib import Path

from ..._inside.addon import PACKAGE, PATH_FILE
from ..config import HostConfig
from ..system.files import put

STAND_IN_FILE = "cinder_backup_status.py"
STAND_IN = '''"""Written by rollout.cinder, for an API that was started without the backup_status add-on.

uWSGI's new workers inherit their master's path, yet read the configuration afresh. This gives them what the drop-in
names, and they stay stock, like the other workers, until the API restarts.
"""

import sys

from cinder.volume.api import API


def BackupStatus(extension_manager):
    pass


sys.modules[f"{__name__}.services"] = sys.modules[f"{__name__}.extension"] = sys.modules[__name__]
'''


def path_entry(config: HostConfig, build: str) -> str:
    # At the front, so that it hides the stand-in.
    return f"import sys; sys.path.insert(0, {str(Path(config.addon_root, build))!r})\n"


def make_importable(config: HostConfig, packages: Path, build: str | None) -> bool:
    """Let a Python that starts with this site-packages directory import the build, or none."""
    changed = put(packages / PATH_FILE, build and path_entry(config, build))
    return (not build and put(packages / STAND_IN_FILE, None)) or changed


def put_stand_in(packages: Path) -> bool:
    return put(packages / STAND_IN_FILE, STAND_IN)


def configure(config: HostConfig, build: str | None) -> bool:
    """Make the services' next start load this build's managers, or none."""
    return put(Path(config.drop_in), build and drop_in_text(config, build))


def drop_in_text(config: HostConfig, build: str) -> str:
    header = f"# Written by rollout.cinder for add-on build {build}. To remove it, set rollout_addon_state: absent.\n"
    return header + Path(config.addon_root, build, PACKAGE, "drop_in.conf").read_text(encoding="utf-8")
