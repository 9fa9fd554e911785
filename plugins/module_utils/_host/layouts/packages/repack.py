"""Make a .deb of an installed package. A repository drops a version as soon as it has the next.

dpkg-repack would pack the site's edited configuration files as pristine ones, which the next upgrade overwrites.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from ...system import commands, files

# What dpkg adds to a package's control file when it installs it.
STATE_FIELDS = re.compile(r"(?m)^(?:Status|Conffiles|Config-Version|Triggers-\w+):.*\n(?: .*\n)*")


def build(name: str, deb: Path) -> None:
    status = commands.run("dpkg-query", "--status", name)
    conffiles = dict(re.findall(r"(?m)^ (/.*?) ([0-9a-f]{32}|newconffile)(?: [a-z-]+)*$", status))
    # A file that is left out stays on the host as it is.
    pristine = [path for path, digest in conffiles.items() if _digest(Path(path)) == digest]
    places = locations(commands.run("dpkg-query", "--listfiles", name))
    parents = {str(Path(path).parent) for path in places}
    with tempfile.TemporaryDirectory(dir=deb.parent) as scratch:
        tree = Path(scratch, "tree")
        (tree / "DEBIAN").mkdir(parents=True)
        for path, place in sorted(places.items()):
            if path not in conffiles or path in pristine:
                _copy(Path(place), tree / path.lstrip("/"), is_parent=path in parents)
        for script in map(Path, commands.run("dpkg-query", "--control-path", name).splitlines()):
            shutil.copy(script, tree / "DEBIAN" / script.suffix[1:])
        files.put(tree / "DEBIAN/control", STATE_FIELDS.sub("", status))
        files.put(tree / "DEBIAN/conffiles", "".join(f"{path}\n" for path in pristine))
        commands.run("dpkg-deb", "-Znone", "--build", tree, deb)


def locations(listing: str) -> dict[str, str]:
    """From `dpkg-query --listfiles`: each path in the package, and where it is on this host."""
    found = re.findall(r"(?m)^(/.*)\n(?:(?:locally diverted|diverted by \S+) to: (.*)\n)?", listing)
    return {path: diverted or path for path, diverted in found if path != "/."}


def _copy(source: Path, target: Path, *, is_parent: bool) -> None:
    """Small images leave out documents, so a listed file may be missing."""
    if is_parent:
        source = source.resolve()  # It may have become a link, as /lib has.
    if not os.path.lexists(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        target.mkdir(exist_ok=True)
    else:
        shutil.copyfile(source, target, follow_symlinks=False)
    facts = source.lstat()
    os.lchown(target, facts.st_uid, facts.st_gid)
    shutil.copystat(source, target, follow_symlinks=False)


def _digest(file: Path) -> str | None:
    return hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest() if file.is_file() else None
