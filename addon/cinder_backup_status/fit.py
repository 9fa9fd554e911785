"""Whether the code of Cinder's that the add-on relies on is the code that it was tested with.

Code is named `module:Class.function`. It is read, not imported: many drivers need libraries that a host lacks.
"""

from __future__ import annotations

import ast
import functools
import hashlib
import importlib.util
import itertools
import pkgutil
from collections.abc import Iterable
from pathlib import Path

from cinder_backup_status import tested

ABSENT = "-"
# The methods of a volume driver that choose a backup's device, and make it if it is a copy.
COPY_METHODS = (
    "get_backup_device",
    "backup_use_temp_snapshot",
    "_get_backup_volume_temp_volume",
    "_get_backup_volume_temp_snapshot",
    "_create_temp_volume",
    "_create_temp_cloned_volume",
    "_create_temp_snapshot",
)


def untested() -> list[str]:
    """One sentence for each piece of code that matches no tested release."""
    recorded = (f"{module}:{path}" for module, paths in tested.FINGERPRINTS.items() for path in paths)
    return [_difference(name) for name in sorted({*recorded, *hooked()}) if not is_tested(name)]


def is_tested(name: str) -> bool:
    return _installed(name) in _recorded(name)


def hooked() -> set[str]:
    """The definitions behind the hooks. A method may be inherited, or call the one that it overrides."""
    from cinder_backup_status import hooks

    names = set()
    for hook in itertools.chain.from_iterable(hooks.HOOKS.values()):
        module, _colon, path = hook.target.partition(":")
        holder, _dot, name = path.rpartition(".")
        if holder:
            owners = pkgutil.resolve_name(f"{module}:{holder}").__mro__
            names |= {f"{qualified(each)}.{name}" for each in owners if name in vars(each) and in_cinder(each)}
        else:
            names.add(hook.target)
    return names


def qualified(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def in_cinder(cls: type) -> bool:
    return cls.__module__.startswith("cinder.")


def fingerprint_in(site_packages: Path, name: str) -> str:
    module, _colon, path = name.partition(":")
    found: list[ast.stmt] = []
    body = _statements(site_packages, module)
    for part in path.split("."):
        found = [statement for statement in body if part in defines(statement)]
        body = [inner for each in found if isinstance(each, ast.ClassDef) for inner in each.body]
    return fingerprint(found)


def fingerprint(definitions: Iterable[ast.stmt]) -> str:
    """Blind to layout, comments and docstrings. A class counts for its bases alone."""
    shapes = [_shape(each.bases if isinstance(each, ast.ClassDef) else each) for each in definitions]
    return hashlib.sha256(ascii(shapes).encode()).hexdigest()[:10] if shapes else ABSENT


def _difference(name: str) -> str:
    what = "is missing" if _installed(name) == ABSENT else "has changed" if _recorded(name) else "is new"
    if name.startswith("cinder.volume.driver") and name.rpartition(".")[2] in COPY_METHODS:
        return f"{name} {what}. A backup that depends on it holds its volume to the end, as on stock Cinder."
    return f"{name} {what}."


def _recorded(name: str) -> list[str]:
    module, _colon, path = name.partition(":")
    return tested.FINGERPRINTS.get(module, {}).get(path, "").split()


@functools.cache  # for good: a package upgrade replaces the files under a running service
def _installed(name: str) -> str:
    spec = importlib.util.find_spec("cinder")
    assert spec and spec.origin
    return fingerprint_in(Path(spec.origin).parents[1], name)


@functools.lru_cache(maxsize=1)
def _statements(site_packages: Path, module: str) -> list[ast.stmt]:
    stem = site_packages.joinpath(*module.split("."))
    try:
        return ast.parse((stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")).read_bytes()).body
    except (OSError, SyntaxError):
        return []


def defines(statement: ast.stmt) -> list[str]:
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return [statement.name]
    if isinstance(statement, ast.AnnAssign):
        return [ast.unparse(statement.target)]
    return list(map(ast.unparse, statement.targets)) if isinstance(statement, ast.Assign) else []


def _shape(node: object) -> object:
    """Like ast.dump, without what differs between Pythons: empty fields, and how an f-string's text is cut up."""
    if isinstance(node, list):
        return [_shape(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.Constant):
        return (node.value,)
    if isinstance(node, ast.JoinedStr):
        return "f", "".join(str(n.value) if isinstance(n, ast.Constant) else ascii(_shape(n)) for n in node.values)
    if isinstance(node, ast.AST):
        fields = sorted((field, _shape(value)) for field, value in ast.iter_fields(node) if value not in (None, []))
        return type(node).__name__, fields
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
