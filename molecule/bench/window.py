"""The window against the serial playbook, and the runs that change nothing."""

from __future__ import annotations

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bench import labs
from bench.results import CORES, Figure, fewer, timed
from lab import cgroups, services, topology
from lab.options import Options
from support import observe, on_host
from support.hosts import CHECKOUT
from support.rollout import Playbook, checkout_of, upgrade

HOPS = ((25, 26), (28, 29))
TICKS = os.sysconf("SC_CLK_TCK")

Samples = dict[str, list[float]]


def measure(repeats: int) -> Iterator[Figure]:
    for source, target in HOPS:
        taken: Samples = defaultdict(list)
        for repeat in range(fewer(repeats)):
            _serial(source, target, taken, with_floor=not repeat)
            _ours(source, target, taken)
        hop, serial = f"{source} to {target}", taken["serial"]
        yield Figure(f"The window, {hop}", "s", taken["window"], serial, "serial", faster=2)
        yield Figure("Its CPU time over the cores", "s", taken["window CPU"], taken["serial CPU"], "serial")
        yield Figure("The floor: one start of each service, over the cores", "s", taken["floor"])
        for name in ("`--check`", "`status`", "A rerun"):
            yield Figure(f"{name}, {hop}", "s", taken[name], serial, "serial window", faster=10)


def against(revision: str, repeats: int) -> Iterator[Figure]:
    """The working tree's window against a git revision's, each time on a new lab."""
    with tempfile.TemporaryDirectory() as directory:
        earlier = checkout_of(revision, Path(directory))
        for source, target in HOPS:
            taken: dict[Path, list[float]] = {CHECKOUT: [], earlier: []}
            for repeat in range(repeats):
                # In turns, so that a machine that slows down meanwhile favours neither.
                for collection in (earlier, CHECKOUT)[:: -1 if repeat % 2 else 1]:
                    labs.up(source, target)
                    upgrade("--tags", "stage", expect="partial", collection=collection)
                    taken[collection].append(timed(upgrade, collection=collection)[0])
                    labs.check_upgraded()
            yield Figure(f"The window, {source} to {target}", "s", taken[CHECKOUT], taken[earlier], revision, cost=1)


def _serial(source: int, target: int, taken: Samples, *, with_floor: bool) -> None:
    labs.up(source, target)
    busy = _busy()
    taken["serial"].append(timed(labs.play, "serial_window")[0])
    taken["serial CPU"].append(_busy() - busy)
    assert {seen["release"] for seen in observe.processes().values()} == {str(target)}
    assert set(observe.balancer().values()) == {"UP"}
    if with_floor:
        taken["floor"].append(_start_up_cpu() * len(observe.hosts()) / CORES)


def _ours(source: int, target: int, taken: Samples) -> None:
    labs.up(source, target)
    labs.stage()
    taken["`--check`"].append(timed(upgrade, "--check", expect="checked")[0])
    busy = _busy()
    taken["window"].append(timed(upgrade)[0])
    taken["window CPU"].append(_busy() - busy)
    taken["A rerun"].append(timed(upgrade, expect="unchanged")[0])
    seconds, status = timed(lambda: Playbook("status").finish())
    assert status.code == 0, status.output
    taken["`status`"].append(seconds)
    labs.check_upgraded()


def _busy() -> float:
    """The seconds that a core of this machine has worked, on average."""
    user, nice, system, _idle, _waiting, irq, soft_irq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + soft_irq) / TICKS / CORES


def _start_up_cpu() -> float:
    """The CPU seconds that one host's four services use until they answer."""
    host, units = topology.CINDER[0], " ".join(observe.UNITS)
    on_host(host.name, f"systemctl stop --no-block {units}; systemctl kill -s KILL {units}; systemctl stop {units}")
    before = cgroups.processes(host)
    services.start(Options.of_running_lab())
    ticks = 0
    for pid in cgroups.processes(host) - before:
        with suppress(OSError):  # It has just ended.
            # Its own user and system time, and that of its ended children.
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / TICKS
