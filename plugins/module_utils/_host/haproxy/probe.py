"""Ask an API, at the address that HAProxy uses, what a health check cannot tell: whether it can look at a token."""

from __future__ import annotations

import http.client
import ssl
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Literal, NamedTuple

from .runtime import has_port

TIMEOUT_SECONDS, AT_ONCE = 4, 32
Verdict = Literal["good", "failing", "refused", "unclear"]


class Answer(NamedTuple):
    verdict: Verdict
    is_tls: bool = False

    def is_fit(self, is_reliable: bool) -> bool:
        """The probe is not reliable where no API passes it, as behind the PROXY protocol or without Keystone."""
        return self.verdict == "good" if is_reliable else self.verdict != "failing"


def ask_all(addresses: Iterable[str]) -> dict[str, Answer]:
    distinct = sorted(set(addresses))
    with ThreadPoolExecutor(AT_ONCE) as threads:
        return dict(zip(distinct, threads.map(ask, distinct)))


def ask(address: str) -> Answer:
    if not has_port(address):
        return Answer("unclear")
    # Nothing secret is sent, and HAProxy checks the certificate for its own requests.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    plain = http.client.HTTPConnection(address, timeout=TIMEOUT_SECONDS)
    secure = http.client.HTTPSConnection(address, timeout=TIMEOUT_SECONDS, context=trusting)
    for connection in (plain, secure):
        try:
            with closing(connection):
                connection.request("GET", "/v3/limits", headers={"X-Auth-Token": f"rollout-probe-{uuid.uuid4().hex}"})
                status = connection.getresponse().status
        except ConnectionRefusedError:
            return Answer("refused")
        except (ConnectionError, http.client.HTTPException):
            continue
        except OSError:
            break
        if status == http.HTTPStatus.UNAUTHORIZED:
            return Answer("good", connection is secure)
        if status >= http.HTTPStatus.INTERNAL_SERVER_ERROR:
            return Answer("failing")
    return Answer("unclear")
