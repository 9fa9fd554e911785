import pytest

from ceph.backups import start_and_wait_for_snapshot
from support import ApiError, Cloud, Nova, write_random


def test_stock_refuses_live_migration_and_extend_during_a_backup():
    cloud = Cloud("lab-member")
    nova = Nova(cloud)
    volume = cloud.create_volume()
    attachment = nova.attach(volume)
    write_random(volume, 16)

    backup = start_and_wait_for_snapshot(cloud, volume)
    with pytest.raises(ApiError, match=r"400 .*backing-up"):
        nova.live_migrate(attachment)
    with pytest.raises(ApiError, match=r"400 .*status must be"):
        nova.extend(volume, 2)

    cloud.wait_for_backup(backup)
