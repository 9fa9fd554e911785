"""Change a file in one step, so that a service that starts meanwhile sees the old one or the new."""

from __future__ import annotations

from pathlib import Path


def put(path: Path, text: str | None) -> bool:
    """Write the file, or remove it for None. True if that changed it."""
    if text == (path.read_text(encoding="utf-8") if path.exists() else None):
        return False
    if text is None:
        path.unlink()
        return True
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
    return True


def link(path: Path, target: Path) -> bool:
    if path.resolve() == target.resolve():
        return False
    draft = _draft(path)
    draft.symlink_to(target)
    draft.replace(path)
    return True


def _draft(path: Path) -> Path:
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    return draft
