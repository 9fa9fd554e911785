"""Powering hosts on and off, and running commands on them."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from lab import cgroups, network, paths
from lab.options import Options
from lab.shell import LabError, run, wait_for
from lab.topology import Host


def ssh(host: Host, *argv: str, stdin: str = "") -> str:
    return run("ssh", "-F", paths.SSH_CONFIG, host.name, shlex.join(argv), stdin=stdin)


def power_on(host: Host) -> None:
    """Boot a host, and return when all its enabled units have started."""
    network.plug(host)
    console = host.directory / "console.log"
    with console.open("w") as log:
        container = subprocess.Popen(
            [*cgroups.enter(host), *_nspawn(host)],
            env={"PATH": os.environ["PATH"], "SYSTEMD_NSPAWN_LOCK": "0"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    wait_for(f"SSH on {host.name}", lambda: container.poll() is not None or ssh(host, "echo", "up"), timeout=90)
    if container.poll() is not None:
        raise LabError(f"{host.name} did not boot:\n{console.read_text()[-2000:]}")
    try:
        ssh(host, "systemctl", "is-system-running", "--wait")
    except LabError as error:
        failed = ssh(host, "sh", "-c", "systemctl status --state=failed --full '*' || true")
        raise LabError(f"A unit failed on {host.name}:\n{failed}") from error


def power_off(host: Host) -> None:
    """As in a power cut, nothing is shut down and no peer is told: the cable goes first."""
    network.unplug(host)
    cgroups.destroy(host)
    shutil.rmtree(Path("/run/systemd/nspawn/propagate", host.namespace), ignore_errors=True)
    for socket in paths.SSH_SOCKETS.glob(f"*@{host.address}"):
        subprocess.run(["ssh", "-F", "none", "-S", socket, "-O", "exit", host.address], capture_output=True)


def journal(host: Host) -> str:
    return ssh(host, "journalctl", "--lines=40", "--no-pager")


def _nspawn(host: Host) -> list[str]:
    return [
        "systemd-nspawn",
        "--boot",
        "--register=no",
        "--keep-unit",
        "--link-journal=no",
        "--resolv-conf=off",
        "--timezone=off",
        "--capability=CAP_NET_ADMIN",  # privsep fails without it.
        f"--directory={host.root}",
        f"--machine={host.namespace}",
        f"--hostname={host.name}",
        f"--network-namespace-path={network.namespace_path(host)}",
        f"--bind-ro={paths.WHEELHOUSE}:/srv/wheels",
        f"--bind={paths.SHARED}:/srv/shared",
        "--bind=/dev/fuse",
        *(_layout_flags(host) if host.role == "cinder" else []),
    ]


def _layout_flags(host: Host) -> list[str]:
    layout = Options.of_running_lab().layout
    binds = []
    for inside in layout.plain_directories:
        outside = host.directory / "plain" / inside.lstrip("/")
        outside.mkdir(parents=True, exist_ok=True)
        binds.append(f"--bind={outside}:{inside}")
    return [*binds, *layout.nspawn_flags(host)]
