"""Print the public interface of a checkout, as JSON: each name, with what it demands and accepts."""

from __future__ import annotations

import argparse
import ast
import importlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import tomllib

import tree
from tree import Json

Names = Iterator[tuple[str, Json]]
# The files that fill each of report.json's lists.
WRITERS = {
    "checks": ["plugin_utils/_checks/every_check"],
    "steps": ["plugin_utils/_report/summary"],
    "next": ["plugin_utils/_report/next_commands"],
    "timeline": ["plugin_utils/_report/restarts", "module_utils/_host/restart/*"],
}


def collection(root: Path) -> Names:
    for path in root.glob("playbooks/*.yml"):
        yield f"playbook {path.stem}", {}
        yield from (
            (f"playbook {path.stem} tag {tag}", {}) for tag in _tags(tree.load(path)) if tag not in ("always", "never")
        )
    yield from ((f"role {path.name}", {}) for path in root.glob("roles/[!_]*"))
    for role, spec in tree.variables(root).items():
        yield from _options(f"role {role} variable ", spec["options"])
    yield from ((f"release {major}", {}) for major in tree.supported(root))
    for group, members in tree.load(root / "meta/runtime.yml")["action_groups"].items():
        yield f"action group {group}", {"choices": members}
    for name, module in tree.modules(root).items():
        yield f"module {name}", {}
        for source in (module, *(tree.fragment(root, each) for each in module["extends_documentation_fragment"])):
            yield from _options(f"module {name} option ", source["options"])
        yield from _options(f"module {name} returns ", module["returns"])


def reports(root: Path) -> Names:
    writers = root / "plugins/plugin_utils/_report"
    for name, file in (("report", "summary.py"), ("status", "status.py")):
        answer = tree.definition(writers / file, "build").body[-1].value
        yield from ((f"{name}.json key {key.value}", {}) for key in answer.keys)
    yield "report.json key outcome", {"choices": list(tree.constant(writers / "summary.py", "HEADLINES"))}
    # The keys inside a list are public where the manual names them.
    for key, inner in documented_report(root).items():
        written = _keys(*(tree.syntax(path) for pattern in WRITERS[key] for path in root.glob(f"plugins/{pattern}.py")))
        yield from ((f"report.json key {key}.{name}", {}) for name in inner if name in written)


def documented_report(root: Path) -> dict[str, list[str]]:
    rows = re.findall(rf"(?m)^\| `({'|'.join(WRITERS)})` \|(.*)", (root / "docs/report.md").read_text())
    return {key: re.findall(r"`(\w+)`", re.sub(r"(?<=`) \(.*?\)", "", text)) for key, text in rows}


def addon_api(root: Path) -> Names:
    package = root / "addon/cinder_backup_status"
    api, extension = package / "api.py", package / "extension.py"
    yield f"API version {tree.constant(api, 'SERVICE')}", {"choices": [tree.constant(api, "VERSION")]}
    yield f"API extension {tree.constant(extension, 'alias')}", {}
    yield "API overview", {"choices": list(tree.constant(package / "overview.py", "PARAMETERS"))}
    yield from ((f"API field {name}", {}) for name in _keys(tree.syntax(api)) if name.startswith("backup_status"))
    values = list(importlib.import_module("cinder_backup_status.rules").BACKUP_STATUSES)
    yield "API value of backup_status", {"choices": values}
    for name in re.findall(r'GET\.getall\("(\w+)"\)', api.read_text()):
        yield f"API filter {name}", {"choices": [*values, tree.constant(api, "NO_STATUS")]}
    for call in (node for node in ast.walk(tree.syntax(extension)) if isinstance(node, ast.Call)):
        if ast.unparse(call.func) == "_assign":
            action = tree.constant(extension, ast.unparse(call.args[2]))
            yield f"API action {action}", {"choices": list(ast.literal_eval(call.args[-1]))}
        elif ast.unparse(call.func).endswith("RuleDefault"):
            yield f"API policy {ast.literal_eval(call.keywords[0].value)}", {}


def addon_settings(root: Path) -> Names:
    options = importlib.import_module("cinder_backup_status.options")
    yield from ((f"add-on option backup_status.{name}", {}) for name in options.CONF.backup_status)
    yield from ((f"add-on backend option {option.name}", {}) for option in options.BACKEND)
    # Sites copy these lines into their own configuration.
    for name in re.findall(
        r"= (cinder_backup_status\S+)", (root / "addon/cinder_backup_status/drop_in.conf").read_text()
    ):
        yield f"add-on class {name}", {}


def addon_commands(root: Path) -> Names:
    project, package = (
        tomllib.loads((root / "addon/pyproject.toml").read_text())["project"],
        root / "addon/cinder_backup_status",
    )
    for script in project["scripts"]:
        yield from _arguments(script, importlib.import_module("cinder_backup_status.cli").parser())
    sources = (tree.syntax(package / "commands.py"), tree.syntax(package / "cli.py"))
    answers = _keys(*sources, tree.definition(package / "online.py", "Counts"), displays_only=True)
    yield from ((f"cinder-backup-status answers {key}", {}) for key in answers)
    for name, target in project["entry-points"]["openstack.backup_status.v1"].items():
        module, _, command = target.partition(":")
        parser = getattr(importlib.import_module(module), command)(None, None).get_parser(name)
        # The other options are the client's own.
        own = re.findall(r'add_argument\(\s*"([\w-]+)"', Path(str(sys.modules[module].__file__)).read_text())
        names = _arguments(f"openstack {name.replace('_', ' ')}", parser)
        yield from ((full, facts) for full, facts in names if not facts or full.split()[-1] in own)


def _tags(tasks: list[Json]) -> Iterator[str]:
    for task in tasks:
        yield from task.get("tags", ())
        yield from _tags([*task.get("tasks", ()), *task.get("block", ())])


def _options(prefix: str, options: Json) -> Names:
    for name, option in options.items():
        facts = {key: option[key] for key in ("type", "required", "choices") if option.get(key)}
        yield prefix + name, facts
        yield from ((prefix + alias, {**facts, "required": False}) for alias in option.get("aliases", ()))
        yield from _options(
            f"{prefix}{name}.", option.get("options") or option.get("suboptions") or option.get("contains") or {}
        )


def _arguments(command: str, parser: argparse.ArgumentParser) -> Names:
    yield f"command {command}", {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _arguments(f"{command} {name}", subparser)
        elif action.dest != "help":
            facts = {"required": action.required, **({"choices": list(action.choices)} if action.choices else {})}
            yield from ((f"command {command} option {name}", facts) for name in action.option_strings or [action.dest])


def _keys(*sources: ast.AST, displays_only: bool = False) -> set[str]:
    """The names under which this code puts values into dictionaries and named tuples."""
    keys: set[object] = set()
    for node in (node for source in sources for node in ast.walk(source)):
        if isinstance(node, ast.Dict):
            keys.update(key.value for key in node.keys if isinstance(key, ast.Constant))
        elif isinstance(node, ast.ClassDef):
            keys.update(ast.unparse(field.target) for field in node.body if isinstance(field, ast.AnnAssign))
        elif isinstance(node, ast.keyword) and not displays_only:
            keys.add(node.arg)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and not displays_only:
            keys.add(getattr(node.slice, "value", None))
    return {key for key in keys if isinstance(key, str)}


def main(root: Path) -> None:
    sys.path.insert(0, str(root / "addon"))
    parts = (collection, reports, addon_api, addon_settings, addon_commands)
    print(json.dumps({name: facts for part in parts for name, facts in part(root)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
