"""Raises an API's version caps once its peers are upgraded. A stock API keeps them until it is restarted."""

from __future__ import annotations

import gc
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from cinder import context, exception, objects, rpc
from cinder.objects import base
from oslo_utils.versionutils import convert_version_to_int as rank

LOG = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 1
_looking = threading.Lock()
_next_look = 0.0


def follow() -> None:
    """Called for each request. It asks the database only while a cap is below what this code speaks."""
    global _next_look
    if time.monotonic() < _next_look or not _looking.acquire(blocking=False):
        return
    try:
        _next_look = time.monotonic() + LOOK_EVERY_SECONDS
        if risen := {api.BINARY for api in rpc.RPCAPI.__subclasses__() if _raise_caps(api)}:
            # Cinder keeps no list of its clients, and made some before the add-on was loaded.
            for found in gc.get_objects():
                if issubclass(type(found), rpc.RPCAPI) and found.BINARY in risen:
                    rpc.RPCAPI.__init__(found)
    finally:
        _looking.release()


def _raise_caps(api: Any) -> bool:
    service = objects.Service
    calls = _raise("RPC", rpc.LAST_RPC_VERSIONS, api.BINARY, api.RPC_API_VERSION, service.get_minimum_rpc_version)
    newest = base.OBJ_VERSIONS.get_current()
    return _raise("objects", rpc.LAST_OBJ_VERSIONS, api.BINARY, newest, service.get_minimum_obj_version) or calls


def _raise(what: str, caps: dict[str, str], binary: str, own: str, lowest: Callable[..., str | None]) -> bool:
    if rank(caps.get(binary, own)) >= rank(own):
        return False
    try:
        cap = min(lowest(context.get_admin_context(), binary) or own, own, key=rank)
    except exception.ServiceTooOld:
        return False
    if rank(cap) <= rank(caps[binary]):
        return False
    caps[binary] = cap
    LOG.info("This API selected %s %s version %s now that its peers are upgraded.", binary, what, cap)
    return True
