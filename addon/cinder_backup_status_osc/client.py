"""The add-on's API, as raw calls: openstacksdk's Volume drops fields that it does not know."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from openstack.exceptions import ForbiddenException, NotFoundException, raise_from_response
from osc_lib.exceptions import CommandError

VERSION_HEADER = "OpenStack-API-Version"
ADDON_TOKEN = "backup-status 1.0"


class Client:
    def __init__(self, block_storage: Any) -> None:
        self._block_storage = block_storage

    def volumes(self, backup_status: str | None, *, all_projects: bool) -> list[dict[str, Any]]:
        """The newest first, as Cinder lists them."""
        wanted = {"backup_status": backup_status}
        if all_projects:
            # Backwards compatibility: during a rollout, stock Cinder 25 to 29 may answer. Goes with stock support.
            with suppress(NotFoundException, ForbiddenException):  # A member gets the own project's, as from Cinder.
                found = self._pages("/os-backup-status", wanted, "more")
                return sorted(found, key=lambda volume: (volume["created_at"] or "", volume["id"]), reverse=True)
        return list(self._pages("/volumes/detail", {**wanted, "all_tenants": all_projects or None}, "volumes_links"))

    def volume(self, name_or_id: str) -> dict[str, Any]:
        found = self._block_storage.find_volume(name_or_id, ignore_missing=False, all_projects=True)
        return self._get(f"/volumes/{found.id}")["volume"]

    def act(self, volume_id: str, action: str, **arguments: Any) -> None:
        body = {action: arguments}
        raise_from_response(self._block_storage.post(f"/volumes/{volume_id}/action", json=body, headers=_headers()))

    def _pages(self, path: str, filters: dict[str, Any], sign_of_more: str) -> Iterator[dict[str, Any]]:
        marker = None
        while True:
            page = self._get(path, {**filters, "marker": marker})
            yield from page["volumes"]
            if not page.get(sign_of_more):
                return
            marker = page["volumes"][-1]["id"]

    def _get(self, path: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        response = self._block_storage.get(path, params=params, headers=_headers())
        # Stock Cinder answers the add-on's filter with an empty list, or with a 400 to a member.
        if response.status_code in (200, 400) and ADDON_TOKEN not in response.headers.get(VERSION_HEADER, ""):
            raise CommandError(
                "This cloud, or the API backend that answered, lacks the backup_status add-on. "
                "There, `openstack volume list --status backing-up` shows the single status."
            )
        raise_from_response(response)
        return response.json()


def _headers() -> dict[str, str]:
    return {VERSION_HEADER: f"volume 3.71, {ADDON_TOKEN}"}
