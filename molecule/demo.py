"""The demo: one cloud, before, during and after `ansible-playbook upgrade.yml`."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import time

from lab import paths
from support import ApiError, Cloud, Load, Nova, checksum, write_random
from support.cloud import Resource
from support.hosts import CHECKOUT, TOOLS

MEGABYTES = 48
LOG = paths.ACCESS / "upgrade.log"
PROGRESS = re.compile(r"TASK \[.*? : (?:Begin the step (\w+)|Drain, restart and prove (.*))\]")
BEGAN = time.monotonic()


def say(line: str) -> None:
    minutes, seconds = divmod(int(time.monotonic() - BEGAN), 60)
    print(f"{minutes}:{seconds:02}  {line}", flush=True)


def start_backup(cloud: Cloud, volume: str) -> str:
    backup = cloud.start_backup(volume)
    cloud.wait_until_copying(backup)
    return backup


def before(nova: Nova, attachment: Resource) -> None:
    say("2. Stock Cinder 25: live-migrate a server while its volume is being backed up.")
    backup = start_backup(nova.cloud, attachment["volume_id"])
    try:
        nova.live_migrate(attachment)
    except ApiError as refusal:
        say(f"   REFUSED with {refusal.status}: the volume is {nova.cloud.volume(attachment['volume_id'])['status']}.")
    else:
        sys.exit("Stock Cinder allowed it, which it should not have.")
    nova.cloud.wait_for_backup(backup)


def upgrade() -> None:
    say("3. ansible-playbook upgrade.yml, while users create, attach, back up and restore volumes.")
    with Load() as load, LOG.open("w") as log:
        argv = [str(TOOLS / "ansible-playbook"), "upgrade.yml"]
        with subprocess.Popen(
            argv, cwd=CHECKOUT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as playbook:
            for line in playbook.stdout or ():
                log.write(line)
                if progress := PROGRESS.match(line):
                    say(f"   {progress[1]}" if progress[1] else f"     {progress[2]}")
    report = json.loads((CHECKOUT / "rollout-report/report.json").read_text())
    if playbook.returncode or load.failures:
        sys.exit(f"The upgrade went wrong (see {LOG}): {report['error'] or load.failures}")
    say(f"   {report['headline']}: {report['goal']}.")
    backups = load.jobs.attempts["backup"]
    say(f"   {load.requests.total} requests and {backups} backups meanwhile; {len(load.failures)} failed.")


def after(nova: Nova, attachment: Resource) -> None:
    say("4. The same live migration, during another backup.")
    cloud, volume = nova.cloud, attachment["volume_id"]
    backup = start_backup(cloud, volume)
    nova.live_migrate(attachment)
    shown = cloud.volume(volume)
    if shown["backup_status"] != "backing-up":
        sys.exit("The backup was over too soon to show anything.")
    say(f"   DONE: status is {shown['status']}, and backup_status is {shown['backup_status']}.")
    say("5. Restore that backup.")
    cloud.wait_for_backup(backup)
    original, restored = checksum(volume), checksum(cloud.restore(backup))
    if original != restored:
        sys.exit(f"The restored volume differs: SHA-256 {restored}, not {original}.")
    say(f"   IDENTICAL: both volumes have SHA-256 {original[:16]}.")


def main() -> None:
    say("1. Start a real cloud: four hosts with MariaDB, RabbitMQ, Keystone, HAProxy and Cinder 25.")
    if subprocess.run([sys.executable, "-m", "lab", "up", "--from", "25", "--to", "26"]).returncode:
        sys.exit(1)
    nova = Nova(Cloud("lab-member", addon=True))
    volume = nova.cloud.create_volume(name="demo")
    attachment = nova.attach(volume)
    write_random(volume, MEGABYTES)
    before(nova, attachment)
    upgrade()
    after(nova, attachment)
    print(
        """
The lab is still up. To look around:
  . .venv/bin/activate
  ansible-playbook rollout.cinder.status
  OS_CLIENT_CONFIG_FILE=.lab/clouds.yaml openstack --os-cloud lab volume backup status list --all-projects
  ssh -F .lab/ssh_config cinder1
The report is rollout-report/report.html, and the playbook's output .lab/upgrade.log.
To take the lab down: make lab-down"""
    )


if __name__ == "__main__":
    main()
