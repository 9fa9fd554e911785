"""The built collection, without a cloud. The scenario `installed` upgrades one with it."""

import subprocess
import tarfile

import pytest

import tree
from installed.controller import Controller

IMPORTER = tree.ROOT / ".venv/importer/bin"
DIRECTORIES = ("addon", "changelogs", "docs", "meta", "playbooks", "plugins", "roles", "tests")


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    controller = Controller("oldest", tmp_path_factory.mktemp("home"))
    controller.install_tarball()
    return controller


def test_the_oldest_controller_is_the_oldest_that_is_admitted(oldest):
    floor = tree.load(tree.ROOT / "meta/runtime.yml")["requires_ansible"].removeprefix(">=")
    assert f"[core {floor}]" in oldest.shell("ansible --version")


def test_the_newest_controllers_python_does_not_hold_ansible_back(tmp_path):
    resolve = ["uv", "pip", "compile", "-", "--no-deps", "--no-header", "--python-version", "3.99"]
    newest = subprocess.check_output(resolve, input="ansible-core", text=True).strip().partition("==")[2]
    series = newest.rpartition(".")[0]
    remedy = "Delete .venv/ansible-newest. If that does not help, raise NEWEST_PYTHON in packaging.mk."
    assert f"[core {series}." in Controller("newest", tmp_path).shell("ansible --version"), remedy


def test_the_tarball_holds_the_add_on_and_nothing_of_the_lab(oldest):
    with tarfile.open(*oldest.home.glob("*.tar.gz")) as tarball:
        names = tarball.getnames()
    assert {"addon/pyproject.toml", "addon/cinder_backup_status/drop_in.conf"} <= set(names)
    top = {name for name in names if "/" not in name}
    assert {name for name in top if "." not in name} == {*DIRECTORIES, "LICENSE"}
    assert not [name for name in top if name.startswith(".") or name.endswith((".mk", ".cfg", ".toml"))]


def test_an_execution_environment_gets_the_python_requirements(oldest):
    found = oldest.shell(f"'{IMPORTER}/ansible-builder' introspect .ansible/collections")
    assert "openstacksdk>=" in found and "jmespath>=" in found
