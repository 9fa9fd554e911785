"""Nova's calls for a live migration, on a volume that is being backed up and on one that is not."""

from __future__ import annotations

from collections.abc import Iterator

from bench import labs
from bench.results import Figure, timed
from support import Cloud, Nova, write_random

# The lab's backups write 4 MB a second.
MEGABYTES_A_REPEAT = 24


def measure(repeats: int) -> Iterator[Figure]:
    labs.with_addon()
    cloud = Cloud(addon=True)
    nova = Nova(cloud)
    busy, idle = cloud.create_volume(), cloud.create_volume()
    write_random(busy, MEGABYTES_A_REPEAT * repeats)
    attachments = {volume: nova.live_migrate(nova.attach(volume)) for volume in (busy, idle)}
    taken: dict[str, list[float]] = {busy: [], idle: []}
    backup = cloud.start_backup(busy)
    cloud.wait_until_copying(backup)
    while cloud.volume(busy)["backup_status"] == "backing-up":
        for volume in (busy, idle) if len(taken[busy]) % 2 else (idle, busy):
            seconds, attachments[volume] = timed(nova.live_migrate, attachments[volume])
            taken[volume].append(1000 * seconds)
    cloud.wait_for_backup(backup)
    cloud.delete_backup(backup)
    for volume, attachment in attachments.items():
        assert [each["attachment_id"] for each in cloud.volume(volume)["attachments"]] == [attachment["id"]]
        nova.detach(attachment)
        cloud.delete_volume(volume)
    # The backup may have ended during the last pair.
    yield Figure("A live migration during a backup", "ms", taken[busy][:-1], taken[idle][:-1], "no backup", cost=1.1)
