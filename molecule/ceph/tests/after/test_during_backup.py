"""One volume's story, in order: each test goes on from the one before."""

from types import SimpleNamespace

import pytest

from ceph.backups import start_and_wait_for_snapshot
from support import Cloud, Nova, checksum, write_random


@pytest.fixture(scope="module")
def cloud():
    return Cloud("lab-member", addon=True)


@pytest.fixture(scope="module")
def story(cloud):
    volume = cloud.create_volume()
    attachment = Nova(cloud).attach(volume)
    write_random(volume, 48)
    return SimpleNamespace(volume=volume, attachment=attachment, first_bytes=checksum(volume))


def test_live_migration_and_extend_during_a_backup(cloud, story):
    nova = Nova(cloud)
    story.full = start_and_wait_for_snapshot(cloud, story.volume)

    story.attachment = nova.live_migrate(story.attachment)
    during = nova.extend(story.volume, 2)
    write_random(story.volume, 8, offset_megabytes=40)  # Where the backup has not yet read.
    write_random(story.volume, 16, offset_megabytes=1500)

    assert during["backup_status"] == "backing-up"
    old_client = Cloud("lab-member")
    assert (old_client.volume(story.volume)["status"], Nova(old_client).status(story.volume)) == (
        "in-use",
        "backing-up",
    )
    assert cloud.backup(story.full)["status"] == "creating"
    assert cloud.wait_for_backup(story.full)["size"] == 1
    after = cloud.wait_for_volume(story.volume, status="in-use", backup_status=None, size=2)
    assert [attached["attachment_id"] for attached in after["attachments"]] == [story.attachment["id"]]


def test_the_backup_holds_the_bytes_of_its_start(cloud, story):
    assert checksum(story.volume, 1024) != story.first_bytes

    assert checksum(cloud.restore(story.full)) == story.first_bytes


def test_the_next_incremental_survives_a_migration_and_restores_right(cloud, story):
    second_bytes = checksum(story.volume)
    incremental = start_and_wait_for_snapshot(cloud, story.volume, incremental=True)

    Nova(cloud).live_migrate(story.attachment, "compute3")
    write_random(story.volume, 1, offset_megabytes=1515)

    assert cloud.backup(incremental)["status"] == "creating"
    ended = cloud.wait_for_backup(incremental)
    assert (ended["is_incremental"], ended["size"]) == (True, 2)
    assert checksum(cloud.restore(incremental)) == second_bytes


def test_the_full_backup_still_restores_after_the_incremental_grew_its_image(cloud, story):
    assert checksum(cloud.restore(story.full)) == story.first_bytes
