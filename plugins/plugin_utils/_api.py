"""Cinder's API, as the operator's variables name it."""

from __future__ import annotations

from ..module_utils._api.connection import VolumeApi, connect
from ..module_utils._api.errors import CloudError, Unavailable, Unreachable
from ._records import ApiAccess, Settings


def log_in(settings: Settings) -> VolumeApi:
    return connect({"cloud": settings["cloud"], "clouds_file": settings["clouds_file"]})


def try_access(settings: Settings) -> ApiAccess:
    """Whether the API can be used as an administrator."""
    try:
        # From microversion 3.49 on, this call waits for a scheduler.
        answer = log_in(settings).request("GET", "os-services", microversion="3.0", retries=1)
    except CloudError as error:
        return {"error": str(error), "transient": isinstance(error, (Unavailable, Unreachable))}
    return {"hosts": [service["host"] for service in answer.body["services"]]}
