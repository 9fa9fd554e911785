"""One release's volume drivers as source: their classes, and the functions that a method can reach.

Nothing is imported. A call is followed by its name into every module that the driver can load, so a path may hold
functions that never run, and misses only a call whose name is computed.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from cinder_backup_status import fit
from cinder_backup_status.drivers import ROOT

DRIVERS = "cinder.volume.drivers"
TARGETS = "cinder.volume.targets"
FILES = (
    "volume/driver.py",
    "volume/volume_utils.py",
    "volume/drivers/**/*.py",
    "volume/targets/*.py",
    "brick/local_dev/*.py",
)
# Datera's `extend_volume` computes the name `_extend_volume_2_2`.
VERSIONED = re.compile(r"^_(\w+)_\d_\d$")
Item = TypeVar("Item")


@dataclass(eq=False)
class Function:
    module: str
    owner: str | None  # its class
    name: str
    nodes: list[ast.stmt]  # more than one for a property with a setter

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else f"{self.module}:{self.name}"

    @cached_property
    def called_as(self) -> set[str]:
        if self.owner and self.name == "__init__":
            return {self.owner.partition(":")[2]}
        return {self.name, VERSIONED.sub(r"\1", self.name)}

    @cached_property
    def fingerprint(self) -> str:
        return fit.fingerprint(self.nodes)

    @cached_property
    def mentions(self) -> set[str]:
        nodes = [inner for node in self.nodes for inner in ast.walk(node)]
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        return attributes | {node.id for node in nodes if isinstance(node, ast.Name)}


class Module:
    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.package = name if path.stem == "__init__" else name.rpartition(".")[0]
        text = path.read_text()
        self.imports_by_name = "importutils.import_" in text
        body = ast.parse(text).body
        self.classes = {f"{name}:{node.name}": node for node in body if isinstance(node, ast.ClassDef)}
        self.imports = list(self._imports(body))
        self.functions = list(self._functions(None, body))
        for owner, node in self.classes.items():
            self.functions += self._functions(owner, node.body)

    def resolve(self, expression: ast.expr) -> str:
        """The qualified name of a class, as this module writes it."""
        first, dot, rest = ast.unparse(expression).partition(".")
        module, _dot, name = (dict(self.imports).get(first, f"{self.name}.{first}") + dot + rest).rpartition(".")
        return f"{module}:{name}"

    def _imports(self, body: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
        for node in body:
            if isinstance(node, ast.Import):
                yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
                yield from (("cinder", "cinder") for alias in node.names if alias.name.startswith("cinder."))
            elif isinstance(node, ast.ImportFrom):
                start = self.package.rsplit(".", node.level - 1)[0] if node.level else None
                parent = ".".join(filter(None, (start, node.module)))
                yield from ((alias.asname or alias.name, f"{parent}.{alias.name}") for alias in node.names)
            elif isinstance(node, (ast.stmt, ast.ExceptHandler)):
                yield from self._imports(ast.iter_child_nodes(node))

    def _functions(self, owner: str | None, body: list[ast.stmt]) -> Iterator[Function]:
        """In a class, `method = other` defines a method too."""
        found = defaultdict(list)
        for node in body:
            if isinstance(node, ast.FunctionDef) or (owner and _is_alias(node)):
                for name in fit.defines(node):
                    found[name].append(node)
        return (Function(self.name, owner, name, nodes) for name, nodes in found.items())


class Release:
    def __init__(self, site_packages: Path) -> None:
        self.modules: dict[str, Module] = {}
        for path in sorted(path for pattern in FILES for path in (site_packages / "cinder").glob(pattern)):
            name = ".".join(path.relative_to(site_packages).with_suffix("").parts).removesuffix(".__init__")
            self.modules[name] = Module(name, path)
        self.classes = {name: node for module in self.modules.values() for name, node in module.classes.items()}
        self.functions = {each.qualified: each for module in self.modules.values() for each in module.functions}
        self._stand_ins: dict[str, type] = {}

    @cached_property
    def drivers(self) -> list[str]:
        """Base classes too: a site may configure any of them, or build on it."""
        return sorted(name for name in self.classes if ROOT in self.lineage(name) or self._is_registered(name))

    def _is_registered(self, name: str) -> bool:
        return any(ast.unparse(each).endswith("volumedriver") for each in self.classes[name].decorator_list)

    def lineage(self, name: str) -> list[str]:
        return [each.__name__ for each in self._stand_in(name).__mro__[:-1]]

    def loadable(self, driver: str) -> list[Function]:
        """The functions of the driver's classes and of its helpers, without those of other drivers."""
        lineage = self.lineage(driver)
        others = set(self.drivers) - set(lineage)
        modules = closure({each.partition(":")[0] for each in lineage}, self._loads)
        return [each for name in sorted(modules) for each in self.modules[name].functions if each.owner not in others]

    def path(self, driver: str, methods: Iterable[str]) -> set[Function]:
        lineage, by_name = self.lineage(driver), defaultdict(list)
        for function in self.loadable(driver):
            for name in function.called_as:
                by_name[name].append(function)
        starts = {found for method in methods for found in by_name[method] if found.owner in lineage}
        return closure(starts, lambda function: (found for name in function.mentions for found in by_name[name]))

    def _loads(self, name: str) -> Iterator[str]:
        module = self.modules[name]
        for _local, dotted in module.imports:
            yield from [each for each in (dotted, dotted.rpartition(".")[0]) if each in self.modules][:1]
        if module.imports_by_name and name.startswith(DRIVERS):
            package = TARGETS if module.package == DRIVERS else module.package
            yield from (each.name for each in self.modules.values() if each.package == package)

    def _stand_in(self, name: str) -> type:
        """An empty class with the same ancestry, so that Python orders the bases."""
        if name not in self._stand_ins:
            bases = map(self.modules[name.partition(":")[0]].resolve, self.classes[name].bases)
            known = tuple(self._stand_in(base) for base in bases if base in self.classes)
            self._stand_ins[name] = type(name, known, {})
        return self._stand_ins[name]


def closure(starts: set[Item], step: Callable[[Item], Iterable[Item]]) -> set[Item]:
    seen, waiting = set(starts), list(starts)
    while waiting:
        new = set(step(waiting.pop())) - seen
        seen |= new
        waiting += new
    return seen


def _is_alias(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, (ast.Name, ast.Attribute, ast.Lambda))
