"""The order in which a lab comes up and goes down."""

from __future__ import annotations

from pathlib import Path

from lab import (
    cgroups,
    configure,
    disks,
    hosts,
    images,
    machine,
    network,
    paths,
    releases,
    services,
    topology,
    wheelhouse,
)
from lab.options import Options
from lab.shell import LabError, in_parallel, say
from lab.topology import Host


def up(options: Options) -> None:
    """Start a new, empty lab in place of whatever is left of an earlier one."""
    machine.prepare()
    network.require_free_subnet()
    layers = _build(options)
    down()

    say(f"Booting {', '.join(host.name for host in options.hosts)}")
    paths.STATE.mkdir(mode=0o700)
    paths.SSH_SOCKETS.mkdir()
    options.save()
    configure.access_files(options)
    network.create_bridge()
    disks.mount_shared()
    for host in options.hosts:
        disks.mount(host.root, layers[host.role])
        configure.host_files(host, options)
    in_parallel(hosts.power_on, options.hosts)

    say(f"Starting Cinder {releases.CINDER[options.source].version}")
    services.start()
    say("The lab is up")


def down() -> None:
    in_parallel(hosts.power_off, topology.BY_NAME.values())
    network.remove_bridge()
    disks.remove_all()
    for file in (paths.INVENTORY, paths.SSH_CONFIG, paths.CLOUDS):
        file.unlink(missing_ok=True)


def start_host(host: Host) -> None:
    if host not in Options.of_running_lab().hosts:
        raise LabError(f"This lab has no {host.name}.")
    if cgroups.processes(host):
        raise LabError(f"{host.name} is already running.")
    hosts.power_off(host)  # One that shut itself down is still plugged in.
    hosts.power_on(host)


def _build(options: Options) -> dict[str, list[Path]]:
    """The layers of each role, lowest first."""
    base, keystone, cinder, _ = in_parallel(
        lambda build: build(),
        [
            images.base,
            lambda: images.service(releases.KEYSTONE),
            lambda: images.service(releases.CINDER[options.source]),
            lambda: wheelhouse.add(releases.CINDER[options.target]),
        ],
    )
    databases = images.databases(keystone, cinder)
    return {"infra": [base, keystone, databases], "galera": [base, databases], "cinder": [base, cinder]}
