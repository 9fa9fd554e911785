"""The tests run in order, on one cloud."""

import shutil
import time

import pytest

from support import Cloud, Load, Nova, observe, on_host, sql, write_random
from support.calls import rpc_calls
from support.hosts import CHECKOUT
from support.rollout import Playbook, rollback, upgrade


@pytest.fixture(scope="module")
def stock_schema():
    return observe.schema()


def long_backup(cloud, megabytes):
    volume = cloud.create_volume()
    Nova(cloud).attach(volume)
    write_random(volume, megabytes)
    backup = cloud.start_backup(volume)
    cloud.wait_until_copying(backup)
    return volume, backup


@pytest.mark.parametrize("steps", ["stage", "stage,pin", "stage,pin,schema_expand"])
def test_rollback_before_any_restart(steps, stock_schema):
    before = observe.processes()
    upgrade("--tags", steps, expect="partial")
    rollback(expect="unchanged" if steps == "stage" else "done")
    assert observe.processes() == before
    assert observe.pins() == {}
    if steps != "stage":
        assert observe.schema() == stock_schema


def test_a_stock_scheduler_sends_nothing_to_a_backup_service_that_stayed_down():
    scripts = "/opt/cinder/releases/*/bin/cinder-backup"
    on_host("cinder1", f"chmod -x {scripts}")
    assert "did not come up on its old code either" in upgrade(expect="failed").report["error"]
    cloud = Cloud()
    backups = [cloud.start_backup(cloud.create_volume()) for _ in range(9)]
    deadline = time.monotonic() + 30
    while None in (hosts := {row["host"] for row in sql("SELECT host FROM backups")}):
        assert time.monotonic() < deadline
    assert "cinder1" not in hosts
    for backup in backups:
        cloud.wait_for_backup(backup)

    on_host("cinder1", f"chmod +x {scripts}")
    rollback()
    observe.assert_settled(25, addon=False)


def test_a_service_that_answers_but_has_no_working_driver_is_put_back():
    packages = "/opt/cinder/releases/26/lib/python3.11/site-packages"
    broken = {
        f"{packages}/cinder/backup/drivers/posix.py": "PosixBackupDriver",
        f"{packages}/cinder_lab_driver.py": "FileDriver",
    }
    for file, driver in broken.items():
        on_host("cinder2", f"cp -a {file} {file}.kept && echo '{driver}.check_for_setup_error = None' >> {file}")
    result = upgrade(start_timeout=25, expect="failed")
    for file in broken:
        on_host("cinder2", f"mv {file}.kept {file}")
    for kind in ("backup", "volume"):
        assert f"cinder-{kind} on cinder2 did not come up: it reported no working driver" in result.report["error"]
        assert f"cinder-{kind} on cinder2 is back on its old code" in result.report["error"]
    assert "To go back: ansible-playbook rollout.cinder.rollback" in result.output
    assert [observe.processes()[host, "cinder-volume"]["release"] for host in observe.HOSTS] == ["26", "25", "25"]


def test_rollback_of_a_roll_that_stopped_half_way(stock_schema):
    rollback()
    observe.assert_settled(25, addon=False)
    assert observe.schema() == stock_schema


def test_a_busy_service_is_left_running_until_its_job_is_given_up():
    cloud = Cloud()
    _volume, backup = long_backup(cloud, 1000)
    busy_host = sql(f"SELECT host FROM backups WHERE id = '{backup}'")[0]["host"]
    result = upgrade(drain_timeout=5, expect="waiting")
    assert backup in result.report["error"]
    assert f"rollout_give_up={backup}" in result.output
    assert [place for place, seen in observe.processes().items() if seen["release"] == "25"] == [
        (busy_host, "cinder-backup")
    ]
    assert cloud.backup(backup)["status"] == "creating"
    assert "cinder-volume" in observe.pins()
    assert not sql("SELECT host FROM services WHERE disabled AND host LIKE 'cinder%'")

    upgrade(give_up=backup, hold=True, expect="held")
    assert cloud.backup(backup)["status"] == "error"


def test_rollback_of_the_whole_fleet_under_load(stock_schema):
    with Load(backup_users=2) as load:
        rollback()
    print(load.summary())
    assert not load.failures
    observe.assert_settled(25, addon=False)
    assert observe.schema() == stock_schema
    rollback(expect="unchanged")


def test_a_release_upgrade_without_the_addon_under_load():
    with Load(backup_users=2) as load:
        upgrade(addon_state="absent")
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=False)
    assert observe.caps() == {"3.20"}


def test_the_addon_alone_and_no_message_is_lost_to_a_stopping_service():
    with rpc_calls() as calls:
        work = {step["name"]: step["work"] for step in upgrade().report["steps"]}
    print(calls)
    assert calls["answered"] > 500 and not calls["lost"]
    assert work["schema_expand"] == ["add the add-on's columns and tables"]
    observe.assert_settled(26, addon=True)


def test_a_new_build_of_the_addon_alone(tmp_path):
    copy = tmp_path / "collections/ansible_collections/rollout/cinder"
    for part in ("addon", "meta", "playbooks", "plugins", "roles"):
        shutil.copytree(CHECKOUT / part, copy / part)
    (copy / "addon/cinder_backup_status/next_build.py").write_text("# Any change makes a new build.\n")
    before = {seen["addon"] for seen in observe.processes().values()}
    Playbook(collection=tmp_path).finish("done")
    assert before.isdisjoint(seen["addon"] for seen in observe.processes().values())
    observe.assert_settled(26, addon=True)


def test_removal_leaves_stock_schema_and_behaviour(stock_schema):
    cloud = Cloud(addon=True)
    failed = cloud.create_volume()
    cloud.volume_action(failed, "os-set_backup_status", backup_status="error_restoring")
    volume, backup = long_backup(cloud, 64)
    with Load() as load:
        upgrade(addon_state="absent")
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=False)
    assert observe.schema() == stock_schema
    assert cloud.backup(backup)["status"] == "available"
    assert [cloud.volume(one)["status"] for one in (volume, failed)] == ["in-use", "error_restoring"]
    upgrade(addon_state="absent", expect="unchanged")
