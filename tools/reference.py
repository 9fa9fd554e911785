"""Write the reference pages and the roles' READMEs, from the argument specs and the modules' documentation."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

import tree
from tree import Json

NOTICE = "<!-- `make docs` writes this page. -->"
OPTIONS_HEAD = "| Name | Type | Default | Meaning |\n|---|---|---|---|"


def prose(text: str | list[str]) -> str:
    """Ansible's markup as Markdown."""
    joined = " ".join((text if isinstance(text, str) else " ".join(text)).split())
    return re.sub(r"\b(?:RV|[CEMOV])\((.*?)\)", r"`\1`", joined).replace("|", r"\|")


def options_table(options: Json) -> str:
    rows = [OPTIONS_HEAD]
    for name, option in options.items():
        default = "`" + json.dumps(option["default"]).replace('"', "") + "`" if "default" in option else ""
        meaning = prose(option["description"])
        for key, label in (("choices", "One of"), ("aliases", "Also named")):
            meaning += f" {label}: {', '.join(f'`{one}`' for one in option[key])}." if key in option else ""
        rows.append(
            f"| `{name}` | {option['type']} | {'required' if option.get('required') else default} | {meaning} |"
        )
    return "\n".join(rows)


def returned_rows(values: Json, prefix: str = "") -> Iterator[str]:
    for name, value in values.items():
        yield f"| `{prefix}{name}` | {value['type']} | {prose(value['description'])} |"
        yield from returned_rows(value.get("contains", {}), f"{prefix}{name}[].")


def variables_page(root: Path) -> Iterator[str]:
    yield "# Variables"
    yield "Set them in the inventory or with `-e`. A [preset](hosts.md#layouts-and-presets) changes some defaults."
    for role, title in (("rollout", "The upgrade, rollback and status playbooks"), ("repair", "The repair playbook")):
        yield f"## {title}"
        yield options_table(tree.variables(root)[role]["options"])


def modules_page(root: Path) -> Iterator[str]:
    yield "# Modules"
    yield "See also [day 2](day2.md) and [repair](repair.md). `ansible-doc rollout.cinder.NAME` adds examples."
    for name, module in tree.modules(root).items():
        yield f"## {name}"
        yield prose(module["description"])
        yield options_table(module["options"])
        yield "\n".join(["| Returns | Type | Meaning |\n|---|---|---|", *returned_rows(module["returns"])])
    yield "## Connection options"
    yield "Every module takes these. The action group `rollout.cinder.openstack` sets them for all at once."
    yield options_table(tree.fragment(root, "connection")["options"])


def roles(root: Path) -> Json:
    """Each role's description, the steps first and in their order."""
    steps = re.findall(r"tags: \[(?:always, )?(?!always)(\w+)\]", (root / "playbooks/upgrade.yml").read_text())
    names = dict.fromkeys([*steps, *sorted(path.name for path in (root / "roles").iterdir())])
    return {name: tree.load(root / f"roles/{name}/meta/main.yml")["galaxy_info"]["description"] for name in names}


def roles_page(root: Path) -> Iterator[str]:
    yield "# Roles"
    yield "These share the [variables](variables.md). Each [step](upgrade.md) is a role and a tag."
    rows = (f"| `rollout.cinder.{name}` | {text} |" for name, text in roles(root).items())
    yield "\n".join(["| Role | What it does |\n|---|---|", *rows])


def pages(root: Path) -> dict[Path, str]:
    parts = {
        root / f"docs/{name}.md": [*page(root)]
        for name, page in (("variables", variables_page), ("modules", modules_page), ("roles", roles_page))
    }
    for name, text in roles(root).items():
        see = "It runs within the collection's playbooks. See [the roles](../../docs/roles.md)."
        parts[root / f"roles/{name}/README.md"] = [f"# rollout.cinder.{name}", f"{text}.", see]
    return {path: "\n\n".join([*paragraphs, NOTICE]) + "\n" for path, paragraphs in parts.items()}


if __name__ == "__main__":
    for page_path, page_text in pages(tree.ROOT).items():
        page_path.write_text(page_text)
