"""Have a trial's work done by chosen processes, and not by their peers.

RabbitMQ prefers a consumer of higher priority. This one consumes the queues that could carry the work to a peer, and
moves the trial's messages to the chosen process's own queue. A user's message is handed back at once, to go where it
would have gone. When the connection ends, however that happens, RabbitMQ takes back whatever it has delivered here.
"""

from __future__ import annotations

import json
import socket
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any, Callable

from .._names import binary
from .._records import Errand, Json, Kind
from .caller import NO_SUCH_QUEUE
from .diversion import HEARTBEAT_SECONDS, own_queue
from .guard import Guard

POLL_SECONDS = 0.1
# RabbitMQ logs each question about a queue that it lacks.
SEARCH_SECONDS = 2
# Above a diversion's.
PRIORITY = 20


def routes(errand: Errand) -> dict[str, tuple[Kind, str]]:
    """The queues to watch, each with the kind of service that it feeds and the chosen one's own queue."""
    found: dict[str, tuple[Kind, str]] = {
        binary("scheduler"): ("scheduler", own_queue("scheduler", errand["scheduler"]["row"])),
        own_queue("volume", errand["backend"]): ("volume", own_queue("volume", errand["volume"]["row"])),
    }
    if backup := errand["backup"]:
        found.update(
            {own_queue("backup", peer): ("backup", own_queue("backup", backup["row"])) for peer in backup["peers"]}
        )
    return {queue: route for queue, route in found.items() if queue != route[1]}


class Steering(Guard):
    SILENCE_SECONDS = 2 * HEARTBEAT_SECONDS

    def __init__(self, connect: Callable[[], Any], errands: dict[str, Errand]) -> None:
        """The errands are by the tag that their messages have."""
        self._connect, self._errands = connect, errands
        self._routes = {tag: routes(errand) for tag, errand in errands.items()}
        self._queues = {queue for by_queue in self._routes.values() for queue in by_queue}
        # By tag, the messages that were moved, each as `kind.method`.
        self.steered: dict[str, list[str]] = defaultdict(list)
        super().__init__()

    def _take(self) -> None:
        self._connection = self._connect()
        self._channels: dict[str, Any] = {}
        self._delivered: list[tuple[str, Any]] = []
        self._next_search: dict[str, float] = {}
        self._consume()

    def _tend(self) -> None:
        with suppress(socket.timeout):
            self._connection.drain_events(timeout=POLL_SECONDS)
        while self._delivered:
            queue, message = self._delivered.pop(0)
            if message.channel is self._channels.get(queue) and not self._move(queue, message):
                # With this consumer gone, the message goes to the queue's own.
                self._channels.pop(queue).close()
                self._consume()
        self._connection.heartbeat_check()
        self._consume()

    def _drop(self) -> None:
        self._connection.collect()

    def _consume(self) -> None:
        for queue in self._queues - set(self._channels):
            if time.monotonic() < self._next_search.get(queue, 0):
                continue
            channel = self._connection.channel()
            try:
                # What waits there has no taker, and would come back here for ever. A quorum queue would then drop it.
                if not channel.queue_declare(queue, passive=True).message_count:
                    self._channels[queue] = channel
                    channel.basic_consume(
                        queue, callback=partial(self._note, queue), arguments={"x-priority": PRIORITY}
                    )
                    continue
            except self._connection.channel_errors as error:
                if getattr(error, "reply_code", None) != NO_SUCH_QUEUE:
                    raise
                self._channels.pop(queue, None)
                self._next_search[queue] = time.monotonic() + SEARCH_SECONDS
            channel.close()

    def _note(self, queue: str, message: Any) -> None:
        self._delivered.append((queue, message))

    def _move(self, queue: str, message: Any) -> bool:
        """In one transaction, so that it is neither lost nor doubled if this host dies. False if it is a user's."""
        body = message.body if isinstance(message.body, str) else message.body.decode(errors="replace")
        tag = next((tag for tag in self._errands if tag in body and queue in self._routes[tag]), None)
        if not tag:
            return False
        kind, destination = self._routes[tag][queue]
        envelope = json.loads(body)
        call = json.loads(envelope["oslo.message"])
        _address(call, self._errands[tag])
        message.body = json.dumps({**envelope, "oslo.message": json.dumps(call)})
        channel = self._channels[queue]
        channel.queue_declare(destination, passive=True)
        channel.tx_select()
        channel.basic_publish(message, exchange=message.delivery_info["exchange"], routing_key=destination)
        channel.basic_ack(message.delivery_tag)
        # The work may be over before the commit's answer is here.
        self.steered[tag].append(f"{kind}.{call['method']}")
        channel.tx_commit()
        return True


def _address(call: Json, errand: Errand) -> None:
    """Name the backend as Cinder does for a clone, and the backup service as it does for an incremental backup."""
    arguments = call["args"]
    if call["method"] == "create_volume":
        _set(arguments["request_spec"], "resource_backend", errand["backend"])
    elif call["method"] in ("create_backup", "restore_backup", "delete_backup") and errand["backup"]:
        _set(arguments["backup"], "host", errand["backup"]["row"])


def _set(versioned_object: Json, field: str, value: str) -> None:
    versioned_object["versioned_object.data"][field] = value
    versioned_object["versioned_object.changes"] = sorted(
        {*versioned_object.get("versioned_object.changes", ()), field}
    )
