"""The packages of a virtual environment, read from their metadata."""

from __future__ import annotations

import base64
import csv
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TypedDict
from urllib.parse import unquote, urlsplit

from ..addon_files import STAND_IN_FILE
from .environments import packages_directory

REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?=$|[<>=!~;@(])")
EXTRA = re.compile(r"""extra\s*==\s*['"]([^'"]+)""")
COMPILED = re.compile(r"\.(pyc|mo|so)(\.|$)")
# No package lists these, and no person wrote them.
GENERATED = ("_virtualenv.py", STAND_IN_FILE)


class _Details(TypedDict, total=False):
    vcs: str
    commit_id: str
    hashes: dict[str, str]
    editable: bool


class DirectUrl(TypedDict, total=False):
    """The direct_url.json of a package that came from no index."""

    url: str
    subdirectory: str
    vcs_info: _Details
    archive_info: _Details
    dir_info: _Details


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    requires: list[str]
    record: Path
    source: DirectUrl

    @property
    def from_source(self) -> str:
        """The line of a requirements file that installs the same again. It may hold credentials."""
        source = self.source
        url, vcs = source["url"], source.get("vcs_info")
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}" if vcs else url
        digest = source.get("archive_info", {}).get("hashes", {}).get("sha256")
        parts = {"sha256": digest, "subdirectory": source.get("subdirectory")}
        fragment = "&".join(f"{name}={value}" for name, value in parts.items() if value)
        url += f"#{fragment}" if fragment else ""
        if source.get("dir_info", {}).get("editable"):
            return f"-e {url}"
        # Older versions of pip reject a name before git+file.
        return url if vcs else f"{self.name} @ {url}"

    @property
    def place(self) -> str:
        """Its source without credentials: a path, if that is on this host."""
        url = urlsplit(self.source["url"])
        return (
            unquote(url.path) if url.scheme == "file" else f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        )

    def files(self) -> dict[str, str]:
        """Each one's hash as it was installed, or nothing, by its absolute path."""
        listing = self.record / "RECORD"
        rows = csv.reader(listing.read_text(encoding="utf-8").splitlines()) if listing.exists() else iter(())
        return {os.path.normpath(self.record.parent / row[0]): row[1] for row in rows if len(row) > 1}


Packages = Mapping[str, Package]


def records(location: Path) -> list[Path]:
    """Links lend the system's packages, which no index has."""
    directory = packages_directory(location) or location
    return sorted(one for kind in ("*-info", "*.egg-link") for one in directory.glob(kind) if not one.is_symlink())


def read(location: Path) -> dict[str, Package]:
    return {package.name: package for record in records(location) if (package := _package(record))}


def name_in(requirement: str) -> str | None:
    """None for a URL or a directory, which do not say."""
    if found := REQUIREMENT.match(requirement):
        return _canonical(found[1])
    wheel = re.search(r"/(\w[\w.]*)-[^/]*\.whl$", requirement)
    return _canonical(wheel[1]) if wheel else None


def needed_by(names: Iterable[str], packages: Packages) -> set[str]:
    """These, and all that they need."""
    wanted = [(name, "") for name in names]
    for name, extra in wanted:
        for line in packages[name].requires if name in packages else ():
            found = REQUIREMENT.match(line)
            if found and extra in map(_canonical, EXTRA.findall(line) or [""]):
                parts = {(_canonical(found[1]), _canonical(one)) for one in ("", *(found[2] or "").split(","))}
                wanted += parts - set(wanted)
    return {name for name, _extra in wanted}


def added_by_site(packages: Packages) -> dict[str, Package]:
    """What is there beside Cinder and its needs, such as database and storage drivers."""
    cinders = needed_by(["cinder"], packages) | {"pip"}
    return {name: package for name, package in packages.items() if name not in cinders}


def edited(location: Path, tops: Iterable[str]) -> list[str]:
    """The files under these directories of an environment that a person has changed, and the code that one added."""
    packages, directory = read(location).values(), packages_directory(location) or location
    hashes: dict[str, set[str]] = {}
    for package in packages:
        for file, digest in package.files().items():
            hashes.setdefault(file, set()).add(digest)
    watched = tuple(f"{location / top}/" for top in tops)
    # The packages' own tests are much of the reading, and no service runs them.
    in_use = [file for file in hashes if file.startswith(watched) and "/tests/" not in file[len(str(location)) :]]
    changed = [file for file in in_use if _differs(Path(file), hashes[file])]
    # A package in the old format lists no files, only its top names.
    listings = [one.record / "top_level.txt" for one in packages if one.record.suffix == ".egg-info"]
    unlisted = {name for file in listings if file.exists() for name in file.read_text(encoding="utf-8").split()}
    ignored = {*GENERATED, *unlisted, *(f"{name}.py" for name in unlisted), "__pycache__"}
    added = [file for file in _code(str(directory), ignored) if file not in hashes]
    return sorted(os.path.relpath(file, location) for file in (*changed, *added))


def _code(directory: str, ignored: set[str]) -> Iterator[str]:
    for entry in list(os.scandir(directory)):
        if entry.is_symlink() or entry.name in ignored:
            continue
        if entry.is_dir():
            yield from _code(entry.path, {"__pycache__"})
        elif entry.name.endswith(".py"):
            yield entry.path


def _differs(file: Path, known: set[str]) -> bool:
    # Compiled files are slow to hash, and are stripped or made again by tools, not edited by people.
    if COMPILED.search(file.name) or not all(one.startswith("sha256=") for one in known) or not file.is_file():
        return False
    digest = hashlib.sha256(file.read_bytes())
    # Some build tools write the hash in hexadecimal, or leave its padding on.
    forms = {base64.urlsafe_b64encode(digest.digest()).decode().rstrip("="), digest.hexdigest()}
    return not any(one.removeprefix("sha256=").rstrip("=") in forms for one in known)


def _package(record: Path) -> Package | None:
    source = DirectUrl()
    if record.suffix == ".egg-link":
        # `pip install -e` of a setup.py leaves the metadata in the source directory.
        place = Path(record.parent, *record.read_text(encoding="utf-8").splitlines()[:2]).resolve()
        source = {"url": place.as_uri(), "dir_info": {"editable": True}}
        return Package(_canonical(record.stem), "", [], record, source)
    found = metadata.PathDistribution(record)
    if not (record.is_file() or found.read_text("METADATA") or found.read_text("PKG-INFO")):
        return None
    source = json.loads(found.read_text("direct_url.json") or "{}")
    fields = found.metadata
    requires = fields.get_all("Requires-Dist") or found.requires or []
    return Package(_canonical(fields["Name"]), fields["Version"], requires, record, source)


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()
