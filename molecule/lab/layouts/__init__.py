"""The ways in which the lab installs Cinder. `--layout NAME` uses the `LAYOUT` of the module NAME here."""

from __future__ import annotations

import importlib
import pkgutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lab.options import Options
    from lab.topology import Host


class Layout(ABC):
    """What differs from one deployment tool to another. A service is api, scheduler, volume or backup."""

    # Each backend holds every API. The first is served on port 8776, the next on 8777.
    backends: tuple[str, ...] = ("cinder_api",)
    balancer_socket = "/run/haproxy/admin.sock"
    balancer_group = "haproxy"
    # Directories of a Cinder host that are on the machine's disk, for what cannot live on an overlay.
    plain_directories: tuple[str, ...] = ()

    # Shell, by which support.observe reads a host without the collection's help.
    # $unit and $service are set. $dirs has the /proc directories of the main process and its children.
    main_pid_probe = "systemctl show -P MainPID $unit"
    release_probe = "for dir in $dirs; do grep -ho 'releases/[0-9]*' $dir/maps; done | cut -d/ -f2"
    addon_probe = "for dir in $dirs; do readlink $dir/fd/*; done | grep -om1 '[^/]*/cinder_backup_status/'"
    log_probe = "journalctl -o cat _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID $unit)"
    # Prints every drop-in and override that a run has left: after one that ended well, the add-on's alone.
    leftovers_probe = "find /run/systemd/system /etc/cinder/cinder.conf.d/ -type f"
    # Prints what a run that changes nothing must leave as it is.
    files_probe = "find /opt /etc/cinder/ /var/backups -maxdepth 3 -printf '%p %l\\n' | sort"

    @abstractmethod
    def layers(self, options: Options) -> list[Path]:
        """Build a Cinder host's layers, the base image first. They must have what build/base.sh sets up."""

    @abstractmethod
    def write_files(self, host: Host, options: Options) -> None:
        """Write into `host.root` before it boots. templates/common and templates/cinder are already there."""

    @abstractmethod
    def variables(self, options: Options) -> dict[str, object]:
        """The inventory's variables. They override the cloud and the release, and None takes one out."""

    def unit(self, service: str) -> str:
        return f"cinder-{service}"

    def unit_on(self, host: Host, service: str) -> str:
        return self.unit(service)

    def host_variables(self, host: Host) -> dict[str, object]:
        return {}

    def group(self, service: str) -> str:
        return f"cinder_{service}"

    def nspawn_flags(self, host: Host) -> list[str]:
        return []

    def prepare(self, host: Host, options: Options) -> None:
        """Runs on the controller once every host is up, before the lab enables and starts Cinder's units."""
        return

    def leftovers(self, services: list[str]) -> int:
        """How many lines `leftovers_probe` prints on a host with the add-on."""
        return 1


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def load(name: str) -> Layout:
    layout: Layout = importlib.import_module(f"{__name__}.{name}").LAYOUT
    return layout
