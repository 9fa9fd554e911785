import os
import subprocess
import time
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.packages import (
    apt,
    dpkg,
    maintainer_scripts,
    repack,
    versions,
)
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.packages.dpkg import Change
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.packages.layout import PackagesLayout
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import processes

OLD, NEW = "2:26.0.0-2", "2:27.0.0-1~bpo13+1"


@pytest.fixture
def layout(tmp_path, monkeypatch):
    """NEW has just been installed over OLD."""
    layout = {"root": tmp_path, "package": "python3-cinder", "manager": "apt", "target_is_named": False}
    made = PackagesLayout(SimpleNamespace(layout=layout, units={"volume": "cinder-volume"}))
    (tmp_path / "cinder-27.0.0.egg-info").mkdir()
    (tmp_path / "cinder-27.0.0.egg-info/PKG-INFO").write_text("Name: cinder\nVersion: 27.0.0\n")
    made.copies.stamp.touch()
    log = tmp_path / "dpkg.log"
    log.write_text(f"{time.strftime('%F %T')} upgrade python3-cinder:all {OLD} {NEW}\n")
    monkeypatch.setattr(dpkg, "LOGS", [log])
    monkeypatch.setattr(dpkg, "is_interrupted", lambda: False)
    monkeypatch.setattr(made.copies, "installed", lambda: NEW)
    monkeypatch.setattr(made.copies, "modules", lambda: tmp_path)
    monkeypatch.setattr(made, "pid", lambda _kind: 1)
    monkeypatch.setattr(processes, "addon_build", lambda _pid: None)
    monkeypatch.setattr(processes, "packages_directories", lambda _pid: ["/usr/lib/python3/dist-packages"])
    monkeypatch.setattr(processes, "age", lambda _pid: -1)
    return made


def test_a_process_younger_than_the_install_runs_it(layout):
    assert layout.loaded("volume") == {"location": NEW, "version": "27.0.0", "addon": None}
    assert layout.obstacles() == []


def test_a_process_older_than_the_install_matches_neither_version(layout, monkeypatch):
    monkeypatch.setattr(processes, "age", lambda _pid: 60)
    assert layout.loaded("volume") == {"location": f"{OLD} (since replaced)", "version": "26.0.0", "addon": None}
    assert "no way back" in layout.obstacles()[0]["message"]
    layout.copies.directory(NEW).mkdir()
    assert layout.obstacles() == []


def test_a_process_that_started_during_an_install_does_not_count(layout):
    layout.copies.journal.write_text(f'{{"older": "{OLD}"}}')
    assert (layout.active(), layout.is_half_activated()) == (OLD, True)
    assert layout.loaded("volume")["location"] not in (OLD, NEW)


def test_a_unit_that_runs_a_virtual_environment_is_not_taken_for_the_packages(layout, monkeypatch):
    monkeypatch.setattr(processes, "packages_directories", lambda _pid: ["/opt/lib/python3/site-packages"])
    assert layout.loaded("volume")["version"] is None


@pytest.mark.parametrize(("wanted", "found"), [("27", NEW), ("28", "2:28.1.0-1"), ("28.0", None), ("2", None)])
def test_the_candidate_is_the_target_only_if_it_is_of_the_release(layout, monkeypatch, wanted, found):
    monkeypatch.setattr(dpkg, "candidate", lambda _name: "2:28.1.0-1")
    assert layout.resolve(wanted) == found


def test_an_rpm_upgrade_is_refused_unless_the_operators_tool_does_it(layout):
    layout.data["manager"] = "rpm"
    assert layout.resolve("28") not in (None, NEW)
    assert [(found["on"], found["level"]) for found in layout.obstacles()] == [("switch", "fail")]
    layout.data["own_tool"] = True
    assert layout.obstacles() == []


@pytest.mark.parametrize("typed", ["2:26.1.0-1", "26.1.0-1", "2%3a26.1.0-1"])
def test_a_version_may_be_typed_as_file_names_have_it(typed):
    assert versions.with_epoch(typed, OLD) == "2:26.1.0-1"


@pytest.mark.parametrize("typed", ["latest", "26/../..", "26 --purge", "-26", "26.*"])
def test_what_is_no_version_is_refused(typed):
    with pytest.raises(RolloutError, match="not a package version"):
        versions.with_epoch(typed, OLD)


def test_apts_simulation_is_read():
    output = (
        "Remv gone [3] [cinder-api:amd64 ]\nInst new (1 Debian:13 [all])\nInst up [1:1] (1:2 x [all]) []\nConf up (1:2)"
    )
    assert dpkg.changes(output) == {"gone": ("3", ""), "new": ("", "1"), "up": ("1:1", "1:2")}


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("nova-api", Change("1", ""), "remove nova-api"),
        ("python3-rbd", Change("1", "2"), "apt holds"),
        ("python3", Change("3.11.2-1", "3.13.5-1"), "another Python"),
        ("python3", Change("3.13.5-1", "3.13.6-1"), None),
        ("cinder-api", Change("1", "2"), None),
    ],
)
def test_what_an_upgrade_may_not_change(name, change, reason):
    found = apt.refusal({name: change}, own=["cinder-api"], held=["cinder-api", "python3-rbd"])
    assert reason in found if reason else found is None


def test_a_diverted_file_is_packed_from_where_it_went():
    listing = "/.\n/a\ndiverted by other to: /a.real\n/b\npackage diverts others to: /b.old\n/c d\n"
    assert repack.locations(listing) == {"/a": "/a.real", "/b": "/b", "/c d": "/c d"}


def verdict(policy, **environment):
    return subprocess.run([policy, "cinder-api", "restart"], env=environment).returncode


@pytest.mark.parametrize("own", [None, "file", "link"])
@pytest.mark.parametrize("killed", [False, True])
def test_the_sites_policy_stays_in_force_and_comes_back(tmp_path, own, killed):
    policy, script = tmp_path / "policy-rc.d", tmp_path / "script"
    script.write_text("#!/bin/sh\nexit 104\n")
    script.chmod(0o755)
    if own:
        (policy.symlink_to if own == "link" else policy.hardlink_to)(script)
    before = {file.name: file.lstat().st_ino for file in tmp_path.iterdir()}
    if killed:
        abandoned = maintainer_scripts.refusing(policy)
        if (child := os.fork()) == 0:
            abandoned.__enter__()
            os._exit(0)
        os.waitpid(child, 0)
        assert verdict(policy) == (104 if own else 0)
    with maintainer_scripts.refusing(policy):
        assert verdict(policy, ROLLOUT_CINDER_INSTALLING="1") == 101
        assert verdict(policy) == (104 if own else 0)
    assert {file.name: file.lstat().st_ino for file in tmp_path.iterdir()} == before
