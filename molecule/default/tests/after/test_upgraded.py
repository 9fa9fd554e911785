import json

import pytest

from support import Cloud, Nova, checksum, lab, observe, on_host, sql, write_random
from support.rollout import Playbook, rollback, upgrade

testinfra_hosts = ["ansible://cinder_api"]


@pytest.fixture(scope="module")
def cloud():
    return Cloud(addon=True)


def named(cloud, name):
    [volume] = cloud.call("GET", f"/volumes/detail?name={name}")["volumes"]
    return volume


@pytest.mark.parametrize("unit", observe.UNITS)
def test_every_service_runs(host, unit):
    assert host.service(unit).is_running
    assert host.file("/opt/cinder/current").linked_to == "/opt/cinder/releases/26"


def test_the_cloud_is_settled_and_every_process_has_the_new_cap():
    observe.assert_settled(26, addon=True)
    assert observe.caps() == {"3.20"}


def test_a_failed_backup_moved_to_the_new_field(cloud):
    volume = named(cloud, "failed-earlier")
    assert sql(f"SELECT status, backup_status FROM volumes WHERE id = '{volume['id']}'") == [
        {"status": "in-use", "backup_status": "error_backing-up"}
    ]
    assert (volume["status"], volume["backup_status"]) == ("in-use", "error_backing-up")


def test_the_backup_that_ran_while_the_gate_opened_ends_right(cloud):
    volume = named(cloud, "backing-up-at-the-gate")["id"]
    [backup] = cloud.call("GET", f"/backups?volume_id={volume}")["backups"]
    cloud.wait_for_backup(backup["id"])
    # The canary is made after the gate has opened.
    [canary] = sql("SELECT MAX(created_at) made FROM volumes WHERE display_name = 'rollout-cinder-canary'")
    assert cloud.backup(backup["id"])["updated_at"] > canary["made"].replace(" ", "T")
    cloud.wait_for_volume(volume, status="in-use", backup_status=None)
    assert checksum(cloud.restore(backup["id"]), 480) == checksum(volume, 480)


def test_live_migration_and_extend_during_a_backup(cloud):
    nova = Nova(cloud)
    volume = cloud.create_volume()
    attachment = nova.attach(volume)
    write_random(volume, 48)
    expected = checksum(volume, 48)
    backup = cloud.start_backup(volume)
    cloud.wait_until_copying(backup)
    assert Cloud().volume(volume)["status"] == "backing-up"
    nova.live_migrate(attachment)
    assert nova.extend(volume, 2)["backup_status"] == "backing-up"
    assert cloud.wait_for_backup(backup)["size"] == 1
    assert checksum(cloud.restore(backup), 48) == expected


def test_it_is_too_late_to_roll_back():
    assert "past its point of no return" in rollback(expect="refused").report["error"]


def test_status_reports_a_stock_process_and_upgrade_mends_it():
    blind = Playbook("status", cloud="no-such-cloud").finish()
    assert blind.code != 0
    assert "Gate: open" in blind.output and "Stuck: unknown" in blind.output

    healthy = Playbook("status").finish()
    assert healthy.code == 0, healthy.output
    assert json.loads((healthy.directory / "status.json").read_text())["gate"] == "open"

    on_host("cinder2", "rm /etc/cinder/cinder.conf.d/*.conf && systemctl restart cinder-scheduler")
    drifted = Playbook("status").finish()
    assert drifted.code != 0
    assert "cinder-scheduler on cinder2 runs without the add-on" in drifted.output

    assert [(event["host"], event["service"]) for event in upgrade().report["timeline"]] == [
        ("cinder2", "cinder-scheduler")
    ]
    assert Playbook("status").finish().code == 0


def test_no_helper_outlives_its_run(host):
    assert not host.file("/run/rollout-cinder").exists
    assert host.run("pgrep --full 'memfd_creat[e]'").rc == 1


def test_status_fails_for_what_is_down_and_still_has_its_table():
    on_host("cinder2", "systemctl stop cinder-volume")
    lab("stop-host", "cinder1")
    result = Playbook("status").finish()
    assert result.code != 0
    for fact in ("cinder-volume on cinder2 is down", "cinder1 cannot be reached", "Gate: open", "As of 20"):
        assert fact in result.output
