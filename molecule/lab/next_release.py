"""A made-up next release, patched together from the last real one.

No real release in range changes the schema or the object version. This one changes both, adds an online
migration, and uses a new volume RPC version, so that an upgrade without pins or `db sync` really fails.
"""

from __future__ import annotations

import base64
import hashlib
import re
import zipfile
from pathlib import Path

from lab import cache, paths
from lab.releases import Release
from lab.shell import LabError, say

NEW_FILES = paths.PACKAGE / "made_up"

# In each file, the first match of the pattern is replaced.
EDITS = [
    (
        "cinder/db/models.py",
        r"__tablename__ = 'volumes'\n",
        r"\g<0>    tier = sa.Column(sa.String(32), default='standard')\n",
    ),
    ("cinder/cmd/manage.py", r"from cinder.db import models\n", r"\g<0>from cinder.db import volume_tiers\n"),
    (
        "cinder/cmd/manage.py",
        r"(?s)    online_migrations: .*? = \(\n",
        r"\g<0>        volume_tiers.fill_volume_tiers,\n",
    ),
    ("cinder/objects/backup.py", r"VERSION = '1.7'", "VERSION = '1.8'"),
    (
        "cinder/objects/base.py",
        r"OBJ_VERSIONS.add\('1.39'.*\n",
        r"\g<0>OBJ_VERSIONS.add('1.40', {'Backup': '1.8', 'BackupImport': '1.8'})\n",
    ),
    ("cinder/volume/rpcapi.py", r"RPC_API_VERSION = '3.20'", "RPC_API_VERSION = '3.21'"),
    (
        "cinder/volume/rpcapi.py",
        r"(?s)def create_volume\(.*?_get_cctxt\(volume.service_topic_queue",
        r"\g<0>, ('3.21', '3.0')",
    ),
]


def add_wheel(release: Release, base_version: str) -> None:
    """Write the release's wheel beside its base's. The build tag follows this code, so a stale wheel is replaced."""
    wheel = paths.WHEELHOUSE / f"cinder-{release.version}-0{cache.digest(NEW_FILES, Path(__file__))}-py3-none-any.whl"
    if wheel.exists():
        return
    say(f"Making up Cinder {release.version}")
    old, new = f"cinder-{base_version}", f"cinder-{release.version}"
    with zipfile.ZipFile(paths.WHEELHOUSE / f"{old}-py3-none-any.whl") as base:
        files = {name.replace(old, new, 1): base.read(name) for name in base.namelist()}

    files.update({str(file.relative_to(NEW_FILES)): file.read_bytes() for file in NEW_FILES.rglob("*.py")})
    for name, pattern, replacement in [
        *EDITS,
        (f"{new}.dist-info/METADATA", r"\nVersion: .*", rf"\nVersion: {release.version}"),
    ]:
        files[name] = edited(name, files[name], pattern, replacement)

    for stale in paths.WHEELHOUSE.glob(f"{new}-*.whl"):
        stale.unlink()
    _write(wheel, files, f"{new}.dist-info/RECORD")


def edited(name: str, content: bytes, pattern: str, replacement: str) -> bytes:
    text, matches = re.subn(pattern, replacement, content.decode(), count=1)
    if not matches:
        raise LabError(f"The made-up release no longer fits its base: {name} has nothing like {pattern!r}.")
    return text.encode()


def _write(wheel: Path, files: dict[str, bytes], record: str) -> None:
    draft = wheel.with_suffix(".partial")
    lines = [f"{record},,\n"]
    with zipfile.ZipFile(draft, "w") as archive:
        for name in sorted(files.keys() - {record}):
            archive.writestr(_readable(name), files[name])
            digest = base64.urlsafe_b64encode(hashlib.sha256(files[name]).digest()).decode().rstrip("=")
            lines.append(f"{name},sha256={digest},{len(files[name])}\n")
        archive.writestr(_readable(record), "".join(lines))
    draft.rename(wheel)


def _readable(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o100644 << 16
    return entry
