"""Which backup service the scheduler chooses, and how long it waits for one."""

from unittest import mock

import pytest

SILENT = "updated_at = '2001-01-01 00:00:00'"


@pytest.fixture
def second_service(cloud):
    cloud.start("backup", "two", service_name="backup")
    yield
    del cloud.services["backup", "two"]
    cloud.sql("DELETE FROM services WHERE host = 'two'")
    cloud.sql("UPDATE services SET disabled = FALSE WHERE host = 'one'")
    cloud.heartbeat()


@pytest.fixture
def clock(cloud, configure):
    """Each sleep of the scheduler's takes ten of its 60 seconds."""
    configure("backup_service_wait", 60, "backup_status")
    with (
        mock.patch("cinder_backup_status.scheduling.time") as clock,
        mock.patch.dict("cinder_backup_status.scheduling.OUTAGES"),
    ):
        clock.monotonic = lambda: 10 * clock.sleep.call_count
        yield clock


def change_services(cloud, change, hosts="'one', 'two'"):
    cloud.sql(f"UPDATE services SET {change} WHERE host IN ({hosts}) AND topic = 'cinder-backup'")


@pytest.mark.parametrize("change", ["disabled = TRUE", SILENT])
def test_it_skips_disabled_and_silent_services(cloud, second_service, change):
    change_services(cloud, change, "'one'")
    volume = cloud.volume()
    for _ in range(8):
        cloud.start_backup(volume)
    assert cloud.sql("SELECT DISTINCT host, status FROM backups WHERE NOT deleted") == [("two", "available")]


def test_a_silent_service_gets_the_backup_when_there_is_no_other(cloud, second_service):
    change_services(cloud, "disabled = TRUE", "'two'")
    change_services(cloud, SILENT, "'one'")
    cloud.start_backup(cloud.volume())
    assert cloud.sql("SELECT host, status FROM backups WHERE NOT deleted") == [("one", "available")]


def test_a_scheduler_that_has_just_started_asks_for_capabilities_and_waits(cloud, configure):
    configure("backup_service_wait", 30, "backup_status")
    volume = cloud.volume()
    cloud.scheduler.driver.host_manager.backup_service_states.clear()
    assert cloud.backup(cloud.start_backup(volume))["status"] == "available"


def test_backups_wait_out_a_cordon_but_share_one_deadline(cloud, second_service, clock):
    volume = cloud.volume()
    change_services(cloud, "disabled = TRUE")
    clock.sleep.side_effect = lambda _: change_services(cloud, "disabled = FALSE")
    assert cloud.backup(cloud.start_backup(volume))["status"] == "available"
    change_services(cloud, "disabled = TRUE")
    clock.sleep.side_effect = None
    assert [cloud.backup(cloud.start_backup(volume))["status"] for _ in range(3)] == ["error"] * 3
    assert clock.sleep.call_count == 1 + 6


@pytest.mark.parametrize(("change", "sleeps"), [("disabled = TRUE", 6), (SILENT, 0)])
def test_other_hosts_backups_do_not_prolong_the_wait_for_one_host(
    cloud, configure, second_service, clock, change, sleeps
):
    from cinder import context, objects

    configure("backup_use_same_host", True)
    other = objects.Volume.get_by_id(context.get_admin_context(), cloud.volume())
    cloud.store(volume := cloud.volume(), host="two@files#files")
    change_services(cloud, change, "'two'")

    def schedule_the_other(_):
        if clock.sleep.call_count < 100:
            cloud.scheduler.driver.host_manager.get_backup_host(other, None)

    clock.sleep.side_effect = schedule_the_other
    assert cloud.backup(cloud.start_backup(volume))["status"] == "error"
    assert clock.sleep.call_count == sleeps
