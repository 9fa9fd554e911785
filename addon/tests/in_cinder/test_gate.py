"""The gate, the online migration and its reverse, and a stock process behind an open gate."""

import datetime

import pytest

from cinder_backup_status import store

COPYING = "continue_backup"


def counts(cloud):
    status = cloud.command("status")
    return status["rows_to_split"], status["split_rows"], status["split_jobs"]


@pytest.mark.parametrize(
    ("attached", "until", "stored", "hold"),
    [
        (True, "get_backup_device", "in-use", "size"),
        (True, COPYING, "in-use", "size"),
        (False, COPYING, "backing-up", "volume"),
    ],
)
def test_a_backup_that_was_running_when_the_gate_opened_ends_right(cloud, attached, until, stored, hold):
    cloud.command("gate", "shut")
    volume = cloud.volume(attached)
    backup = cloud.start_backup(volume, until=until)
    assert cloud.command("gate", "open")["changed"]
    assert cloud.command("migrate") == {"changed": True, "done": 1, "remaining": 0}  # not the temporary clone
    columns = "status, backup_status, backup_status_hold, backup_status_owner"
    assert cloud.stored(volume, columns) == (stored, "backing-up", hold, backup)
    assert counts(cloud) == (0, 1, 1)
    cloud.bus.run()
    assert cloud.stored(volume) == ("in-use" if attached else "available", None)
    assert (cloud.backup(backup)["status"], counts(cloud)) == ("available", (0, 0, 0))


def test_a_restore_that_was_running_when_the_gate_opened_ends_right(cloud):
    volume = cloud.volume()
    backup = cloud.start_backup(volume)
    cloud.command("gate", "shut")
    cloud.try_restore(backup, volume)
    cloud.command("gate", "open")
    cloud.command("migrate")
    assert cloud.stored(volume, "status, backup_status_owner") == ("restoring-backup", backup)
    cloud.bus.run()
    assert cloud.stored(volume) == ("available", None)


def test_migrate_and_fold_every_state(cloud):
    expected = {
        ("error_backing-up", False): [("available", "error_backing-up"), ("available", None)],
        ("error_backing-up", True): [("in-use", "error_backing-up"), ("in-use", None)],
        ("backing-up", False): [("backing-up", "backing-up"), ("backing-up", None)],
        ("backing-up", True): [("in-use", "backing-up"), ("backing-up", None)],
        ("restoring-backup", False): [("restoring-backup", "restoring-backup"), ("restoring-backup", None)],
        ("error_restoring", False): [("error_restoring", "error_restoring"), ("error_restoring", None)],
        ("error", False): [("error", None), ("error", None)],
    }
    volumes = {}
    for (status, attached), forms in expected.items():
        cloud.store(volume := cloud.volume(attached), status=status)
        volumes[volume] = forms
    cloud.store(deleted := cloud.volume(), status="backing-up", deleted=True)
    volumes[deleted] = [("backing-up", None)] * 2
    shown = cloud.call("GET", "/volumes/detail")

    assert cloud.command("migrate", "--max-count", "4", code=1) == {"changed": True, "done": 4, "remaining": 2}
    assert cloud.command("migrate", "--pause", "0.01")["done"] == 2
    assert cloud.command("migrate") == {"changed": False, "done": 0, "remaining": 0}
    assert all(cloud.stored(volume) == forms[0] for volume, forms in volumes.items())
    assert cloud.call("GET", "/volumes/detail") == shown

    assert "gate shut" in cloud.command("fold", code=2)["error"]
    cloud.command("gate", "shut")
    assert "gate open" in cloud.command("migrate", code=2)["error"]
    assert "fold" in cloud.command("db", "drop", code=2)["error"]
    assert cloud.command("fold", "--max-count", "5", code=1)["remaining"] == 1
    assert cloud.command("fold") == {"changed": True, "done": 1, "remaining": 0}
    assert all(cloud.stored(volume) == forms[1] for volume, forms in volumes.items())
    assert "cinder-backup on one" in cloud.command("db", "drop", code=2)["error"]


