"""Whether those who are to do a service's work while it restarts are there now. The plan may be hours old."""

from __future__ import annotations

from collections import Counter

from ..._names import binary
from ..._records import Job, RestartOrder, ServiceRow, StandIns
from ..._text import some
from ..helper.client import Helper

# How old an answer may be: at the stop, and while the service's jobs are still awaited.
FRESH_SECONDS, DRAINING_SECONDS = 3, 9
# A stock backup service answers nothing while it writes a chunk.
CHUNK_SECONDS = 30


class Lookout:
    def __init__(self, helper: Helper, order: RestartOrder, down_time: int) -> None:
        self._helper, self._order, self._down_time = helper, order, down_time

    def shortage(self, rows: list[ServiceRow], jobs: list[Job], *, at_the_stop: bool) -> str | None:
        """Whom the service must wait for, if anyone."""
        kind = self._order["kind"]
        # What Cinder itself asks before it gives a service work.
        chosen = {
            row["host"]
            for row in rows
            if row["binary"] == binary(kind) and not row["disabled"] and row["silent_for"] <= self._down_time
        }
        writing = {host for job in jobs if job["kind"] == kind == "backup" for host in job["hosts"] or []}
        within = FRESH_SECONDS if at_the_stop else DRAINING_SECONDS
        lacks = []
        for duty in self._order["stand_ins"]:
            members = Counter(duty["hosts"] if duty["needed"] else [])
            there = {
                host: self._services(host, count, CHUNK_SECONDS if host in writing else within) if host in chosen else 0
                for host, count in members.items()
            }
            if sum(there.values()) < duty["needed"]:
                lacks.append(_lack(duty, sum(there.values()), [one for one in members if there[one] < members[one]]))
        return "; ".join(lacks) or None

    def _services(self, host: str, most: int, within: float) -> int:
        """How many of the stand-ins under one name have answered lately."""
        order, is_ours = self._order, host in self._order["row_hosts"]
        if most == 1 and not is_ours:
            return self._helper.listeners(order["kind"], host, False, within)
        services = self._helper.listeners(order["kind"], host, True, within) // order["listeners"]
        return max(0, min(most, services - is_ours))


def peers(order: RestartOrder, rows: list[ServiceRow]) -> list[ServiceRow]:
    """The rows that its requests may be passed on to."""
    hosts = {host for duty in order["stand_ins"] for host in duty["hosts"]}
    return [row for row in rows if row["binary"] == binary(order["kind"]) and row["host"] in hosts]


def _lack(duty: StandIns, there: int, missing: list[str]) -> str:
    return f"{some(missing)} to stand in for {duty['duty']} ({there} of the {duty['needed']} needed are there)"
