"""Holds a real backup in the middle of writing a chunk, as slow storage does, for as long as a test needs."""

from contextlib import contextmanager

from support import on_host, sql, write_random

MEGABYTES = 32


@contextmanager
def stalled_backup(cloud, volume_id):
    """Yields the backup's id and its host, which is disabled meanwhile so that resets go to the others."""
    write_random(volume_id.lower(), MEGABYTES)
    backup_id = cloud.start_backup(volume_id)
    container = cloud.wait_until_copying(backup_id)["container"]
    host = sql(f"SELECT host FROM backups WHERE id = '{backup_id}'")[0]["host"]
    service = {"host": host, "binary": "cinder-backup"}
    cloud.call("PUT", "/os-services/disable", service)
    try:
        half_written = f"find /srv/shared/backups/{container} -type f -size +0 -size -12M 2>/dev/null"
        stall = "systemctl kill --signal STOP slow-backups"
        on_host(host, f"timeout 60 sh -c 'until {half_written} | grep -q .; do sleep 0.05; done' && {stall}")
        yield backup_id, host
    finally:
        on_host(host, "systemctl kill --signal CONT slow-backups")
        cloud.call("PUT", "/os-services/enable", service)
