"""Bad input, and clouds that are not fit to upgrade: one clear message, and nothing changes."""

import pytest
import yaml

from lab import paths
from support import observe, on_host, sql
from support.rollout import upgrade


@pytest.fixture(scope="module", autouse=True)
def nothing_changes():
    before = observe.fingerprint()
    yield
    assert observe.fingerprint() == before


def refusal(*options, **variables):
    result = upgrade(*options, expect="refused", **variables)
    assert result.changed == 0
    assert "Traceback" not in result.output
    assert result.report["error"].splitlines()[0] in result.output
    return result


def clouds_file(tmp_path, **auth):
    clouds = yaml.safe_load(paths.CLOUDS.read_text())
    clouds["clouds"]["lab"]["auth"].update(auth)
    (tmp_path / "clouds.yaml").write_text(yaml.safe_dump(clouds))
    return tmp_path / "clouds.yaml"


def test_unknown_release():
    [message] = refusal(release="Zebra").report["error"].splitlines()
    assert "'Zebra'" in message and "26 (2025.1, Epoxy)" in message


def test_unreachable_cloud(tmp_path):
    [message] = (
        refusal(clouds_file=clouds_file(tmp_path, auth_url="http://127.0.0.1:1/v3")).report["error"].splitlines()
    )
    assert "Cannot reach Keystone at http://127.0.0.1:1" in message


def test_wrong_credentials(tmp_path):
    result = refusal("-vvv", clouds_file=clouds_file(tmp_path, password="not-the-right-one"))
    [message] = result.report["error"].splitlines()
    assert "refused the credentials" in message
    assert "not-the-right-one" not in result.output


@pytest.mark.parametrize(
    "emptied", [["cinder_volume"], ["cinder_api", "cinder_scheduler", "cinder_volume", "cinder_backup"]]
)
def test_empty_group(tmp_path, emptied):
    inventory = yaml.safe_load((paths.ACCESS / "inventory.yml").read_text())
    inventory["all"]["children"].update({group: {} for group in emptied})
    (tmp_path / "inventory.yml").write_text(yaml.safe_dump(inventory))
    [message] = refusal("-i", str(tmp_path / "inventory.yml")).report["error"].splitlines()
    assert "no hosts in" in message and "cinder_volume" in message


def test_limit_that_leaves_a_host_out():
    assert "--limit leaves out cinder3" in refusal("--limit", "!cinder3").report["error"]


def test_a_step_cannot_skip_the_ones_before_it():
    assert "unpin cannot run before stage, pin" in refusal("--tags", "unpin").report["error"]


def test_every_problem_is_reported_at_once():
    sql(
        """INSERT INTO services (host, `binary`, report_count, deleted, disabled, updated_at, rpc_current_version,
            object_current_version)
        VALUES ('retired', 'cinder-backup', 0, 0, 1, '2020-01-01', '2.3', '1.38'),
            ('ancient', 'cinder-scheduler', 0, 0, 1, '2015-01-01', NULL, NULL);
        INSERT INTO backups (id, volume_id, status, host, deleted, created_at)
        VALUES ('stranded', 'gone', 'creating', 'cinder2', 0, '2020-01-01')"""
    )
    on_host("cinder3", r"printf '[DEFAULT]\nvolume_manager = site.Manager\n' > /etc/cinder/cinder.conf.d/site.conf")
    try:
        error = refusal(release=28).report["error"]
    finally:
        sql("DELETE FROM services WHERE host IN ('retired', 'ancient'); DELETE FROM backups WHERE id = 'stranded'")
        on_host("cinder3", "rm /etc/cinder/cinder.conf.d/site.conf")
    for remedy in (
        "Upgrade to 26 first",
        "cinder-manage service remove cinder-backup retired",
        "cinder-manage service remove cinder-scheduler ancient",
        "rollout_give_up=stranded",
        "site.conf on cinder3 sets volume_manager",
    ):
        assert remedy in error


def test_check_mode_gives_the_whole_plan():
    result = upgrade("--check", expect="checked")
    for fact in (
        "wave 1 of 3 (canary): cinder-scheduler",
        "SQL: ALTER TABLE volumes",
        "POINT OF NO RETURN",
        "RPC 3.19",
        "(0 now)",
    ):
        assert fact in result.output.rpartition("TASK [")[2]
    assert len(result.output.splitlines()) <= 80, result.output
    assert (result.changed, result.skipped_tasks) == (0, [])
