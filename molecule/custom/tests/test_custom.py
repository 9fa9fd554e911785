"""The tests run in order, on one cloud."""

import json

import pytest

from support import Load, observe, on_host
from support.hosts import CHECKOUT
from support.rollout import upgrade

EXAMPLES = CHECKOUT / "docs/examples/custom"
TARGET = "/opt/our-tool/releases/26"


def run(*options, **variables):
    files = {f"custom_{step}_tasks": EXAMPLES / f"{step}.yml" for step in ("stage", "activate")}
    return upgrade(*options, **{"layout": "custom", "custom_target": TARGET, **files, **variables})


@pytest.fixture
def tasks(tmp_path):
    def write(command):
        file = tmp_path / "tasks.yml"
        file.write_text(json.dumps([{"ansible.builtin.command": command, "when": "inventory_hostname == 'cinder1'"}]))
        return file

    return write


def test_a_missing_file_is_refused_before_any_change():
    before = observe.fingerprint()
    result = run(custom_activate_tasks=EXAMPLES / "activate.yaml", expect=None)
    assert result.code
    assert "activate.yaml, which is not a file" in result.output
    assert observe.fingerprint() == before


def test_tasks_that_restart_a_service_or_stage_nothing_are_noticed(tasks):
    result = run(custom_stage_tasks=tasks("systemctl restart cinder-scheduler"), expect="failed")
    assert "seem to have stopped or restarted cinder-scheduler.service" in result.output
    assert f"left no Cinder at {TARGET}" in result.output
    assert observe.pins() == {}


def test_tasks_that_do_not_switch_stop_the_roll_before_any_restart(tasks):
    before = observe.processes()
    result = run(custom_activate_tasks=tasks("true"), expect="failed")
    assert f"not on {TARGET}" in result.report["error"]
    assert observe.processes() == before


def test_the_examples_upgrade_the_cloud_under_load():
    with Load() as load:
        run()
    print(load.summary())
    assert not load.failures
    assert {on_host(host, "readlink /opt/cinder/current").strip() for host in observe.hosts()} == {TARGET}
    observe.assert_settled(26, addon=True)
    assert run(expect="unchanged").changed == 0
