"""Keep requests away from a service while it stops.

Between its stop and its close, oslo.messaging acknowledges what RabbitMQ delivers, and then drops it. RabbitMQ prefers
a consumer of higher priority, so this one takes those messages instead. It acknowledges none: when its connection
ends, however that happens, they return to their queue in their order.
"""

from __future__ import annotations

import socket
import threading
import time
from contextlib import suppress
from typing import Any

from .._common import Json, binary

# Other services wait for a shared queue too, and a call gives up after a minute.
LONGEST_SHARED_SECONDS = 40
NO_SUCH_QUEUE = 404


def work_queues(kind: str, rows: list[Json]) -> tuple[list[str], list[str]]:
    """The queues by which Cinder sends this service work: its own, and those that it shares."""
    topic = binary(kind)
    if kind == "scheduler":
        return [], [topic]
    if kind == "backup":
        return [f"{topic}.{row['host']}" for row in rows], []
    queues = {
        name: f"{topic}.{name}.{name.partition('@')[0]}"
        for row in rows
        for name in (row["host"], row["cluster"])
        if name
    }
    return [queues[row["host"]] for row in rows], [queues[row["cluster"]] for row in rows if row["cluster"]]


class Diversion:
    def __init__(self, connection: Any, queues: list[str], *, shared: bool) -> None:
        self._connection, self._ended = connection, threading.Event()
        self._deadline = time.monotonic() + (LONGEST_SHARED_SECONDS if shared else float("inf"))
        try:
            for queue in queues:
                self._consume(queue)
        except BaseException:
            connection.collect()
            raise
        threading.Thread(target=self._keep_reading, daemon=True).start()

    def end(self) -> None:
        self._ended.set()

    def _consume(self, queue: str) -> None:
        try:
            self._connection.channel().basic_consume(
                queue, callback=lambda _message: None, arguments={"x-priority": 10}
            )
        except self._connection.channel_errors as error:
            if getattr(error, "reply_code", None) != NO_SUCH_QUEUE:
                raise

    def _keep_reading(self) -> None:
        """RabbitMQ passes over a consumer that does not keep up."""
        with suppress(Exception), self._connection:
            while not self._ended.is_set() and time.monotonic() < self._deadline:
                with suppress(socket.timeout):
                    self._connection.drain_events(timeout=0.05)
