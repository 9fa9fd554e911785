"""Print docs/variables.md, from the argument specs that the playbooks enforce."""

import json
from pathlib import Path

import yaml

SPECS = Path(__file__).parents[1] / "roles/rollout/meta/argument_specs.yml"
HEAD = """# Variables

For the upgrade, rollback and status playbooks. `make docs` writes this page from the argument specs.
The repair playbook's are in [repair](repair.md).

| Variable | Default | Meaning |
|---|---|---|"""


def main() -> None:
    print(HEAD)
    for name, option in yaml.safe_load(SPECS.read_text())["argument_specs"]["main"]["options"].items():
        default = "`" + json.dumps(option["default"]).replace('"', "") + "`" if "default" in option else ""
        choices = f" One of: {', '.join(option['choices'])}." if "choices" in option else ""
        print(f"| `{name}` | {default} | {option['description']}{choices} |")


if __name__ == "__main__":
    main()
