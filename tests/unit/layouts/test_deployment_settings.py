import pytest
import yaml
from ansible_collections.rollout.cinder.plugins.plugin_utils._report.deployment_settings import text

SETTINGS = {"addon_root": "/opt/addon/", "drop_in_dir": "/etc/cinder/cinder.conf.d", "release": None}
KINDS = ("api", "scheduler", "volume", "backup")


def kolla(settings, code, packages):
    return text("kolla.yml.j2", settings, code, "26.3.0", packages)


def test_kolla_gets_the_tag_as_text_and_the_mounts_for_every_service():
    found = yaml.safe_load(kolla(SETTINGS, {"location": "2025.10", "addon": "b1"}, "/venv/packages"))
    assert found["cinder_tag"] == "2025.10"
    assert found["cinder_backup_status_volumes"] == [
        "/opt/addon:/opt/addon:ro",
        "/opt/addon/.containers/b1/cinder-backup-status.pth:/venv/packages/cinder-backup-status.pth:ro",
        "/opt/addon/.containers/b1/conf.d:/etc/cinder/cinder.conf.d:ro",
    ]
    assert {found[f"cinder_{kind}_extra_volumes"] for kind in KINDS} == {
        "{{ cinder_extra_volumes + cinder_backup_status_volumes }}"
    }


def test_kollas_file_warns_of_its_upgrade_command():
    written = kolla(SETTINGS, {"location": "2025.1", "addon": None}, "/venv/packages")
    assert "does NOT protect Cinder from `kolla-ansible upgrade`" in written
    assert "--skip-tags cinder" in written


@pytest.mark.parametrize(
    ("tag", "release", "version", "pinned"),
    [
        ("31.0.0", None, "26.3.0", False),
        ("31.0.0", "26", "26.3.1.dev4", False),
        ("31.0.0", "26", "26.3.0", True),
        ("rollout-26", None, "26.3.0", True),
    ],
)
def test_openstack_ansible_is_held_only_at_a_release_that_it_may_not_know(tag, release, version, pinned):
    code = {"location": f"/openstack/venvs/cinder-{tag}", "addon": None}
    found = yaml.safe_load(text("openstack-ansible.yml.j2", {**SETTINGS, "release": release}, code, version, None))
    pins = {
        "cinder_venv_tag": tag,
        "cinder_git_install_branch": "26.3.0",
        "cinder_upper_constraints_url": "https://releases.openstack.org/constraints/upper/2025.1",
    }
    assert (found or {}) == (pins if pinned else {})


def test_openstack_ansible_gives_each_new_environment_the_addon():
    code = {"location": "/openstack/venvs/cinder-31.0.0", "addon": "b1"}
    found = yaml.safe_load(text("openstack-ansible.yml.j2", SETTINGS, code, "26.3.0", None))
    command = "-+/bin/sh /opt/addon/carry-over.sh {{ cinder_bin | dirname }}"
    assert found.pop("cinder_backup_status_init_overrides") == {"Service": {"ExecStartPre": command}}
    assert found == {f"cinder_{kind}_init_overrides": "{{ cinder_backup_status_init_overrides }}" for kind in KINDS}


def test_only_images_have_something_to_tell_kolla():
    assert kolla(SETTINGS, {"location": "/opt/venv", "addon": "b1"}, None) == ""
