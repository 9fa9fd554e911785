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
from ..._records import Heard, RefreshOrder, RestartOrder, ServiceRow
from ..config import HostConfig
from ..helper.client import Helper

REQUESTS = ThreadPoolExecutor(1)


class Probe:
    """Keeps asking one starting service, without ever making the caller wait for it."""

    def __init__(self, helper: Helper, config: HostConfig, order: RestartOrder) -> None:
        self._helper, self._config, self._order = helper, config, order
        self._working: set[str] = set()
        self._request: Future[bool] | None = None

    def poll(self) -> Heard | None:
        """The first time must be as soon as the old process is gone."""
        kind, twins = self._order["kind"], self._order["twins"]
        if kind == "api":
            return self._poll_api()
        heard = {
            host: self._helper.probe(kind, host, twins.get(host, 0) * self._order["listeners"])
            for host in self._order["row_hosts"]
            if host not in self._working
        }
        self._working.update(host for host in heard if heard[host] == "working")
        if None in heard.values():
            return None
        return "answering" if "answering" in heard.values() else "working"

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


def own_rows(order: RefreshOrder, everyone: list[ServiceRow]) -> list[ServiceRow]:
    return [row for row in everyone if row["binary"] == binary(order["kind"]) and row["host"] in order["row_hosts"]]


@cache
def _direct(ca: str | None) -> urllib.request.OpenerDirector:
    trusting = ssl.create_default_context(cadata=ca) if ca else None
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting))
