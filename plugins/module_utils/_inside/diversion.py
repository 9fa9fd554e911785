"""Keep requests away from a service while it restarts.

Between its stop and its close, oslo.messaging acknowledges what RabbitMQ delivers, and then drops it. RabbitMQ prefers
a consumer of higher priority, so this one takes those messages instead. What another service can do is passed on at
once. The rest returns to its queue, in its order, when this connection ends, however that happens.
"""

from __future__ import annotations

import random
import socket
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Callable, NamedTuple

from .._names import binary
from .._records import Json, ServiceRow
from .caller import NO_SUCH_QUEUE, STALE_SECONDS, Address, Caller, Tally, opened
from .guard import Guard
from .roll_call import any_named, ping

# RabbitMQ ends a connection after two to three of these intervals of silence.
HEARTBEAT_SECONDS = 3
ASKED_AT_ONCE, ASK_AGAIN_SECONDS = 3, 1


class Route(NamedTuple):
    """The queues that a diverted queue's requests may go on to."""

    any_request: tuple[str, ...] = ()
    # For those that a start cannot harm.
    safe_request: tuple[str, ...] = ()


def own_queue(kind: str, host: str) -> str:
    """The queue by which Cinder sends work to one row of the services table, or to a cluster."""
    return f"{binary(kind)}.{host}" + (f".{host.partition('@')[0]}" if kind == "volume" else "")


def routes(kind: str, rows: list[ServiceRow], peers: list[ServiceRow], *, stopped: bool) -> dict[str, Route]:
    """For each queue to divert, before or after the old process has gone."""
    hosts = [row["host"] for row in rows]

    def queues_of(members: list[ServiceRow]) -> tuple[str, ...]:
        return tuple(own_queue(kind, row["host"]) for row in members if row["host"] not in hosts)

    if kind == "scheduler" and stopped:
        return {binary(kind): Route(queues_of(peers), tuple(own_queue(kind, host) for host in hosts))}
    if kind == "volume" and stopped:
        # Its twins listen there too.
        return {own_queue(kind, host): Route((), (any_named(kind, host).name,)) for host in hosts}
    found = {own_queue(kind, host): Route() for host in hosts}
    if kind == "scheduler":
        found[binary(kind)] = Route(queues_of(peers))
    for cluster in filter(None, (row["cluster"] for row in rows if kind == "volume")):
        found[own_queue(kind, cluster)] = Route(queues_of([peer for peer in peers if peer["cluster"] == cluster]))
    return found


def is_safe(kind: str, request: Json) -> bool:
    """A starting scheduler fails backups. A starting volume service fails the jobs that casts have given its twins."""
    return request.get("method") != "create_backup" if kind == "scheduler" else "_msg_id" in request


class Diversion(Guard):
    SILENCE_SECONDS = 2 * HEARTBEAT_SECONDS

    def __init__(self, connect: Callable[[], Any], caller: Caller, kind: str, by_queue: dict[str, Route]) -> None:
        self._connect, self._caller, self._kind = connect, caller, kind
        self.routes = by_queue
        super().__init__()

    def end(self) -> None:
        super().end()
        # During an alarm, RabbitMQ keeps the thread waiting for a commit.
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RD)

    def _take(self) -> None:
        self._connection = self._connect()
        self._socket = self._connection.connection.sock
        self._channels: dict[str, Any] = {}
        # By queue, and by whether they are safe.
        self._messages: dict[tuple[str, bool], list[Any]] = defaultdict(list)
        self._asked: dict[tuple[str, bool], list[tuple[str, Tally]]] = {}
        self._consume()

    def _tend(self) -> None:
        # RabbitMQ passes over a consumer that does not keep up.
        with suppress(socket.timeout):
            self._connection.drain_events(timeout=0.03)
        self._connection.heartbeat_check()
        by_queue = self.routes
        for queue in set(self._channels) - set(by_queue):
            self._channels.pop(queue).close()
        if time.monotonic() > self._next_search:
            self._consume()
        for lot in [lot for lot in self._messages if lot[0] in by_queue]:
            route = by_queue[lot[0]]
            if destination := self._first_to_answer(lot, route.any_request + (route.safe_request if lot[1] else ())):
                self._pass_on(lot, destination)

    def _drop(self) -> None:
        # An orderly close would wait for a broker that may be gone.
        self._connection.collect()

    def _consume(self) -> None:
        """After RabbitMQ restarts, a queue may be missing until its service declares it again."""
        self._next_search = time.monotonic() + 1
        for queue in set(self.routes) - set(self._channels):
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
        self._messages[queue, is_safe(self._kind, opened(message))].append(message)

    def _first_to_answer(self, lot: tuple[str, bool], queues: Sequence[str]) -> str | None:
        """Asked after the request came: in the own queue of a dead service it would wait for that one's return."""
        asked = [(queue, tally) for queue, tally in self._asked.pop(lot, []) if tally.age < STALE_SECONDS]
        if found := next((queue for queue, tally in asked if tally.answers), None):
            return found
        if not asked or asked[-1][1].age > ASK_AGAIN_SECONDS:
            chosen = random.sample(queues, min(len(queues), ASKED_AT_ONCE))
            asked += [(queue, self._caller.ask(Address(queue), ping(self._kind))) for queue in chosen]
        self._asked[lot] = asked
        return None

    def _pass_on(self, lot: tuple[str, bool], destination: str) -> None:
        """In one transaction, so that a message is neither lost nor doubled if this host dies meanwhile."""
        channel = self._channels[lot[0]]
        channel.queue_declare(destination, passive=True)
        channel.tx_select()
        for message in self._messages.pop(lot):
            channel.basic_publish(message, exchange=message.delivery_info["exchange"], routing_key=destination)
            channel.basic_ack(message.delivery_tag)
        channel.tx_commit()
