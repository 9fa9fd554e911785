import tree
from support import Cloud, Nova, checksum, lab, observe, write_random
from support.rollout import upgrade

FIRST, *LATER = sorted(tree.supported(tree.ROOT))
MEGABYTES = 4


def test_what_each_release_stored_is_whole_in_the_last():
    lab("wheels", *map(str, LATER))
    lab("up", "--from", str(FIRST), "--to", str(LATER[0]), "--hosts", "2")
    cloud = Cloud(addon=True)
    nova, volume = Nova(cloud), cloud.create_volume()
    attachment = nova.attach(volume)
    stored = {}

    # Each release overwrites a part of the volume, and adds to one chain of incremental backups.
    for step, release in enumerate(LATER):
        write_random(volume, MEGABYTES, offset_megabytes=step * MEGABYTES // 2)
        stored[cloud.create_backup(volume, incremental=bool(stored))] = last = checksum(volume)
        report = upgrade(release=release).report
        print(f"{report['goal']}: {report['seconds']:.0f} s")
        observe.assert_settled(release, addon=True)

    assert len(set(stored.values())) == len(LATER)
    assert checksum(volume) == last
    nova.live_migrate(attachment)
    cloud.wait_for_volume(volume, status="in-use", backup_status=None)
    assert {backup: checksum(cloud.restore(backup)) for backup in stored} == stored
