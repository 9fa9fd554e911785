"""Writes the add-on's tested.py: the fingerprints of what it relies on in each tested release of Cinder."""

from __future__ import annotations

import argparse
import itertools
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tree
from cinder_backup_status import fit
from driver_audit.survey import site_packages
from driver_audit.verdicts import Record

FILE = tree.ROOT / "addon/cinder_backup_status/tested.py"
HEADER = '''"""The fingerprints of each definition in the tested releases of Cinder. `make fingerprints` writes this."""

FINGERPRINTS: dict[str, dict[str, str]] = {
'''
LIST_HOOKED = """
from cinder_backup_status import fit, hooks
assert not (problems := hooks.problems(hooks.HOOKS)), problems
print(*fit.hooked())
"""


def hooked(environment: Path) -> list[str]:
    command = [f"{environment}/bin/python", "-W", "ignore", "-c", LIST_HOOKED]
    return subprocess.check_output(command, cwd=tree.ROOT / "addon", text=True).split()


def measure(environments: list[Path]) -> dict[str, set[str]]:
    with ThreadPoolExecutor() as pool:
        names = sorted(set(itertools.chain.from_iterable(pool.map(hooked, environments))))
    found: dict[str, set[str]] = defaultdict(set)
    for directory, name in itertools.product(map(site_packages, environments), names):
        found[name].add(fit.fingerprint_in(directory, name))
    if unread := [name for name, fingerprints in found.items() if fingerprints == {fit.ABSENT}]:
        sys.exit(f"No definition of {', '.join(unread)} is in the source. Hook it where it is defined.")
    return found


def audited() -> dict[str, set[str]]:
    """From the audit's record, so that only a new verdict makes changed driver code pass."""
    return {name: set(words.split()) for name, words in Record.load().relied_on.items()}


def render(fingerprints: dict[str, set[str]]) -> str:
    lines = []
    for module, names in itertools.groupby(
        sorted(fingerprints, key=lambda name: name.split(":")), lambda name: name.partition(":")[0]
    ):
        entries = [f'        "{name.partition(":")[2]}": "{" ".join(sorted(fingerprints[name]))}",' for name in names]
        lines += [f'    "{module}": {{', *entries, "    },"]
    return HEADER + "\n".join([*lines, "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", nargs="+", type=Path, help="a virtual environment for each tested release")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is stale")
    arguments = parser.parse_args()
    text = render({**measure([each.absolute() for each in arguments.environments]), **audited()})
    if not arguments.check:
        FILE.write_text(text)
    elif text != FILE.read_text():
        sys.exit(f"{FILE.name} is stale. Run `make fingerprints`.")


if __name__ == "__main__":
    main()
