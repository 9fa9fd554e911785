"""The controller's authenticated line to Cinder's API."""

from __future__ import annotations

import copy
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .errors import (
    CloudError,
    Conflict,
    InvalidInput,
    NotAdministrator,
    NotFound,
    Unavailable,
    Unreachable,
    UntrustedCertificate,
    WrongCredentials,
)
from .rows import Filters, ProjectRow
from .settings import ARGUMENT_SPEC, load_settings

if TYPE_CHECKING:
    from keystoneauth1.access import AccessInfo
    from keystoneauth1.session import Session
    from requests import Response

__all__ = ["ARGUMENT_SPEC", "Answer", "CloudError", "VolumeApi", "connect"]

VERSION_HEADER = "OpenStack-API-Version"
ADDON_TOKEN = "backup-status 1.0"
DEFAULT_TIMEOUT = 60
RETRY_DELAY = 1.0

_ERRORS: dict[int, tuple[type[CloudError], str]] = {
    401: (WrongCredentials, " Cinder refused a fresh token: check its [keystone_authtoken] settings."),
    403: (NotAdministrator, " These credentials are not an administrator's: use a cloud with the admin role."),
    404: (NotFound, ""),
    406: (CloudError, " Cinder 25 or later is needed."),
    409: (Conflict, ""),
}


@dataclass(frozen=True)
class Answer:
    status: int
    body: Any  # The caller knows which of the types in rows.py it holds.
    has_addon: bool


class VolumeApi:
    """Safe to share between threads. An expired token is renewed."""

    def __init__(self, session: Session, endpoint: str, identity_interface: str | list[str] | None = None) -> None:
        self._session = session
        self._identity_interface = identity_interface
        self.endpoint = endpoint.rstrip("/")
        self._clock: tuple[datetime, float] | None = None

    def now(self) -> datetime:
        """By the cloud's clock, to within a second. The controller's serves only if the cloud never tells its time."""
        if not self._clock:
            return datetime.now(timezone.utc)
        told, at = self._clock
        return told + timedelta(seconds=time.monotonic() - at)

    def set_clock(self, cloud_time: datetime) -> None:
        self._clock = cloud_time, time.monotonic()

    def request(
        self,
        method: str,
        path: str,
        *,
        json: object = None,
        params: Filters | None = None,
        microversion: str = "3.71",
        addon: bool = True,
        timeout: float | None = None,
        retries: int = 4,
    ) -> Answer:
        """Call a path under the endpoint, or an absolute URL. `addon=False` asks as an old client does."""
        url = path if urlsplit(path).scheme else f"{self.endpoint}/{path.lstrip('/')}"
        version = f"volume {microversion}, {ADDON_TOKEN}" if addon else f"volume {microversion}"
        # Only a 503 says that a request was not carried out. After the other failures, a write may have been.
        is_read = method == "GET"
        with _explained("Cinder", url):
            response = self._session.request(
                url,
                method,
                json=json,
                params=params,
                headers={VERSION_HEADER: version, "Accept": "application/json"},
                timeout=timeout or self._session.timeout,
                connect_retries=retries if is_read else 0,
                connect_retry_delay=RETRY_DELAY,
                status_code_retries=retries,
                status_code_retry_delay=RETRY_DELAY,
                retriable_status_codes=[502, 503, 504] if is_read else [503],
                raise_exc=False,
                log=False,
            )
        if not self._clock and "Date" in response.headers:
            self.set_clock(parsedate_to_datetime(response.headers["Date"]))
        return _answer(method, url, response)

    def own_project(self) -> tuple[str | None, str | None]:
        """The id and the name of the project that the credentials are for."""
        access = _token(self._session)
        return (access.project_id, access.project_name) if access else (None, None)

    def token(self) -> str:
        with _explained("Keystone", "its address"):
            return str(self._session.get_token())

    def in_project(self, project_id: str) -> VolumeApi:
        """The same user's line to another project, in which that user must have a role."""
        from keystoneauth1.identity import generic

        auth_url = getattr(self._session.auth, "auth_url", "")
        session = copy.copy(self._session)
        session.auth = generic.Token(auth_url, self.token(), project_id=project_id)
        with _explained("Keystone", auth_url):
            session.get_token()
        own_id = self.own_project()[0]
        endpoint = self.endpoint.replace(own_id, project_id) if own_id else self.endpoint
        return VolumeApi(session, endpoint, self._identity_interface)

    def projects_named(self, name: str) -> list[ProjectRow]:
        identity = {"interface": self._identity_interface, "service_type": "identity", "version": (3, 0)}
        with _explained("Keystone", "its catalog address"):
            response = self._session.get("/projects", params={"name": name}, endpoint_filter=identity, raise_exc=False)
        if not response.ok:
            raise CloudError(
                f"Keystone answered {response.status_code} to a search for the project {name!r}. Give its id instead.",
                response.status_code,
            )
        return response.json()["projects"]


