"""The repair playbook as an operator starts it. Each run ends at the cloud's name, before any request."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.command_line import Invocation
from ansible_collections.rollout.cinder.plugins.module_utils._api.findings import Word

COLLECTIONS = Path(__file__).parents[3] / "collections"
FINDING = SimpleNamespace(word=Word("abandon_hosts", "storage-1"), volume_id="v")


def run(command, directory):
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "HOME": str(directory),
        "LANG": "C.UTF-8",
        "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS),
    }
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(shlex.split(command), cwd=directory, env=environment, **streams).stdout


@pytest.mark.parametrize("name", [None, "access/our {{ clouds }}'s.yaml"])
def test_the_printed_command_finds_a_clouds_file_from_the_working_directory(tmp_path, name):
    file = tmp_path / (name or "clouds.yaml")
    file.parent.mkdir(exist_ok=True)
    file.write_text("clouds: {only-here: {}}")
    output = run(Invocation("east wing", name).command(FINDING), tmp_path)
    assert "Unknown cloud 'east wing'" in output
    assert "defines: only-here" in output


def test_the_command_keeps_the_runs_cloud_age_and_scope():
    assert Invocation("production", min_age=0, scoped=True).command(FINDING) == (
        "ansible-playbook rollout.cinder.repair -e rollout_cloud=production -e rollout_repair_min_age=0 "
        "-e rollout_repair_volumes=v -e rollout_repair_abandon_hosts=storage-1"
    )
