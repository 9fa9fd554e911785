"""Reading the checkout's files, without running them."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[1]
Json = dict[str, Any]


def load(path: Path) -> Any:
    return yaml.safe_load(path.read_text())


def syntax(path: Path) -> ast.Module:
    return ast.parse(path.read_text())


def constant(path: Path, name: str) -> Any:
    """The literal that is assigned to a name, or None."""
    for node in ast.walk(syntax(path)):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return ast.literal_eval(node.value)
    return None


def definition(path: Path, name: str) -> Any:
    """The syntax tree of a function or class."""
    [found] = [node for node in syntax(path).body if getattr(node, "name", None) == name]
    return found


def supported(root: Path) -> dict[int, tuple[str, str]]:
    return constant(root / "plugins/plugin_utils/_input/releases.py", "SUPPORTED")


def variables(root: Path) -> dict[str, Json]:
    """The argument spec of each role that has one."""
    specs = sorted(root.glob("roles/*/meta/argument_specs.yml"))
    return {path.parts[-3]: load(path)["argument_specs"]["main"] for path in specs}


def modules(root: Path) -> dict[str, Json]:
    """Each public module's documentation, with its `examples` and `returns`."""
    return {
        path.stem: {
            **yaml.safe_load(constant(path, "DOCUMENTATION")),
            "examples": constant(path, "EXAMPLES"),
            "returns": yaml.safe_load(constant(path, "RETURN")),
        }
        for path in sorted(root.glob("plugins/modules/[!_]*.py"))
    }


def fragment(root: Path, name: str) -> Json:
    path = root / "plugins/doc_fragments" / f"{name.rpartition('.')[2]}.py"
    return yaml.safe_load(constant(path, "DOCUMENTATION"))
