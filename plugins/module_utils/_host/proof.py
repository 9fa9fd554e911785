"""Evidence that a service serves."""

from __future__ import annotations

import http.client
import ssl
import urllib.error
import urllib.request
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from .._common import Json, binary
from .agent import Agent
from .site import Site

REQUESTS = ThreadPoolExecutor(1)


class Probe:
    """Keeps asking one starting service, without ever making the caller wait for it."""

    def __init__(self, agent: Agent, site: Site, service: Json) -> None:
        self._agent, self._site, self._kind = agent, site, service["kind"]
        self._heard: dict[str, str | None] = dict.fromkeys(service["row_hosts"])
        self._request: Future[bool] | None = None

    def poll(self) -> str | None:
        """`working`, or `answering` while nothing yet shows that its driver started."""
        if self._kind == "api":
            return self._poll_api()
        for host, heard in self._heard.items():
            self._heard[host] = heard or self._agent("probe", kind=self._kind, host=host)
        return next((state for state in (None, "answering") if state in self._heard.values()), "working")

    def _poll_api(self) -> str | None:
        if self._request is None or (self._request.done() and not self._request.result()):
            self._request = REQUESTS.submit(api_answers, self._site)
        return "working" if self._request.done() and self._request.result() else None


def silent(agent: Agent, services: list[Json]) -> list[Json]:
    """The services that do not answer an RPC round trip."""
    asked = [(service, host) for service in services for host in service["row_hosts"]]
    answered = agent("answer", services=[(service["kind"], host) for service, host in asked])
    missing = [service for (service, _host), answer in zip(asked, answered) if not answer]
    return [service for service in services if service in missing]


def api_answers(site: Site) -> bool:
    try:
        _direct(site.api_ca).open(site.api_url, timeout=10).close()
    except urllib.error.HTTPError as reply:
        return reply.code == http.HTTPStatus.MULTIPLE_CHOICES  # How Cinder lists its versions.
    except (OSError, http.client.HTTPException):
        return False
    return True


def rows(agent: Agent, service: Json) -> list[Json]:
    everyone = agent("rows") if service["row_hosts"] else []
    return [row for row in everyone if row["binary"] == binary(service["kind"]) and row["host"] in service["row_hosts"]]


def heartbeats(agent: Agent, service: Json) -> dict[str, int]:
    """A service whose driver failed to start still answers calls, but sends no heartbeat."""
    return {row["host"]: row["report_count"] for row in rows(agent, service)}


@cache
def _direct(ca: str | None) -> urllib.request.OpenerDirector:
    trusting = ssl.create_default_context(cadata=ca) if ca else None
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting))
