"""Evidence that a service serves."""

from __future__ import annotations

import http.client
import ssl
import urllib.error
import urllib.request

from .._common import Json, binary
from .agent import Agent
from .site import Site

CALL_SECONDS = 2


def answers(agent: Agent, site: Site, service: Json) -> bool:
    """A real request to this very service: HTTP for an API, an RPC round trip for the others."""
    if service["kind"] == "api":
        return api_answers(site)
    return all(agent("answers", kind=service["kind"], host=host, timeout=CALL_SECONDS) for host in service["row_hosts"])


def api_answers(site: Site) -> bool:
    trusting = ssl.create_default_context(cadata=site.api_ca) if site.api_ca else None
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting))
    try:
        direct.open(site.api_url, timeout=10).close()
    except urllib.error.HTTPError as reply:
        return reply.code == http.HTTPStatus.MULTIPLE_CHOICES  # How Cinder lists its versions.
    except (OSError, http.client.HTTPException):
        return False
    return True


def heartbeats(agent: Agent, service: Json) -> dict[str, int]:
    """A service whose driver failed to start still answers calls, but sends no heartbeat."""
    return {
        row["host"]: row["report_count"]
        for row in agent("rows")
        if row["binary"] == binary(service["kind"]) and row["host"] in service["row_hosts"]
    }
