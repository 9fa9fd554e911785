"""List the compatibility marks, and fail on one that is malformed, outdated or missing."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import tree

SOURCES = ("addon/cinder_backup_status*/**/*", "playbooks/**/*", "plugins/**/*", "roles/**/*")
PREFIX = "# Backwards compatibility: "
LIKE_A_MARK = re.compile(r"(?i)#.*\bback(wards?)?[ _-]?compat")
RELEASES = re.compile(r"\b(?:Cinder|and|in|on) (\d\d)\b(?: to (\d\d)\b)?")
OPERATOR = r"(?:(?<!:)[<>]=?|[=!]=|\bin\b|\bis (?:not )?version\b|\bstartswith\b)"
# Asking whether a module of Cinder's exists is a way to ask for the release.
PROBE = r"find_spec\(['\"]cinder\."


def comparison(supported: dict[int, tuple[str, str]]) -> re.Pattern[str]:
    """A line that compares something with a release's number, series or name."""
    names = "|".join(name for _series, name in supported.values())
    majors = "|".join(str(major) for major in range(min(supported) - 1, max(supported) + 1))

    def either_side(literal: str) -> str:
        right = rf"{OPERATOR}(?:[ (\[{{'\"]|range|Version)*(?:{literal})\b"
        left = rf"(?<![\w.])(?:{literal})[\d.,'\")]* {OPERATOR}"
        return f"(?:{right}|{left})"

    certain = either_side(rf"{majors}|20\d\d\.[12]|{names}")
    # Any other number is a release only in such company.
    likely = r"^(?=.*(?:major|release|version)).*" + either_side(r"[23]\d")
    return re.compile(f"{certain}|{likely}|{PROBE}", re.IGNORECASE)


def paragraphs(root: Path) -> Iterator[tuple[Path, int, list[str]]]:
    """Each run of lines between blank ones, with its file and its first line's number."""
    paths = sorted(path for pattern in SOURCES for path in root.glob(pattern))
    for path in (path for path in paths if path.suffix in (".py", ".yml", ".yaml", ".j2")):
        text = path.read_text()
        for found in re.finditer(r"(?m)(?:^.*\S.*\n?)+", text):
            yield path.relative_to(root), text.count("\n", 0, found.start()) + 1, found[0].splitlines()


def fault(mark: str, supported: dict[int, tuple[str, str]]) -> str | None:
    if not mark.startswith(PREFIX):
        return f"A mark begins with {PREFIX!r}."
    if not re.search(r"\bCinder \d\d\b", mark):
        return "The mark does not name the releases that it serves, as in 'Cinder 25 to 28'."
    if not re.search(r"\b[Gg]oes (with|when) \w", mark):
        return "The mark does not say when it can go, with 'goes with' or 'goes when'."
    if gone := {int(major) for pair in RELEASES.findall(mark) for major in pair if major} - set(supported):
        return f"Cinder {min(gone)} is not supported. Remove its branch, or narrow the mark to the releases left."
    return None


def scan(root: Path) -> tuple[list[str], list[str]]:
    """The marks, and the problems."""
    supported = tree.supported(root)
    compares, marks, problems = comparison(supported), [], []
    for path, first, lines in paragraphs(root):
        is_marked = any(map(LIKE_A_MARK.search, lines))
        for index, line in enumerate(lines):
            place = f"{path}:{first + index}"
            if found := LIKE_A_MARK.search(line):
                rest = takewhile(lambda text: text.startswith("#"), map(str.strip, lines[index + 1 :]))
                mark = " ".join([line[found.start() :], *(text.lstrip("# ") for text in rest)])
                marks.append(f"{place}: {mark.removeprefix(PREFIX)}")
                if problem := fault(mark, supported):
                    problems.append(f"{place}: {problem}")
            elif not is_marked and compares.search(re.sub(r"(^|\s)(# |description: ).*", "", line)):
                problems.append(
                    f"{place}: This depends on Cinder's release. Put a {PREFIX.strip()!r} comment above it."
                )
    return marks, problems


if __name__ == "__main__":
    listed, found_problems = scan(tree.ROOT)
    print("\n".join(listed))
    sys.exit("\n".join(found_problems) or None)
