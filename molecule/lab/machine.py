"""What the lab needs of the machine that it runs on."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from lab import paths
from lab.shell import LabError, run, say

# A file that the lab needs, or a program on PATH, and the Debian package that has it.
TOOLS = {
    "mmdebstrap": "mmdebstrap",
    "systemd-nspawn": "systemd-container",
    "ip": "iproute2",
    "ssh": "openssh-client",
    "openssl": "openssl",
    "gcc": "gcc",  # A few of Cinder's dependencies have no wheel.
    "/usr/include/stdio.h": "libc6-dev",
    f"{sysconfig.get_path('include')}/Python.h": "python3-dev",
    "/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
}
MEMORY_GB = 5
DISK_GB = 10


def require_root() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise LabError("The lab needs root on Linux, for namespaces and mounts. Run it with sudo, or in a VM.")


def prepare() -> None:
    """Refuse a machine that cannot run the lab, with every reason at once. Otherwise install the tools."""
    packages = [package for tool, package in TOOLS.items() if not (shutil.which(tool) or Path(tool).exists())]
    problems = _problems()
    if packages and not shutil.which("apt-get"):
        problems.append(f"There is no apt-get. Install your distribution's equivalents of: {', '.join(packages)}.")
    if problems:
        raise LabError("\n  - ".join(["This machine cannot run the lab:", *problems]))
    if packages:
        say(f"Installing {', '.join(packages)}")
        run("apt-get", "update")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends", *packages)


def _problems() -> list[str]:
    problems = []
    try:
        run("unshare", "--mount", "--net", "--pid", "--fork", "true")
    except LabError:
        problems.append("Root may not create namespaces here, as in an unprivileged container. Use a VM.")
    if run("stat", "--file-system", "--format=%T", paths.STATE.parent).strip() == "overlayfs":
        problems.append(f"{paths.STATE.parent} is an overlay, which cannot hold the hosts' overlays. Use a VM.")
    if not Path("/dev/fuse").exists():
        problems.append("There is no /dev/fuse, which slows the backups down. Run `modprobe fuse`.")
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < MEMORY_GB * 10**9:
        problems.append(f"The lab needs {MEMORY_GB} GB of memory.")
    if shutil.disk_usage(paths.CACHE.parent).free < DISK_GB * 10**9:
        problems.append(f"The lab needs {DISK_GB} GB free in {paths.CACHE.parent}.")
    return problems
