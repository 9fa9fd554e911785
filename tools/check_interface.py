"""Fail if the public interface has broken since the last release. docs/compatibility.md states the policy."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

import tree
from tree import Json

RECORD = "tools/released_interface.json"
# An option may go from a type to one that takes all the same values.
WIDER = {"int": ["float"], "str": ["path", "list"], "path": ["str"]}


def read(root: Path) -> Json:
    # In a process of its own, since it imports that checkout's add-on.
    return json.loads(subprocess.check_output([sys.executable, Path(__file__).with_name("interface.py"), root]))


def breaks(old: Json, new: Json) -> Iterator[tuple[str, str]]:
    for name, before in old.items():
        now = new.get(name)
        if now is None:
            yield name, "was removed or renamed"
        elif "choices" in now and "choices" not in before:
            yield name, "now takes only some values"
        elif lost := [str(one) for one in before.get("choices", ()) if one not in now.get("choices", [one])]:
            yield name, f"has lost {', '.join(lost)}"
        elif now.get("type") not in (before.get("type"), "raw", *WIDER.get(before.get("type"), ())):
            yield name, f"has changed from {before.get('type')} to {now.get('type')}"
    for name, now in new.items():
        owner = re.sub(r"( (option|variable) [^.]+|\.\w+)$", "", name)
        if now.get("required") and not old.get(name, {}).get("required") and owner in old:
            yield name, "is now required"


def changes_since(root: Path, released: Version, section: str) -> list[str]:
    releases = tree.load(root / "changelogs/changelog.yaml")["releases"]
    changes = [release["changes"] for version, release in releases.items() if Version(version) > released]
    changes += map(tree.load, root.glob("changelogs/fragments/*.y*ml"))
    return [entry for each in changes for entry in each.get(section, ())]


def excused(root: Path, released: Version, name: str) -> bool:
    def entries(section: str) -> list[str]:
        return [entry for entry in changes_since(root, released, section) if f"``{name}``" in entry]

    if version(root).major > released.major and any(
        re.search(r"To upgrade: \S.*Signed-off-by: \S", entry, re.DOTALL) for entry in entries("breaking_changes")
    ):
        return True
    affected = [re.search(r"Only Cinder (?:\d+ to )?(\d+) is affected", entry) for entry in entries("removed_features")]
    return any(match and int(match[1]) < min(tree.supported(root)) for match in affected)


def version(root: Path) -> Version:
    return Version(tree.load(root / "galaxy.yml")["version"])


def problems(root: Path, names: Json) -> list[str]:
    record = json.loads((root / RECORD).read_text())
    released = Version(record["version"])
    return [
        f"``{name}`` {what} since {released}."
        for name, what in breaks(record["names"], names)
        if not excused(root, released, name)
    ]


def record(root: Path, names: Json) -> None:
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(names.items()))
    (root / RECORD).write_text(f'{{"version": "{version(root)}", "names": {{\n{lines}\n}}}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=tree.ROOT)
    parser.add_argument("--record", action="store_true", help="if nothing broke, make this the released interface")
    arguments = parser.parse_args()
    names = read(arguments.root)
    if found := problems(arguments.root, names):
        sys.exit("\n".join([*found, "Undo that, or see 'Making a break' in docs/contributing.md."]))
    if arguments.record:
        record(arguments.root, names)
    print(f"The {len(names)} public names keep the last release's promises.")


if __name__ == "__main__":
    main()
