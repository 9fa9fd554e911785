"""The tests run in order, on one cloud. Each hop is taken, used, rolled back, and taken again."""

import pytest

import tree
from support import Cloud, Nova, checksum, lab, observe, write_random
from support.rollout import rollback, upgrade

FIRST, *LATER = sorted(tree.supported(tree.ROOT))
MEGABYTES = 4


class Tenant:
    """One attached volume, and one chain of incremental backups of it."""

    def __init__(self):
        self.cloud = Cloud(addon=True)
        self.nova, self.volume = Nova(self.cloud), self.cloud.create_volume()
        self.attachment = self.nova.attach(self.volume)
        self.backups = {}

    def write_and_back_up(self):
        write_random(self.volume, MEGABYTES, offset_megabytes=len(self.backups) * MEGABYTES // 2)
        backup = self.cloud.create_backup(self.volume, incremental=bool(self.backups))
        self.cloud.wait_for_volume(self.volume, status="in-use")
        self.backups[backup] = checksum(self.volume)
        return backup

    def live_migrate(self):
        self.attachment = self.nova.live_migrate(self.attachment)
        self.cloud.wait_for_volume(self.volume, status="in-use")


@pytest.fixture(scope="module")
def tenant():
    lab("wheels", *map(str, LATER))
    lab("up", "--from", str(FIRST), "--to", str(LATER[0]), "--hosts", "2")
    tenant = Tenant()
    tenant.write_and_back_up()
    return tenant


@pytest.mark.parametrize("release", LATER)
def test_the_old_release_goes_on_with_what_the_new_one_made(tenant, release):
    cloud, has_no_return = tenant.cloud, release == 26
    report = upgrade(release=release, hold=has_no_return, expect="held" if has_no_return else "done").report
    assert report["way_back"].startswith("The point of no return") == has_no_return
    assert report["can_roll_back"]
    backup, made = tenant.write_and_back_up(), cloud.create_volume()
    tenant.live_migrate()

    back = rollback().report
    assert {seen["release"] for seen in observe.processes().values()} == {str(release - 1)}
    cloud.restore(backup, made)
    assert checksum(made) == tenant.backups[backup]
    cloud.delete_volume(made)
    tenant.write_and_back_up()
    tenant.live_migrate()

    again = upgrade(release=release).report
    print(f"{again['goal']}: {again['seconds']:.0f} s, and {back['seconds']:.0f} s back")
    assert again["can_roll_back"] != has_no_return
    observe.assert_settled(release, addon=True)


def test_what_each_release_stored_is_whole_in_the_last(tenant):
    assert len(set(tenant.backups.values())) == 1 + 2 * len(LATER)
    assert checksum(tenant.volume) == list(tenant.backups.values())[-1]
    assert {backup: checksum(tenant.cloud.restore(backup)) for backup in tenant.backups} == tenant.backups
