"""Makes real stuck states by killing services at work, and starts healthy jobs beside them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from day2.tools import service_state, wait_until
from support import Nova, on_host, sql, write_random

HOSTS = ("cinder1", "cinder2", "cinder3")
LOST_HOST = "cinder3"
JOB_MEGABYTES = 160  # At the lab's 4 MB/s, long enough to outlast the tests that need a running job.
# A short file spares the time to read a whole gigabyte. The driver extends it again after each backup.
SHORT = "truncate --size 64M $file"


class Wreck:
    """`volumes` and `backups` hold the ids, by the name of what happened to them."""

    def __init__(self, cloud):
        self.cloud = cloud
        self.volumes, self.backups = {}, {}
        self.snapshot = self.digest_before_restore = None

    def kill_services_at_work(self):
        self._prepare()
        self._kill_volume_service_mid_clone()
        self._kill_backup_service_mid_job()
        self._send_work_to_the_lost_host()

    def start_healthy_jobs(self):
        wait_until(lambda: service_state(self.cloud, LOST_HOST) == "down", "the killed service reads down")
        write_random(self.volumes["healthy_backup"], JOB_MEGABYTES)
        backup_id = self._back_up("healthy_backup", "cinder1")
        with self._disabled("cinder1"):
            self._restore_slowly("healthy_restore")
        self.cloud.wait_until_copying(backup_id)

    def bring_the_host_back(self):
        on_host(LOST_HOST, "systemctl start cinder-backup")
        wait_until(lambda: service_state(self.cloud, LOST_HOST) == "up", "the killed service is back")

    def _prepare(self):
        # Quick to back up, since it compresses, yet every byte must be written to restore it.
        pattern = f"yes | head --bytes {JOB_MEGABYTES}M > $file"
        contents = {"healthy_backup": "true", "in_use": SHORT, "of_snapshot": SHORT, "available": SHORT}
        contents.update(never_picked_up=SHORT, mid_clone=SHORT, mid_delete=SHORT, source_of_new=SHORT)
        contents.update(mid_restore=pattern, healthy_restore=pattern)

        def create_and_back_up(name):
            self.volumes[name] = self.cloud.create_volume(name=name)
            self._shell(name, contents[name])
            self.backups[name] = self.cloud.create_backup(self.volumes[name])

        with ThreadPoolExecutor(len(contents)) as pool:
            list(pool.map(create_and_back_up, contents))
        self.backups["from_backup"] = self.backups.pop("source_of_new")
        self.digest_before_restore = self.digest("healthy_restore")
        nova = Nova(self.cloud)
        for name in ("in_use", "mid_clone", "healthy_backup"):
            nova.attach(self.volumes[name])

    def _kill_volume_service_mid_clone(self):
        # The driver's `cp` waits on a pipe for as long as it takes.
        self._shell("mid_clone", "rm $file && mkfifo --mode 666 $file")
        self._back_up("mid_clone", "cinder1")
        copying = f"grep -las 'volume-{self.volumes['mid_clone'][:-1]}[0-9a-f]' /proc/[0-9]*/cmdline || true"
        host = wait_until(lambda: next((host for host in HOSTS if on_host(host, copying).strip()), None), "a clone")
        on_host(host, "systemctl kill --signal KILL cinder-volume && systemctl restart cinder-volume")

    def _kill_backup_service_mid_job(self):
        for name in ("available", "in_use", "of_snapshot"):
            write_random(self.volumes[name], 64)
        body = {"snapshot": {"volume_id": self.volumes["of_snapshot"]}}
        self.snapshot = self.cloud.call("POST", "/snapshots", body)["snapshot"]["id"]
        wait_until(lambda: self.snapshot_status() == "available", "the snapshot is made")
        started = [
            self._back_up("in_use", LOST_HOST),
            self._back_up("of_snapshot", LOST_HOST, snapshot_id=self.snapshot),
            self._back_up("available", LOST_HOST),
        ]
        with self._disabled("cinder1", "cinder2"):
            self._restore_slowly("mid_restore")
        for backup_id in started:
            self.cloud.wait_until_copying(backup_id)
        wait_until(lambda: int(self._shell("mid_restore", "stat --dereference --format %s $file")), "a restore writes")
        on_host(LOST_HOST, "systemctl kill --signal KILL cinder-backup && systemctl stop cinder-backup")

    def _send_work_to_the_lost_host(self):
        self._back_up("never_picked_up", LOST_HOST)
        with self._disabled("cinder1", "cinder2"):
            self.cloud.call("DELETE", f"/backups/{self.backups['mid_delete']}")
            body = {"volume": {"size": 1, "backup_id": self.backups["from_backup"]}}
            self.volumes["from_backup"] = self.cloud.call("POST", "/volumes", body)["volume"]["id"]
            wait_until(lambda: self.cloud.backup(self.backups["from_backup"])["status"] == "restoring", "it is sent")

    def shorten(self, name):
        """To the length that its first backup saw, as an incremental one needs."""
        self._shell(name, SHORT)

    def snapshot_status(self):
        return self.cloud.call("GET", f"/snapshots/{self.snapshot}")["snapshot"]["status"]

    def _back_up(self, name, host, **fields):
        # An incremental backup to files goes to its parent's host, which is the one way to choose the host.
        sql(f"UPDATE backups SET host = '{host}' WHERE volume_id = '{self.volumes[name]}'")
        self.backups[name] = self.cloud.start_backup(self.volumes[name], incremental=True, **fields)
        return self.backups[name]

    def _restore_slowly(self, name):
        slow_file = f"/srv/backups/target-{self.volumes[name]}"
        self._shell(name, f"touch {slow_file} && ln --symbolic --force {slow_file} $file")
        body = {"restore": {"volume_id": self.volumes[name]}}
        self.cloud.call("POST", f"/backups/{self.backups[name]}/restore", body)

    def _shell(self, name, command):
        script = f"file=/srv/shared/volumes/volume-{self.volumes[name]}; {command}"
        return on_host("cinder2", "sudo --user cinder sh", script)

    def digest(self, name):
        return self._shell(name, f"head --bytes {JOB_MEGABYTES}M $file | sha256sum")

    @contextmanager
    def _disabled(self, *hosts):
        """Restores and deletions go to the backup services that are left."""
        others = [{"host": host, "binary": "cinder-backup"} for host in hosts]
        for service in others:
            self.cloud.call("PUT", "/os-services/disable", service)
        try:
            yield
        finally:
            for service in others:
                self.cloud.call("PUT", "/os-services/enable", service)
