"""Asking RabbitMQ, above all who consumes its queues."""

from __future__ import annotations

from typing import NamedTuple

from lab import hosts, topology
from lab.shell import LabError

# rabbitmqctl starts an Erlang machine for each question, which is too costly to poll with.
ASK = ("env", "HOME=/var/lib/rabbitmq", "erl_call", "-sname", "rabbit", "-e", "-fetch_stdout", "-no_result_term")
CONSUMERS = """[
    io:format("~s ~p ~s~n", [Queue, lists:keymember(<<"x-priority">>, 1, proplists:get_value(arguments, One)), Name])
    || One <- rabbit_amqqueue:consumers_all(<<"/">>),
       {resource, _, _, Queue} <- [proplists:get_value(queue_name, One)],
       {_, Channel} <- ets:lookup(channel_created, proplists:get_value(channel_pid, One)),
       {name, Name} <- Channel
]"""


class Consumer(NamedTuple):
    queue: str
    address: str
    has_priority: bool


def evaluate(erlang: str) -> list[str]:
    """The lines that an expression prints in the broker. Raises if it fails, or while RabbitMQ is down."""
    lines = hosts.ssh(topology.INFRA, *ASK, stdin=f'{erlang}, io:format("end~n").\n').splitlines()
    if lines[-1:] != ["end"]:
        raise LabError(f"RabbitMQ did not answer: {lines[-3:]}")
    return lines[:-1]


def consumers() -> list[Consumer]:
    rows = [line.split() for line in evaluate(CONSUMERS)]
    return [Consumer(queue, peer.partition(":")[0], priority == "true") for queue, priority, peer, *_ in rows]


def served_queues() -> set[str]:
    """Those that a service listens to. No service of Cinder's asks for priority."""
    return {consumer.queue for consumer in consumers() if not consumer.has_priority}


def own_queue(service: str, row_host: str) -> str:
    """The queue of one row of the services table, whose host is as in `cinder1` or `cinder1@lab`."""
    return f"cinder-{service}.{row_host}" + (f".{row_host.partition('@')[0]}" if service == "volume" else "")
