"""Stands in for RabbitMQ. Messages are serialised as usual, but a cast waits until the test delivers it."""

import contextvars
import json
import types

from cinder import rpc
from cinder.objects import base
from oslo_messaging.rpc.dispatcher import RPCDispatcher
from oslo_serialization import jsonutils

AT_ONCE = ("update_service_capabilities", "notify_service_capabilities", "publish_service_capabilities")


class Bus:
    def __init__(self):
        self.managers = {}  # by topic and host
        self.queue = []
        self.errors = []
        rpc.TRANSPORT._send = self.send

    def send(self, target, context, message, wait_for_reply=None, **_):
        sent = types.SimpleNamespace(
            target=target, ctxt=json.loads(jsonutils.dumps(context)), message=json.loads(jsonutils.dumps(message))
        )
        if wait_for_reply or message["method"] in AT_ONCE:
            return self.deliver(sent)
        self.queue.append(sent)
        return None

    def deliver(self, sent):
        sent.client_timeout = 0
        serializer = rpc.RequestContextSerializer(base.CinderObjectSerializer())
        topic, _, backend = sent.target.topic.partition(".")
        reply = None
        for (its_topic, host), manager in list(self.managers.items()):
            if its_topic == topic and (backend or sent.target.server) in (host, None):
                # Another process would not share the sender's scopes.
                reply = contextvars.Context().run(RPCDispatcher([manager], serializer).dispatch, sent)
        return json.loads(jsonutils.dumps(reply))

    def take(self, method):
        """Removes the oldest waiting cast of that method, to be delivered later or never."""
        sent = next(each for each in self.queue if each.message["method"] == method)
        self.queue.remove(sent)
        return sent

    def run(self, *, until=None):
        """Delivers every cast, and those that they cause, except casts of the method `until`."""
        while waiting := [each for each in self.queue if each.message["method"] != until]:
            self.queue.remove(waiting[0])
            self.cast(waiting[0])

    def cast(self, sent):
        try:
            self.deliver(sent)
        except Exception as error:
            self.errors.append(error)
