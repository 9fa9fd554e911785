"""Ask one service to answer over the message bus, without the seconds that importing Cinder takes."""

from __future__ import annotations

import json
import os
import socket
import time
import uuid
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from oslo_config import cfg

from .._common import Json, binary, scrub
from . import config
from .diversion import Diversion, work_queues

# The call behind os-services/get-log, and the version that introduced it. It changes nothing.
VERSIONS = {"scheduler": "3.7", "volume": "3.12", "backup": "2.1"}
REQUEST = {
    "versioned_object.name": "LogLevel",
    "versioned_object.namespace": "cinder",
    "versioned_object.version": "1.0",
    "versioned_object.data": {"prefix": "cinder.service"},
}
CONTEXT = {"is_admin": True, "roles": ["admin"]}
CALL_SECONDS, REPORT_SECONDS = 2, 5
REPORT = "publish_service_capabilities"
SCHEDULERS_EXCHANGE = "cinder-scheduler_fanout"


class Bus:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        import oslo_messaging  # Slow to import, and most runs never need it.

        # Named reply queues are numbered from a counter that the host's real services share.
        os.environ["OS_OSLO_MESSAGING_RABBIT__USE_QUEUE_MANAGER"] = "false"
        self._messaging: Any = oslo_messaging
        # Parts of oslo.messaging read only the global configuration.
        self._transport = oslo_messaging.get_rpc_transport(config.load(kind, config_args, cfg.CONF))
        self._threads = ThreadPoolExecutor(32)
        self._probes: dict[tuple[str, str], Future[str]] = {}
        self._diversions: dict[str, list[Diversion]] = defaultdict(list)

    def answer(self, services: list[tuple[str, str]]) -> list[bool]:
        """By kind and host, all at once: oslo.messaging looks for a reply only twice a second."""
        return list(self._threads.map(lambda service: self._answers(*service), services))

    def probe(self, kind: str, host: str) -> str | None:
        """`working` or `answering` once a starting service has been heard from. Never waits: ask again."""
        if (kind, host) not in self._probes:
            self._probes[kind, host] = self._threads.submit(self._examine, kind, host)
        if not self._probes[kind, host].done():
            return None
        return self._probes.pop((kind, host)).result() or None

    def divert(self, kind: str, rows: list[Json]) -> str | None:
        """Answers with what went wrong, if anything."""
        try:
            self.wake(kind, rows)
            for queues, shared in zip(work_queues(kind, rows), (False, True)):
                if queues:
                    self._diversions[kind].append(Diversion(self._own_connection(), queues, shared=shared))
        except Exception as error:
            self.end_diversion(kind)
            return scrub(f"{type(error).__name__}: {error}")
        return None

    def report_down(self, rows: list[Json]) -> None:
        """Stock schedulers ignore the cordon, but trust a backup service's last report. Its next one undoes this."""
        for row in rows:
            capabilities = {"backend_state": False, "driver_name": None, "availability_zone": row["zone"]}
            with suppress(self._messaging.MessagingException):
                self._client("scheduler", CALL_SECONDS, topic=binary("scheduler"), fanout=True).cast(
                    CONTEXT,
                    "update_service_capabilities",
                    service_name="backup",
                    host=row["host"],
                    capabilities=capabilities,
                )

    def end_diversion(self, kind: str) -> None:
        for diversion in self._diversions.pop(kind, ()):
            diversion.end()

    def let_go(self) -> None:
        self._probes.clear()
        for kind in list(self._diversions):
            self.end_diversion(kind)

    def wake(self, kind: str, rows: list[Json]) -> None:
        """An idle listener polls ever more slowly, and notices a stop up to five seconds late. A message wakes it."""
        topic, targets = binary(kind), []
        for row in rows:
            targets.append({"topic": topic, "server": row["host"]})
            if kind == "volume":
                targets.append({"topic": f"{topic}.{row['host']}"})
            if row["cluster"]:
                targets.append({"topic": f"{topic}.{row['cluster']}", "fanout": True})
        for target in targets:
            with suppress(self._messaging.MessagingException):
                self._client(kind, CALL_SECONDS, **target).cast(CONTEXT, "get_log_levels", log_request=REQUEST)

    def _answers(self, kind: str, host: str) -> bool:
        return self._call(kind, host, CALL_SECONDS, "get_log_levels", log_request=REQUEST)

    def _examine(self, kind: str, host: str) -> str:
        if not self._answers(kind, host):
            return ""
        return "working" if kind == "scheduler" or self._reports_a_working_driver(kind, host) else "answering"

    def _reports_a_working_driver(self, kind: str, host: str) -> bool:
        """Have the service report to the schedulers, which may have started after it, and overhear the report."""
        import kombu

        reports: list[Json] = []

        def overhear(body: Json, _message: object) -> None:
            message = json.loads(body["oslo.message"])
            if message["method"] == "update_service_capabilities":
                reports.append(message["args"])

        def verdicts() -> list[bool]:
            ours = [report for report in reports if (report["service_name"], report["host"]) == (kind, host)]
            # A volume service reports only once its driver is up.
            return [kind == "volume" or bool(report["capabilities"]["backend_state"]) for report in ours]

        # oslo.messaging cannot listen without also taking the schedulers' requests. If this way fails, the first
        # heartbeat tells the same ten seconds later.
        with suppress(Exception), self._own_connection() as connection:
            queue = kombu.Queue(f"rollout_cinder_{uuid.uuid4().hex}", exclusive=True, no_declare=True)(connection)
            queue.queue_declare()
            queue.bind_to(SCHEDULERS_EXCHANGE)
            with kombu.Consumer(connection, [queue], callbacks=[overhear], no_ack=True), suppress(socket.timeout):
                deadline = time.monotonic() + REPORT_SECONDS
                self._client(kind, CALL_SECONDS, topic=binary(kind), server=host).cast(CONTEXT, REPORT)
                while not verdicts() and time.monotonic() < deadline:
                    connection.drain_events(timeout=REPORT_SECONDS)
            return any(verdicts())
        self._call(kind, host, REPORT_SECONDS, REPORT)
        return False

    def _own_connection(self) -> Any:
        """A kombu connection with Cinder's addresses, credentials and TLS settings."""
        with self._transport._driver._get_connection(retry=0) as lent:
            return lent.connection.connection.clone(heartbeat=0).ensure_connection(max_retries=2, interval_start=0)

    def _call(self, kind: str, host: str, timeout: float, method: str, **args: Any) -> bool:
        try:
            self._client(kind, timeout, topic=binary(kind), server=host).call(CONTEXT, method, **args)
        except self._messaging.MessagingException:
            return False
        return True

    def _client(self, kind: str, timeout: float, **address: Any) -> Any:
        target = self._messaging.Target(version=VERSIONS[kind], **address)
        return self._messaging.get_rpc_client(self._transport, target, timeout=timeout, retry=0)
