"""The order in which a lab comes up and goes down."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab import (
    cgroups,
    configure,
    disks,
    galera,
    hosts,
    images,
    machine,
    network,
    paths,
    releases,
    services,
    topology,
)
from lab.options import Options
from lab.shell import LabError, in_parallel, say
from lab.topology import Host


def up(options: Options) -> None:
    """Start a new, empty lab in place of whatever is left of an earlier one."""
    machine.prepare()
    network.require_free_subnet()
    layers = build(options)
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
    if options.database == "galera":
        say("Forming the Galera cluster")
        galera.form()
    if options.storage == "ceph":
        say("Creating the Ceph cluster")
        hosts.ssh(topology.INFRA, "timeout", "180", "create-ceph-cluster")

    say(f"Starting Cinder {options.source}")
    services.register(options)
    in_parallel(lambda host: options.layout.prepare(host, options), options.cinder_hosts)
    services.start(options)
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


def build(options: Options) -> dict[str, list[Path]]:
    """The layers of each role, lowest first."""
    with ThreadPoolExecutor() as pool:
        system = pool.submit(images.system, options)
        keystone = pool.submit(images.service, releases.KEYSTONE)
        cinder = pool.submit(options.layout.layers, options)
        # Whatever the layout, the schema comes from the source release's wheel.
        schema = images.service(releases.CINDER[options.source])
        databases = images.databases(keystone.result(), schema)
    return {
        "infra": [*system.result(), keystone.result(), databases],
        "balancer": system.result(),
        "galera": [*system.result(), databases],
        "cinder": cinder.result(),
    }
