"""Reaching into the lab's hosts, and running the tools that an operator runs."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lab import paths
from lab.options import Options
from lab.shell import in_parallel, run

CHECKOUT = paths.ACCESS.parent
TOOLS = Path(sys.executable).parent


def on_host(host: str, command: str, stdin: str = "") -> str:
    """Run a shell command as root, and return its output. A failure raises."""
    return run("ssh", "-F", paths.SSH_CONFIG, host, command, stdin=stdin)


def until(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"Not within {seconds:.0f} s.")
        time.sleep(0.1)


def add_sudoer(user: str) -> None:
    """Give every host an account that takes the lab's SSH key, and can become root."""
    command = f"""id {user} || useradd --create-home --password '*' {user} &&
        cp -r /root/.ssh ~{user} && chown -R {user}: ~{user} &&
        echo '{user} ALL = (ALL) NOPASSWD: ALL' > /etc/sudoers.d/{user}"""
    in_parallel(lambda host: on_host(host.name, command), Options.of_running_lab().hosts)


def sql(statement: str) -> list[dict[str, str | None]]:
    """Run SQL in Cinder's database. Values come back as text, and NULL as None."""
    lines = [line.split("\t") for line in on_host("infra", "mysql --batch cinder", statement).splitlines()]
    return [{name: None if value == "NULL" else value for name, value in zip(lines[0], row)} for row in lines[1:]]


def write_random(volume_id: str, megabytes: int, offset_megabytes: int = 0) -> None:
    """Write to a volume as its guest would. Random bytes do not compress, so they set a backup's duration."""
    _volume_bytes("write", volume_id, offset_megabytes, megabytes)


def checksum(volume_id: str, megabytes: int | None = None) -> str:
    """The SHA-256 of a volume, or of its first megabytes."""
    return _volume_bytes("checksum", volume_id, 0, megabytes or 0).strip()


def ansible_playbook(*arguments: str, check: bool = True, **extra: Any) -> subprocess.CompletedProcess[str]:
    """Run ansible-playbook in the checkout. `stdout` has all its output; with `check`, a failure raises with it."""
    # Molecule points Ansible at a configuration of its own; an operator's shell does not.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    done = subprocess.run(
        [str(TOOLS / "ansible-playbook"), *arguments],
        **{"cwd": CHECKOUT, "env": environment, **extra},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if check and done.returncode:
        raise AssertionError(f"ansible-playbook exited with {done.returncode}:\n{done.stdout[-8000:]}")
    return done


def lab(*arguments: str) -> str:
    """Run a lab command, as in `lab("reset")` or `lab("stop-host", "cinder2")`."""
    return run("env", f"PYTHONPATH={paths.PACKAGE.parent}", sys.executable, "-m", "lab", *arguments)


def _volume_bytes(action: str, volume_id: str, offset: int, megabytes: int) -> str:
    script = Path(__file__).with_name("volume_bytes.py").read_text()
    storage = Options.of_running_lab().storage
    return on_host("infra", f"python3 - {action} {storage} volume-{volume_id} {offset} {megabytes}", script)
