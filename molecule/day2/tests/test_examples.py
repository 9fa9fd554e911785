"""Runs the examples in the modules' documentation and in the manual, as they are written."""

import ast
import re

import pytest
import yaml

from day2.tools import module
from lab import paths
from support import ansible_playbook
from support.hosts import CHECKOUT


def examples_of(name):
    tree = ast.parse((CHECKOUT / "plugins/modules" / f"{name}.py").read_text())
    assignments = {node.targets[0].id: node.value for node in tree.body if isinstance(node, ast.Assign)}
    return yaml.safe_load(assignments["EXAMPLES"].value)


@pytest.fixture
def play(tmp_path):
    """Runs a play where a cloud named `production` is the lab."""
    clouds = tmp_path / "clouds.yaml"
    clouds.write_text(paths.CLOUDS.read_text().replace("  lab:", "  production:"))

    def run(content, *assertions):
        content = {
            "hosts": "localhost",
            "gather_facts": False,
            "environment": {"OS_CLIENT_CONFIG_FILE": str(clouds)},
            "post_tasks": [{"ansible.builtin.assert": {"that": list(assertions)}}] if assertions else [],
            **content,
        }
        (tmp_path / "play.yml").write_text(yaml.safe_dump([content]))
        return ansible_playbook(str(tmp_path / "play.yml")).stdout

    return run


@pytest.fixture
def database(new_volume):
    return [new_volume("db-data"), new_volume("db-logs")]


def test_the_info_examples(play, database):
    module("backup_status", volumes=["db-logs"], backup_status="error_restoring")
    play(
        {"tasks": examples_of("backup_status_info")},
        "slow.volumes == []",
        "database.volumes | map(attribute='backup_status') == [none, 'error_restoring']",
        "'db-logs' in failures.result and 'db-data' not in failures.result",
    )


def test_the_set_examples(play, database, backup_status):
    output = play({"tasks": examples_of("backup_status")}, f"failures.result is superset({database})")
    assert "changed=2" in output
    assert [backup_status(volume_id) for volume_id in database] == [None, None]


def test_the_repair_examples(play, database):
    module("backup_status", volumes=["db-data"], backup_status="backing-up")
    found = "dry_run.findings | selectattr('name', 'eq', 'db-data') | map(attribute='code') == ['too_recent']"
    assert "changed=0" in play({"tasks": examples_of("backup_status_repair")}, found)


def test_the_manuals_play(play, database, backup_status):
    module("backup_status", volumes=["db-data"], backup_status="error_backing-up")
    (block,) = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/day2.md").read_text(), re.DOTALL)
    play(*yaml.safe_load(block))
    assert backup_status(database[0]) is None
