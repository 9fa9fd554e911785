"""A user's session with `openstack` and `cinder`, and what they printed."""

from __future__ import annotations

import os
import re
import shlex
import subprocess

from lab import credentials, paths, topology
from support import Cloud, Nova, write_random
from support.hosts import TOOLS

# What differs between any two sessions.
NOISE = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UUID",
    r"\d{4}-\d\d-\d\dT[\d:.]+": "TIME",
    r"\w\w/\w\w/UUID": "CONTAINER",
    r"cinder\d@": "HOST@",
    r" +": " ",
    r"-{3,}": "---",
}

DURING_BACKUP = (
    "openstack volume show disk -f json",
    "openstack volume list --status backing-up",
    "openstack volume list --status in-use",
    "cinder show disk",
    "cinder list --filters status=backing-up --sort name",  # Unsorted, it orders by the random IDs.
    "cinder list --filters status=in-use",
    "cinder metadata disk set owner=me",
    "openstack volume set --description precious disk",
    "openstack volume delete disk",
    "cinder backup-create --force disk",
    "cinder snapshot-create --force True disk",
)
AFTER_BACKUP = (
    "openstack volume show disk -f json",
    "openstack volume backup list",
    "cinder backup-show copy",
)
AFTER_DETACH = (
    "cinder reset-state --state error disk",
    "openstack volume list --status error",
    "openstack volume set --state available disk",
    "cinder list --sort status",
)


class Session:
    """Works as the administrator, whose project nothing else in the scenario keeps volumes in."""

    def __init__(self) -> None:
        self.lines: list[list[object]] = []

    def run(self, *commands: str) -> None:
        for command in commands:
            tool, *arguments = shlex.split(command)
            done = subprocess.run([str(TOOLS / tool), *arguments], env=_login(), capture_output=True, text=True)
            # The add-on words a refusal its own way, to name the backup. Its HTTP status must be stock's.
            refusal = re.findall(r"(?:HTTP |Exception: )(\d{3})", done.stderr + done.stdout)
            self.lines.append([command, done.returncode, refusal or _steady(done.stdout)])


def record() -> list[list[object]]:
    """Each command with its exit code and output, through a volume's backup and restore."""
    cloud, session = Cloud(), Session()
    nova = Nova(cloud)
    volume = cloud.create_volume(name="disk")
    attachment = nova.attach(volume)
    write_random(volume, 112)

    session.run("openstack volume backup create --force --name copy disk")
    backup = cloud.call("GET", "/backups?name=copy")["backups"][0]["id"]
    cloud.wait_until_copying(backup)
    session.run(*DURING_BACKUP)
    if cloud.backup(backup)["status"] != "creating":
        raise AssertionError("The backup ended before the commands that were to meet it.")
    cloud.wait_for_backup(backup)
    session.run(*AFTER_BACKUP)

    nova.detach(attachment)
    session.run(*AFTER_DETACH, "openstack volume backup restore --force copy disk")
    cloud.wait_for_volume(volume, status="available")
    cloud.wait_for_backup(backup)
    session.run("cinder show disk")
    cloud.delete_backup(backup)
    cloud.delete_volume(volume)
    return session.lines


def _steady(output: str) -> str:
    for pattern, replacement in NOISE.items():
        output = re.sub(pattern, replacement, output)
    return output


def _login() -> dict[str, str]:
    """python-cinderclient does not read clouds.yaml."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(paths.STATE),
        "OS_AUTH_URL": f"http://{topology.INFRA.address}:5000/v3",
        "OS_USERNAME": "admin",
        "OS_PASSWORD": credentials.password(),
        "OS_PROJECT_NAME": "admin",
        "OS_USER_DOMAIN_ID": "default",
        "OS_PROJECT_DOMAIN_ID": "default",
    }
