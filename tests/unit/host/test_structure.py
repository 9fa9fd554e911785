"""Rules for the code that runs on the hosts, which no single file can keep."""

import ast
import graphlib
import importlib.util
import pkgutil
import re
from pathlib import Path

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils import _records
from ansible_collections.rollout.cinder.plugins.module_utils._host import tasks

PACKAGE = _records.__package__
ROOT = Path(__file__).parents[3] / "plugins/module_utils"
FILES = {".".join((PACKAGE, *file.relative_to(ROOT).with_suffix("").parts)): file for file in ROOT.rglob("*.py")}
HOST = {name.removeprefix(f"{PACKAGE}._host."): file.read_text() for name, file in FILES.items() if "._host." in name}


def imports(name):
    """Those for type checkers and those inside functions too, as Ansible sees them when it packs a module."""
    for node in ast.walk(ast.parse(FILES[name].read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            yield from [base] if base in FILES else [f"{base}.{alias.name}" for alias in node.names]


def having(pattern):
    return {name for name, text in HOST.items() if re.search(pattern, text)}


def test_no_import_is_circular():
    graphlib.TopologicalSorter({name: set(imports(name)) for name in FILES}).prepare()


def test_the_module_carries_every_file():
    packed = [f"{PACKAGE}._host.dispatch"]
    for name in packed:
        packed += set(imports(name)) - set(packed)
    assert {name for name in FILES if re.search(r"\._(host|inside)\.", name)} <= set(packed)


def test_only_its_own_directory_and_the_table_of_layouts_know_a_layout():
    for layout in ("venv", "packages", "containers"):
        own = f"{PACKAGE}._host.layouts.{layout}."
        users = {name for name in FILES if not name.startswith(own) and any(own in one for one in imports(name))}
        assert users == {f"{PACKAGE}._host.layouts.choice"}
    assert not having(r"isinstance\(.*Layout")


def test_there_is_one_way_to_run_a_command_and_one_to_write_a_file():
    assert having(r"\bsubprocess\b|os\.system") == {"system.commands"}
    assert not having(r"\.write_(text|bytes)\(|\.format\(")


@pytest.mark.parametrize("name", tasks.TASKS)
def test_a_task_is_checked_for_the_keys_of_its_record(name):
    task = tasks.TASKS[name]
    *others, record, result = pkgutil.resolve_name(f"{PACKAGE}._host.{task.function}").__annotations__.values()
    assert others == ([] if task.needs == "nothing" else ["Layout", "Helper"])
    assert set(getattr(_records, record).__annotations__) == set(task.arguments)
    assert "changed" in getattr(_records, result).__annotations__
