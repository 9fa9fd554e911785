"""Keep requests away from a service while it stops.

Between its stop and its close, oslo.messaging acknowledges what RabbitMQ delivers, and then drops it. RabbitMQ prefers
a consumer of higher priority, so this one takes those messages instead. When its connection ends, however that
happens, they return to their queue in their order. If the stop is slow, those from a shared queue go to a peer.
"""

from __future__ import annotations

import socket
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any, Callable

from .._names import PIN_HOST, binary
from .._records import ServiceRow
from .guard import Guard

# RabbitMQ ends a connection after two to three of these intervals of silence.
HEARTBEAT_SECONDS = 3
# Most stops are over sooner. A call gives up after a minute.
PASS_ON_SECONDS = 10
NO_SUCH_QUEUE = 404


def own_queue(kind: str, host: str) -> str:
    """The queue by which Cinder sends work to one row of the services table, or to a cluster."""
    return f"{binary(kind)}.{host}" + (f".{host.partition('@')[0]}" if kind == "volume" else "")


def work_queues(kind: str, rows: list[ServiceRow], everyone: list[ServiceRow]) -> dict[str, list[str]]:
    """The queues by which Cinder sends this service work, each with the hosts of the others that serve it."""
    hosts = [row["host"] for row in rows]
    peers = [row for row in everyone if row["binary"] == binary(kind) and row["host"] not in (*hosts, PIN_HOST)]
    queues: dict[str, list[str]] = {own_queue(kind, host): [] for host in hosts}
    if kind == "scheduler":
        queues[binary(kind)] = [peer["host"] for peer in peers]
    for cluster in filter(None, (row["cluster"] for row in rows if kind == "volume")):
        queues[own_queue(kind, cluster)] = [peer["host"] for peer in peers if peer["cluster"] == cluster]
    return queues


class Diversion(Guard):
    SILENCE_SECONDS = 2 * HEARTBEAT_SECONDS

    def __init__(self, connect: Callable[[], Any], queues: list[str], stand_in: Callable[[str], str | None]) -> None:
        """`stand_in` names, without waiting, the own queue of a peer that has just answered and serves a queue."""
        self._connect, self._queues, self._stand_in = connect, queues, stand_in
        self._pass_on_from = time.monotonic() + PASS_ON_SECONDS
        super().__init__()

    def _take(self) -> None:
        self._connection = self._connect()
        self._channels: dict[str, Any] = {}
        self._messages: dict[str, list[Any]] = defaultdict(list)
        self._consume()

    def _tend(self) -> None:
        # RabbitMQ passes over a consumer that does not keep up.
        with suppress(socket.timeout):
            self._connection.drain_events(timeout=0.05)
        self._connection.heartbeat_check()
        if time.monotonic() > self._next_search:
            self._consume()
        if time.monotonic() > self._pass_on_from:
            for queue in self._queues:
                if self._messages[queue] and (destination := self._stand_in(queue)):
                    self._pass_on(queue, destination)

    def _drop(self) -> None:
        # An orderly close would wait for a broker that may be gone.
        self._connection.collect()

    def _consume(self) -> None:
        """After RabbitMQ restarts, a queue may be missing until its service declares it again."""
        self._next_search = time.monotonic() + 1
        for queue in set(self._queues) - set(self._channels):
            channel = self._connection.channel()
            try:
                channel.basic_consume(queue, callback=partial(self._keep_back, queue), arguments={"x-priority": 10})
            except self._connection.channel_errors as error:
                if getattr(error, "reply_code", None) != NO_SUCH_QUEUE:
                    raise
                channel.close()
            else:
                self._channels[queue] = channel

    def _keep_back(self, queue: str, message: Any) -> None:
        self._messages[queue].append(message)

    def _pass_on(self, queue: str, destination: str) -> None:
        """In one transaction, so that a message is neither lost nor doubled if this host dies meanwhile."""
        channel = self._channels[queue]
        channel.queue_declare(destination, passive=True)
        channel.tx_select()
        for message in self._messages.pop(queue):
            channel.basic_publish(message, exchange=message.delivery_info["exchange"], routing_key=destination)
            channel.basic_ack(message.delivery_tag)
        channel.tx_commit()
