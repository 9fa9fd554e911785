"""The lab's command line."""

from __future__ import annotations

import argparse
import os
import sys

from lab import cache, hosts, layouts, lifecycle, machine, paths, releases, topology, wheelhouse
from lab.options import Options
from lab.shell import LabError


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="lab", description="A small, real OpenStack cloud on this machine.")
    commands = top.add_subparsers(dest="command", required=True)

    up = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    up.add_argument("--from", dest="source", choices=releases.REAL, help="the release to run")
    up.add_argument("--to", dest="target", choices=releases.CINDER, help="the release to upgrade to")
    up.add_argument("--storage", choices=["file", "ceph"])
    up.add_argument("--database", choices=["mariadb", "galera"])
    up.add_argument("--clustered", choices=["yes", "no"], help="whether cinder-volume is active-active")
    up.add_argument("--kill-mode", choices=["mixed", "control-group", "process"], help="the units' KillMode")
    up.add_argument("--stop-timeout", type=positive, metavar="SECONDS", help="the units' TimeoutStopSec")
    up.add_argument("--backup-rate", type=positive, metavar="MB", help="what each host's backups write in a second")
    up.add_argument("--layout", dest="layout_name", choices=layouts.names(), help="how Cinder is installed")
    counts = range(1, len(topology.CINDER) + 1)
    up.add_argument("--hosts", dest="host_count", type=int, choices=counts, help="the number of Cinder hosts")
    up.add_argument("--shape", choices=["together", *topology.PLACEMENTS], help="which host runs what")
    up.add_argument("--tls", choices=["yes", "no"], help="whether Keystone and Cinder serve TLS, with a private CA")
    up.add_argument("--prestaged", choices=["yes", "no"], help="whether the hosts already have the target release")

    commands.add_parser("up", parents=[up], help="start a new lab in place of any other")
    commands.add_parser("build", parents=[up], help="build what `up` needs, and leave any running lab alone")
    commands.add_parser("reset", help="start the same lab again: stock, empty, nothing staged")
    commands.add_parser("down", help="remove the lab")
    wheels = commands.add_parser("wheels", help="add releases to the wheelhouse and print its path; needs no root")
    wheels.add_argument("releases", nargs="+", choices=releases.CINDER)
    for name, purpose in (("stop-host", "cut a host's power"), ("start-host", "boot a stopped host")):
        commands.add_parser(name, help=purpose).add_argument("host", choices=topology.BY_NAME)
    return top


def chosen_options(arguments: argparse.Namespace) -> Options:
    chosen = {name: value for name, value in vars(arguments).items() if name != "command"}
    for name in chosen.keys() & {"clustered", "prestaged", "tls"}:
        chosen[name] = chosen[name] == "yes"
    return Options(**chosen)


def dispatch(arguments: argparse.Namespace) -> None:
    if arguments.command == "wheels":
        for major in arguments.releases:
            wheelhouse.add(releases.CINDER[major])
        print(paths.WHEELHOUSE)
        return

    machine.require_root()
    if arguments.command == "build":
        machine.prepare()
        lifecycle.build(chosen_options(arguments))
        return
    with cache.locked("lab"):
        if arguments.command == "up":
            lifecycle.up(chosen_options(arguments))
        elif arguments.command == "reset":
            lifecycle.up(Options.of_running_lab())
        elif arguments.command == "down":
            lifecycle.down()
        elif arguments.command == "stop-host":
            hosts.power_off(topology.BY_NAME[arguments.host])
        else:
            lifecycle.start_host(topology.BY_NAME[arguments.host])


if __name__ == "__main__":
    os.umask(0o022)  # The hosts' services read what is written here.
    try:
        dispatch(parser().parse_args())
    except LabError as error:
        sys.exit(f"lab: {error}")
