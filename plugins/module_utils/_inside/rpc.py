"""Ask one service to answer over the message bus, without the seconds that importing Cinder takes."""

from __future__ import annotations

from typing import Any

from oslo_config import cfg

from .._common import binary

# The call behind os-services/get-log, and the version that introduced it. It changes nothing.
VERSIONS = {"scheduler": "3.7", "volume": "3.12", "backup": "2.1"}
REQUEST = {
    "versioned_object.name": "LogLevel",
    "versioned_object.namespace": "cinder",
    "versioned_object.version": "1.0",
    "versioned_object.data": {"prefix": "cinder.service"},
}
CONTEXT = {"is_admin": True, "roles": ["admin"]}


class Bus:
    def __init__(self, conf: cfg.ConfigOpts) -> None:
        import oslo_messaging  # Slow to import, and most calls never need it.

        self._messaging: Any = oslo_messaging
        self._transport = oslo_messaging.get_rpc_transport(conf)
        # Named reply queues are numbered from a counter that the host's real services share.
        if hasattr(conf, "oslo_messaging_rabbit") and "use_queue_manager" in conf.oslo_messaging_rabbit:
            conf.set_override("use_queue_manager", False, group="oslo_messaging_rabbit")

    def answers(self, kind: str, host: str, timeout: float) -> bool:
        target = self._messaging.Target(topic=binary(kind), server=host, version=VERSIONS[kind])
        client = self._messaging.get_rpc_client(self._transport, target, timeout=timeout, retry=0)
        try:
            client.call(CONTEXT, "get_log_levels", log_request=REQUEST)
        except self._messaging.MessagingException:
            return False
        return True
