"""What the rollout says on the message bus, without the seconds that importing Cinder takes."""

from __future__ import annotations

import os
import time
from functools import partial
from typing import Any

from oslo_config import cfg

from .._names import binary
from .._records import Errand, Heard, Kind, ServiceRow
from . import config
from .caller import Address, Caller, Request
from .diversion import HEARTBEAT_SECONDS, Diversion, Route
from .roll_call import AGAIN_SECONDS, Examination, Presence, Question, all_named, any_named, ping, report_request
from .steering import Steering

CALL_SECONDS = 2
# Nothing waits on the caller's connection, so a host that is short of CPU need not lose it.
CALLER_HEARTBEAT_SECONDS = 10


class Bus:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        import oslo_messaging  # Slow to import, and most runs never need it.

        # Named reply queues are numbered from a counter that the host's real services share.
        os.environ["OS_OSLO_MESSAGING_RABBIT__USE_QUEUE_MANAGER"] = "false"
        # Parts of oslo.messaging read only the global configuration.
        self._transport = oslo_messaging.get_rpc_transport(config.load(kind, config_args, cfg.CONF))
        self.caller = Caller(partial(self._own_connection, CALLER_HEARTBEAT_SECONDS))
        self._presences: dict[tuple[str, str, bool], Presence] = {}
        self._examinations: dict[tuple[str, str], Examination] = {}
        self._backup_reports: Question | None = None

    def answer(self, services: list[tuple[Kind, str]]) -> list[bool]:
        """By kind and host, all at once."""
        tallies = [self.caller.ask(any_named(kind, host), ping(kind)) for kind, host in services]
        while any(not tally.answers and tally.age < CALL_SECONDS for tally in tallies):
            time.sleep(0.02)
        return [bool(tally.answers) for tally in tallies]

    def listeners(self, kind: str, host: str, shared: bool, within: float) -> int:
        if (kind, host, shared) not in self._presences:
            self._presences[kind, host, shared] = Presence(self.caller, kind, host, shared)
        return self._presences[kind, host, shared].count(within)

    def probe(self, kind: str, host: str, twins: int) -> Heard | None:
        if (kind, host) not in self._examinations:
            self._examinations[kind, host] = Examination(self.caller, kind, host, twins)
        return self._examinations[kind, host].heard()

    def backups_reported(self) -> list[str]:
        """Have the backup services report to the schedulers, and name those that have said that they work."""
        everyone = all_named("backup", "")
        self._backup_reports = self._backup_reports or Question(self.caller, everyone, report_request("backup"))
        tallies = self._backup_reports.ask(AGAIN_SECONDS)
        return sorted({report.host for tally in tallies for report in tally.reports if report.working})

    def forget_probes(self) -> None:
        self._examinations.clear()
        self._backup_reports = None

    def divert(self, kind: str, routes: dict[str, Route]) -> Diversion:
        return Diversion(partial(self._own_connection, HEARTBEAT_SECONDS), self.caller, kind, routes)

    def steer(self, errands: dict[str, Errand]) -> Steering:
        return Steering(partial(self._own_connection, HEARTBEAT_SECONDS), errands)

    def report_down(self, row: ServiceRow) -> None:
        """Stock schedulers ignore a disabled row, but trust a backup service's last report."""
        capabilities = {"backend_state": False, "driver_name": None, "availability_zone": row["zone"]}
        report = {"service_name": "backup", "host": row["host"], "capabilities": capabilities}
        request = Request("update_service_capabilities", "3.0", report, wants_answer=False)
        self.caller.ask(all_named("scheduler", ""), request)

    def undo_reports_down(self) -> None:
        self.caller.ask(all_named("backup", ""), report_request("backup"))

    def wake(self, kind: str, rows: list[ServiceRow]) -> None:
        """An idle listener polls ever more slowly, and notices a stop up to five seconds late. A message wakes it."""
        addresses = {all_named(kind, row["host"]) for row in rows}
        if kind == "volume":
            addresses.update(Address(f"{binary(kind)}.{row['cluster']}", fanout=True) for row in rows if row["cluster"])
            # Two of its listeners take turns at this queue.
            addresses.update(any_named(kind, row["host"]) for row in rows)
        for address in addresses:
            self.caller.ask(address, ping(kind, wants_answer=False))

    def _own_connection(self, heartbeat: int = 0) -> Any:
        """A kombu connection with Cinder's addresses, credentials and TLS settings."""
        with self._transport._driver._get_connection(retry=0) as lent:
            model = lent.connection.connection
            # Publisher confirms rule out transactions.
            options = {**model.transport_options, "confirm_publish": False}
            own = model.clone(heartbeat=heartbeat, transport_options=options)
            return own.ensure_connection(max_retries=2, interval_start=0)
