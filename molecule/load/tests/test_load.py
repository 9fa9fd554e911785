import time

from lab.options import Options
from support import Cloud, Load, Nova, checksum, observe, write_random
from support.rollout import Playbook, upgrade

LONG_BACKUP_MEGABYTES = 760  # Over three minutes at the lab's 4 MB/s.


def test_no_request_and_no_backup_fails():
    upgrade("--tags", "stage", expect="partial")
    cloud = Cloud(job_timeout=600)
    volume = cloud.create_volume()
    Nova(cloud).attach(volume)
    write_random(volume, LONG_BACKUP_MEGABYTES)
    began = time.monotonic()
    backup = cloud.start_backup(volume)
    cloud.wait_until_copying(backup)
    with Load(backup_users=2) as load:
        run = Playbook()
        cloud.wait_for_backup(backup)
        seconds = time.monotonic() - began
        result = run.finish("done")
    print(f"{load.summary()}; the long backup took {seconds:.0f} s")
    assert not load.failures
    assert seconds > 180
    assert any("waits for" in line and backup in line for line in result.output.splitlines())
    assert checksum(cloud.restore(backup), LONG_BACKUP_MEGABYTES) == checksum(volume, LONG_BACKUP_MEGABYTES)
    observe.assert_settled(int(Options.of_running_lab().target), addon=True)
