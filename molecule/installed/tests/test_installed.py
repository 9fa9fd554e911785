import json
import re
import time

import pytest
import yaml

import interface
import tree
from installed.controller import Controller
from installed.pages import examples
from lab import paths
from support import Load, lab, observe

*_, PREVIOUS, NEWEST = sorted(tree.supported(tree.ROOT))


@pytest.fixture(autouse=True)
def cloud(tmp_path):
    lab("up", "--from", str(PREVIOUS), "--to", str(NEWEST), "--hosts", "2")
    inventory = yaml.safe_load(paths.INVENTORY.read_text())
    del inventory["all"]["vars"]["rollout_release"]
    (tmp_path / "inventory.yml").write_text(yaml.safe_dump(inventory))


@pytest.fixture
def follow():
    """Runs an example. Every broken promise of the page is shown at the end, since each try takes minutes."""
    broken = []
    yield lambda controller, example: broken.extend(example.missing_from(run(controller, example)))
    assert broken == []


def run(controller, example):
    command, began = re.sub(r"(?<=rollout_release=)\d+", str(NEWEST), example.command), time.monotonic()
    output = controller.shell(command)
    print(f"{time.monotonic() - began:4.0f} s  {command}")
    with (controller.home / "transcript.txt").open("a") as transcript:
        transcript.write(f"$ {command}\n{output}")
    return output


def releases():
    return {int(seen["release"]) for seen in observe.processes().values()}


def test_the_readme_from_the_tarball_on_the_oldest_ansible(tmp_path, follow):
    controller = Controller("oldest", tmp_path)
    controller.install_tarball()
    for example in examples("README.md"):
        follow(controller, example)
    observe.assert_settled(NEWEST, addon=True)

    report = json.loads((tmp_path / "rollout-report/report.json").read_text())
    for key, documented in interface.documented_report(tree.ROOT).items():
        assert all(set(documented) <= set(entry) for entry in report[key]), report[key]


def test_the_runbook_from_a_git_url_on_the_newest_ansible(tmp_path, follow):
    controller = Controller("newest", tmp_path)
    controller.install_from_git()
    runbook = examples("docs/runbook.md")
    [hold] = [example for example in runbook if "rollout_hold=true" in example.command]
    [way_back] = [example for example in runbook if "rollout.cinder.rollback" in example.command]

    before = observe.processes()
    for example in runbook[: runbook.index(hold)]:
        follow(controller, example)
    assert observe.processes() == before

    with Load() as load:
        for example in runbook[runbook.index(hold) :]:
            follow(controller, example)
            if example == way_back:
                assert releases() == {PREVIOUS}
                follow(controller, hold)
    print(load.summary())
    assert not load.failures
    observe.assert_settled(NEWEST, addon=True)
