"""The first invariant: what a run holds, as the servers show it, and that it lets go in time."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lab import haproxy, rabbitmq, topology
from lab.shell import LabError, in_parallel
from support import observe, on_host, sql
from support.rollout import Playbook

LIMIT_SECONDS = 15
POLL_SECONDS, FAULT_SECONDS = 0.5, 2
NAMES = {host.address: host.name for host in topology.CINDER}
WRITES = "".join(f"UPDATE {table} SET deleted = deleted WHERE FALSE;" for table in ("backups", "volumes", "services"))


class Held(NamedTuple):
    """It is not `in_the_way` while what it keeps from work could do none, or if it is a task that may yet take more."""

    what: str
    host: str = ""
    in_the_way: bool = True

    def __str__(self) -> str:
        return f"{self.what} ({self.host})" if self.host else self.what


@dataclass
class Watch:
    """`seconds` is when the last look that found something in the way began."""

    seen: set[str] = field(default_factory=set)
    left: list[Held] = field(default_factory=list)
    seconds: float = 0


def watch(since: float, run: Playbook | None, off: str = "") -> Watch:
    """Look until nothing is held, or the limit. `off` is a host without power."""
    found, earliest = Watch(), FAULT_SECONDS if run else 0
    while True:
        waited, is_live = time.time() - since, bool(run and run.running)
        is_last = waited >= LIMIT_SECONDS
        try:
            held = look(off, with_tasks=not is_live)
        except LabError:  # A server that is restarting.
            if waited > 3 * LIMIT_SECONDS:
                raise
            time.sleep(POLL_SECONDS)
            continue
        found.seen.update(one.what for one in held)
        rightly = _wave_hosts(run) - {off} if run and is_live else set()
        found.left = [one for one in held if one.in_the_way and one.host not in rightly]
        found.seconds = round(waited, 1) if found.left else found.seconds
        # The first look may be quicker than the fault.
        if is_last or (waited >= earliest and not [one for one in held if one.in_the_way or one.host != off]):
            return found
        time.sleep(max(0, min(POLL_SECONDS, since + LIMIT_SECONDS - time.time())))


def _wave_hosts(run: Playbook) -> set[str]:
    titles = re.findall(r"TASK \[.* : Begin (.*)\]", run.output)
    return set(re.findall(r"\bcinder\d\b", titles[-1])) if titles else set()


def look(off: str = "", *, with_tasks: bool = True) -> list[Held]:
    held = [*_in_rabbitmq_and_the_database(), *_in_haproxy(off)]
    for on_one in in_parallel(lambda host: list(_on(host, with_tasks)), set(observe.hosts()) - {off}):
        held += on_one
    # RabbitMQ still lists the consumers of a host that has no power.
    return [one._replace(in_the_way=False) if one == Held("cordon", off) else one for one in held]


def _in_rabbitmq_and_the_database() -> Iterator[Held]:
    consumers = rabbitmq.consumers()
    yield from {Held("diversion", NAMES[one.address]) for one in consumers if one.has_priority}
    served = {one.queue for one in consumers if not one.has_priority}
    for row in sql("SELECT `binary`, host FROM services WHERE disabled AND NOT deleted AND host LIKE 'cinder%'"):
        kind, host = str(row["binary"]).removeprefix("cinder-"), str(row["host"])
        yield Held("cordon", host.partition("@")[0], rabbitmq.own_queue(kind, host) in served)
    try:
        sql(f"SET lock_wait_timeout = 1; {WRITES}")
    except LabError as error:
        if "Lock wait timeout" not in str(error):
            raise
        yield Held("table lock")


def _in_haproxy(off: str) -> Iterator[Held]:
    for row in haproxy.proxies_and_servers():
        name = row["svname"]
        if name in observe.hosts() and (row["status"].startswith(("MAINT", "DRAIN")) or row["weight"] == "0"):
            yield Held("API out of HAProxy", name, name != off and observe.api_is_healthy(name))
        # The lab sets one limit, which its frontend inherits.
        if name != "BACKEND" and row["slim"] != ("1000" if name == "FRONTEND" else ""):
            yield Held(f"maxconn {row['slim']} on {row['pxname']}/{name}")


def _on(host: str, with_tasks: bool) -> Iterator[Held]:
    lines = on_host(
        host, f"systemctl is-active {' '.join(observe.UNITS)}; ps -e -o pid=,ppid=,stat=,comm="
    ).splitlines()
    for unit, state in zip(observe.UNITS, lines):
        if state != "active":
            yield Held(f"{unit} {state}", host, state in ("inactive", "failed"))
    rows = [line.split(maxsplit=3) for line in lines[len(observe.UNITS) :]]
    parents = {pid: (parent, name) for pid, parent, _, name in rows}

    def came_by_ssh(pid: str) -> bool:
        return pid in parents and (parents[pid][1] == "sshd" or came_by_ssh(parents[pid][0]))

    for pid, _, state, name in rows:
        if state.startswith("T"):
            yield Held(f"stopped process {name}", host)
        elif with_tasks and name == "python3" and came_by_ssh(pid):
            yield Held("task", host, in_the_way=False)
