"""Evidence that a service serves."""

from __future__ import annotations

import http.client
import ssl
import urllib.error
import urllib.request
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from ..._names import binary
from ..._records import Heard, RefreshOrder, ServiceRow
from ..config import HostConfig
from ..helper.client import Helper

REQUESTS = ThreadPoolExecutor(1)


class Probe:
    """Keeps asking one starting service, without ever making the caller wait for it."""

    def __init__(self, helper: Helper, config: HostConfig, order: RefreshOrder) -> None:
        self._helper, self._config, self._kind = helper, config, order["kind"]
        self._heard: dict[str, Heard | None] = dict.fromkeys(order["row_hosts"])
        self._request: Future[bool] | None = None

    def poll(self) -> Heard | None:
        if self._kind == "api":
            return self._poll_api()
        for host, heard in self._heard.items():
            self._heard[host] = heard or self._helper.probe(self._kind, host)
        if None in self._heard.values():
            return None
        return "answering" if "answering" in self._heard.values() else "working"

    def _poll_api(self) -> Heard | None:
        if self._request is None or (self._request.done() and not self._request.result()):
            self._request = REQUESTS.submit(api_answers, self._config)
        return "working" if self._request.done() and self._request.result() else None


def silent(helper: Helper, orders: Sequence[RefreshOrder]) -> list[RefreshOrder]:
    """The services that do not answer an RPC round trip."""
    asked = [(order, host) for order in orders for host in order["row_hosts"]]
    answered = helper.answer([(order["kind"], host) for order, host in asked])
    missing = [order for (order, _host), answer in zip(asked, answered) if not answer]
    return [order for order in orders if order in missing]


def api_answers(config: HostConfig) -> bool:
    try:
        _direct(config.api_ca).open(config.api_url, timeout=10).close()
    except urllib.error.HTTPError as reply:
        return reply.code == http.HTTPStatus.MULTIPLE_CHOICES  # How Cinder lists its versions.
    except (OSError, http.client.HTTPException):
        return False
    return True


def rows(helper: Helper, order: RefreshOrder) -> list[ServiceRow]:
    everyone = helper.rows() if order["row_hosts"] else []
    return [row for row in everyone if row["binary"] == binary(order["kind"]) and row["host"] in order["row_hosts"]]


def heartbeats(helper: Helper, order: RefreshOrder) -> dict[str, int]:
    """A service whose driver failed to start still answers calls, but sends no heartbeat."""
    return {row["host"]: row["report_count"] for row in rows(helper, order)}


@cache
def _direct(ca: str | None) -> urllib.request.OpenerDirector:
    trusting = ssl.create_default_context(cadata=ca) if ca else None
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting))
