"""A stock backup service's start fails whatever names it, and a stock scheduler's start fails backups."""

import threading
from concurrent.futures import ThreadPoolExecutor

from support import Cloud, checksum, observe, on_host, sql, write_random
from support.hosts import until
from support.load import CountedCloud
from support.rollout import rollback, upgrade
from support.tally import Tally


def volume_last_backed_up_by(cloud, host):
    """Its incremental backups go there, cordoned or not."""
    volume = cloud.create_volume()
    # The hosts share their backups' directory.
    sql(f"UPDATE backups SET host = '{host}' WHERE id = '{cloud.create_backup(volume)}'")
    until(lambda: cloud.volume(volume)["status"] == "available", 60)
    return volume


def main_pid(host, unit):
    return on_host(host, f"systemctl show -P MainPID {unit}").strip()


def back_up_as_it_restarts(cloud, volume, host, pid):
    on_host(host, f"timeout 800 sh -c 'while test -e /proc/{pid}; do sleep 0.1; done'")
    return cloud.create_backup(volume, incremental=True)


def stream(cloud, jobs, ended):
    volume, copy = cloud.create_volume(), cloud.create_volume()
    while not ended.is_set():
        chain = []
        for kind in ("backup", "incremental"):
            with jobs.attempt(kind):
                write_random(volume, 1, len(chain))
                chain.append(cloud.create_backup(volume, incremental=bool(chain)))
                cloud.wait_for_volume(volume, status="available")
        with jobs.attempt("restore"):
            assert checksum(cloud.restore(chain[-1], copy), 2) == checksum(volume, 2)
        for backup in reversed(chain):
            with jobs.attempt("delete"):
                cloud.delete_backup(backup)


def test_a_rollback_under_a_stream_of_backups_loses_none():
    parents = {host: volume_last_backed_up_by(Cloud(), host) for host in observe.hosts()}
    upgrade(hold=True, expect="held")
    requests, jobs, ended = Tally(), Tally(), threading.Event()
    with ThreadPoolExecutor(len(parents) + 2) as threads:
        users = [threads.submit(stream, CountedCloud(requests, 120), jobs, ended) for _ in range(2)]
        aimed = {
            host: threads.submit(back_up_as_it_restarts, Cloud(), volume, host, main_pid(host, "cinder-backup"))
            for host, volume in parents.items()
        }
        try:
            rollback()
        finally:
            ended.set()
            # Ends the wait for a restart that never came.
            for host in (host for host, backup in aimed.items() if not backup.done() and not rolled_back(host)):
                on_host(host, "systemctl restart cinder-backup")
    print(f"{requests.total} requests, the slowest {requests.slowest:.1f} s; jobs: {dict(jobs.attempts)}")
    assert not requests.failures + jobs.failures
    for user in users:
        user.result()
    assert set(jobs.attempts) == {"backup", "incremental", "restore", "delete"}
    for host, backup in aimed.items():
        assert sql(f"SELECT host FROM backups WHERE id = '{backup.result()}'") == [{"host": host}]
        assert not on_host(host, "find /var/lib/cinder/locks /dev/shm -type l -o -name 'rollout-cinder-*'")
    observe.assert_settled(26, addon=False)


def rolled_back(host):
    return not observe.processes()[host, "cinder-backup"]["addon"]
