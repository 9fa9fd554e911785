"""Ask Cinder's services over RabbitMQ without ever waiting, and count who answers.

oslo.messaging's client would not do. It takes only one answer to a call, looks for that only twice a second, and hangs
for as long as RabbitMQ has an alarm.
"""

from __future__ import annotations

import json
import socket
import threading
import time
import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Callable, NamedTuple
from weakref import WeakValueDictionary

from .._records import Json
from .guard import RETRY_SECONDS, explain

NO_SUCH_QUEUE = 404
SCHEDULERS_EXCHANGE = "cinder-scheduler_fanout"
# A message that could not be sent or delivered by then is out of date.
STALE_SECONDS = 10
ECHO_SECONDS, DEAF_SECONDS = 1, 4
ALARM = "It takes no messages: it is unreachable, or has a disk or memory alarm."
CONTEXT = {"_context_is_admin": True, "_context_roles": ["admin"]}


class Address(NamedTuple):
    """A queue, or with `fanout` a topic, of which every process gets a copy."""

    name: str
    fanout: bool = False


class Request(NamedTuple):
    method: str
    version: str
    args: Mapping[str, object]
    wants_answer: bool = True
    wants_reports: bool = False


# Sent to the caller's own queue, so that it is its own answer.
ITSELF, ECHO = Address(""), Request("", "", {})


class Report(NamedTuple):
    """What a volume or backup service tells the schedulers."""

    host: str
    working: bool
    moment: float


class Tally:
    """What has come of one request so far. It grows for as long as anybody keeps it."""

    def __init__(self) -> None:
        self.id, self.asked = f"req-{uuid.uuid4()}", time.monotonic()
        # The moment of each.
        self.answers: list[float] = []
        self.reports: list[Report] = []
        # Whether answers may have gone astray.
        self.broken = False

    @property
    def age(self) -> float:
        return time.monotonic() - self.asked


class Caller:
    """A thread with a connection of its own. It holds nothing back, so it lasts as long as the helper."""

    def __init__(self, connect: Callable[[], Any]) -> None:
        self._connect = connect
        self._outbox: deque[tuple[Tally, Address, Request]] = deque()
        self._tallies: WeakValueDictionary[str, Tally] = WeakValueDictionary()
        self._echoed, self._echo_sent = time.monotonic(), 0.0
        self._error = ALARM
        self._connection: Any = None
        threading.Thread(target=self._keep, daemon=True).start()

    def ask(self, address: Address, request: Request) -> Tally:
        tally = Tally()
        self._outbox.append((tally, address, request))
        return tally

    def problem(self) -> str | None:
        """Why RabbitMQ has not been passing messages lately. Then a service's silence means nothing."""
        return self._error if time.monotonic() - self._echoed > DEAF_SECONDS else None

    def flush(self) -> str | None:
        """Wait some seconds for RabbitMQ to take all that has been asked. Answers with the problem, if it does not."""
        echo = self.ask(ITSELF, ECHO)
        while not echo.answers and echo.age < DEAF_SECONDS:
            time.sleep(0.01)
        return None if echo.answers else self._error

    def _keep(self) -> None:
        while True:
            try:
                self._open()
                while True:
                    self._tend()
            except Exception as error:
                self._error = explain(error)
                for tally in self._tallies.values():
                    tally.broken = True
                with suppress(Exception):
                    self._connection.collect()
                time.sleep(RETRY_SECONDS)

    def _open(self) -> None:
        self._connection = self._connect()
        self._channel, self._queue = self._connection.channel(), f"rollout_cinder_{uuid.uuid4().hex}"
        self._channel.queue_declare(self._queue, exclusive=True)
        self._channel.basic_consume(self._queue, no_ack=True, callback=self._hear)
        self._error, self._overhears = ALARM, False

    def _tend(self) -> None:
        if time.monotonic() - self._echo_sent > ECHO_SECONDS:
            self._echo_sent = time.monotonic()
            self._send(Tally(), ITSELF, ECHO)
        # What is sent during an alarm would all arrive at its end.
        while self._outbox and (self._outbox[0][0].age > STALE_SECONDS or not self.problem()):
            self._send(*self._outbox.popleft())
        with suppress(socket.timeout):
            self._connection.drain_events(timeout=0.03)
        self._connection.heartbeat_check()

    def _send(self, tally: Tally, address: Address, request: Request) -> None:
        self._tallies[tally.id] = tally
        exchange = f"{address.name}_fanout" if address.fanout else ""
        if request.wants_reports and not self._overhears:
            self._overhears = self._finds(lambda channel: channel.queue_bind(self._queue, SCHEDULERS_EXCHANGE))
        if tally.age > STALE_SECONDS or (exchange and not self._finds_exchange(exchange)):
            tally.broken = True
            return
        message = {
            **CONTEXT,
            "method": request.method,
            "version": request.version,
            "args": request.args,
            "_unique_id": uuid.uuid4().hex,
            "_context_request_id": tally.id,
            **({"_msg_id": tally.id, "_reply_q": self._queue} if request.wants_answer else {}),
        }
        body = json.dumps({"oslo.version": "2.0", "oslo.message": json.dumps(message)})
        expiry = {"expiration": str(STALE_SECONDS * 1000)}
        prepared = self._channel.prepare_message(body, None, "application/json", "utf-8", {}, expiry)
        self._channel.basic_publish(prepared, exchange=exchange, routing_key=address.name or self._queue)

    def _finds_exchange(self, name: str) -> bool:
        """A fanout's exchange is there only while a process listens to it, or after one has sent to it."""
        return self._finds(lambda channel: channel.exchange_declare(name, "fanout", passive=True))

    def _finds(self, use: Callable[[Any], object]) -> bool:
        """On a channel of its own, which RabbitMQ closes if what it names is missing."""
        channel = self._connection.channel()
        try:
            use(channel)
        except self._connection.channel_errors as error:
            if getattr(error, "reply_code", None) != NO_SUCH_QUEUE:
                raise
            return False
        finally:
            channel.close()
        return True

    def _hear(self, delivery: Any) -> None:
        message, now = opened(delivery), time.monotonic()
        method = message.get("method")
        if method == ECHO.method:
            self._echoed = now
        if method == "update_service_capabilities":
            if tally := self._tallies.get(message.get("_context_request_id", "")):
                report = message["args"]
                # A volume service reports only once its driver is up.
                working = report["service_name"] != "backup" or bool(report["capabilities"]["backend_state"])
                tally.reports.append(Report(report["host"], working, now))
        elif not method and not message.get("failure") and (tally := self._tallies.get(message.get("_msg_id", ""))):
            tally.answers.append(now)


def opened(delivery: Any) -> Json:
    """What is in oslo.messaging's envelope. Nothing, if it is not one."""
    try:
        return dict(json.loads(json.loads(delivery.body)["oslo.message"]))
    except (ValueError, KeyError, TypeError):
        return {}
