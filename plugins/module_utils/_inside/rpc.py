"""Ask one service to answer over the message bus, without the seconds that importing Cinder takes."""

from __future__ import annotations

import json
import os
import socket
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypedDict

from oslo_config import cfg

from .._errors import RolloutError
from .._names import binary
from .._records import Errand, Heard, Kind, ServiceRow
from . import config
from .diversion import HEARTBEAT_SECONDS, Diversion, own_queue, work_queues
from .steering import Steering

# The call behind os-services/get-log, and the version that introduced it. It changes nothing.
VERSIONS = {"scheduler": "3.7", "volume": "3.12", "backup": "2.1"}
REQUEST = {
    "versioned_object.name": "LogLevel",
    "versioned_object.namespace": "cinder",
    "versioned_object.version": "1.0",
    "versioned_object.data": {"prefix": "cinder.service"},
}
CONTEXT = {"is_admin": True, "roles": ["admin"]}
CALL_SECONDS, CAST_SECONDS, REPORT_SECONDS = 2, 3, 5
REPORT = "publish_service_capabilities"
SCHEDULERS_EXCHANGE = "cinder-scheduler_fanout"


class _Report(TypedDict):
    service_name: str
    host: str
    capabilities: dict[str, object]


class Bus:
    def __init__(self, kind: str, config_args: list[str]) -> None:
        import oslo_messaging  # Slow to import, and most runs never need it.

        # Named reply queues are numbered from a counter that the host's real services share.
        os.environ["OS_OSLO_MESSAGING_RABBIT__USE_QUEUE_MANAGER"] = "false"
        self._messaging: Any = oslo_messaging
        # Parts of oslo.messaging read only the global configuration.
        self._transport = oslo_messaging.get_rpc_transport(config.load(kind, config_args, cfg.CONF))
        self._threads = ThreadPoolExecutor(32)
        self._probes: dict[tuple[str, str], Future[Heard | None]] = {}

    def answer(self, services: list[tuple[Kind, str]]) -> list[bool]:
        """By kind and host, all at once: oslo.messaging looks for a reply only twice a second."""
        return list(self._threads.map(lambda service: self._answers(*service), services))

    def probe(self, kind: str, host: str) -> Heard | None:
        """Says once a starting service has been heard from. Never waits: ask again."""
        if (kind, host) not in self._probes:
            self._probes[kind, host] = self._threads.submit(self._examine, kind, host)
        if not self._probes[kind, host].done():
            return None
        return self._probes.pop((kind, host)).result()

    def divert(self, kind: str, rows: list[ServiceRow], everyone: list[ServiceRow]) -> Diversion:
        if not self.wake(kind, rows):
            raise RolloutError("It takes no messages: it is unreachable, or has a disk or memory alarm.")
        peers = work_queues(kind, rows, everyone)
        asked: dict[str, dict[str, Future[bool]]] = {}

        def stand_in(queue: str) -> str | None:
            """A peer that is stopping too does not answer."""
            if queue not in asked:
                asked[queue] = {host: self._threads.submit(self._answers, kind, host) for host in peers[queue]}
            answers = {host: answer.result() for host, answer in asked[queue].items() if answer.done()}
            found = next((host for host, answered in answers.items() if answered), None)
            if found or len(answers) == len(peers[queue]):
                for answer in asked.pop(queue).values():
                    answer.cancel()
            return found and own_queue(kind, found)

        return Diversion(partial(self._own_connection, HEARTBEAT_SECONDS), list(peers), stand_in)

    def steer(self, errands: dict[str, Errand]) -> Steering:
        return Steering(partial(self._own_connection, HEARTBEAT_SECONDS), errands)

    def report_down(self, rows: list[ServiceRow]) -> None:
        """Stock schedulers ignore the cordon, but trust a backup service's last report. Its next one undoes this."""
        for row in rows:
            capabilities = {"backend_state": False, "driver_name": None, "availability_zone": row["zone"]}
            report = {"service_name": "backup", "host": row["host"], "capabilities": capabilities}
            self._cast(
                "scheduler", {"topic": binary("scheduler"), "fanout": True}, "update_service_capabilities", report
            )

    def forget_probes(self) -> None:
        self._probes.clear()

    def wake(self, kind: str, rows: list[ServiceRow]) -> bool:
        """An idle listener polls ever more slowly, and notices a stop up to five seconds late. A message wakes it."""
        topic = binary(kind)
        targets: list[Mapping[str, object]] = []
        for row in rows:
            # A scheduler's own queue is diverted.
            targets.append({"topic": topic, **({"fanout": True} if kind == "scheduler" else {"server": row["host"]})})
            if kind == "volume":
                targets.append({"topic": f"{topic}.{row['host']}"})
            if row["cluster"]:
                targets.append({"topic": f"{topic}.{row['cluster']}", "fanout": True})
        return all(self._cast(kind, target, "get_log_levels", {"log_request": REQUEST}) for target in targets)

    def _cast(self, kind: str, address: Mapping[str, object], method: str, args: Mapping[str, object]) -> bool:
        """False if it is still unsent after some seconds: during an alarm, RabbitMQ keeps a sender waiting."""
        cast = self._threads.submit(self._client(kind, CALL_SECONDS, **address).cast, CONTEXT, method, **args)
        if wait([cast], CAST_SECONDS).done:
            return True
        cast.cancel()
        return False

    def _answers(self, kind: str, host: str) -> bool:
        return self._call(kind, host, CALL_SECONDS, "get_log_levels", log_request=REQUEST)

    def _examine(self, kind: str, host: str) -> Heard | None:
        if not self._answers(kind, host):
            return None
        return "working" if kind == "scheduler" or self._reports_a_working_driver(kind, host) else "answering"

    def _reports_a_working_driver(self, kind: str, host: str) -> bool:
        """Have the service report to the schedulers, which may have started after it, and overhear the report."""
        import kombu

        reports: list[_Report] = []

        def overhear(body: dict[str, str], _message: object) -> None:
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

    def _own_connection(self, heartbeat: int = 0) -> Any:
        """A kombu connection with Cinder's addresses, credentials and TLS settings."""
        with self._transport._driver._get_connection(retry=0) as lent:
            model = lent.connection.connection
            # Publisher confirms rule out transactions.
            options = {**model.transport_options, "confirm_publish": False}
            own = model.clone(heartbeat=heartbeat, transport_options=options)
            return own.ensure_connection(max_retries=2, interval_start=0)

    def _call(self, kind: str, host: str, timeout: float, method: str, **args: Any) -> bool:
        try:
            self._client(kind, timeout, topic=binary(kind), server=host).call(CONTEXT, method, **args)
        except self._messaging.MessagingException:
            return False
        return True

    def _client(self, kind: str, timeout: float, **address: Any) -> Any:
        target = self._messaging.Target(version=VERSIONS[kind], **address)
        return self._messaging.get_rpc_client(self._transport, target, timeout=timeout, retry=0)
