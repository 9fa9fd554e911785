"""Write the reference pages, and the step roles' READMEs and argument specs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

import tree
from tree import Json

NOTICE = "<!-- `make docs` writes this page. -->"
# What every step's role reads, and what each has most use for. The role `rollout` describes them all.
GOAL = ("cloud", "clouds_file", "release", "addon_state", "hold", "report_dir")
RESTARTS = ("drain_timeout", "give_up", "start_timeout", "balancer_drain_tasks", "balancer_restore_tasks")
TRIAL = ("canary_volume_type", "trial_project", "trial_skip")
STEP_VARIABLES = {
    "preflight": ("allow_downtime", "allow_untested_release", "layout", "preset"),
    "stage": ("venv_target", "package_version", "image_tag", "custom_target", "addon_root", *TRIAL),
    "pin": ("dump", "dump_dir"),
    "schema_expand": ("allow_downtime",),
    "rolling_restart": ("wave_size", "max_waves", "deadline", *RESTARTS, *TRIAL),
    "unpin": ("soak", "deadline", *RESTARTS, *TRIAL),
    "online_migration": ("migration_pause",),
    "schema_contract": ("drain_timeout",),
    "verify": ("canary_volume_type", "trial_project"),
    "report": (),
}
EXAMPLE = """```yaml
- name: Upgrade Cinder
  hosts: cinder_scheduler:cinder_volume:cinder_backup:cinder_api:haproxy
  gather_facts: false
  vars:
    rollout_release: 29
  roles:
{roles}
```"""
REPAIR_EXAMPLE = """```yaml
- name: Repair stuck backup states
  hosts: localhost
  gather_facts: false
  roles:
    - rollout.cinder.repair
```"""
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
    names = dict.fromkeys([*STEP_VARIABLES, *sorted(path.name for path in (root / "roles").iterdir())])
    return {name: tree.load(root / f"roles/{name}/meta/main.yml")["galaxy_info"]["description"] for name in names}


def roles_page(root: Path) -> Iterator[str]:
    yield "# Roles"
    yield "These share the [variables](variables.md). Each [step](upgrade.md) is a role and a tag."
    yield "[Your own play](own-play.md) shows how to use them with tasks of yours between them."
    rows = (f"| `rollout.cinder.{name}` | {text} |" for name, text in roles(root).items())
    yield "\n".join(["| Role | What it does |\n|---|---|", *rows])


def step_options(root: Path, role: str) -> Json:
    options = tree.load(root / "roles/rollout/meta/argument_specs.yml")["argument_specs"]["main"]["options"]
    return {f"rollout_{name}": options[f"rollout_{name}"] for name in (*GOAL, *STEP_VARIABLES[role])}


def argument_spec(root: Path, role: str, description: str) -> str:
    options = {}
    for name, option in step_options(root, role).items():
        # Ansible would refuse `Absent`, which the roles take as the playbooks do. They check the choices themselves.
        choices = f" One of {', '.join(option['choices'])}." if "choices" in option else ""
        kept = {key: value for key, value in option.items() if key != "choices"}
        options[name] = {**kept, "description": option["description"] + choices}
    more = "It also takes the other variables of the role rollout.cinder.rollout."
    spec = {"short_description": description.partition(". ")[0], "description": [f"{description}.", more]}
    text = yaml.dump({"argument_specs": {"main": {**spec, "options": options}}}, Dumper=Indented, sort_keys=False)
    return f"---\n# `make docs` writes this file.\n{text}"


class Indented(yaml.SafeDumper):
    """Indents a list under its key, as ansible-lint wants."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def readme(root: Path, role: str) -> Iterator[str]:
    if role == "repair":
        yield REPAIR_EXAMPLE
        yield "See [repair](../../docs/repair.md), and [its variables](../../docs/variables.md#the-repair-playbook)."
    elif role in STEP_VARIABLES:
        steps = list(STEP_VARIABLES)
        yield (
            "The play must hold every Cinder host and every HAProxy host. A step refuses to run while an earlier one "
            "has work left, so those that were done in an earlier run may be left out."
        )
        yield EXAMPLE.format(roles="\n".join(f"    - rollout.cinder.{step}" for step in steps[: steps.index(role) + 1]))
        yield options_table(step_options(root, role))
        yield "It also takes [the other variables](../../docs/variables.md)."
        yield "[Your own play](../../docs/own-play.md) has the rules."
    else:
        yield "It is not for use in a play. See [the roles](../../docs/roles.md)."


def pages(root: Path) -> dict[Path, str]:
    parts = {
        root / f"docs/{name}.md": [*page(root)]
        for name, page in (("variables", variables_page), ("modules", modules_page), ("roles", roles_page))
    }
    specs = {}
    for name, text in roles(root).items():
        parts[root / f"roles/{name}/README.md"] = [f"# rollout.cinder.{name}", f"{text}.", *readme(root, name)]
        if name in STEP_VARIABLES:
            specs[root / f"roles/{name}/meta/argument_specs.yml"] = argument_spec(root, name, text)
    return {**specs, **{path: "\n\n".join([*paragraphs, NOTICE]) + "\n" for path, paragraphs in parts.items()}}


if __name__ == "__main__":
    for page_path, page_text in pages(tree.ROOT).items():
        page_path.write_text(page_text)
