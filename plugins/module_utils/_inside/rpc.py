"""Ask one service to answer over the message bus, without the seconds that importing Cinder takes."""

from __future__ import annotations

import os
from typing import Any

from oslo_config import cfg

from .._common import binary
from . import config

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
    def __init__(self, kind: str, config_args: list[str]) -> None:
        import oslo_messaging  # Slow to import, and most calls never need it.

        # Named reply queues are numbered from a counter that the host's real services share.
        os.environ["OS_OSLO_MESSAGING_RABBIT__USE_QUEUE_MANAGER"] = "false"
        self._messaging: Any = oslo_messaging
        # Parts of oslo.messaging read only the global configuration.
        self._transport = oslo_messaging.get_rpc_transport(config.load(kind, config_args, cfg.CONF))

    def answers(self, kind: str, host: str, timeout: float) -> bool:
        target = self._messaging.Target(topic=binary(kind), server=host, version=VERSIONS[kind])
        client = self._messaging.get_rpc_client(self._transport, target, timeout=timeout, retry=0)
        try:
            client.call(CONTEXT, "get_log_levels", log_request=REQUEST)
        except self._messaging.MessagingException:
            return False
        return True