def connect(params: Mapping[str, object]) -> VolumeApi:
    """Log in, and find Cinder in the catalog."""
    timeout = params.get("api_timeout")
    if isinstance(timeout, int) and timeout < 0:
        raise InvalidInput("api_timeout is negative. Give a number of seconds.")
    settings = load_settings(params)
    auth_url = str(settings.get_auth_args().get("auth_url", ""))
    if auth_url and not auth_url.lower().startswith(("http://", "https://")):
        raise InvalidInput("The cloud's auth_url is not a URL. Begin it with https:// or http://.")
    with _explained("Keystone", auth_url):
        session = settings.get_session()
        session.timeout = session.timeout or DEFAULT_TIMEOUT
        cached = _token(session)
        session.get_auth_headers()
        token = _token(session)
        endpoint = settings.get_session_endpoint("block-storage")
    if not endpoint:
        raise InvalidInput(
            f"The catalog has no block-storage endpoint in region {settings.get_region_name() or '(any)'!r}. "
            "Check region_name and interface, and that the credentials name a project."
        )
    api = VolumeApi(session, endpoint, settings.get_interface("identity"))
    # Under uWSGI, Cinder's answers have no Date header. A new token has the time, also for a member.
    if token and token.issued and token is not cached:
        api.set_clock(token.issued)
    return api


def _token(session: Session) -> AccessInfo | None:
    return getattr(session.auth, "auth_ref", None)


def _answer(method: str, url: str, response: Response) -> Answer:
    status = response.status_code
    try:
        body = response.json() if response.content else None
    except ValueError:
        if response.ok and method == "GET":
            raise CloudError(f"{_public(url)} does not answer in JSON. Check that it is Cinder.", status) from None
        body = None
    if response.ok:
        return Answer(status, body, ADDON_TOKEN in response.headers.get(VERSION_HEADER, ""))
    kind, remedy = _ERRORS.get(status, (CloudError, ""))
    if status >= 500:
        kind, remedy = Unavailable, " Check the cinder-api services and their load balancer, then run again."
    faults = body.values() if isinstance(body, dict) else ()
    reason = next((f["message"] for f in faults if isinstance(f, dict) and "message" in f), response.reason)
    raise kind(f"Cinder answered {status} to {method} {_public(url)}: {str(reason).rstrip('.')}.{remedy}", status)


def _public(url: str) -> str:
    """The URL without a user, a password or a query."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


@contextmanager
def _explained(service: str, url: str) -> Iterator[None]:
    from keystoneauth1 import exceptions

    where = f"{service} at {_public(url)}"
    try:
        yield
    except exceptions.Unauthorized:
        raise WrongCredentials(
            "Keystone refused the credentials. Check the user, password, domain and project "
            "(or the application credential) in clouds.yaml or the OS_* variables.",
            401,
        ) from None
    except exceptions.HttpError as error:
        kind = Unavailable if error.http_status >= 500 else CloudError
        raise kind(
            f"Keystone answered {error.http_status} to the login. Check auth_url, the user's and the project's "
            "domain, and that Keystone is running.",
            error.http_status,
        ) from None
    except exceptions.ConnectTimeout:
        raise Unreachable(f"{where} did not answer in time. Check that it is running, or raise api_timeout.") from None
    except (exceptions.SSLError, exceptions.ConnectionError, exceptions.DiscoveryFailure) as error:
        # Discovery hides a TLS failure behind an error of its own.
        if isinstance(error, exceptions.SSLError) or "SSL exception" in str(error):
            raise UntrustedCertificate(
                f"TLS to {where} failed. Set ca_cert (cacert in clouds.yaml) to the CA that signed its certificate, "
                "and use a host name that the certificate lists."
            ) from None
        raise Unreachable(
            f"Cannot reach {where}. Check the address, the network, any proxy, and that it is running."
        ) from None
    except exceptions.ClientException as error:
        raise InvalidInput(f"Cannot use {where}: {str(error).rstrip('.')}. Check the cloud's settings.") from None
    except OSError as error:
        raise InvalidInput(f"{error}. Correct ca_cert, client_cert or client_key.") from None
