"""Activation in the venv layout, on files under a temporary directory."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._host.config import HostConfig
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts import addon_files
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.choice import layout_of
from ansible_collections.rollout.cinder.plugins.module_utils._host.layouts.venv import contents, openstack_ansible
from ansible_collections.rollout.cinder.plugins.module_utils._host.system import files, units

PACKAGES = "lib/python3.11/site-packages"
DROP_IN = "cinder.conf.d/90-backup-status.conf"


class Host:
    """As OpenStack-Ansible leaves one, with a second environment built beside the running one."""

    def __init__(self, root):
        self.root, self.link = root, root / "etc/cinder"
        self.old, self.new = root / "venvs/cinder-30.0.0", root / "venvs/cinder-30.0.0.1"
        self.unit, self.sudoers = root / "etc/cinder-volume.service", root / "etc/sudoers.d/cinder"
        for place, release in ((self.old, "old"), (self.new, "new")):
            (place / PACKAGES).mkdir(parents=True)
            for name in ("api-paste.ini", "rootwrap.conf", "rootwrap.d/volume.filters"):
                files.put(place / "etc/cinder" / name, f"# Comment\n[DEFAULT]\nrelease={release}\n")
        files.put(self.unit, f"ExecStart={self.old}/bin/cinder-volume\n")
        files.put(self.sudoers, f'secure_path="{self.old}/bin:/bin" {root}/venvs/nova-30.0.0/bin\n')
        self.sudoers.chmod(0o440)
        self.link.symlink_to(self.old / "etc/cinder")
        for name in ("api-paste.ini", "rootwrap.conf"):
            (self.link / name).rename(self.link / f"{name}.original")
        files.put(self.link / "api-paste.ini", "[DEFAULT]\nrelease = old\n")
        files.put(self.link / "rootwrap.conf", f"[DEFAULT]\nexec_dirs = {self.old}/bin,/bin\n")
        (self.link / "cinder.conf").write_bytes(b"password = \xe9\r\n")
        (self.link / "cinder.conf").chmod(0o640)
        (self.link / "rootwrap.d/os-brick.filters").symlink_to(self.old / "etc/os-brick/os-brick.filters")
        files.put(root / "addon/b1/cinder_backup_status/drop_in.conf", "[DEFAULT]\n")

    @property
    def layout(self):
        layout = {
            "store": "named_directories",
            "units": {"volume": "cinder-volume"},
            "link": str(self.link),
            "prefix": f"{self.root}/venvs/cinder-",
            "naming": [f"{self.root}/etc/sudoers.d/*"],
        }
        paths = {"drop_in": str(self.link / DROP_IN), "addon_root": str(self.root / "addon")}
        unused = {field.name: None for field in fields(HostConfig)}
        return layout_of(HostConfig(**{**unused, **paths, "layout": layout, "user": "cinder"}))

    def activate(self, location, addon):
        return self.layout.activate(str(location), addon)


@pytest.fixture
def host(tmp_path, monkeypatch):
    made = Host(tmp_path)
    monkeypatch.setattr(units, "systemctl", lambda *args: f"{made.unit}\n\n")
    return made


def test_everything_that_names_the_environment_follows_it(host):
    assert host.activate(host.new, "b1")
    assert (host.layout.active(), host.layout.active_build()) == (str(host.new), "b1")
    assert host.unit.read_text() == f"ExecStart={host.new}/bin/cinder-volume\n"
    assert host.sudoers.read_text() == f'secure_path="{host.new}/bin:/bin" {host.root}/venvs/nova-30.0.0/bin\n'
    assert host.sudoers.stat().st_mode & 0o777 == 0o440
    assert f"{host.new}/bin," in (host.link / "rootwrap.conf").read_text()
    assert (host.link / "rootwrap.d/os-brick.filters").readlink().is_relative_to(host.new)
    assert not host.activate(host.new, "b1")


def test_the_sites_files_are_carried_and_the_releases_are_not(host):
    host.activate(host.new, None)
    assert (host.link / "cinder.conf").read_bytes() == b"password = \xe9\r\n"
    assert (host.link / "cinder.conf").stat().st_mode & 0o777 == 0o640
    for name in ("api-paste.ini", "rootwrap.d/volume.filters", "rootwrap.conf.original"):
        assert "release=new" in (host.link / name).read_text()


def test_going_back_takes_a_later_edit_along_and_leaves_no_addon(host):
    host.activate(host.old, "b1")
    host.activate(host.new, "b1")
    (host.link / "cinder.conf").write_text("password = rotated\n")
    host.activate(host.old, None)
    assert (host.link / "cinder.conf").read_text() == "password = rotated\n"
    assert host.layout.active_build() is None
    assert not list((host.old / PACKAGES).iterdir())
    assert not (host.root / "addon" / openstack_ansible.CARRY_OVER_FILE).exists()


@pytest.mark.parametrize("then", ["old", "new"])
def test_a_switch_that_is_cut_short_shows_and_can_go_either_way(host, then):
    host.unit.write_text(f"ExecStart={host.new}/bin/cinder-volume\n")
    assert host.layout.is_half_activated()
    host.activate(getattr(host, then), None)
    assert not host.layout.is_half_activated()
    assert host.layout.active() == str(getattr(host, then))


def test_packages_lent_by_the_system_are_lent_again_and_not_installed(host):
    files.put(host.root / "system/rbd-2.0.egg-info/PKG-INFO", "Name: rbd\n")
    (host.old / PACKAGES / "rbd-2.0.egg-info").symlink_to(host.root / "system/rbd-2.0.egg-info")
    assert contents.read(host.old) == {}
    host.activate(host.new, None)
    assert (host.new / PACKAGES / "rbd-2.0.egg-info/PKG-INFO").exists()


def test_a_target_that_the_tool_could_not_name_is_refused(host):
    with pytest.raises(RolloutError, match=r"Name the target .*/venvs/cinder-<tag>"):
        host.layout.resolve("/opt/elsewhere")


def test_the_stand_in_serves_an_old_process_and_is_hidden_from_a_new_one(tmp_path):
    files.put(tmp_path / "site" / addon_files.STAND_IN_FILE, addon_files.STAND_IN)
    files.put(tmp_path / "site/cinder/volume/api.py", "API = 'stock'\n")
    files.put(
        tmp_path / "site" / addon_files.PATH_FILE, addon_files.path_entry(SimpleNamespace(addon_root=tmp_path), "b1")
    )
    files.put(tmp_path / "b1/cinder_backup_status/__init__.py", "")
    files.put(tmp_path / "b1/cinder_backup_status/services.py", "API = 'add-on'\n")

    def api(add_to_path):
        # As oslo.utils imports a class.
        script = f"""import site, sys; {add_to_path}({str(tmp_path / "site")!r})
__import__("cinder_backup_status.services"); print(sys.modules["cinder_backup_status.services"].API)"""
        return subprocess.check_output([sys.executable, "-IS", "-c", script], text=True, cwd=Path("/")).strip()

    assert (api("sys.path.append"), api("site.addsitedir")) == ("stock", "add-on")