def test_a_split_job_keeps_its_form_after_the_gate_is_shut(cloud):
    volume = cloud.volume(attached=True)
    cloud.start_backup(volume, until=COPYING)
    cloud.command("gate", "shut")
    assert cloud.command("fold") == {"changed": False, "done": 0, "remaining": 1}
    assert cloud.try_detach(volume).status_int == 200
    cloud.bus.run()
    assert cloud.stored(volume) == ("available", None)


def test_a_claim_reads_the_gate_in_its_own_statement(cloud, monkeypatch):
    answers = iter([True, False])
    cloud.command("gate", "shut")
    volume = cloud.volume(attached=True)
    monkeypatch.setattr(store, "gate_is_open", lambda _: next(answers))
    assert cloud.try_backup(volume).status_int == 202
    assert cloud.stored(volume) == ("backing-up", None)


def test_new_jobs_keep_the_old_form_while_a_stock_service_is_alive(cloud):
    volume = cloud.volume(attached=True)
    # What a stock process leaves: a heartbeat that is newer than the mark.
    cloud.sql("UPDATE backup_status_services SET seen_at = :then WHERE before_copy IS NULL", then="2001-01-01 00:00:00")
    try:
        stock = [{"binary": "cinder-scheduler", "host": "one"}, {"binary": "cinder-backup", "host": "one"}]
        assert cloud.command("status")["stock_services"] == stock
        cloud.start_backup(volume, until=COPYING)
        assert cloud.stored(volume) == ("backing-up", None)
        assert "cinder-backup on one" in cloud.command("migrate", code=2)["error"]
        cloud.command("gate", "shut")
        assert "cinder-backup on one" in cloud.command("gate", "open", code=2)["error"]
        long_ago = store.now() - datetime.timedelta(days=2)
        cloud.sql("UPDATE services SET updated_at = :then WHERE topic = 'cinder-scheduler'", then=str(long_ago))
        assert cloud.command("status")["stock_services"] == stock[1:]
    finally:
        cloud.heartbeat()
    assert cloud.command("status")["stock_services"] == []


def test_stock_code_that_moves_a_stored_lock_ends_it(cloud):
    volume = cloud.volume()
    first = cloud.start_backup(volume, until=COPYING)
    cloud.bus.queue.clear()
    # A stock backup service starts and cleans up; then a stock API accepts another backup.
    cloud.store(volume, status="available")
    cloud.sql("UPDATE backups SET status = 'error'")
    assert cloud.state(volume) == ("available", None)
    cloud.command("gate", "shut")
    second = cloud.try_backup(volume).json["backup"]["id"]
    cloud.store(volume, backup_status="backing-up", backup_status_hold="volume", backup_status_owner=first)
    cloud.bus.run()
    assert (cloud.backup(second)["status"], cloud.stored(volume)) == ("available", ("available", None))


@pytest.mark.parametrize("ours_ends_first", [False, True])
def test_a_stock_apis_backup_on_top_of_a_split_one(cloud, ours_ends_first):
    volume = cloud.volume(attached=True)
    first = cloud.start_backup(volume, until=COPYING)
    ours = cloud.bus.take(COPYING)
    cloud.store(volume, backup_status=None)  # what a stock API sees
    cloud.command("gate", "shut")
    second = cloud.try_backup(volume).json["backup"]["id"]
    cloud.store(volume, backup_status="backing-up", backup_status_hold="nothing", backup_status_owner=first)
    cloud.bus.run(until=COPYING)
    cloud.bus.queue.insert(0 if ours_ends_first else 1, ours)
    cloud.bus.run()
    assert [cloud.backup(each)["status"] for each in (first, second)] == ["available"] * 2
    assert cloud.stored(volume) == ("in-use", None)
