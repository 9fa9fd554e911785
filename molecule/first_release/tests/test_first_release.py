"""The tests run in order, on one cloud. They use only the public playbooks and modules, of both versions."""

import json
from types import SimpleNamespace

import pytest

from day2.tools import module, wait_until
from support import Cloud, Nova, checksum, observe, on_host, sql, write_random
from support.rollout import Playbook, checkout_of, rollback, upgrade

FIRST_RELEASE = "6e6ed1d"
BACKUP_MEGABYTES = 320  # At the lab's 4 MB/s, it is still running when today's rollout begins.


def builds():
    return {seen["addon"] for seen in observe.processes().values()}


def stored(volume_id):
    columns = "status, backup_status, backup_status_hold, backup_status_owner, backup_status_since"
    return sql(f"SELECT {columns} FROM volumes WHERE id = '{volume_id}'")[0]


@pytest.fixture(scope="module")
def cloud():
    return Cloud(addon=True)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """1.0.0, from the repository's history, with its add-on rolled out and the gate open."""
    collection = checkout_of(FIRST_RELEASE, tmp_path_factory.mktemp("first-release"))
    assert "\nversion: 1.0.0\n" in (collection / "galaxy.yml").read_text()
    upgrade(collection=collection, release=25)
    return SimpleNamespace(builds=builds(), hold=lambda: upgrade(collection=collection, hold=True, expect="held"))


@pytest.fixture(scope="module")
def failures(first, cloud):
    """A real failed backup and a real failed restore. By volume: the backup status, and the backup that owns it."""
    unreadable, half_restored = cloud.create_volume(), cloud.create_volume()
    lost = cloud.create_backup(half_restored)
    on_host("infra", f"rm /srv/shared/volumes/volume-{unreadable} /srv/shared/backups/*/*/{lost}/*")
    failed = cloud.start_backup(unreadable)
    cloud.call("POST", f"/backups/{lost}/restore", {"restore": {"volume_id": half_restored}})
    expected = {unreadable: ("error_backing-up", failed), half_restored: ("error_restoring", lost)}
    wait_until(lambda: all(stored(one)["backup_status"] == expected[one][0] for one in expected), "both jobs fail")
    return expected


@pytest.fixture(scope="module")
def running(first, failures, cloud):
    """A backup that begins while 1.0.0 holds its rollout."""
    first.hold()
    volume_id = cloud.create_volume()
    Nova(cloud).attach(volume_id)
    write_random(volume_id, BACKUP_MEGABYTES)
    backup_id = cloud.start_backup(volume_id)
    cloud.wait_until_copying(backup_id)
    assert (stored(volume_id)["status"], stored(volume_id)["backup_status"]) == ("in-use", "backing-up")
    return SimpleNamespace(volume=volume_id, backup=backup_id)


def shown(volume_ids):
    volumes = module("backup_status_info", volumes=list(volume_ids))["volumes"]
    return {volume["id"]: (volume["backup_status"], volume["backup_status_owner"]) for volume in volumes}


def test_a_rollout_that_it_finished_stays(first):
    assert "past its point of no return" in rollback(expect="refused").report["error"]


def test_a_rollout_that_it_held_is_rolled_back(first, failures):
    first.hold()
    assert observe.pins()
    rollback()
    assert (builds(), observe.pins()) == (first.builds, {})
    observe.assert_settled(25, addon=True)
    assert shown(failures) == failures


def test_status_reads_its_gate_pins_and_held_rollout(running):
    result = Playbook("status").finish()
    status = json.loads((result.directory / "status.json").read_text())
    assert (status["gate"], status["rollout"], status["stuck"]) == ("open", "open", []), result.output
    assert {"binary": "cinder-volume", "rpc": "3.19", "objects": "1.39"} in status["pins"]
    assert [job["id"] for job in status["jobs"]] == [running.backup]


def test_the_modules_read_its_rows(running, failures):
    expected = {**failures, running.volume: ("backing-up", running.backup)}
    assert shown(expected) == expected
    result = module("backup_status_repair", min_age=0)
    assert sorted(found["code"] for found in result["findings"]) == ["failed_backup", "failed_restore"]
    assert not result["changed"]


def test_its_rollout_is_finished_with_todays_addon(first, running, failures, cloud):
    before = {volume_id: stored(volume_id) for volume_id in failures}
    assert cloud.backup(running.backup)["status"] == "creating"
    upgrade()
    assert builds().isdisjoint(first.builds)
    assert observe.pins() == {}
    observe.assert_settled(26, addon=True)
    assert {volume_id: stored(volume_id) for volume_id in failures} == before
    assert shown([*failures, running.volume]) == {**failures, running.volume: (None, None)}


def test_its_backup_restores_whole(running, cloud):
    assert checksum(cloud.restore(running.backup)) == checksum(running.volume)


def test_its_marks_can_be_cleared(failures, cloud):
    module("backup_status", volumes=list(failures), state="absent", force=True)
    for volume_id in failures:
        assert stored(volume_id) == {**dict.fromkeys(stored(volume_id)), "status": "available"}
