"""What can go wrong between the controller and the cloud. Each message names a cause and a remedy, never a secret."""

from __future__ import annotations


class CloudError(Exception):
    """The base of them all. `status` is the HTTP status, or None when there was no answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class InvalidInput(CloudError):
    """The task's arguments, or the cloud's settings, cannot be used."""


class Unreachable(CloudError):
    """No connection, or no answer in time."""


class UntrustedCertificate(CloudError):
    """TLS failed."""


class WrongCredentials(CloudError):
    """401."""


class NotAdministrator(CloudError):
    """403."""


class NotFound(CloudError):
    """404."""


class Conflict(CloudError):
    """409."""


class Unavailable(CloudError):
    """5xx."""
