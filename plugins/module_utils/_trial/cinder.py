"""Cinder's API as the trial uses it, from a host or from the controller."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Callable, Literal

from .._api.errors import CloudError, NotFound
from .._errors import RolloutError
from .._names import TRIAL_NAME
from .._records import Json
from .._text import scrub

# Takes a method, a path and a body. Raises a CloudError unless it succeeds.
Request = Callable[[str, str, "Json | None"], Json]
Resource = Literal["volume", "snapshot", "backup"]

METADATA = {"made_by": "rollout.cinder"}
BUSY = ("creating", "deleting", "backing-up", "restoring", "restoring-backup")
GONE = "gone"
FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 0.05, 1.0


class WorkFailed(RolloutError):
    """The API took the request, and the services behind it did not carry it out."""


class WorkStuck(WorkFailed):
    """They neither carried it out nor said so in time."""


class Cinder:
    """What it creates has the `tag` in its description, by which its messages can be told from all others."""

    def __init__(self, request: Request, timeout: float, tag: str = "") -> None:
        self._request, self.timeout, self.tag = request, timeout, tag

    def get(self, path: str) -> Json:
        return self._request("GET", path, None)

    def post(self, path: str, body: Json) -> Json:
        return self._request("POST", path, body)

    def delete(self, path: str) -> None:
        with suppress(NotFound):
            self._request("DELETE", path, None)

    def create(self, resource: Resource, **fields: object) -> str:
        description = f"An upgrade of Cinder is trying the services with this, and will delete it. {self.tag}".strip()
        body = {"name": TRIAL_NAME, "description": description, "metadata": METADATA, **fields}
        return str(self.post(f"{resource}s", {resource: body})[resource]["id"])

    def remove(self, resource: Resource, ids: Sequence[str], query: str = "") -> None:
        for one in ids:
            self.delete(f"{resource}s/{one}{query}")
        self.expect(resource, ids, GONE)

    def expect(self, resource: Resource, ids: Sequence[str], status: str, timeout: float = 0) -> None:
        """Wait until nothing is working on them, and insist that they have ended in this status."""
        seconds = timeout or self.timeout
        for one in ids:
            found = self.at_rest(resource, one, seconds)
            if found["status"] != status:
                state = f"still {found['status']} after {seconds:.0f} s" if found["status"] in BUSY else found["status"]
                reasons = [found.get("fail_reason"), *self._messages(one)]
                said = "".join(f" Cinder says: {scrub(reason).rstrip('.')}." for reason in reasons if reason)
                raise (WorkStuck if found["status"] in BUSY else WorkFailed)(f"The {resource} {one} is {state}.{said}")

    def at_rest(self, resource: Resource, one: str, seconds: float) -> Json:
        """It may still be busy if the time has run out."""
        began = time.monotonic()
        while True:
            try:
                found: Json = self.get(f"{resource}s/{one}")[resource]
            except NotFound:
                return {"status": GONE}
            waited = time.monotonic() - began
            if found["status"] not in BUSY or waited > seconds:
                return found
            time.sleep(min(FIRST_POLL_SECONDS + waited / 10, LAST_POLL_SECONDS))

    def _messages(self, one: str) -> list[str]:
        with suppress(CloudError):
            return sorted({row["user_message"] for row in self.get(f"messages?resource_uuid={one}")["messages"]})
        return []
