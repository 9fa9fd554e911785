import json
import subprocess
import sys

import pytest
import yaml

import check_interface
import tree

SPECS = "roles/rollout/meta/argument_specs.yml"
ADDON = "addon/cinder_backup_status"
# An edit, and the name that it breaks.
EDITS = [
    (SPECS, "rollout_hold:", "rollout_pause:", "role rollout variable rollout_hold"),
    (SPECS, "[present, absent]", "[present]", "role rollout variable rollout_addon_state"),
    (SPECS, "rollout_cloud:\n", "rollout_cloud:\n        required: true\n", "role rollout variable rollout_cloud"),
    ("playbooks/upgrade.yml", " stage,", " prepare,", "playbook upgrade tag stage"),
    ("plugins/modules/backup_status.py", "\n  force:", "\n  insist:", "module backup_status option force"),
    (
        "plugins/modules/backup_status_info.py",
        "    size:",
        "    gib:",
        "module backup_status_info returns volumes.size",
    ),
    ("plugins/doc_fragments/connection.py", "[verify]", "[]", "module backup_status_repair option verify"),
    ("plugins/plugin_utils/_report/summary.py", '"can_roll_back"', '"reversible"', "report.json key can_roll_back"),
    ("plugins/plugin_utils/_report/next_commands.py", "purpose", "why", "report.json key next.purpose"),
    ("plugins/plugin_utils/_report/status.py", '"drift"', '"wrong"', "status.json key drift"),
    (f"{ADDON}/api.py", "backup_status_owner", "backup_id", "API field backup_status_owner"),
    (f"{ADDON}/api.py", 'VERSION = "1.0"', 'VERSION = "2.0"', "API version backup-status"),
    (f"{ADDON}/extension.py", '"os-unset_backup_status"', '"os-clear"', "API action os-unset_backup_status"),
    (f"{ADDON}/options.py", "backup_service_wait", "wait", "add-on option backup_status.backup_service_wait"),
    (f"{ADDON}/cli.py", '"--pause"', '"--rest"', "command cinder-backup-status fold option --pause"),
    (f"{ADDON}/commands.py", '"remaining"', '"left"', "cinder-backup-status answers remaining"),
    (f"{ADDON}_osc/commands.py", '"--force"', '"--yes"', "command openstack volume backup status set option --force"),
]
NAME = "role rollout variable rollout_hold"
STEP, SIGN_OFF = "To upgrade: use ``rollout_pause``.", "Signed-off-by: a maintainer"


def test_each_part_of_the_interface_is_watched_and_a_break_cannot_be_recorded(copy):
    for path, old, new, _name in EDITS:
        copy.replace(path, old, new)
    (copy.root / "playbooks/status.yml").unlink()
    (copy.root / "roles/pin").rename(copy.root / "roles/hold")
    argv = [sys.executable, tree.ROOT / "tools/check_interface.py", "--record", copy.root]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 1
    for name in (*(edit[-1] for edit in EDITS), "playbook status", "role pin"):
        assert f"``{name}``" in done.stderr
    assert (copy.root / check_interface.RECORD).read_text() == (tree.ROOT / check_interface.RECORD).read_text()


@pytest.mark.parametrize(
    ("before", "after", "is_break"),
    [
        ({}, {"m option a": {"required": True}}, True),
        ({}, {"m option a": {}}, False),
        ({}, {"n": {}, "n option a": {"required": True}}, False),
        ({"m option a": {}}, {"m option a": {}, "m option a.b": {"required": True}}, True),
        ({}, {"m option a": {}, "m option a.b": {"required": True}}, False),
        ({"m option a": {}}, {"m option a": {"choices": [1]}}, True),
        ({"m option a": {"choices": [1]}}, {"m option a": {"choices": [1, 2]}}, False),
        ({"m option a": {"choices": [1]}}, {"m option a": {}}, False),
        ({"m option a": {"type": "raw"}}, {"m option a": {"type": "int"}}, True),
        ({"m option a": {"type": "int"}}, {"m option a": {"type": "float"}}, False),
    ],
)
def test_only_narrowing_is_a_break(before, after, is_break):
    assert bool(list(check_interface.breaks({"m": {}, **before}, {"m": {}, **after}))) == is_break


@pytest.mark.parametrize(
    ("rise", "section", "entry", "allowed"),
    [
        (1, "breaking_changes", f"``{NAME}`` is gone. {STEP} {SIGN_OFF}", True),
        (0, "breaking_changes", f"``{NAME}`` is gone. {STEP} {SIGN_OFF}", False),
        (1, "breaking_changes", f"``{NAME}`` is gone. {STEP}", False),
        (1, "breaking_changes", f"``{NAME}`` is gone. {SIGN_OFF}", False),
        (1, "breaking_changes", f"``role pin`` is gone. {STEP} {SIGN_OFF}", False),
        (0, "removed_features", f"``{NAME}`` is gone. Only Cinder 23 to 24 is affected.", True),
        (
            0,
            "removed_features",
            f"``{NAME}`` is gone. Only Cinder {min(tree.supported(tree.ROOT))} is affected.",
            False,
        ),
    ],
)
def test_what_allows_a_break(copy, rise, section, entry, allowed):
    copy.write(check_interface.RECORD, json.dumps({"version": "50.0.0", "names": {NAME: {}}}))
    copy.write("galaxy.yml", f"version: {50 + rise}.1.0")
    copy.write("changelogs/fragments/break.yml", yaml.safe_dump({section: [entry]}))
    assert (not check_interface.problems(copy.root, {})) == allowed
